"""The markets now open: each one's fixture, forecast and latest prices."""

from dataclasses import dataclass, field
from datetime import datetime

from bot.core.bus import Bus
from bot.events import Fault, at
from models.events import Fixture, Forecast, Market, Result
from strategies.books import SHARP
from strategies.events import Intent, Refusal
from strategies.prices import Odds, is_price
from strategies.quotes import Quotes
from strategies.reference import reference


@dataclass
class OpenMarket:
    fixture: Fixture
    market: Market
    forecast: Forecast | None = None
    board: dict[str, Odds] = field(default_factory=dict)
    quoted_at: dict[str, datetime] = field(default_factory=dict)
    in_play: bool = False
    refusal: str = ""

    def takes_bets(self, now: datetime) -> bool:
        return bool(self.board) and not self.in_play and now < self.fixture.starts_at


class Markets:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._by_match: dict[str, dict[str, OpenMarket]] = {}
        self._finished: set[str] = set()

    def find(self, match_id: str, market: str) -> OpenMarket | None:
        return self._by_match.get(match_id, {}).get(market)

    def on_fixture(self, fixture: Fixture) -> None:
        """A fixture that comes again, as when its start moves, is still the one match."""
        if fixture.match_id in self._finished:
            return
        markets = self._by_match.setdefault(fixture.match_id, {})
        for market in fixture.markets:
            markets.setdefault(market.name, OpenMarket(fixture, market))
        for known in markets.values():
            if (known.fixture.a, known.fixture.b) != (fixture.a, fixture.b):  # what was said of `a` was of another
                known.board, known.forecast = {}, None
            known.fixture = fixture

    def on_forecast(self, forecast: Forecast) -> None:
        if market := self.find(forecast.match_id, forecast.market):
            market.forecast = forecast

    def on_quotes(self, quotes: Quotes) -> None:
        if (market := self.find(quotes.match_id, quotes.market)) is None:
            return
        market.in_play |= quotes.in_play
        if market.in_play or quotes.happened_at > market.fixture.starts_at:  # neither a bet nor the close
            return
        for book, odds in quotes.books.items():
            if quotes.happened_at < market.quoted_at.get(book, quotes.happened_at):  # overtaken on its way here
                continue
            market.board[book], market.quoted_at[book] = odds, quotes.happened_at
            if odds.keys() != set(market.market.outcomes) or not all(map(is_price, odds.values())):
                del market.board[book]  # its last price cannot be relied on either
                self._reject(quotes, f"{book} sent unusable prices for {market.fixture.title}: {odds}")

    def on_result(self, result: Result) -> None:
        self._by_match.pop(result.match_id, None)
        self._finished.add(result.match_id)

    def close_p(self, intent: Intent) -> float | None:
        """The sharp book's last word on the selection, if it came after the bet."""
        market = self.find(intent.match_id, intent.market)
        if market and (close := reference(market.board, [SHARP])) and market.quoted_at[close.source] > intent.known_at:
            sides = {market.fixture.a: "a", market.fixture.b: "b"}
            return close.probabilities.get(sides.get(intent.pick_id, intent.pick_id))
        return None

    def _reject(self, quotes: Quotes, message: str) -> None:
        now = at(quotes.known_at)
        self._bus.publish(Fault(**now, message=message))
        self._bus.publish(Refusal(**now, match_id=quotes.match_id, market=quotes.market, reason="unusable prices"))
