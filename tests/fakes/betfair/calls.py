"""The fake exchange's JSON-RPC operations. Each takes the exchange and the call's parameters."""

import re
import time
from datetime import datetime
from itertools import islice

from tests.fakes.betfair.matching import KINDS, Order

WEIGHTS = {"MARKET_DESCRIPTION": 1, "RUNNER_METADATA": 1}
OPEN_ENDS = {"from": "1970-01-01T00:00Z", "to": "3000-01-01T00:00Z"}


class CallError(Exception):
    """Its argument is Betfair's error code."""


def catalogue(fake, asked):
    terms, most = asked["filter"], asked["maxResults"]
    if not 1 <= most <= 1000:
        raise CallError("INVALID_INPUT_DATA")
    if most * sum(WEIGHTS.get(name, 0) for name in asked.get("marketProjection", ())) > 200:
        raise CallError("TOO_MUCH_DATA")
    since, until = (datetime.fromisoformat(terms.get("marketStartTime", {}).get(*end)) for end in OPEN_ENDS.items())
    markets = [market for market in fake.markets.values() if since <= market.starts_at <= until]
    if asked.get("sort") == "FIRST_TO_START":
        markets.sort(key=lambda market: market.starts_at)
    found = (
        {
            "marketId": market.id,
            "marketStartTime": market.starts_at.isoformat(),
            "totalMatched": market.traded,
            "event": {"id": str(min(market.runners.values())), "name": market.event},
            "competition": _competition(market),
            "runners": [
                {"selectionId": id, "runnerName": name, "sortPriority": n}
                for n, (name, id) in enumerate(market.runners.items(), 1)
            ],
        }
        for market in markets
        if market.status != "CLOSED"
        and terms.get("inPlayOnly", market.in_play) == market.in_play
        and _passes(terms, "eventTypeIds", KINDS[market.kind][0])
        and _passes(terms, "marketTypeCodes", KINDS[market.kind][1])
        and _passes(terms, "competitionIds", _competition(market)["id"])
    )
    return list(islice(found, most))


def place(fake, asked):
    reference = asked.get("customerRef", "")
    if not re.fullmatch(r"[\w:.+*;~-]{0,32}", reference) or len(asked.get("customerStrategyRef", "")) > 15:
        raise CallError("INVALID_INPUT_DATA")
    if reference and time.monotonic() - fake.customer_refs.get(reference, -60) < fake.duplicate_seconds:
        return _failure("DUPLICATE_TRANSACTION", "ERROR_IN_ORDER")
    fake.customer_refs[reference] = time.monotonic()
    if not isinstance(order := fake.place(asked), Order):
        return _failure(*order)
    fake.on_order(order)
    sizes = {"sizeMatched": order.matched, "averagePriceMatched": order.average}
    report = {"status": "SUCCESS", "betId": order.bet_id, "orderStatus": order.status} | sizes
    return {"status": "SUCCESS", "instructionReports": [report]}


def cancel(fake, asked):
    """With no market or no bets named, it is as sweeping as the real one."""
    terms = {"marketIds": [asked["marketId"]] if "marketId" in asked else ()}
    terms["betIds"] = [instruction["betId"] for instruction in asked.get("instructions", ())]
    live = [order for order in _orders(fake, terms) if order.remaining]
    for order in live:
        fake.end(order, "cancelled")
    return {"status": "SUCCESS"} if live else _failure("BET_ACTION_ERROR", "BET_TAKEN_OR_LAPSED")


def current(fake, asked):
    rows = [
        _names(order)
        | {"status": order.status, "priceSize": {"price": order.price, "size": order.size}}
        | {"sizeMatched": order.matched, "averagePriceMatched": order.average, "sizeVoided": order.voided}
        for order in _orders(fake, asked)
        if order.is_current
    ]
    return _page(fake, asked, "currentOrders", rows)


def cleared(fake, asked):
    status, rows = asked["betStatus"], []
    for order in _orders(fake, asked):
        matched = {"priceMatched": order.average, "sizeSettled": order.matched}
        if status == "SETTLED" and order.profit is not None:
            outcome = {"profit": order.profit, "betOutcome": "WON" if order.profit > 0 else "LOST"}
            rows.append(_names(order) | matched | outcome)
        elif status == "VOIDED" and order.matched and order.profit is None and not order.is_current:
            rows.append(_names(order) | (matched if fake.voids_have_sizes else {}))
        elif status == "VOIDED" and order.voided:
            rows.append(_names(order) | matched | {"sizeSettled": order.voided})
        elif status in ("LAPSED", "CANCELLED") and (size := getattr(order, status.lower())):
            rows.append(_names(order) | {"sizeCancelled": size})
    if asked.get("groupBy") == "MARKET":
        markets = sorted({row["marketId"] for row in rows})
        rows = [{"marketId": id, "commission": fake.commission(fake.markets[id])} for id in markets]
    return _page(fake, asked, "clearedOrders", rows)


def _competition(market):
    return {"id": str(sum(market.competition.encode())), "name": market.competition}


def _failure(code, own):
    return {"status": "FAILURE", "errorCode": code, "instructionReports": [{"status": "FAILURE", "errorCode": own}]}


def _names(order):
    names = {"betId": order.bet_id, "marketId": order.market.id, "side": order.side}
    return names | ({"customerOrderRef": order.reference} if order.reference else {})


def _passes(terms, name, value):
    """An empty filter is no filter."""
    return not terms.get(name) or value in terms[name]


def _orders(fake, terms):
    if any(len(terms.get(name, ())) > 250 for name in ("customerOrderRefs", "marketIds", "betIds")):
        raise CallError("TOO_MUCH_DATA")
    return [
        order
        for order in fake.orders
        if _passes(terms, "customerOrderRefs", order.reference)
        and _passes(terms, "marketIds", order.market.id)
        and _passes(terms, "customerStrategyRefs", order.strategy)
        and _passes(terms, "betIds", order.bet_id)
    ]


def _page(fake, asked, name, rows):
    if (size := asked.get("recordCount", 1000)) > 1000:
        raise CallError("INVALID_INPUT_DATA")
    first, size = asked.get("fromRecord", 0), min(size, fake.page_size)
    return {name: rows[first : first + size], "moreAvailable": len(rows) > first + size}


BETTING = {
    "listMarketCatalogue": catalogue,
    "listCompetitions": lambda fake, _: [{"competition": _competition(market)} for market in fake.markets.values()],
    "listMarketBook": lambda fake, asked: [
        {"marketId": id, "isMarketDataDelayed": fake.delayed} for id in asked["marketIds"]
    ],
    "placeOrders": place,
    "cancelOrders": cancel,
    "listCurrentOrders": current,
    "listClearedOrders": cleared,
}
ACCOUNT = {
    "getAccountDetails": lambda fake, _: {"currencyCode": fake.currency},
    "getAccountFunds": lambda fake, _: {
        "availableToBetBalance": round(fake.balance - fake.exposure, 2),
        "exposure": -fake.exposure,
    },
    "listCurrencyRates": lambda *_: [{"currencyCode": "EUR", "rate": 1.25}, {"currencyCode": "AUD", "rate": 2.0}],
}
OPERATIONS = {
    "betting": {f"SportsAPING/v1.0/{name}": call for name, call in BETTING.items()},
    "account": {f"AccountAPING/v1.0/{name}": call for name, call in ACCOUNT.items()},
}
