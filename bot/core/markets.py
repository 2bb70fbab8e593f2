"""The markets now open: each one's fixture, forecast and latest prices."""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from itertools import chain, takewhile
from math import inf
from operator import itemgetter
from typing import Any

from msgspec import Struct, structs

from bot.core.bus import Bus
from bot.events import Fault, Gap, Recap, at
from models.events import Fixture, Forecast, Market, Result
from strategies.events import Intent, Refusal
from strategies.prices import Odds, is_price
from strategies.quotes import Coupon, Depth, Quotes
from strategies.reference import CLOSING, CLOSING_SOURCES, Viewed, reference
from strategies.strategy import Pass, Signal

KEPT = timedelta(days=10)  # after which a match that has ended, or should have, is forgotten


class OpenMarket(Struct):
    fixture: Fixture
    market: Market
    forecast: Forecast | None = None
    quoted: dict[str, Quotes] = {}  # each book's last usable word before play
    withdrawn_at: dict[str, datetime] = {}  # when a book last suspended, or sent nonsense
    unmoved_since: dict[str, datetime] = {}
    doubts: dict[str, str] = {}  # by source
    viewed: Viewed = {}
    in_play: bool = False
    refusal: str = ""
    passed: tuple[object, Pass] | None = None  # until a price moves: what else the strategy saw, and why it passed
    looked_at: datetime | None = None  # when it was last refused
    nearest: Signal | None = None  # what came nearest to a bet then
    grounds: dict[str, Any] = {}  # what a refusal, or the dashboard, says of that

    @property
    def current(self) -> dict[str, Quotes]:
        """Those that have not been withdrawn since."""
        if not (withdrawn := self.withdrawn_at):
            return self.quoted
        return {
            book: quotes
            for book, quotes in self.quoted.items()
            if book not in withdrawn or quotes.happened_at > withdrawn[book]
        }

    def refuse(self, now: datetime, reason: str, **nearest: Any) -> Refusal:
        fixture = self.fixture
        return Refusal(
            happened_at=now,
            known_at=now,
            match_id=fixture.match_id,
            market=self.market.name,
            reason=reason,
            league=fixture.league,
            starts_at=fixture.starts_at,
            a_name=fixture.a_name,
            b_name=fixture.b_name,
            **nearest,
        )

    def take(self, book: str, quotes: Quotes) -> None:
        if (last := self.quoted.get(book)) and quotes.happened_at < last.happened_at:  # overtaken on its way here
            return
        depth, before = quotes.depth.get(book), last and last.depth.get(book)
        same = last and last.books[book] == quotes.books[book] and (before and before.lays) == (depth and depth.lays)
        if not same:
            self.passed = None
        if last and same and before == depth and not quotes.standing and book in self.current:
            self.unmoved_since.setdefault(book, last.known_at)
        else:
            self.unmoved_since.pop(book, None)
        self.quoted[book] = quotes

    def withdraw(self, book: str, moment: datetime) -> None:
        self.withdrawn_at[book] = max(self.withdrawn_at.get(book, moment), moment)

    def recap(self) -> Iterator[Quotes]:
        """What would bring a new market to this state. None of it is news, so each keeps its old times."""
        for book, quotes in self.quoted.items():
            depth = {book: quotes.depth[book]} if book in quotes.depth else {}
            own = structs.replace(quotes, books={book: quotes.books[book]}, depth=depth, suspended=())
            if book in self.unmoved_since:
                yield structs.replace(own, known_at=self.unmoved_since[book])
            yield own
        about: dict[str, Any] = {"match_id": self.fixture.match_id, "market": self.market.name, "books": {}}
        known = self.fixture.known_at - timedelta(microseconds=1)
        for book, moment in self.withdrawn_at.items():
            yield Quotes(happened_at=moment, known_at=known, source="", suspended=(book,), **about)
        for source, doubt in self.doubts.items():
            yield Quotes(**at(known), source=source, doubt=doubt, **about)
        if self.in_play:
            yield Quotes(**at(known), source="", in_play=True, **about)


