import asyncio
from contextlib import aclosing

import aiohttp
import pytest

from bot.betfair.exchange import BetfairExchange
from bot.betfair.session import BetfairError
from bot.feeds.live.hub import LiveFeeds
from bot.venues.orders import Cleared, Order, Report, reference
from strategies.events import Side, Verdict
from tests.builders import intent


def standing(order, matched=0, odds=None, done=True, **more):
    return Report(reference=reference(order), matched=matched, odds=odds, done=done, **more)


async def test_an_order_goes_on_the_ladder_the_safe_way_under_our_reference(rig):
    await rig.start()
    back, lay = intent(16_90, 2.07), intent(9_53, 2.139, ref="m/2", side=Side.LAY)
    assert await rig.exchange.place(back) == standing(back, 16_90, 2.1)
    assert await rig.exchange.place(lay) == standing(lay, 9_53, 2.12)
    assert [(order.reference, order.side, order.price, order.size) for order in rig.fake.orders] == [
        (reference(back), "BACK", 2.08, 16.9),
        (reference(lay), "LAY", 2.12, 9.53),
    ]
    account = await rig.exchange.reconcile([])
    assert (account.currency, account.available, account.exposure, account.delayed) == ("GBP", 972_43, 27_57, False)


async def test_no_order_is_left_standing_for_a_dead_bot_to_be_picked_off_at(rig):
    await rig.start()
    large, hopeful = intent(80_00, 2.1), intent(5_00, 3.0, ref="m/2")
    assert await rig.exchange.place(hopeful) == standing(hopeful)
    assert await rig.exchange.place(large) == standing(large, 50_00, 2.1)
    rig.fake.offer(rig.market, {"Ann": (3.5, 3.6)})
    assert ([order.matched for order in rig.fake.orders], rig.fake.exposure) == ([0, 50], 50)


async def test_two_bots_on_one_account_do_not_double_a_bet(rig):
    await rig.start()
    other = BetfairExchange(rig.session, rig.feed, rig._locate)
    async with aclosing(other.reports()) as reports:
        await anext(reports)
        await rig.exchange.place(intent())
        with pytest.raises(BetfairError, match="DUPLICATE_TRANSACTION"):  # before it could have heard
            await other.place(intent(when=2))
        while not (await anext(reports)).matched:
            pass
    assert "not in this ledger" in (await other.place(intent(when=3))).note
    assert (await rig.exchange.place(intent(ref="m/2"))).matched == 10_00  # its own are no bar
    assert len(rig.fake.orders) == 2


async def test_only_our_remainder_is_cancelled(rig):
    rig.fake.lets_orders_rest = True
    await rig.start()
    first, second = intent(80_00, 2.1), intent(5_00, 3.0, ref="m/2")
    await rig.exchange.place(second)
    assert await rig.exchange.place(first) == standing(first, 50_00, 2.1, done=False)
    await rig.exchange.cancel(first)
    await rig.exchange.cancel(intent(ref="never sent"))
    reports = (await rig.exchange.reconcile([first, second])).reports
    assert reports == [standing(second, done=False), standing(first, 50_00, 2.1)]


async def test_what_cannot_be_placed_is_refused_with_its_reason(rig):
    rig.fake.currency = "AUD"
    await rig.start()
    refusals = {
        "minimum stake of 5.00": intent(4_99),
        "no price as good as 1001": intent(price=1001),
        "not open": intent(match_id="other"),
        "INSUFFICIENT_FUNDS": intent(1000_01),
    }
    for reason, order in refusals.items():
        report = await rig.exchange.place(order)
        assert (report.matched, report.done, reason in report.note) == (0, True, True)
    assert (rig.fake.calls["placeOrders"], rig.fake.orders) == (1, [])


async def test_an_order_that_meets_the_start_of_play_is_not_matched(rig):
    await rig.start()
    rig.fake.silent = True
    rig.fake.redefine(rig.market, in_play=True)
    assert "BET_TAKEN_OR_LAPSED" in (await rig.exchange.place(intent())).note
    assert not rig.fake.orders


