"""A live run on paper and in manual mode: time, restarts, new journals and the services beside it."""

import asyncio
from datetime import UTC, timedelta

import pytest
from msgspec import structs
from structlog.testing import capture_logs

from bot.betfair.settings import Betfair
from bot.clock import SimulatedClock
from bot.control.control import Control
from bot.core.commands import Amend
from bot.core.inbox import LiveInbox
from bot.core.markets import KEPT
from bot.core.wiring import Core
from bot.events import Entry, Halt, Tick, at
from bot.journal import read_journal
from bot.kill_switch import halt
from bot.ledger.ledger import ledger_path, open_ledger
from bot.ledger.statement import read_ledger
from bot.ledger.upkeep import restore
from bot.modes import recap
from bot.modes.profiles import for_trading
from bot.venues.manual import worst_odds
from models.errors import UserError
from strategies.events import Fill, Intent, Side
from strategies.kelly import net_odds
from strategies.rules import Rules
from tests.builders import Desk, coupon, fill, fixture, forecast, hour, intent, live, result, settings
from tests.rig import Rig, until

TEN = {"staking": "flat", "flat_stake": 0.01}


@pytest.fixture
def paper(home):
    return Rig(home, **TEN)


@pytest.fixture
def manual(home):
    return Rig(home, mode="manual", **TEN)


async def test_time_alone_fills_a_delayed_order_and_shows_stale_prices_and_overdue_bets(home):
    rig = Rig(home, max_age_seconds=60, **TEN)
    async with rig.running():
        await rig.send(fixture(), rig.prices())
        assert rig.bet().pending
        await rig.wait(6)
        assert (rig.bet().stake, rig.faults) == (10_00, [])
        await rig.wait(100)
        await rig.send(fixture("n"), rig.prices("n", age=106))  # sent again, and as old as it was
        assert (rig.faults, rig.reasons) == (["The prices from test are stale, so they are not used"], ["stale price"])
        await rig.sleep(60 * 3600)
        assert "still open 48 hours after the start" in rig.faults[1]
    assert len(rig.record.bets) == 1


async def test_a_refusal_costs_no_commit_and_still_reaches_the_ledger_within_seconds(paper, home):
    async with paper.running():
        await paper.send(fixture())
        commits = paper.run.bot.ledger.commits
        await paper.send(paper.prices(price=1.9))
        assert (paper.reasons, paper.run.bot.ledger.commits) == (["edge too small"], commits)
        await paper.wait(11)
        assert (await read_ledger(home, "GBP")).refusals == {"edge too small": 1}


@pytest.mark.parametrize("killed", [False, True])
async def test_a_paper_order_whose_price_was_out_of_sight_is_missed(paper, killed):
    async with paper.running(killed):
        await paper.send(fixture(), paper.prices())
    async with paper.running():
        await paper.wait(10)
    assert (paper.record.bets, paper.record.bankroll.liability) == ([], 0)


async def test_a_price_from_hours_before_the_start_is_no_close(paper):
    async with paper.running():
        await paper.send(fixture(), paper.prices())
        await paper.wait(6)
        await paper.send(paper.prices(pinnacle=(1.8, 2.2)))
        await paper.sleep(13 * 3600)
        await paper.send(result("a"))
    assert (paper.bet().profit, paper.bet().close_p) == (11_00, None)


async def test_a_restart_keeps_the_closing_price_but_bets_on_no_price_from_before_it(paper):
    async with paper.running():
        await paper.sleep(10 * 3600)
        await paper.send(fixture(), paper.prices())
        await paper.wait(6)
        await paper.send(paper.prices(pinnacle=(1.8, 2.2)))
    paper.config = structs.replace(paper.config, betting=structs.replace(paper.config.betting, flat_stake=0.02))
    async with paper.running():
        await paper.send(fixture(), structs.replace(paper.prices(), books={"bwin": {"a": 2.0, "b": 1.8}}))
        assert paper.booked(Intent) == []
        await paper.send(result("a"), result("a"))
    assert (paper.bet().profit, round(paper.bet().close_p, 2)) == (11_00, 0.55)
    assert (await paper.replayed()).entries == paper.record.entries


async def test_new_journals_lose_no_fixture_price_order_or_result(home, tmp_path):
    records = []
    for rig in (Rig(home, **TEN), Rig(tmp_path / "small", journal_megabytes=0.001, **TEN)):
        async with rig.running():
            await rig.send(*map(fixture, "mnop"), structs.replace(rig.prices("o"), in_play=True))
            await rig.send(rig.prices("p", doubt="two Smiths", source="other"))
            for step in (rig.prices("m"), rig.prices("n", 1.9), rig.prices("o"), rig.prices("p"), 6, rig.prices("n")):
                await (rig.wait(step) if step == 6 else rig.send(step))
            await rig.wait(6)
            await rig.send(rig.prices("m", pinnacle=(2.2, 1.8), price=1.9), result("a"), result("b", "n"))
        records.append([(bet.intent.ref, bet.stake, bet.profit, bet.close_p) for bet in rig.record.bets])
    assert records[0] == records[1]
    assert [own[:3] for own in records[1]] == [("m/1", 10_00, 11_00), ("n/1", 10_00, -10_00)]
    assert (int(rig.journals[-1].stem) > 5, len(rig.journals)) == (True, 2)
    assert (await rig.replayed()).entries == rig.record.entries


