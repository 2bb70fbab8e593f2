"""The client on replies recorded from Betfair, which the fake could misremember as the client does."""

from decimal import Decimal

import pytest

from bot.betfair.catalogue import catalogue
from bot.feeds.live import http
from bot.feeds.live.adapter import FeedError
from bot.venues.orders import reference
from strategies.events import Verdict
from tests.builders import intent
from tests.fakes.betfair.calls import OPERATIONS


@pytest.fixture
def answer(monkeypatch):
    def set_answer(operation, reply):
        monkeypatch.setitem(OPERATIONS["betting"], f"SportsAPING/v1.0/{operation}", lambda _, asked: reply(asked))

    return set_answer


def minor(amount):
    return int(Decimal(str(amount)) * 100)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("success", (0, None, False, "")),
        ("no_persistence", (2_00, 2.92, True, "")),
        ("failure", (0, None, True, "Betfair answered PERMISSION_DENIED")),
    ],
)
async def test_a_placed_order(rig, recorded, answer, name, expected):
    await rig.start()
    answer("placeOrders", lambda _: recorded(f"betfair/place_orders_{name}.json")["result"])
    report = await rig.exchange.place(intent())
    assert (report.matched, report.odds, report.done, report.note) == expected


async def test_current_and_cleared_orders(rig, recorded, answer):
    current = recorded("betfair/current_orders.json")["result"]["currentOrders"]
    cleared = recorded("betfair/cleared_orders.json")["result"]["clearedOrders"]
    orders = [intent(ref=f"m/{number}") for number in range(len(current + cleared))]
    for row, order in zip(current + cleared, orders, strict=True):
        row["customerOrderRef"] = reference(order)
    markets = [{"marketId": market} for market in {row["marketId"] for row in cleared}]

    def list_cleared(asked):
        rows = markets if "groupBy" in asked else cleared * (asked["betStatus"] == "SETTLED")
        return {"clearedOrders": rows, "moreAvailable": False}

    await rig.connect()
    answer("listCurrentOrders", lambda _: {"currentOrders": current, "moreAvailable": False})
    answer("listClearedOrders", list_cleared)
    account = await rig.exchange.reconcile(orders)
    assert [(own.matched, own.done) for own in account.reports] == [
        *((minor(row["sizeMatched"]), not row["sizeRemaining"]) for row in current),
        *((minor(row["sizeSettled"]), True) for row in cleared),
    ]
    assert [(own.verdict is Verdict.WON, own.winnings) for own in account.cleared] == [
        (row["betOutcome"] == "WON", minor(row["profit"])) for row in cleared
    ]


async def test_a_reply_past_the_limit_is_refused(rig, answer):
    await rig.connect()
    answer("listMarketCatalogue", lambda _: "x" * http.LARGEST_REPLY)
    with pytest.raises(FeedError, match="over the limit"):
        await catalogue(rig.session, ["soccer"], rig.soon)


async def test_the_catalogue(rig, recorded, answer):
    entry = recorded("betfair/catalogue_entry_soccer.json")
    await rig.connect()
    answer("listMarketCatalogue", lambda _: [entry])
    [listed] = (await catalogue(rig.session, ["soccer"], rig.soon)).values()
    assert f"{listed.listing.home} v {listed.listing.away}" == entry["event"]["name"]
    assert list(listed.selections.values()) == [runner["selectionId"] for runner in entry["runners"]]
