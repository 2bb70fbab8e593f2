"""One competitor and one match, whatever each feed and file calls them."""

from datetime import UTC, datetime
from math import isnan
from zoneinfo import ZoneInfo

import pytest
from msgspec import structs
from typer.testing import CliRunner

from bot.cli.app import app
from bot.events import Snapshot
from bot.feeds.live.reports import DRAW, Place, Prices, Score
from bot.history import store
from bot.history.importer import import_paths
from bot.history.names import load_aliases
from bot.history.teams.names import TeamNames
from models.errors import UserError
from models.events import Fixture, Result
from models.tennis.events import Surface
from tests.bot.feeds.live.running import DAY, HOUR, NOW, SOCCER, TWO_WAY, listing, running
from tests.bot.history import files as tennis
from tests.bot.history.teams import files as teams

FINAL = listing("Eli Echo", "Ben Bravo", "atp")


def names(*arguments):
    return CliRunner().invoke(app, ["names", *arguments], catch_exceptions=False).output


def ids(bot):
    return list(dict.fromkeys(own.match_id for own in bot.said(Fixture)))


def won(listed, home=1, away=0, **more):
    return Score(listing=listed, goals={listed.home: home, listed.away: away}, **more)


async def test_a_match_under_two_ids_with_a_moved_start_and_turned_sides_is_bet_once(home, clock):
    again = listing("Bravo B.", "E. Echo", "tennis", NOW + DAY, key="2", league="ATP Testville II")
    async with running(home, clock) as first:
        await first.quote("one", structs.replace(FINAL, key="1"))
    async with running(home, clock, after=first) as bot:
        await bot.quote("one", again, {book: odds[::-1] for book, odds in TWO_WAY.items()})
    assert ids(bot) == ids(first) == ["atp-20210705-b.bravo-e.echo"]
    assert bot.odds("unibet_eu") == first.odds("unibet_eu") == [("match", {"a": 1.7, "b": 2.2})]
    assert (len(first.desk.orders), len(bot.desk.bankroll.bets)) == (1, 1)
    assert bot.said(Fixture)[-1].starts_at == NOW + DAY


async def test_an_evening_in_chicago_is_one_match_and_the_next_afternoon_is_another(home, clock):
    def game(start):
        return listing("Chicago Blackhawks", "Boston Bruins", "hockey", start)

    evening = game(datetime(2021, 7, 6, 21, 30, tzinfo=ZoneInfo("America/Chicago")))
    async with running(home, clock) as bot:
        await bot.quote("one", evening)
        await bot.quote("two", game(datetime(2021, 7, 7, 2, 30, tzinfo=UTC)))
        await bot.quote("two", game(datetime(2021, 7, 7, 17, tzinfo=UTC)))
        await bot.say("one", won(evening))
    assert [own[:15] for own in ids(bot)] == ["hockey-20210706", "hockey-20210707"]
    assert bot.verdicts == ["won", None]
    billing = bot.said(Fixture)[-1].billing
    assert (billing.division, billing.rest, billing.travelled) == ("NHL", (1, 1), (0, 1))


async def test_last_weeks_final_does_not_settle_this_weeks_rematch(home, clock):
    sunday = listing("A. Alpha", "E. Echo", "atp", NOW - 2 * DAY, league="Otherton")
    async with running(home, clock) as bot:
        await bot.quote("one", listing("Abe Alpha", "Eli Echo", "atp", league="A new name"))
        await bot.say("two", Score(listing=sunday, winner="A. Alpha"))
    clock.forward(5 * HOUR)
    async with running(home, clock, after=bot) as later:
        pass
    assert bot.verdicts == later.verdicts == [None]
    assert (bot.result.match_id, bot.result.rated) == ("atp-20210628-a.alpha-e.echo", False)  # the files have it