async def test_a_journal_restores_the_bets_that_were_made_though_the_strategy_has_changed(home, tmp_path):
    backs = (
        "from strategies.strategy import Signal\ndef choose(own):\n    return [Signal(next(own.offers('%s')), %s, '')]"
    )
    (strategy := tmp_path / "mine.py").write_text(backs % ("a", {"a": 0.6, "b": 0.4}))
    rig = Rig(home, strategy=str(strategy), **TEN)
    async with rig.running():
        await rig.send(fixture(), rig.prices())
        await rig.wait(6)
        await rig.send(result("a"))
    strategy.write_text(backs % ("b", {"a": 0.4, "b": 0.6}))
    with capture_logs() as logs:
        await rig.replayed()
    assert [line["bets"] for line in logs if "recorded bets are missing" in line["event"]] == [1]
    ledger_path(home).write_bytes(b"rubble" * 1000)
    await restore(home, home / "journal", "GBP")
    assert (rig.bet().profit, (await read_ledger(home, "GBP")).entries) == (11_00, rig.record.entries)


async def test_a_backlog_gives_the_newest_price_of_each_market_and_every_change_of_status():
    old, other, shut, new = live("m", 1), live("n", 1), live("m", 2, suspended=("unibet",)), live("m", 3)
    inbox, seen = LiveInbox(SimulatedClock(hour(3)), hour(3)), []
    for event in (live("m", 0), coupon(old, other), coupon(live("m", 2)), shut, coupon(new)):
        await inbox.put(event)
    inbox.close()
    while event := await inbox.get():
        seen += [(own.match_id, own.happened_at) for own in getattr(event, "quotes", [event])]
    assert (seen, inbox._newest) == ([("n", hour(1)), ("m", hour(2)), ("m", hour(3))], {})


def test_a_recap_tells_a_new_core_the_forecast_and_how_long_a_price_has_stood():
    prices = {"pinnacle": (1.95, 1.95), "unibet": (1.9, 1.9)}
    old = Desk(fixture(), forecast(0.6, 0.4), live(when=1, **prices), live(when=2, **prices)).core
    new = Core(settings().betting, UTC, since=hour(3))
    for event in recap.whole(old, (), hour(3)):
        new.bus.publish(event)
    [market] = new.markets
    assert market.unmoved_since == {"pinnacle": hour(1), "unibet": hour(1)}
    assert (market.quoted["unibet"].known_at, market.forecast.probabilities) == (hour(2), {"a": 0.6, "b": 0.4})


def test_a_recap_tells_a_new_core_what_has_ended_and_the_close_of_a_bet_that_waits():
    close = live(when=11, pinnacle=(1.8, 2.2))
    old = Desk(fixture(), fixture("n"), intent(), close, result(when=11), result(match="n", when=11))
    new = Desk()
    new.see(intent(), *recap.whole(old.core, (), hour(11)))
    for desk in (old, new):
        desk.see(fixture("n", when=11), live("n", when=11), fill(when=11))
        assert (len(desk.orders), round(desk.bankroll.bets["m/1"].close_p, 2)) == (1, 0.55)


def test_a_recap_keeps_the_prices_of_a_match_whose_start_was_brought_forward_and_then_put_back():
    old = Desk(fixture(), live(when=2, pinnacle=(1.95, 1.95)), fixture(when=2, starts=1))
    new = Desk(*recap.whole(old.core, (), hour(2)))
    assert next(iter(new.core.markets)).fixture.starts_at == hour(1)
    for desk in (old, new):
        desk.see(fixture(when=2), live(when=2, unibet=(2.1, 1.75)))
    assert (len(old.orders), new.orders) == (1, old.orders)


async def test_each_new_journal_says_that_betting_is_halted(home):
    rig = Rig(home, journal_megabytes=0.001, **TEN)
    halt(home)
    async with rig.running():
        await rig.send(*map(fixture, "mnop"))
        for match in "mnop":
            await rig.send(rig.prices(match))
    assert int(rig.journals[-1].stem) > 2
    assert rig.record.bets == (await rig.replayed()).bets == []
    assert any(isinstance(event, Halt) for event in read_journal(rig.journals[0])[1])


def test_matches_are_forgotten_whether_or_not_a_result_comes():
    desk = Desk(fixture("m"), fixture("n"), fixture("o", starts=9000), live("m"), result(match="n"))
    desk.see(Tick(**at(hour(15) + KEPT)))
    markets = desk.core.markets
    assert ([own.fixture.match_id for own in markets], markets.finished) == (["o"], {})
    assert list(desk.core.scorer._upcoming) == ["o"]