@pytest.mark.parametrize(("mishap", "arrives"), [("drop_replies", 1), ("drop_requests", 0), ("late_orders", 1)])
async def test_a_lost_reply_is_a_doubt_that_a_look_up_settles(rig, mishap, arrives):
    await rig.start()
    setattr(rig.fake, mishap, 1.0)
    with pytest.raises((aiohttp.ClientError, BetfairError)):
        await rig.exchange.place(order := intent())
    await rig.until(lambda: len(rig.fake.orders) == arrives)
    assert (await rig.exchange.reconcile([order])).reports == [standing(order, 10_00, 2.1)] * arrives
    assert rig.fake.calls["placeOrders"] == 1


async def test_only_errors_that_come_before_the_matcher_are_refusals(rig):
    await rig.start()
    for doubt in ("TIMEOUT_ERROR", "UNEXPECTED_ERROR", "SERVICE_BUSY", "NOT_YET_INVENTED", 503):
        rig.fake.errors["placeOrders"].append(doubt)
        with pytest.raises(BetfairError, match=str(doubt)):
            await rig.exchange.place(intent())
    for refusal in ("TOO_MANY_REQUESTS", "ACCESS_DENIED", "INVALID_SESSION_INFORMATION"):
        rig.fake.errors["placeOrders"].append(refusal)
        assert refusal in (await rig.exchange.place(intent())).note
    assert (await rig.exchange.place(intent())).matched == 10_00
    assert (len(rig.fake.orders), rig.fake.calls["login"]) == (1, 2)


async def test_the_order_stream_gives_running_totals(rig):
    rig.fake.lets_orders_rest = True
    await rig.start()
    order = intent(price=2.2)
    async with aclosing(rig.exchange.reports()) as reports:
        assert await anext(reports) is None
        await rig.exchange.place(order)
        [own] = rig.fake.orders
        rig.fake.match(own, 4.0, 2.2)
        rig.fake.match(own, 6.0, 2.4)
        own.matched, own.voided = 0.0, 10.0
        rig.fake.publish("ocm", own.change())
        rig.fake.close(rig.market, "Ann")
        assert [await anext(reports) for _ in range(5)] == [
            standing(order, done=False),
            standing(order, 4_00, 2.2, done=False),
            standing(order, 10_00, 2.32),
            standing(order, voided=10_00),
            None,
        ]


async def test_betfairs_settlement_and_commission_are_read_back(rig):
    rig.fake.commission_rate, rig.fake.page_size = 0.02, 1
    await rig.start()
    orders = [intent(10_00), intent(30_00, ref="m/2"), intent(10_00, 2.12, ref="m/3", side=Side.LAY)]
    orders.append(lapsed := intent(price=9.0, ref="m/4"))
    for order in orders:
        await rig.exchange.place(order)
    rig.fake.close(rig.market, "Ann")
    account = await rig.exchange.reconcile(orders)
    # 2% of 11 + 33 - 11.20 is 0.66.
    amounts = [(Verdict.WON, 11_00, 16), (Verdict.WON, 33_00, 50), (Verdict.LOST, -11_20, 0)]
    assert account.cleared == [
        Cleared(reference=reference(order), verdict=verdict, winnings=winnings, commission=commission)
        for order, (verdict, winnings, commission) in zip(orders, amounts, strict=False)
    ]
    assert (account.available, account.reports[-1]) == (1032_14, standing(lapsed))
    assert (await rig.exchange.reconcile(orders[1:2])).cleared == account.cleared[1:2]


async def test_a_void_market_returns_the_stake(rig):
    await rig.start()
    await rig.exchange.place(order := intent(80_00))
    rig.fake.close(rig.market)
    account = await rig.exchange.reconcile([order])
    assert account.reports == [standing(order, 50_00, 2.1)]
    assert account.cleared == [Cleared(reference=reference(order), verdict=Verdict.VOID, winnings=0)]