@pytest.mark.parametrize("rematch", [{"league": "FA Cup"}, {"home": "Corfe", "away": "Ashby"}])
async def test_clubs_that_meet_again_within_days_play_two_matches(home, clock, tmp_path, rematch):
    async with running(home, clock) as bot:
        await bot.quote("one", listing(key="1"))
        await bot.quote("one", listing(key="2", starts_at=NOW + 3 * DAY, **rematch))
    clock.forward(4 * DAY)
    import_paths(home, [teams.football_data(tmp_path / "E0.csv", [teams.Game(NOW.date(), "Ashby", "Corfe", (2, 0))])])
    async with running(home, clock, after=bot) as bot:
        await bot.until(lambda: bot.said(Result))
    assert bot.verdicts == ["won", None]


async def test_a_lucky_losers_second_match_does_not_correct_the_first(home, clock):
    again = structs.replace(FINAL, key="2", starts_at=NOW + DAY)
    async with running(home, clock) as bot:
        for listed, winner in ((structs.replace(FINAL, key="1"), "Eli Echo"), (again, "Ben Bravo")):
            await bot.quote("one", listed)
            await bot.say("two", Score(listing=listed, winner=winner))
    assert bot.verdicts == ["won", "lost"]


async def test_a_replaced_opponent_makes_another_match(home, clock):
    async with running(home, clock) as bot:
        await bot.quote("one", structs.replace(FINAL, key="1"))
        await bot.quote("one", listing("Eli Echo", "Ben Lucky", "atp", key="1"))
        await bot.say("two", Score(listing=listing("E. Echo", "B. Lucky", "atp"), winner="E. Echo"))
    assert bot.verdicts == [None, "won"]
    assert not bot.result.rated


async def test_a_postponed_game_that_another_feed_has_listed_anew_gets_no_more_bets_and_settles_both(home, clock):
    game = listing("Chicago Blackhawks", "Boston Bruins", "hockey", key="1")
    moved = structs.replace(game, starts_at=NOW + 2 * DAY)
    async with running(home, clock, rated=True, sports=["hockey"]) as bot:
        await bot.quote("one", game)
        await bot.quote("two", moved, {"pinnacle": (1.95, 1.95)})
        await bot.say("one", moved)
        await bot.quote("two", moved)
        await bot.say("two", won(moved))
    assert (bot.verdicts, bot.desk.reasons[-1]) == (["won"], "ambiguous match")
    assert sorted(own.rated for own in bot.said(Result)) == [False, True]


async def test_an_ambiguous_name_is_held_until_an_alias_reaches_the_running_bot(home, clock):
    vague = listing("Twin K.", "Ben Bravo", "atp")
    async with running(home, clock) as bot:
        await bot.quote("one", vague)
        assert bot.events == bot.events[:1]
        await bot.quote("two", listing("Karl Twin", "Ben Bravo", "atp"), {"pinnacle": (1.95, 1.95)})
        await bot.quote("one", vague)
        await bot.quote("two", listing("Karl Twin", "Ben Bravo", "atp"))
        assert (bot.desk.orders, bot.desk.reasons[-1]) == ([], "ambiguous match")
        assert bot.desk.faults == [
            "one: Twin K. could be Karl Twin or Kris Twin, so its match is held. See `fairline names`"
        ]
        assert "Karl Twin; Kris Twin" in names()
        assert names("add", "Twin K.", "karl twin") == "Twin K. now means Karl Twin.\n"
        await bot.until(lambda: len(bot.feeds._resolver.known["atp"].find("Twin K.", "")) == 1)
        await bot.quote("one", vague)
    assert [bet.intent.pick_id for bet in bot.desk.bankroll.bets.values()] == ["karl-twin"]
    assert names() == "No name is held.\n"


async def test_an_unknown_name_is_bet_on_prices_alone_and_never_rated(home, clock):
    async with running(home, clock, rated=True, sports=["soccer"]) as bot:
        await bot.quote("one", listing("Ashbee Rovers", "Corfe"))
        await bot.say("two", won(listing("Ashbee", "Corfe FC")))
    assert bot.said(Fixture)[0].doubt == "Ashbee Rovers is not in the history"
    assert (bot.verdicts, bot.result.rated) == (["won"], False)
    assert "fairline names add 'Ashbee Rovers' Ashby" in names()


