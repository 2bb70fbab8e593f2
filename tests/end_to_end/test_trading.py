"""The `fairline` commands that bet, as real processes, on the simulated tour with its walk-forward models."""

import asyncio
import csv
import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta

import pytest

from bot.config import Config, with_options
from bot.events import ModelSwap
from bot.feeds.history import HistoryPlayback
from bot.history import store
from bot.ledger.statement import read_ledger
from bot.modes.backtest import backtest
from bot.modes.comparison import variants
from bot.modes.replay import Replay
from bot.modes.sweep import sweep
from bot.period import Period
from bot.workers import SERIAL
from models.sport import find_sport
from models.tennis import simulation
from strategies.rules import Rules
from tests.builders import fixture, quotes, result, shelve, trade, write_journal
from tests.commands import FAIRLINE

FIRST, LAST = date(2021, 10, 25), date(2022, 2, 6)  # across a change of model
PERIOD = ("--sport", "atp", "--from", str(FIRST), "--to", str(LAST))
FLAT_OUT = ("--speed", "1e12")


def fairline(*args, **env):
    return subprocess.run([FAIRLINE, *args], capture_output=True, text=True, env=os.environ | env, timeout=300)


def output(*args, **env):
    done = fairline(*args, **env)
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextmanager
def running(*args):
    with subprocess.Popen([FAIRLINE, *args], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as bot:
        try:
            yield bot
        finally:
            bot.kill()


def wait_for(stream, words):
    assert any(words in line for line in stream), f"it ended without saying {words!r}"


def ledger(home):
    return asyncio.run(read_ledger(home, "GBP"))


def play(home, history, config, **options):
    playback = HistoryPlayback(home, find_sport("atp"), history, Period(FIRST, LAST), config.betting, print)
    return asyncio.run(backtest(config, playback, **options))


@pytest.fixture(scope="module")
def trained(tmp_path_factory, tour):
    """A home with the tour and its models, and the backtest that made them."""
    home = shelve(tmp_path_factory.mktemp("trained"), tour)
    record = play(home, store.load(home, "atp"), Config())
    assert {bet.intent.known_at.year for bet in record.bets if "the blend" in bet.intent.reason} == {2021, 2022}
    return home, record


@pytest.fixture
def backtested(home, trained):
    shutil.copytree(trained[0], home)
    return trained[1]


def test_backtest_run_replay_and_report_agree_in_any_time_zone(home, backtested, tmp_path):
    tested, replayed, reported = (tmp_path / f"{name}.csv" for name in ("tested", "replayed", "reported"))
    summary = json.loads(output("backtest", *PERIOD, "--csv", tested, "--json", TZ="Asia/Tokyo"))
    alerts = output("run", *PERIOD, *FLAT_OUT, TZ="America/Los_Angeles")
    assert (ledger(home).entries, ledger(home).refusals) == (backtested.entries, backtested.refusals)
    replay = json.loads(output("replay", *(home / "journal").iterdir(), "--csv", replayed, "--json", TZ="UTC"))
    output("bets", "--csv", reported)
    report = json.loads(output("report", "--json"))
    assert tested.read_text() == replayed.read_text() == reported.read_text()
    rows = list(csv.DictReader(tested.read_text().splitlines()))
    assert len(rows) == replay["bets"] == alerts.count(" BET ") > 50
    assert replay["summary"] | {"breakdowns": summary["breakdowns"]} == summary
    assert summary["profit"] == report["so_far"]["profit"] == pytest.approx(sum(float(row["profit"]) for row in rows))


def test_compared_runs_share_their_forecasts_and_equal_the_runs_alone(home, backtested):
    history, runs = store.load(home, "atp"), variants(Config(), ["min_edge=0.05,0.02"])
    strict, usual = sweep(home, find_sport("atp"), history, Period(FIRST, LAST), runs, print, SERIAL).values()
    assert len(strict.bets) < len(usual.bets)
    assert (usual.entries, usual.refusals) == (backtested.entries, backtested.refusals)


def test_a_bot_stopped_and_then_killed_ends_with_the_ledger_of_an_unbroken_run(home, backtested):
    with running("run", *PERIOD) as bot:
        wait_for(bot.stdout, " WON ")
        assert "Another bot is already running" in fairline("run", *PERIOD).stderr
        bot.send_signal(signal.SIGINT)
        assert "The same command resumes" in bot.communicate(timeout=60)[1]
        assert bot.returncode == 0
    stopped = len(ledger(home).entries)
    with running("run", *PERIOD, "--speed", "500000") as bot:
        wait_for(bot.stdout, " BET ")
    assert 0 < stopped < len(ledger(home).entries) < len(backtested.entries)
    output("run", "--to", str(LAST), *FLAT_OUT)
    assert (ledger(home).entries, ledger(home).refusals) == (backtested.entries, backtested.refusals)
    assert asyncio.run(Replay(list((home / "journal").iterdir())).play()).entries == backtested.entries


def test_the_kill_switch_reaches_a_running_bot_and_outlasts_it(home, tour):
    shelve(home, tour)
    run = ("run", "--sport", "atp", "--strategy", "price-only")
    with running(*run, "--from", "2022-01-11") as bot:
        wait_for(bot.stdout, " BET ")
        assert "Betting is halted" in output("halt")
        wait_for(bot.stdout, "Betting is halted")
    placed = len(ledger(home).bets)
    assert "Betting is halted" in output(*run, "--to", "2022-06-30", *FLAT_OUT)
    assert [bet.settled for bet in ledger(home).bets] == [True] * placed
    assert "may resume" in output("resume")
    output(*run, "--to", "2022-07-31", *FLAT_OUT)
    assert len(ledger(home).bets) > placed
    assert asyncio.run(Replay(list((home / "journal").iterdir())).play()).entries == ledger(home).entries


def test_where_every_book_knows_the_truth_there_is_nothing_to_bet_on(home, monkeypatch):
    monkeypatch.setattr(simulation, "MARKET_ERROR", 0)
    monkeypatch.setattr(simulation, "BOOKS", {book: (margin, 0) for book, (margin, _) in simulation.BOOKS.items()})
    history = simulation.simulate_tour(range(2021, 2023))

    def bets(**options):
        config, season = with_options(Config(), **options), Period(date(2022, 1, 1))
        playback = HistoryPlayback(home, find_sport("atp"), history, season, config.betting, print)
        return len(asyncio.run(backtest(config, playback)).bets)

    assert bets() <= 3  # of 1,364 matches
    assert bets(references=["consensus"]) <= 3
    assert bets(strategy="sipko-2", fixed_bankroll=True) > 100  # the raw model thinks otherwise


def test_ctrl_c_while_waiting_for_a_model_ends_its_training(home, tour):
    shelve(home, tour)
    with running("run", *PERIOD) as bot:
        wait_for(bot.stderr, "Waiting for the atp model")
        bot.send_signal(signal.SIGINT)
        # The trainer shares this pipe, so one left behind would hold it open until it had saved a model.
        said = bot.communicate(timeout=120)[1]
    lines = [line for line in said.splitlines() if not line.startswith("The dashboard is at")]
    assert (bot.returncode, lines) == (0, ["Stopped. The same command resumes."])
    assert (list(home.glob("models/*/*")), ledger(home).entries) == ([], [])


def test_the_forecast_of_an_unknown_player_moves_no_stake(home, backtested):
    history = store.load(home, "atp")
    matches, names = history.matches.copy(), history.competitors.copy()
    debuts = matches["day"] >= "2022-01-01"
    matches.loc[debuts, "b"] = "new-" + matches.loc[debuts, "match_id"]
    names = names.reindex(names.index.union(matches["b"].unique()), fill_value="Newcomer")
    history = replace(history, matches=matches, competitors=names)
    with_model, without = (
        [bet.intent for bet in play(home, history, config).bets if bet.intent.b_name == "Newcomer"]
        for config in (with_options(Config(), strategy=name, fixed_bankroll=True) for name in ("value", "price-only"))
    )
    assert [(bet.ref, bet.p, bet.stake) for bet in with_model] == [(bet.ref, bet.p, bet.stake) for bet in without]
    assert {"matches on record" in bet.reason for bet in with_model} == {True}


async def test_a_restart_in_the_first_year_of_history_keeps_its_model(home, tour):
    playback = HistoryPlayback(
        home, find_sport("atp"), tour, Period(date(2020, 9, 1), date(2020, 10, 31)), Rules(), print
    )
    first, resumed = [
        [event.happened_at async for event in playback.events(since, set()) if isinstance(event, ModelSwap)]
        for since in (playback.start, playback.start + timedelta(days=30))
    ]
    assert first == resumed == [playback.start]


def test_run_plays_a_journal(home, tmp_path):
    said = output("run", "--journal", write_journal(tmp_path, fixture(a_name="[red]"), quotes(), result()), *FLAT_OUT)
    assert "11.36  [red] at 2.08 with unibet" in said
    assert [bet.profit for bet in ledger(home).bets] == [12_26]


def test_report_shows_the_day_with_names_as_text(home):
    asyncio.run(trade(home, fixture(a_name="[red]", b_name="=1+1"), quotes(), result(when=30)))
    lines = [" ".join(line.split()) for line in output("report", "--day", "2021-07-02").splitlines()]
    assert {"[red] unibet won 2.10 11.36 +12.50", "[red] v =1+1", "Closing bankroll 1,012.50"} <= set(lines)


def test_report_with_no_bets_says_so_and_writes_nothing(home):
    assert "no bets yet" in output("report")
    assert not home.exists()


def test_the_demo_says_that_it_is_simulated_and_leaves_the_home_alone(home):
    home.mkdir()
    (home / "fairline.toml").write_text("not even read")
    said = output("demo")
    assert said.count(" BET ") > 100
    assert "were all simulated" in said
    assert [path.name for path in home.iterdir()] == ["fairline.toml"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("backtest", *PERIOD), "no atp history yet"),
        (("backtest", *PERIOD, "--to", "2020-01-01"), "is after --to"),
        (("backtest", *PERIOD, "--slippage", "2"), "slippage"),
        (("backtest", *PERIOD, "--strategy", "hunch"), "or give a .py file"),
        (("backtest", *PERIOD, "--csv", "absent/bets.csv"), "its folder does not exist"),
        (("run",), "no history to play"),
        (("run", "--speed", "0"), "--speed must be"),
        (("run", "--journal", "."), "Is a directory"),
        (("replay", "absent.journal"), "No such file"),
        (("replay", __file__), "neither a journal nor"),
        (("report", "--day", "1/7/2021"), "is not a date"),
    ],
)
def test_a_mistake_gets_one_line(args, message):
    done = fairline(*args)
    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (1, "")
    assert message in line


def test_a_bad_config_gets_one_line(home):
    home.mkdir()
    (home / "fairline.toml").write_text("[betting]\nmax_bets = 0.1")
    [line] = fairline("report").stderr.splitlines()
    assert "fairline.toml: There is no setting `betting.max_bets`. Did you mean `max_bet`?" in line
