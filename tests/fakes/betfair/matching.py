"""The fake exchange's markets, orders and money. Each change is passed to `publish` as the stream would word it."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from itertools import count

KINDS = {
    "soccer": ("1", "MATCH_ODDS"),
    "tennis": ("2", "MATCH_ODDS"),
    "moneyline": ("7524", "MONEY_LINE"),
    "regulation": ("7524", "RT_MATCH_ODDS"),
}
STEPS = {2: "0.01", 3: "0.02", 4: "0.05", 6: "0.1", 10: "0.2", 20: "0.5", 30: "1", 50: "2", 100: "5", 1000: "10"}
MIN_STAKES = {"GBP": 1, "EUR": 1, "AUD": 5}
DRAW = "The Draw"


def is_tick(price):
    return (
        1.01 <= price <= 1000 and Decimal(str(price)) % Decimal(STEPS[min(top for top in STEPS if price <= top)]) == 0
    )


@dataclass
class Market:
    id: str
    event: str
    kind: str
    competition: str
    starts_at: datetime
    runners: dict  # id by name
    status: str = "OPEN"
    in_play: bool = False
    version: int = 1
    traded: float = 0.0
    offers: dict = field(default_factory=dict)  # (runner's id, BACK or LAY) -> [price, size]

    def definition(self):
        runners = [{"id": id, "sortPriority": n, "status": "ACTIVE"} for n, id in enumerate(self.runners.values(), 1)]
        return {
            **dict(zip(("eventTypeId", "marketType"), KINDS[self.kind], strict=True)),
            "marketTime": self.starts_at.isoformat(),
            "status": self.status,
            "inPlay": self.in_play,
            "version": self.version,
            "betDelay": 0,
            "runners": runners,
        }

    def prices(self):
        sides = {"bdatb": "BACK", "bdatl": "LAY"}
        return [
            {"id": id} | {name: [[0, *self.offers.get((id, side), (0, 0))]] for name, side in sides.items()}
            for id in self.runners.values()
        ]

    def image(self):
        return {"id": self.id, "img": True, "marketDefinition": self.definition(), "rc": self.prices()}


@dataclass
class Order:
    """Sizes are in currency. `profit` is before commission, and None until the bet is settled."""

    bet_id: str
    reference: str
    strategy: str
    market: Market
    selection: int
    side: str
    price: float
    size: float
    matched: float = 0.0
    average: float = 0.0
    lapsed: float = 0.0
    cancelled: float = 0.0
    voided: float = 0.0
    profit: float | None = None

    @property
    def remaining(self):
        return round(self.size - self.matched - self.lapsed - self.cancelled - self.voided, 2)

    @property
    def status(self):
        return "EXECUTABLE" if self.remaining else "EXECUTION_COMPLETE"

    @property
    def is_current(self):
        return self.market.status != "CLOSED" and bool(self.remaining or self.matched)

    @property
    def liability(self):
        if self.side == "BACK":
            return self.matched + self.remaining
        return round(self.matched * (self.average - 1), 2) + round(self.remaining * (self.price - 1), 2)

    def change(self):
        sizes = {"sm": self.matched, "sr": self.remaining, "sl": self.lapsed, "sc": self.cancelled, "sv": self.voided}
        order = {"id": self.bet_id, "p": self.price, "s": self.size, "side": self.side[0], "rfo": self.reference}
        order |= {"status": "E" if self.remaining else "EC"} | sizes | ({"avp": self.average} if self.matched else {})
        return {"id": self.market.id, "orc": [{"id": self.selection, "uo": [order]}]}


class Matcher:
    def __init__(self, funds, currency, commission):
        self.markets, self.orders = {}, []
        self.deposited, self.currency, self.commission_rate = funds, currency, commission
        self._ids = count(1001)
        self.lets_orders_rest = False  # whatever their time in force, which Betfair should never do

    def publish(self, op, change):
        raise NotImplementedError

    @property
    def exposure(self):
        return round(sum(order.liability for order in self.orders if order.is_current), 2)

    @property
    def balance(self):
        profit = sum(order.profit or 0 for order in self.orders)
        return round(self.deposited + profit - sum(map(self.commission, self.markets.values())), 2)

    def commission(self, market):
        net = sum(round((order.profit or 0) * 100) for order in self.orders if order.market is market)
        return round(max(net, 0) * self.commission_rate) / 100

    def list_market(self, home, away, starts_at, kind="tennis", competition=""):
        """`kind` is one of KINDS."""
        names, event = (
            ((away, home), f"{away} @ {home}") if KINDS[kind][0] == "7524" else ((home, away), f"{home} v {away}")
        )
        runners = {name: next(self._ids) for name in names} | (
            {DRAW: 58805} if kind in ("soccer", "regulation") else {}
        )
        market = Market(f"1.{next(self._ids)}", event, kind, competition, starts_at, runners)
        self.markets[market.id] = market
        return market

    def offer(self, market, prices, size=1000.0):
        """`prices` has (to back, to lay) by runner's name. None takes a price away."""
        for name, pair in prices.items():
            for side, price in zip(("BACK", "LAY"), pair, strict=True):
                market.offers[market.runners[name], side] = [price, size] if price else [0, 0]
        self.publish("mcm", {"id": market.id, "rc": market.prices()})
        for order in self.orders:
            if order.market is market and order.remaining:
                self._take(order)

    def redefine(self, market, **changes):
        """Of `status`, `in_play` or `starts_at`. What is unmatched lapses when play begins."""
        vars(market).update(changes, version=market.version + 1)
        self.publish("mcm", {"id": market.id, "marketDefinition": market.definition()})
        for order in self.orders:
            if order.market is market and order.remaining and (market.in_play or market.status == "CLOSED"):
                self.end(order, "lapsed")

    def close(self, market, winner=None):
        """`winner` is a runner's name. With none, the market is void. Closing it again resettles it."""
        self.redefine(market, status="CLOSED")
        for order in self.orders:
            if order.market is market and order.matched and winner:
                won = order.selection == market.runners[winner]
                backer = round(round(order.matched * 100) * (order.average - 1)) / 100 if won else -order.matched
                order.profit = backer if order.side == "BACK" else -backer
        self.publish("ocm", {"id": market.id, "closed": True})

    def match(self, order, size, price):
        order.average = round((order.average * order.matched + price * size) / (order.matched + size), 6)
        order.matched = round(order.matched + size, 2)
        self.publish("ocm", order.change())

    def end(self, order, how):
        setattr(order, how, order.remaining)
        self.publish("ocm", order.change())

    def place(self, asked):
        """The order, or the report's and the instruction's error codes."""
        instruction, market = asked["instructions"][0], self.markets.get(asked["marketId"])
        limit, names = (
            instruction["limitOrder"],
            (instruction.get("customerOrderRef"), asked.get("customerStrategyRef")),
        )
        terms = instruction["selectionId"], instruction["side"], limit["price"], limit["size"]
        order = Order(str(next(self._ids)), *names, market, *terms)
        if not market or market.status != "OPEN":
            shut = {"SUSPENDED": "MARKET_SUSPENDED", "CLOSED": "MARKET_NOT_OPEN_FOR_BETTING"}
            return shut[market.status] if market else "INVALID_MARKET_ID", "ERROR_IN_ORDER"
        faults = {
            "INVALID_RUNNER": order.selection not in market.runners.values(),
            "INVALID_ODDS": not is_tick(order.price),
            "INVALID_BET_SIZE": order.size < MIN_STAKES[self.currency] or round(order.size, 2) != order.size,
            "INVALID_MIN_FILL_SIZE": limit.get("minFillSize", 0) > order.size,
            "UNEXPECTED_PERSISTENCE_TYPE": {"timeInForce", "persistenceType"} <= limit.keys(),
            "INVALID_CUSTOMER_ORDER_REF": len(order.reference or "") > 32,
            "BET_TAKEN_OR_LAPSED": asked.get("marketVersion", {}).get("version", market.version) < market.version,
        }
        if any(faults.values()):
            return "BET_ACTION_ERROR", max(faults, key=faults.get)
        if order.liability > self.balance - self.exposure + 1e-9:
            return "INSUFFICIENT_FUNDS", "ERROR_IN_ORDER"
        self.orders.append(order)
        self.publish("ocm", order.change())
        kills = limit.get("timeInForce") == "FILL_OR_KILL" and not self.lets_orders_rest
        if not kills or market.offers.get(terms[:2], (0, 0))[1] >= limit.get("minFillSize", order.size):
            self._take(order)
        if kills and order.remaining:
            self.end(order, "cancelled")
        return order

    def _take(self, order):
        offer = price, size = order.market.offers.get((order.selection, order.side), (0, 0))
        if size and (price >= order.price if order.side == "BACK" else price <= order.price):
            offer[1] = round(size - (taken := min(size, order.remaining)), 2)
            self.match(order, taken, price)
            self.publish("mcm", {"id": order.market.id, "rc": order.market.prices()})