def test_the_services_long_names_find_the_files_short_ones():
    index = TeamNames({name: name for name in ("Brighton", "Espanol", "Barcelona", "Man City", "Chester")}, {})
    assert [index.find(name) for name in ("Brighton & Hove Albion FC", "RCD Espanyol de Barcelona")] == [
        ["Brighton"],
        ["Espanol"],
    ]
    assert index.suggest("Manchester")[0] == "Man City"


async def test_a_result_under_unknown_names_waits_for_its_aliases(home, clock):
    receipts = []
    async with running(home, clock) as bot:
        await bot.quote("one", listing())
        await bot.say("two", won(listing("The Ashes", "The Castle")), committed=lambda: receipts.append(1))
        assert (bot.verdicts, receipts) == ([None], [])
        names("add", "The Ashes", "Ashby")
        await bot.until(lambda: bot.verdicts == ["won"])


@pytest.mark.parametrize(
    ("alias", "name", "message"),
    [
        ("Twin", "K. Twin", "could be Karl Twin or Kris Twin"),
        ("Bravo Jr", "Ben Brvo", "Did you mean Ben Bravo"),
        ("Abe Alpha", "Ben Bravo", "another competitor's own name"),
        ("=SUM(A1)", "Ben Bravo", "Give the spelling"),
        (" ", "Ben Bravo", "Give the spelling"),
    ],
)
def test_a_bad_alias_is_refused(home, alias, name, message):
    with pytest.raises(UserError, match=message):
        names("add", alias, name)
    assert not (home / "aliases.csv").exists()


def test_an_alias_joins_a_spreadsheets_file_and_replaces_its_own_spelling(home):
    (home / "aliases.csv").write_text("Name;Alias;Note\r\nAbe Alpha;Abé, A.;mine\r\nAshby;Benny;", "utf-16")
    names("add", "benny", "Bravo")
    assert load_aliases(home) == {"Abé, A.": "Abe Alpha", "benny": "Ben Bravo"}
    assert "mine" in (home / "aliases.csv").read_text("utf-8")


async def test_a_broken_alias_file_does_not_stop_a_running_bot(home, clock):
    async with running(home, clock) as bot:
        (home / "aliases.csv").write_text("alias,name\nBenny,\n")
        await bot.until(lambda: bot.desk.faults)
        await bot.quote("one", FINAL)
    assert "give both an alias and the name" in bot.desk.faults[0]
    assert len(bot.desk.orders) == 1


async def test_a_match_is_rated_once_though_the_files_later_give_it_another_id(home, clock, tmp_path):
    def rated():
        return len(bot.desk.core.scorer.states["atp"].log)

    before = len(store.load(home, "atp").matches)
    async with running(home, clock, rated=True, sports=["atp"]) as bot:
        await bot.quote("one", FINAL)
        clock.forward(4 * HOUR)
        await bot.say("two", Score(listing=FINAL, winner="Eli Echo"))
        assert rated() == before + 1
    async with running(home, clock, rated=True, sports=["atp"]) as bot:
        await bot.until(lambda: bot.said(Snapshot))
        assert rated() == before + 1
        second_week = tennis.Match("Eli Echo", "Ben Bravo", start=NOW.date() - 8 * DAY, level="G", round="QF")
        import_paths(home, [tennis.write_results(tmp_path / "atp_new.csv", [second_week])])
        await bot.until(lambda: len(bot.said(Snapshot)) == 2)
        await bot.say("two", Score(listing=FINAL, winner="Eli Echo"), committed=list)
    assert bot.result.match_id not in set(store.load(home, "atp").matches["match_id"])
    assert rated() == before + 1


