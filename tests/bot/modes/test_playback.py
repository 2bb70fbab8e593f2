"""The modes on prices alone, where no model needs training."""

from dataclasses import replace
from datetime import date, timedelta

import pandas as pd
import pytest
from msgspec import structs

from bot.events import Entry
from bot.feeds.history import HistoryPlayback
from bot.feeds.journal import JournalPlayback
from bot.kill_switch import halt
from bot.modes.backtest import backtest
from bot.modes.paper import PaperRun
from bot.modes.replay import Replay
from bot.period import Period
from models.errors import UserError
from models.events import Result
from models.sport import find_sport
from strategies.events import Fill, Intent
from tests.builders import EVENS, coupon, fixture, hour, live, quotes, result, settings, write_journal

CONFIG = settings(strategy="price-only")
JANUARY = Period(date(2022, 1, 1), date(2022, 1, 31))


def history_of(home, history, period=JANUARY, config=CONFIG):
    return HistoryPlayback(home, find_sport("atp"), history, period, config.betting, print)


async def paper(home, playback, config=CONFIG, stop_at=lambda event: False, kind=Entry):
    def watch(core):
        core.bus.subscribe(kind, lambda event: stop_at(event) and run.stop())

    run = PaperRun(home, config, playback, 1e12, watch)
    return await run.trade()


def journals(home):
    return sorted((home / "journal").iterdir())


def orders(record):
    return [entry.cause for entry in record.entries if isinstance(entry.cause, Intent)]


async def test_a_decision_sees_no_later_price_or_result(home, tour):
    prices = tour.prices.rename(columns={"odds_a": "odds_b", "odds_b": "odds_a"})
    at_the_start = prices.assign(at=prices["at"] + timedelta(hours=12))
    upsets = tour.matches.assign(result=tour.matches["result"].map({"a": "b", "b": "a"}))
    other_future = replace(tour, matches=upsets, prices=pd.concat([tour.prices, at_the_start]))
    config = settings(strategy="price-only", fixed_bankroll=True)
    first, second = [await backtest(config, history_of(home, history)) for history in (tour, other_future)]
    assert len(orders(first)) > 10
    assert orders(first) == orders(second)
    assert [bet.settlement.close_p for bet in second.bets] == pytest.approx([1 - bet.intent.p for bet in first.bets])


async def test_a_restart_remembers_the_prices_of_open_markets(home, tour):
    sharp = tour.prices["book"] == "pinnacle"
    soon = tour.prices.assign(at=tour.prices["at"] + timedelta(hours=1))
    later = tour.prices.assign(at=tour.prices["at"] + timedelta(hours=2))
    history = replace(tour, prices=pd.concat([soon[sharp], later[~sharp]]))
    unbroken = await backtest(CONFIG, history_of(home, history))
    stopped = await paper(home, history_of(home, history), stop_at=lambda entry: isinstance(entry.cause, Intent))
    assert 0 < len(stopped.bets) < len(unbroken.bets)
    resumed = await paper(home, history_of(home, history))
    assert [bet.intent for bet in resumed.bets] == [bet.intent for bet in unbroken.bets]


@pytest.mark.parametrize("options", [{}, {"max_day": 0.03, "max_stake": 2}])
async def test_a_restart_adds_nothing_to_the_bets_of_its_last_moment(home, tour, options):
    config = settings(strategy="price-only", **options)
    unbroken = await backtest(config, history_of(home, tour))
    await paper(home, history_of(home, tour), config, stop_at=lambda entry: isinstance(entry.cause, Intent))
    assert (await paper(home, history_of(home, tour), config)).entries == unbroken.entries


async def test_delayed_fills_are_the_same_in_a_paper_run_a_backtest_and_a_replay(home, tmp_path):
    moved = live("n", 1.001, source="other", unibet=(1.95, 1.9))
    events = [fixture(), fixture("n"), coupon(live(), live("n")), moved, result(), result(match="n")]
    playback = JournalPlayback(write_journal(tmp_path, *events))
    record = await paper(home, playback)
    assert [bet.stake > 0 for bet in record.bankroll.bets.values()] == [True, False]
    assert (await backtest(CONFIG, playback)).entries == (await Replay(journals(home)).play()).entries == record.entries


