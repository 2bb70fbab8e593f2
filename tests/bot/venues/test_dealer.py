"""Real orders whose replies are lost, late or repeated, through a whole live run."""

import pytest
from msgspec import structs

from bot.ledger.ledger import ledger_path
from bot.venues.dealer import RECONCILING
from bot.venues.orders import TRANSITIONS, News, Report, State, after, reference
from models.errors import UserError
from strategies.events import Authority, Fill, Intent, Verdict
from tests.builders import fixture, intent, result
from tests.fakes.exchange import ScriptedExchange
from tests.rig import Rig, until

TEN = {"staking": "flat", "flat_stake": 0.01}


@pytest.fixture
def venue():
    return ScriptedExchange()


@pytest.fixture
def rig(home, venue):
    return Rig(home, venue, **TEN)


async def order(rig, reply="matched", match="m"):
    rig.exchange.reply, before = reply, len(rig.exchange.sent)
    await rig.ready()
    await rig.send(fixture(match), rig.prices(match))
    await until(lambda: len(rig.exchange.sent) > before)
    await rig.send()


async def test_an_order_whose_reply_is_lost_stays_reserved_and_is_found_by_its_reference(rig, venue):
    async with rig.running():
        await rig.ready()
        venue.readable.clear()
        await order(rig, "reply lost")
        await rig.send(rig.prices(), fixture("n"), rig.prices("n"))
        assert (rig.bet().fill, rig.core.bankroll.liability, rig.reasons) == (None, 10_00, [RECONCILING])
        venue.reply = "matched"
        venue.readable.set()
        await until(lambda: len(rig.booked(Fill)) == 2)  # the market that waited is weighed with no new quote
    assert [(bet.intent.ref, bet.stake) for bet in rig.record.bets] == [("m/1", 10_00), ("n/1", 10_00)]
    assert [own.ref for own in venue.sent] == ["m/1", "n/1"]
    assert (await rig.replayed()).entries == rig.record.entries


async def test_after_a_kill_nothing_is_bet_until_the_venue_has_been_asked(rig, venue):
    async with rig.running(killed=True):
        await order(rig, "hangs")
    venue.readable.clear()
    async with rig.running():
        await rig.send(fixture(), rig.prices(), fixture("n"), rig.prices("n"), rig.prices("n", 1.9))
        assert (rig.bet().pending, rig.booked(Intent), [own.ref for own in rig.awaited]) == (True, [], ["m/1"])
        venue.readable.set()
        await rig.ready()
        await rig.send(rig.prices())
    assert ([bet.stake for bet in rig.record.bets], len(venue.sent)) == ([10_00], 1)
    assert (await rig.replayed()).entries == rig.record.entries


async def test_an_order_is_given_up_only_once_it_can_no_longer_arrive_and_is_booked_if_it_still_does(rig, venue):
    async with rig.running():
        await order(rig, "request lost")
        await rig.wait(19)
        readings = venue.readings
        await until(lambda: venue.readings > readings + 1)
        assert (rig.bet().reserved, rig.core.trader.pause) == (10_00, RECONCILING)
        await rig.wait(2)
        await rig.ready()
        assert (rig.bet().reserved, len(venue.sent)) == (0, 1)
    async with rig.running():
        venue.report(10_00, done=True)
        await until(lambda: rig.bet().stake)
    assert (rig.record.bankroll.liability, rig.faults) == (10_00, [])


async def test_running_totals_that_repeat_around_a_restart_give_each_fill_once(rig, venue):
    async with rig.running(killed=True):
        await order(rig, "resting")
        four = venue.report(4_00, 2.0)
        venue.stream.put_nowait(four)
        await until(lambda: venue.stream.empty() and rig.bet().stake)
    async with rig.running():
        venue.stream.put_nowait(four)
        venue.report(10_00, 2.12, done=True)
        venue.stream.put_nowait(four)
        await until(lambda: venue.stream.empty() and not rig.bet().pending)
    fills = [entry.cause for entry in rig.record.entries if isinstance(entry.cause, Fill)]
    assert [(fill.matched, fill.odds) for fill in fills] == [(4_00, 2.0), (10_00, 2.12)]
    assert rig.bet().winnings(won=True) == 4_00 * 1.0 + 6_00 * 1.2


