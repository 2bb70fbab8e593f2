"""Each result feed, from a bet on The Odds API's prices to its settlement, over real sockets."""

from math import isnan

import pytest

from models.events import Fixture, Result, Status
from strategies.quotes import Quotes
from tests.bot.feeds.live.running import DAY, HOUR, SOCCER, TWO_WAY, running

RESULTS = ("api_tennis", "football_data", "nhl")
THREE_WAY = {"pinnacle": (2.5, 4.3, 2.5), "coolbet": (2.2, 4.9, 2.2)}  # value on the draw


@pytest.mark.parametrize("reverse", [False, True])
async def test_three_sports_go_from_quote_to_settlement_whatever_the_order_of_outcomes(home, clock, fake, reverse):
    fake.reverse = reverse
    tennis = fake.add("atp", "Eli Echo", "Ben Bravo", **TWO_WAY)
    soccer = fake.add("soccer", "Ashby", "Corfe", **SOCCER)
    hockey = fake.add("hockey", "Boston Bruins", "New York Rangers", **TWO_WAY)
    soccer.spellings["football_data"] = ("Ashby Town FC", "AFC Corfe")
    async with running(home, clock, fake.feeds("odds_api", *RESULTS)) as bot:
        await bot.until(lambda: len(bot.desk.orders) == 3)
        clock.forward(4 * HOUR)
        tennis.finish((6, 4), (7, 6))
        soccer.finish(0, 1)
        hockey.finish(4, 1)
        await bot.until(lambda: all(bot.verdicts))
    bets = {bet.intent.pick_id: (bet.stake, bet.settlement.winnings) for bet in bot.desk.bankroll.bets.values()}
    assert {pick: winnings / stake for pick, (stake, winnings) in bets.items()} == pytest.approx(
        {"eli-echo": 1.2, "eng-ashby": -1, "nhl-boston-bruins": 1.2}, abs=0.001
    )
    assert (
        {own.match_id for own in bot.said(Fixture)}
        == {own.match_id for own in bot.said(Result)}
        == {
            "atp-20210705-b.bravo-e.echo",
            "soccer-20210706-eng-ashby-corfe",
            "hockey-20210706-nhl-boston-bruins-new-york-rangers",
        }
    )
    play = next(own.play for own in bot.said(Result) if own.sport == "atp")  # Bravo is `a`
    assert (play.games, play.sets, play.serve_points, play.first_won) == ((10, 13), (0, 2), (62, 62), (29, 30))
    assert play.close == pytest.approx(0.5)
    assert isnan(play.aces[0])
    assert fake.refused == 0


async def test_a_shootout_is_a_draw_in_regulation_and_a_win_on_the_moneyline(home, clock, fake):
    games = [  # a match takes bets on one market only
        fake.add("hockey", "Boston Bruins", "New York Rangers", **THREE_WAY, bovada=(1.95, 1.95)),
        fake.add("hockey", "Chicago Blackhawks", "New York Islanders", bovada=(1.95, 1.95), pinnacle=(1.95, 1.95)),
    ]
    games[1].books["fanduel"] = (2.2, 1.7)
    async with running(home, clock, fake.feeds("odds_api", "nhl")) as bot:
        await bot.until(lambda: len(bot.desk.orders) == 2)
        for game in games:
            game.finish(2, 2, shootout=(1, 0))
        await bot.until(lambda: len(bot.said(Result)) == 2)
    assert [bot.odds(book)[0][0] for book in ("pinnacle", "bovada")] == ["regulation", "moneyline"]
    assert (bot.result.winners, bot.result.play.goals) == ({"moneyline": "a", "regulation": "draw"}, (2, 2))
    picks = [(bet.intent.market, bet.intent.selection) for bet in bot.desk.bankroll.bets.values()]
    assert dict(zip(picks, bot.verdicts, strict=True)) == {
        ("moneyline", "a"): "won",
        ("regulation", "draw"): "won",
    }


async def test_a_one_goal_final_score_leaves_regulation_open_and_a_wider_one_does_not(home, clock, fake):
    close = fake.add("hockey", "Boston Bruins", "New York Rangers", **THREE_WAY)
    wide = fake.add("hockey", "Chicago Blackhawks", "New York Islanders", **THREE_WAY)
    async with running(home, clock, fake.feeds("odds_api")) as bot:
        await bot.until(lambda: len(bot.desk.orders) == 2)
        close.finish(2, 2, extra=(1, 0))
        wide.finish(1, 3)
        clock.forward(5 * HOUR)
        await bot.until(lambda: len(bot.said(Result)) == 2)
    assert bot.verdicts == [None, "lost"]
    async with running(home, clock, fake.feeds("nhl"), after=bot) as bot:
        await bot.until(lambda: all(bot.verdicts))
    assert bot.verdicts == ["won", "lost"]