async def test_the_kill_switch_stops_orders_that_have_not_left_and_replays_as_it_happened(home, tour, tmp_path):
    def pull(entry):
        if isinstance(entry.cause, Fill):
            halt(home)

    record = await paper(home, history_of(home, tour), stop_at=pull)
    assert len(orders(record)) > len(record.bets) == 1
    assert record.bets[0].settled
    assert record.refusals["kill switch"] > 10
    assert (await Replay(journals(home)).play()).entries == record.entries
    assert len((await paper(tmp_path / "other", JournalPlayback(*journals(home)))).bets) > 10


async def test_a_restart_keeps_the_close_and_bets_at_no_price_from_before_it(home, tmp_path):
    close = structs.replace(quotes(when=11, pinnacle=EVENS), source="closing")
    events = [fixture(), fixture("n"), quotes(), quotes("n", when=2), close, result(match="n"), result(when=15)]
    playback = JournalPlayback(write_journal(tmp_path, *events))
    await paper(home, playback, settings(max_day=0.0115), lambda event: event.known_at == hour(14), kind=Result)
    record = await paper(home, playback)
    assert [(bet.intent.ref, bet.settlement.close_p) for bet in record.bets] == [("m/1", pytest.approx(0.5))]
    assert (await Replay(journals(home)).play()).entries == record.entries


async def test_a_bet_left_open_is_settled_when_a_later_period_is_played(home, tour):
    stopped = await paper(home, history_of(home, tour), stop_at=lambda entry: isinstance(entry.cause, Intent))
    march = history_of(home, tour, Period(date(2022, 3, 1), date(2022, 3, 2)))
    record = await paper(home, march)
    assert record.bankroll.bets[stopped.bets[0].intent.ref].settlement.known_at == march.start
    with pytest.raises(UserError, match="already reached 2022-03-02"):
        await paper(home, history_of(home, tour))


async def test_a_small_journal_budget_changes_no_bet_and_what_is_left_replays_them_all(home, tour):
    config = settings(strategy="price-only", journal_megabytes=0.08)
    record = await paper(home, history_of(home, tour), config)
    assert record.entries == (await backtest(config, history_of(home, tour))).entries
    files = journals(home)
    assert int(files[-1].stem) > len(files) > 1
    for chosen in (files, files[::-1] * 2, files[-1:]):
        assert (await Replay(chosen).play()).entries == record.entries


async def test_a_journal_torn_anywhere_is_made_good_by_the_next(home, tour):
    await paper(home, history_of(home, tour), stop_at=lambda entry: entry.known_at.day > 14)
    record = await paper(home, history_of(home, tour))
    first, _ = journals(home)
    data = first.read_bytes()
    for lost in (5, 300, len(data) // 2):
        first.write_bytes(data[:-lost])
        assert (await Replay(journals(home)).play()).entries == record.entries


async def test_a_journal_can_be_traded_again_and_replayed_with_another_strategy(home, tour, tmp_path):
    record = await paper(home, history_of(home, tour))
    [file] = journals(home)
    assert (await paper(tmp_path / "other", JournalPlayback(file))).entries == record.entries
    replay = Replay([file], "value")
    again = await replay.play()
    assert [(bet.intent.strategy, bet.profit) for bet in again.bets] == [("value", bet.profit) for bet in record.bets]
    assert replay.updates == len(JANUARY.of(tour.matches))


async def test_journals_in_two_currencies_are_not_added_up(tmp_path):
    with pytest.raises(UserError, match="in EUR and GBP"):
        await Replay([write_journal(tmp_path), write_journal(tmp_path, currency="EUR")]).play()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"books": ["pinacle"]}, "no book 'pinacle'"),
        ({"terms": {"betfiar": {"commission": 0.02}}}, "no book 'betfiar'"),
        ({"books": ["B365"]}, "None of your books"),
        ({"references": ["B365"]}, "None of your references"),
    ],
)
def test_a_book_that_the_files_lack_is_not_taken_for_a_lack_of_value(home, tour, options, message):
    with pytest.raises(UserError, match=message):
        history_of(home, tour, config=settings(**options))