async def test_a_refusal_frees_the_stake_at_once_and_is_not_asked_again_at_that_price(rig, venue):
    async with rig.running():
        await order(rig, "refused")
        assert (rig.bet().fill.note, rig.core.bankroll.cash, rig.core.trader.pause) == (
            "INSUFFICIENT_FUNDS",
            1000_00,
            "",
        )
        await rig.send(rig.prices())
    assert len(venue.sent) == 1


async def test_three_refusals_in_a_row_raise_one_alert(rig, venue):
    async with rig.running():
        for match, reply in zip("abcde", ("refused", "refused", "matched", "refused", "refused"), strict=True):
            await order(rig, reply, match)
        assert rig.faults == []
        for match in "fg":
            await order(rig, "refused", match)
    assert rig.faults == ["Order after order at betfair is refused: INSUFFICIENT_FUNDS"]


async def test_three_timeouts_pause_betting_with_one_alert_and_keep_the_bets_reserved(rig, venue):
    async with rig.running():
        await order(rig)
        venue.timeouts = 5
        venue.readable.clear()
        venue.stream.put_nowait(None)
        await until(lambda: not venue.timeouts)
        await rig.send(fixture("n"), rig.prices("n"))
        assert (rig.core.bankroll.liability, len(venue.sent), len(rig.faults)) == (10_00, 1, 1)
        assert "betting is paused" in rig.faults[0]
        venue.readable.set()
        await until(lambda: len(venue.sent) == 2)


async def test_a_broken_order_stream_pauses_betting_until_it_is_back_and_the_account_is_read(rig, venue):
    async with rig.running():
        await order(rig, "resting")
        venue.streaming.clear()
        venue.stream.put_nowait(ConnectionResetError())
        venue.report(10_00, done=True, stream=False)
        await until(lambda: rig.bet().stake)
        assert rig.core.trader.pause == RECONCILING
        venue.streaming.set()
        await rig.ready()


async def test_a_venue_that_hangs_holds_up_no_quote_and_its_order_counts_against_the_caps(home, venue):
    rig = Rig(home, venue, staking="flat", flat_stake=0.03, max_bet=0.05, max_match=0.05, max_open=0.05)
    async with rig.running(killed=True):
        await order(rig, "hangs")
        await order(rig, "hangs", "n")
        await rig.send(fixture("o"), rig.prices("o"))
        assert ([own.stake for own in venue.sent], rig.reasons) == ([30_00, 20_00], ["limit on open bets reached"])


@pytest.mark.parametrize("stopped", [False, True])
async def test_what_is_unmatched_is_cancelled_after_its_rest_or_when_the_bot_stops(rig, venue, stopped):
    async with rig.running():
        await order(rig, "resting")
        venue.report(6_00)
        await until(lambda: rig.bet().stake)
        assert rig.bet().reserved == 10_00
        if not stopped:
            await rig.wait(11)
            await until(lambda: not rig.bet().pending)
    assert (rig.record.bankroll.liability, [own.done for own in venue.orders.values()]) == (6_00, [True])


async def test_a_match_that_the_venue_takes_back_frees_its_stake_for_good(rig, venue):
    async with rig.running():
        await order(rig)
        [before] = venue.orders.values()
        venue.report(4_00, done=True, voided=6_00)
        venue.stream.put_nowait(before)
        await until(lambda: venue.stream.empty() and rig.bet().stake == 4_00)
    assert rig.record.bankroll.liability == 4_00


async def test_the_venues_settlement_overrules_a_result_and_its_own_last_word(rig, venue):
    async with rig.running():
        await order(rig)
        await rig.sleep(10 * 3600)
        await rig.send(rig.prices(pinnacle=(1.9, 1.9), price=1.9), result("b"))
        venue.clear(Verdict.WON, 11_00, 22)
        await until(lambda: rig.bet().profit == 10_78)
    async with rig.running():
        await rig.ready()
        assert rig.booked(object) == []
        venue.clear(Verdict.VOID, 0)
        await until(lambda: rig.bet().status == "void")
    assert (rig.record.bankroll.total, rig.bet().settlement.by) == (1000_00, Authority.VENUE)
    assert rig.faults == []
    assert rig.bet().close_p == pytest.approx(0.5)
    assert (await rig.replayed()).entries == rig.record.entries


