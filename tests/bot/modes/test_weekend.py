"""Real fixtures from downloaded files, on prices alone, and several sports on one bankroll."""

from datetime import UTC, date, datetime, timedelta

import pytest

from bot.events import Fault
from bot.feeds.fixtures import FixturesFeed
from bot.forecasting.trained import keep_model, model_path
from bot.forecasting.trainer import Trainer
from bot.history import store
from bot.history.importer import import_paths
from bot.ledger.statement import Statement
from bot.modes.paper import PaperRun
from bot.modes.plans import Plan, history_playback
from bot.modes.replay import Replay
from bot.modes.weekend import trade_fixtures
from models.sport import find_sport
from strategies.events import Intent
from tests.bot.history.teams.files import Game, football_data, plain, season
from tests.builders import settings

CONFIG = settings(strategy="price-only")
SATURDAY, FRIDAY_NIGHT = date(2021, 3, 20), datetime(2021, 3, 19, 19, tzinfo=UTC)
ASHBY, CORFE = Game(SATURDAY, "Ashby", "Brimley"), Game(SATURDAY, "Corfe", "Dunmow")
VALUE = {"PSH": 2.0, "PSD": 4.0, "PSA": 4.0, "B365H": 2.15, "B365D": 3.4, "B365A": 3.4}
CLOSE = {"PSCH": 1.6, "PSCD": 4.0, "PSCA": 8.0}


@pytest.fixture
def week(home, tmp_path):
    """Imports the games, if any, and runs some days after Friday night. Gives the status of each bet."""

    async def run(days, *games, config=CONFIG, **columns):
        if games:
            name = "fixtures.csv" if games[0].goals == ("", "") else "E0.csv"
            import_paths(home, [football_data(tmp_path / name, games, **{"Time": "15:00"} | VALUE | columns)])
        said = []

        def watch(core):
            core.bus.subscribe(Fault, lambda fault: said.append(fault.message))

        run.record, _ = await trade_fixtures(home, config, Plan(), FRIDAY_NIGHT + timedelta(days), watch, said.append)
        run.said = " ".join(said)
        return {bet.intent.a_name: bet.status for bet in run.record.bets}

    return run


async def test_fixtures_are_bet_once_and_settle_with_their_close_when_results_are_imported(home, week):
    started = Game(SATURDAY - timedelta(1), "Epworth", "Frome")
    assert await week(0, ASHBY, CORFE, started) == {"Ashby": "open", "Corfe": "open"}
    assert "Weighed 2 fixtures, and placed 2 bets. 2 bets open." in week.said
    await week(0.5)
    assert (len(week.record.bets), "besides 2 already bet on" in week.said) == (2, True)
    played = ASHBY._replace(goals=(2, 0)), CORFE._replace(day=SATURDAY + timedelta(1), goals=(1, 1))
    assert await week(5, *played, **CLOSE) == {"Ashby": "won", "Corfe": "lost"}
    assert [bet.close_p for bet in week.record.bets] == pytest.approx([0.625, 0.625])
    assert "Settled 2 bets" in week.said
    assert "hours after the start" not in week.said
    assert (await Replay(sorted((home / "journal").iterdir())).play()).entries == week.record.entries


async def test_an_old_file_of_fixtures_places_no_bet_and_says_why(week):
    assert await week(9, ASHBY) == {}
    assert "Every fixture has started: the newest odds are from 2021-03-19" in week.said


async def test_a_fixture_with_no_time_may_have_started_once_its_day_has(week):
    assert await week(0.5, ASHBY, Time="") == {}


async def test_a_postponed_match_waits_until_its_league_has_moved_on_and_is_then_void(week):
    await week(0, ASHBY, CORFE)
    saturday = ASHBY._replace(goals=(0, 1))
    assert await week(4, saturday) == {"Ashby": "lost", "Corfe": "open"}
    assert "1 of them over 48 hours after the start. To settle, import results (E0)" in week.said
    replayed = CORFE._replace(day=SATURDAY + timedelta(10), goals=(3, 0))
    assert await week(12, saturday, replayed) == {"Ashby": "lost", "Corfe": "void"}