async def test_a_file_dropped_in_the_folder_settles_a_bet_and_a_bad_one_is_reported(home, clock):
    from bot.feeds.live.services.folder import Feed
    from bot.feeds.live.settings import Folder

    async with running(home, clock, adapters=[Feed(Folder(poll_seconds=0.02), home)]) as bot:
        await bot.quote("one", listing())
        clock.forward(DAY)
        teams.football_data(home / "new" / "E0.csv.part", [teams.Game(NOW.date(), "Ashby", "Corfe", (0, 3))])
        teams.football_data(home / "new" / "E0.csv", [teams.Game(NOW.date(), "Ashby", "Corfe", (2, 0))])
        (home / "new" / "notes.csv").write_text("a,b\n1,2\n")
        (home / "new").rename(home / "downloads" / "new")
        await bot.until(lambda: all(bot.verdicts) and bot.desk.faults)
    assert (bot.verdicts, len(bot.desk.faults)) == (["won"], 1)
    assert "notes.csv" in bot.desk.faults[0]
    assert store.load(home, "soccer").matches["match_id"].iloc[-1] == ids(bot)[0]


async def test_live_results_do_not_hide_a_stale_import(home, clock):
    clock.forward(40 * DAY)
    async with running(home, clock, rated=True, sports=["soccer"]) as bot:
        await bot.quote("one", listing(starts_at=clock() + HOUR))
        await bot.say("two", won(listing("Brimley", "Dunmow", starts_at=clock() - DAY)))
    assert [type(own).__name__ for own in bot.events[-2:]] == ["TeamFixture", "TeamResult"]
    assert bot.events[-2].doubt == "history is stale: its last imported result is 41 days old"
    log = bot.desk.core.scorer.states["soccer"].log[-1]
    assert (log["won"], *log["goals"], isnan(log["shots"][0])) == (1, 1, 0, True)


@pytest.mark.parametrize(
    ("league", "details", "surface", "doubt"),
    [
        ("ATP Testville Open", {}, Surface.CLAY, ""),
        ("Nowhere", {"surface": "grass"}, Surface.GRASS, ""),
        ("Nowhere", {}, Surface.HARD, "the surface is not known"),
    ],
)
async def test_a_tournament_is_billed_as_it_was_last_played(home, clock, league, details, surface, doubt):
    async with running(home, clock, sports=["atp"]) as bot:
        await bot.quote("one", structs.replace(FINAL, league=league, details=details))
    assert [(own.billing.surface, own.doubt) for own in bot.said(Fixture)] == [(surface, doubt)]


async def test_feeds_that_disagree_leave_the_bet_open_until_one_corrects_itself(home, clock):
    async with running(home, clock) as bot:
        await bot.quote("one", listing())
        verdicts = []
        for source, score in [
            ("one", (1, 0, 0)),
            ("one", (1, 0, 0)),
            ("two", (0, 1, 0)),
            ("one", (0, 1, 1)),
            ("one", (1, 0, 0)),
        ]:
            await bot.say(source, won(listing(), *score[:2], revision=score[2]))
            verdicts += bot.verdicts
    assert verdicts == ["won", "won", "disputed", "lost", "lost"]
    assert [own.revision for own in bot.said(Result)] == [0, 0, 0, 1]


async def test_a_receipt_follows_the_commit_and_a_result_that_had_none_is_sent_again(home, clock):
    receipts = []
    async with running(home, clock) as bot:
        await bot.quote("one", listing(), {"pinnacle": (2.0, 3.9, 3.9)})
        bot.feeds.committed = lambda event: None
        await bot.say("one", won(listing()), committed=lambda: receipts.append("first"))
    async with running(home, clock) as bot:
        await bot.until(lambda: bot.said(Result))
        await bot.say("one", won(listing()), committed=lambda: receipts.append("repeat"))
        await bot.say("one", won(listing(), -1), committed=lambda: receipts.append("nonsense"))
    async with running(home, clock) as bot:
        await bot.say("one")
    assert (receipts, bot.events) == (["repeat"], [])


async def test_a_venue_finds_its_own_ids_after_a_restart(home, clock):
    refs = {"Corfe": "7", DRAW: "8", "Ashby": "9"}
    async with running(home, clock) as bot:
        await bot.quote("one", listing(), market_ref="1.23", selection_refs=refs)
    async with running(home, clock) as later:
        found = [later.feeds.locate("one", ids(bot)[0], "90 minutes", own) for own in ("a", "draw", "eng-corfe", "x")]
    assert found == [Place("1.23", "9"), Place("1.23", "8"), Place("1.23", "7"), None]