async def test_a_suggestion_that_is_never_answered_stays_reserved_is_not_repeated_and_can_be_confirmed_late(
    manual, home
):
    async with manual.running():
        await manual.send(fixture(), manual.prices())
    async with manual.running():
        await manual.send(fixture(), manual.prices(price=2.2, bwin=(1.7, 2.15)))
        await manual.sleep(60 * 3600)
        await manual.send(result("a"))
        assert (manual.booked(object), manual.bet().reserved) == ([], 10_00)
        assert "`fairline bets confirm` or `decline`" in manual.faults[-1]
        await Control(home, "a test", manual.config).confirm("1", "8", "2.05")
    assert (manual.bet().status, manual.record.bankroll.total) == ("won", 1008_40)
    assert (await manual.replayed()).entries == manual.record.entries


async def test_a_declined_suggestion_is_not_repeated_and_settles_if_it_was_placed_after_all(manual, home):
    control = Control(home, "a test", manual.config)
    async with manual.running():
        await manual.send(fixture(), manual.prices())
        await control.decline("1")
        await manual.send(manual.prices(price=2.2), result("b"))
        assert (manual.core.bankroll.liability, manual.reasons) == (0, ["already decided"])
        await control.order(Amend, ref="m/1", stake=5_00)
        await until(lambda: manual.bet().settled)
    assert manual.record.bankroll.total == 995_00


def test_an_unanswered_suggestion_does_not_hold_up_another_bet_on_its_match():
    placed = intent(ref="m/2"), Fill(**at(hour(2)), ref="m/2", matched=10_00, odds=2.0)
    desk = Desk(intent(book="bwin"), *placed, result("a"))
    assert [bet.status for bet in desk.bankroll.bets.values()] == ["open", "won"]


@pytest.mark.parametrize(
    ("changes", "worst"),
    [
        ({"price": 2.1, "p": 0.5}, 2.04),
        ({"price": 2.3, "p": 0.5, "book": "betfair"}, 2.1),
        ({"price": 1.8, "p": 0.5, "book": "betfair", "side": Side.LAY}, 1.91),
    ],
)
def test_the_worst_price_is_the_last_that_keeps_the_minimum_edge(changes, worst):
    own, rules = intent(**changes), Rules()
    worse = worst + (0.01 if own.side is Side.LAY else -0.01)
    edges = [0.5 * net_odds(odds, rules.terms_at(own.book).commission, own.side) - 1 for odds in (worst, worse)]
    assert (worst_odds(own, rules), edges[0] >= 0.02, edges[1] < 0.02) == (worst, True, True)


async def test_a_second_bot_is_refused_in_any_mode_and_an_answer_goes_to_its_own_ledger(paper, manual, home):
    async with manual.running():
        await manual.send(fixture(), manual.prices())
    async with paper.running():
        await paper.send(fixture(), paper.prices())
        with pytest.raises(UserError, match="Another bot is already running"):
            await Rig(home, mode="manual").running().__aenter__()
        await Control(home, "a test", manual.config).confirm("1", "3")
        await paper.wait(6)
    stakes = [[bet.stake for bet in (await read_ledger(home, "GBP", mode)).bets] for mode in ("paper", "manual")]
    assert stakes == [[10_00], [3_00]]
    with pytest.raises(UserError, match="manual ledger in GBP, and cannot be opened as live"):
        await open_ledger(ledger_path(home, "manual"), "GBP", "live").__aenter__()


async def test_a_clock_that_is_behind_the_ledger_is_refused(paper):
    async with paper.running():
        await paper.send()
    paper.clock._now -= timedelta(hours=1)
    with pytest.raises(UserError, match="Check this machine's clock"):
        await paper.running().__aenter__()


async def test_a_service_that_fails_in_every_way_stops_no_bet_and_the_others_are_tidied_up(home):
    class Broken:
        def follow(self, core):
            core.bus.subscribe(Entry, lambda _: 1 / 0)

        def committed(self, event):
            raise KeyError

        async def run(self):
            raise OSError

    class Tidy(Broken):
        async def run(self):
            try:
                await asyncio.Future()
            finally:
                await asyncio.sleep(0)
                tidied.append(True)

    tidied, rig = [], Rig(home, services=[lambda _: Broken(), lambda _: None, lambda _: Tidy()], **TEN)
    async with rig.running():
        await rig.send(fixture(), rig.prices())
        await rig.wait(6)
    assert (rig.bet().stake, tidied) == (10_00, [True])


@pytest.mark.parametrize(
    ("options", "flag", "message"),
    [
        ({}, True, '--live needs mode = "live"'),
        ({"mode": "manual"}, True, '--live needs mode = "live"'),
        ({"mode": "live"}, False, "fairline run --live"),
        ({"mode": "live", "books": ("betfair", "bwin")}, True, "take bwin out"),
        ({"mode": "live", "fixed_bankroll": True}, True, "drawdown"),
    ],
)
def test_real_money_takes_both_the_profile_and_the_flag(options, flag, message):
    with pytest.raises(UserError, match=message):
        for_trading(structs.replace(settings(**options), betfair=Betfair()), flag)
    assert for_trading(structs.replace(settings(mode="live"), betfair=Betfair()), True).betting.books == ("betfair",)