async def test_a_fixture_that_left_the_list_is_settled_if_it_was_played_after_all(week):
    await week(0, ASHBY, CORFE)
    await week(0.5, ASHBY)
    assert await week(4, CORFE._replace(day=SATURDAY + timedelta(2), goals=(3, 0))) == {"Ashby": "open", "Corfe": "won"}


async def test_a_corrected_score_corrects_the_bet_once(week):
    await week(0, ASHBY)
    await week(3, ASHBY._replace(goals=(1, 0)))
    assert await week(4, ASHBY._replace(goals=(1, 1))) == {"Ashby": "lost"}
    entries = week.record.entries
    await week(5)
    assert week.record.entries == entries


async def test_with_no_history_for_a_model_it_says_so_and_uses_prices(week):
    assert await week(0, ASHBY, config=settings()) == {"Ashby": "open"}
    assert "too little soccer history for a model" in week.said


async def test_a_trained_model_forecasts_without_the_results_that_came_after_the_odds(home, tmp_path):
    towns = [f"{letter}ton" for letter in "ABCDEFGHIJ"]
    games = [game for year in range(2016, 2021) for game in season(year, towns) if game.day < SATURDAY]
    monday = Game(SATURDAY + timedelta(2), "Aton", "Bton")
    listed = football_data(tmp_path / "fixtures.csv", [monday], Time="20:00", **VALUE)
    import_paths(home, [football_data(tmp_path / "a.csv", games), listed])
    trained = Trainer(find_sport("soccer"), store.load(home, "soccer")).train(FRIDAY_NIGHT - timedelta(1))
    keep_model(model_path(home, "soccer"), trained)
    heard, sunday = [], FRIDAY_NIGHT + timedelta(2)

    async def state_and_model():
        history = store.load(home, "soccer")
        feed = FixturesFeed(home, find_sport("soccer"), history, settings().betting, [], sunday, heard.append)
        snapshot, swap, *_ = [event async for event in feed.events(sunday, set())]
        return snapshot.state, swap.model

    before = await state_and_model()
    import_paths(home, [football_data(tmp_path / "b.csv", [Game(SATURDAY, "Aton", "Cton", (9, 0))])])
    assert await state_and_model() == before == (before[0], trained.model)
    assert heard == []


async def test_two_sports_share_one_bankroll_in_time_order_and_resume_together(home, tmp_path):
    games = season()[:18]
    sundays = [game._replace(day=game.day + timedelta(1)) for game in games[6:]]
    files = [football_data(tmp_path / "a.csv", games, **VALUE)]
    for book, odds in {"pinnacle": (2, 2), "unibet": (2.15, 1.7)}.items():
        offer = {"book": book, "odds_home": odds[0], "odds_away": odds[1]}
        files.append(plain(tmp_path / f"{book}.csv", sundays, "Liiga", sport="hockey", **offer))
    import_paths(home, files)

    async def play(folder, sports, record=None, stop_at=None):
        def watch(core):
            core.bus.subscribe(Intent, lambda intent: intent.sport == stop_at and run.stop())

        histories, record = Plan(sports).histories(home), record or Statement("GBP", [])
        playback = history_playback(home, histories, (None, None), CONFIG.betting, record, print, together=True)
        run = PaperRun(tmp_path / folder, CONFIG, playback, 1e12, watch)
        return await run.trade()

    unbroken = await play("one", ("soccer", "hockey"))
    times = [entry.known_at for entry in unbroken.entries]
    assert times == sorted(times)
    assert [bet.intent.sport for bet in unbroken.bets if bet.settled].count("hockey") == len(sundays)
    assert len(unbroken.bets) == len(games) + len(sundays)
    stopped = await play("two", ("hockey", "soccer"), stop_at="hockey")
    assert len(stopped.entries) < len(unbroken.entries)
    assert (await play("two", ("hockey", "soccer"), stopped)).entries == unbroken.entries