async def test_soccer_is_settled_on_ninety_minutes(home, clock, fake):
    game = fake.add("soccer", "Ashby", "Corfe", **SOCCER)
    async with running(home, clock, fake.feeds("odds_api", "football_data")) as bot:
        await bot.until(lambda: bot.desk.orders)
        game.finish(1, 1, extra=(1, 1), shootout=(5, 4))
        await bot.until(lambda: all(bot.verdicts))
    assert (bot.result.winners, bot.result.play.goals, bot.verdicts) == ({"90 minutes": "draw"}, (1, 1), ["lost"])


@pytest.mark.parametrize(
    ("ending", "sets", "status", "verdict"),
    [
        ("retired", [(3, 6), (1, 2)], Status.RETIRED, "won"),
        ("retired", [(5, 6)], Status.RETIRED, "void"),
        ("walkover", [], Status.WALKOVER, "void"),
        ("cancelled", [], Status.ABANDONED, "void"),
    ],
)
async def test_tennis_that_is_not_played_out(home, clock, fake, ending, sets, status, verdict):
    game = fake.add("atp", "Eli Echo", "Ben Bravo", **TWO_WAY)
    async with running(home, clock, fake.feeds("odds_api", "api_tennis"), sports=["atp"]) as bot:
        await bot.until(lambda: bot.desk.orders)
        game.finish(*sets, state=ending, winner=0)
        await bot.until(lambda: all(bot.verdicts))
    assert (bot.result.status, bot.verdicts) == (status, [verdict])


async def test_a_player_on_court_before_the_listed_start_is_in_play_even_after_a_restart(home, clock, fake):
    game = fake.add("atp", "Eli Echo", "Ben Bravo", pinnacle=(1.95, 1.95))
    async with running(home, clock, fake.feeds("odds_api", "api_tennis"), sports=["atp"]) as bot:
        await bot.until(lambda: bot.odds("pinnacle"))
        game.state = "playing"
        await bot.until(lambda: bot.said(Quotes)[-1].in_play)
    game.books = TWO_WAY
    async with running(home, clock, fake.feeds("odds_api"), sports=["atp"]) as bot:
        await bot.until(lambda: bot.odds("unibet"))
    assert bot.desk.orders == []


async def test_results_missed_in_a_month_of_downtime_are_fetched_even_if_the_notebook_is_lost(home, clock, fake):
    games = {
        fake.add("atp", "Eli Echo", "Ben Bravo", **TWO_WAY).number: ((6, 0), (6, 0)),
        fake.add("soccer", "Ashby", "Corfe", **SOCCER).number: (1, 0),
        fake.add("hockey", "Boston Bruins", "New York Rangers", **TWO_WAY).number: (1, 0),
    }
    async with running(home, clock, fake.feeds("odds_api")) as bot:
        await bot.until(lambda: len(bot.desk.orders) == 3)
    for game in fake.games:
        game.finish(*games[game.number])
    clock.forward(30 * DAY)
    (home / "feeds.sqlite").unlink()
    fake.add("soccer", "Brimley", "Dunmow", clock() - 10 * DAY).finish(2, 2)  # no bet, but the ratings need it
    async with running(home, clock, fake.feeds(*RESULTS), after=bot) as bot:
        await bot.until(lambda: len(bot.said(Result)) == 4)
    assert bot.verdicts == ["won"] * 3


async def test_a_league_outside_the_plan_costs_no_other(home, clock, fake):
    fake.add("soccer", "Ashby", "Corfe", clock() - DAY).finish(1, 0)
    async with running(home, clock, fake.feeds("football_data", leagues=["D1", "E0"])) as bot:
        await bot.until(lambda: bot.desk.faults)
    assert bot.result.winners == {"90 minutes": "a"}
    assert "GER1: HTTP 403" in bot.desk.faults[0]


async def test_football_data_is_not_asked_again_until_its_counter_resets(home, clock, fake):
    fake.limits["football_data"] = (2, 0.15)
    async with running(home, clock, fake.feeds("football_data", poll_seconds=0.001)) as bot:
        await bot.until(lambda: len(fake.calls["football_data"]) >= 5)
    assert fake.refused == 0