async def test_after_a_sleep_nothing_is_bet_until_orders_are_reconciled_and_prices_are_fresh(home, venue):
    rig = Rig(home, venue, max_age_seconds=7200, **TEN)
    async with rig.running():
        await order(rig)
        await rig.send(fixture("n"), rig.prices("n", 1.9))
        venue.readable.clear()
        await rig.sleep(3600)
        await rig.send(fixture("o"), rig.prices("o"))
        only_ours = structs.replace(rig.prices("n"), books={"betfair": {"a": 2.1, "b": 1.75}})
        await rig.send(only_ours)
        assert (len(venue.sent), rig.reasons) == (1, ["edge too small", RECONCILING])
        venue.readable.set()
        await until(lambda: len(venue.sent) == 2)
        await rig.send(only_ours)
        assert len(venue.sent) == 2  # Pinnacle's price is from before the sleep
        await rig.send(rig.prices("n"))
        await until(lambda: len(venue.sent) == 3)
    assert [own.match_id for own in venue.sent] == ["m", "o", "n"]


async def test_a_decision_that_the_machine_slept_on_is_not_sent(rig, venue):
    async with rig.running():
        await rig.ready()
        rig.core.bus.subscribe(Intent, lambda own: setattr(rig.clock, "_now", own.starts_at))
        await rig.send(fixture(), rig.prices())
    assert (venue.sent, rig.bet().fill.note, rig.bet().reserved) == ([], "the decision was too old", 0)


@pytest.mark.parametrize(
    ("account", "message"),
    [({"delayed": True}, "prices are delayed"), ({"currency": "EUR"}, "is in EUR"), ({"available": 5}, "only 0.05")],
)
async def test_an_unfit_account_is_refused_before_the_ledger_has_an_entry(home, account, message):
    with pytest.raises(UserError, match=message):
        async with Rig(home, ScriptedExchange(**account)).running():
            pass
    async with (rig := Rig(home, ScriptedExchange(), bankroll=70)).running():
        await rig.ready()
    assert (rig.record.bankroll.total, ledger_path(home).exists()) == (70_00, False)


@pytest.mark.parametrize(("change", "reason"), [({"delayed": True}, "delayed"), ({"available": 900_00}, "short")])
async def test_an_account_that_turns_unfit_pauses_betting_with_one_alert(rig, venue, change, reason):
    async with rig.running():
        await order(rig)
        fit, venue.account = venue.account, structs.replace(venue.account, **change)
        for _ in range(2):
            await rig.run.bot.reconcile()
        await rig.send(fixture("n"), rig.prices("n"))
        assert (len(venue.sent), len(rig.faults), reason in rig.reasons[-1]) == (1, 1, True)
        venue.account = structs.replace(fit, available=990_00)
        await rig.run.bot.reconcile()
        await until(lambda: len(venue.sent) == 2)


async def test_the_users_own_orders_are_ignored_and_another_ledgers_raise_one_alert(rig, venue):
    async with rig.running():
        for own in ("mine", reference(intent()), reference(intent(ref="n/1"))):
            venue.stream.put_nowait(Report(reference=own, matched=5_00, odds=2.0, done=True))
        await until(venue.stream.empty)
    assert (rig.record.bets, rig.faults) == ([], ["betfair has a Fairline order that is not in this ledger"])


def test_a_reference_fits_the_venue_and_differs_between_ledgers_that_number_their_bets_alike():
    references = {reference(intent(when=1 + micro / 3.6e9, ref="é" * 90 + "/1")) for micro in range(100)}
    assert len(references) == 100
    assert all(own.isascii() and own.isalnum() and len(own) <= 32 for own in references)


def test_only_an_unknown_order_can_be_given_up_and_a_finished_one_stays_so():
    assert [state for state in State if TRANSITIONS[state].get(News.ABSENT)] == [State.UNKNOWN]
    assert {after(State.DONE, news) for news in News} == {State.DONE}