async def test_nonsense_is_counted_and_costs_nothing_else(home, clock):
    now = clock()
    async with running(home, clock) as bot:
        await bot.say(
            "one",
            listing("Ashby", "Ashby"),
            listing("...", "x" * 999),
            listing(starts_at=NOW.replace(tzinfo=None)),
            listing(starts_at=NOW.replace(year=9999)),
            Score(listing=FINAL, winner="Nobody"),
            Prices(
                listing=listing(), confirmed_at=now + HOUR, books={"unibet": {"Ashby": 9.0, DRAW: 3.0, "Corfe": 3.0}}
            ),
        )
        await bot.quote("one", FINAL)
    assert bot.feeds.health["one"].rejected == {
        "unusable names": 2,
        "a time with no zone": 1,
        "impossible start": 1,
        "the winner is neither side": 1,
        "prices dated in the future": 1,
    }
    assert len(bot.desk.orders) == 1


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize(
    "other",
    [
        listing("Ashby U19", "Corfe U19", starts_at=NOW + HOUR / 2, league="Youth League"),
        listing("Ashby (Res)", "Corfe (Res)", league=""),
        listing("Ashby", "Corfe", league="soccer_england_league_women"),
        listing("Ashby Primavera", "Corfe Primavera", league="Another League"),
        listing("Ashby", "Cobreloa", league="Chilean Primera B"),
    ],
    ids=lambda own: f"{own.away} {own.league}",
)
async def test_another_side_of_the_same_name_on_the_same_day_is_another_match(home, clock, other, first):
    quotes = [("one", listing(), {"pinnacle": SOCCER["pinnacle"]}), ("two", other, {"unibet": SOCCER["unibet_eu"]})]
    async with running(home, clock, rated=True, sports=["soccer"]) as bot:
        for quote in (quotes[first], quotes[1 - first]):
            await bot.quote(*quote)
        await bot.say("two", won(other))
    assert (len(ids(bot)), bot.desk.orders, bot.result.rated) == (2, [], False)
    assert sorted({own.match_id: bool(own.doubt) for own in bot.said(Fixture)}.values()) == [False, True]
    assert "U19" not in names()


async def test_a_strange_name_is_vouched_for_in_its_league_but_not_by_a_source_that_lists_both(home, clock):
    strange = listing("Ashby", "The Magpies", key="2")
    async with running(home, clock) as bot:
        await bot.quote("one", listing(key="1"))
        await bot.quote("two", strange)
        assert len(ids(bot)) == 1
        await bot.quote("one", strange)
    assert len(ids(bot)) == 2


async def test_a_listing_goes_to_the_match_that_its_names_fit_best(home, clock):
    async with running(home, clock) as bot:
        await bot.quote("one", listing("Ashby", "Aardvarks", key="1"), {"pinnacle": SOCCER["pinnacle"]})
        await bot.quote("one", listing(key="2", starts_at=NOW + 1.1 * HOUR), {"pinnacle": SOCCER["pinnacle"]})
        await bot.quote("two", listing(), {"unibet": SOCCER["unibet_eu"]})
    assert [bet.intent.b_name for bet in bot.desk.bankroll.bets.values()] == ["Corfe"]


async def test_a_score_is_chased_under_the_league_that_services_know(home, clock):
    async with running(home, clock) as bot:
        await bot.quote("one", listing(league="A sponsor's name"))
        await bot.quote("two", listing())
        clock.forward(3 * HOUR)
        assert [own.league for own in bot.voices["two"].line.awaited()] == ["E0"]


@pytest.mark.parametrize(
    ("league", "trusted"), [("Sky Bet League", True), ("Club Friendlies", False), ("FA Cup", False)]
)
async def test_the_model_is_trusted_only_on_league_matches(home, clock, league, trusted):
    async with running(home, clock, rated=True, sports=["soccer"]) as bot:
        await bot.quote("one", listing(league=league))
        await bot.say("two", won(listing(league=league)))
    assert (not bot.said(Fixture)[0].doubt, bot.result.rated, bot.verdicts) == (trusted, trusted, ["won"])