async def test_a_void_with_no_sizes_still_ends_an_order_that_was_last_seen_open(rig):
    rig.fake.lets_orders_rest = True
    rig.fake.voids_have_sizes = False
    await rig.start()
    order = Order(intent(80_00))
    order.on_report(await rig.exchange.place(order.intent), rig.soon)
    rig.fake.close(rig.market)
    account = await rig.exchange.reconcile([order.intent])
    assert order.on_report(*account.reports, rig.soon).done
    assert order.on_cleared(*account.cleared, rig.soon).verdict is Verdict.VOID


async def test_a_ledger_that_lacks_a_matched_bet_does_not_place_it_again(rig):
    await rig.start()
    await rig.exchange.place(lost := intent())
    assert (await rig.exchange.reconcile([])).reports == []  # it was sent while the account was being read
    await rig.start()  # as from an older backup
    assert (await rig.exchange.reconcile([])).reports == [standing(lost, 10_00, 2.1)]
    assert "not in this ledger" in (await rig.exchange.place(intent(when=2))).note
    rig.fake.customer_refs.clear()  # a minute later
    rig.fake.orders[0].strategy = None  # the user's own are no bar
    assert (await rig.exchange.reconcile([])).reports == []
    assert (await rig.exchange.place(intent(when=3))).matched == 10_00


async def test_an_order_between_the_two_lists_is_not_taken_for_unmatched(rig):
    rig.fake.lets_orders_rest = True
    await rig.start()
    await rig.exchange.place(order := intent(80_00))
    rig.fake.close(rig.market, "Ann")
    [own] = rig.fake.orders
    own.matched, own.profit = 0.0, None  # only its lapsed 30 is listed so far
    assert (await rig.exchange.reconcile([order])).reports == [standing(order, done=False)]


async def test_look_ups_keep_to_the_limits_and_fail_whole(rig):
    await rig.start()
    await rig.exchange.place(intent())
    orders = [intent(ref=f"m/{number}") for number in range(600)]
    for account in await asyncio.gather(*(rig.exchange.reconcile(orders) for _ in range(4))):
        assert account.reports == [standing(intent(), 10_00, 2.1)]
    rig.fake.errors["listClearedOrders"].append("TIMEOUT_ERROR")
    with pytest.raises(BetfairError):
        await rig.exchange.reconcile(orders)


@pytest.mark.parametrize("sign", [{"delayed": True}, {"conflate_ms": 180_000}])
async def test_delayed_prices_are_flagged_and_take_no_order(rig, sign):
    vars(rig.fake).update(sign)
    await rig.start()
    assert (await rig.exchange.reconcile([])).delayed
    assert (rig.line.now() - rig.heard[-1].confirmed_at).total_seconds() >= 180
    assert (await rig.exchange.place(intent())).done
    assert not rig.fake.orders
    assert "delayed" in await rig.feed.check()


async def test_an_order_finds_its_runner_through_the_names_that_the_feeds_resolved(rig):
    game = rig.fake.list_market("Bears", "Wolves", rig.soon, "regulation", "NHL")
    rig.fake.offer(game, {"Bears": (2.2, 2.24), "Wolves": (3.2, 3.25), "The Draw": (4.2, 4.3)})
    await rig.connect()
    feeds = LiveFeeds(rig.home, ["hockey"], [rig.feed], rated=False)
    exchange = BetfairExchange(rig.session, rig.feed, feeds.locate)
    async with asyncio.timeout(20), aclosing(feeds.events([])) as events:
        fixture, quotes = await anext(events), await anext(events)
        assert (fixture.a_name, quotes.books["betfair"]) == ("Bears", {"a": 2.2, "b": 3.2, "draw": 4.2})
        names = {"match_id": fixture.match_id, "market": quotes.market, "a": fixture.a, "b": fixture.b}
        for selection in ("a", "b", "draw"):
            await exchange.place(intent(selection=selection, **names))
    assert [order.selection for order in rig.fake.orders] == [
        game.runners[own] for own in ("Bears", "Wolves", "The Draw")
    ]