class Markets:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._by_match: dict[str, dict[str, OpenMarket]] = {}
        self.finished: dict[str, datetime] = {}  # oldest first

    def __iter__(self) -> Iterator[OpenMarket]:
        return (market for markets in self._by_match.values() for market in markets.values())

    def __len__(self) -> int:
        return sum(map(len, self._by_match.values()))

    def find(self, match_id: str, market: str) -> OpenMarket | None:
        markets = self._by_match.get(match_id)
        return markets.get(market) if markets else None

    def on_fixture(self, fixture: Fixture) -> None:
        """A fixture that comes again, as when its start moves, is still the one match."""
        if fixture.match_id in self.finished:
            return
        markets = self._by_match.setdefault(fixture.match_id, {})
        for known in markets.values():
            if (known.fixture.a, known.fixture.b) != (fixture.a, fixture.b):  # what was said of `a` was of another
                known.quoted, known.unmoved_since, known.forecast = {}, {}, None
            known.fixture = fixture
        for market in fixture.markets:
            if market.name not in markets:
                markets[market.name] = OpenMarket(fixture, market)

    def on_forecast(self, forecast: Forecast) -> None:
        if market := self.find(forecast.match_id, forecast.market):
            market.forecast = forecast

    def on_coupon(self, coupon: Coupon) -> None:
        for quotes in coupon.quotes:
            self.on_quotes(quotes)

    def on_quotes(self, quotes: Quotes) -> None:
        if (market := self.find(quotes.match_id, quotes.market)) is None:
            return
        if quotes.doubt:
            market.doubts[quotes.source] = quotes.doubt
            return
        market.doubts.pop(quotes.source, None)
        market.in_play |= quotes.in_play
        if market.in_play or quotes.happened_at > market.fixture.starts_at:  # neither a bet nor the close
            return
        for book in quotes.suspended:
            market.withdraw(book, quotes.happened_at)
        outcomes = market.market.outcomes
        all_usable = not quotes.depth and _are_usable(quotes.books.values(), outcomes)
        if all_usable and not market.quoted:  # the first word, with nothing to compare it to
            market.quoted, market.passed = dict.fromkeys(quotes.books, quotes), None
            return
        for book, odds in quotes.books.items():
            if all_usable or _is_usable(odds, quotes.depth.get(book), outcomes):
                market.take(book, quotes)
            else:
                market.withdraw(book, quotes.happened_at)  # its last price cannot be relied on either
                message = f"{book} sent unusable prices for {market.fixture.title}: {odds}"
                self._bus.publish(Fault(**at(quotes.known_at), message=message))
                self._bus.publish(market.refuse(quotes.known_at, "unusable prices"))

    def on_result(self, result: Result) -> None:
        self._by_match.pop(result.match_id, None)
        self.finished.setdefault(result.match_id, result.known_at)

    def on_recap(self, recap: Recap) -> None:
        self.finished = dict(recap.finished)

    def on_gap(self, gap: Gap) -> None:
        for market in self:
            for book, quotes in market.quoted.items():
                market.withdraw(book, max(gap.known_at, quotes.happened_at))  # the source's clock may be ahead

    def forget(self, long_ago: datetime) -> None:
        for match_id in {market.fixture.match_id for market in self if market.fixture.starts_at < long_ago}:
            del self._by_match[match_id]
        for match_id in list(takewhile(lambda match_id: self.finished[match_id] < long_ago, self.finished)):
            del self.finished[match_id]

    def close_p(self, intent: Intent) -> float | None:
        """The last word on the selection from the sharp book, or else an exchange, after the bet and near the start."""
        if (market := self.find(intent.match_id, intent.market)) is None:
            return None
        # One from soon after the bet, as when the bot was then stopped, would only echo the edge that it was bet for.
        since = max(intent.known_at, market.fixture.starts_at - CLOSING)
        later = {book: quotes for book, quotes in market.quoted.items() if quotes.happened_at > since}
        lays = {book: quotes.depth[book].lays for book, quotes in later.items() if book in quotes.depth}
        sides = {market.fixture.a: "a", market.fixture.b: "b"}
        close = reference({book: quotes.books[book] for book, quotes in later.items()}, CLOSING_SOURCES, lays=lays)
        return close.probabilities.get(sides.get(intent.pick_id, intent.pick_id)) if close else None


def _are_usable(books: Collection[Odds], outcomes: tuple[str, ...]) -> bool:
    """Each has a price on every outcome and no other. This runs on every tick, so it checks them all in one pass."""
    try:
        prices = list(chain.from_iterable(map(itemgetter(*outcomes), books)))
        return len(prices) == sum(map(len, books)) and min(prices) > 1 and sum(prices) < inf
    except (KeyError, TypeError, ValueError):
        return False


def _is_usable(odds: Odds, depth: Depth | None, outcomes: tuple[str, ...]) -> bool:
    """The same for one book, and its depth."""
    if len(odds) != len(outcomes):
        return False
    for outcome in outcomes:
        if not is_price(odds.get(outcome)):
            return False
    if depth is None:
        return True
    for outcome, price in depth.lays.items():
        if outcome not in odds or not is_price(price):
            return False
    for size in (*depth.back_sizes.values(), *depth.lay_sizes.values()):
        if not isinstance(size, int) or size < 0:
            return False
    return True
