"""The markets now open: each one's fixture, forecast and latest prices."""

from dataclasses import dataclass, field
from datetime import datetime

from bot.core.bus import Bus
from bot.events import Fault, at
from models.events import Fixture, Forecast, Market, Result
from strategies.books import SHARP
from strategies.events import Intent, Quotes
from strategies.prices import Odds, is_price
from strategies.reference import reference


@dataclass
class OpenMarket:
    fixture: Fixture
    market: Market
    forecast: Forecast | None = None
    board: dict[str, Odds] = field(default_factory=dict)
    quoted_at: dict[str, datetime] = field(default_factory=dict)
    refusal: str = ""


class Markets:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._by_match: dict[str, dict[str, OpenMarket]] = {}

    def find(self, match_id: str, market: str) -> OpenMarket | None:
        return self._by_match.get(match_id, {}).get(market)

    def on_fixture(self, fixture: Fixture) -> None:
        """A fixture that comes again, as when its start moves, is still the one match."""
        markets = self._by_match.setdefault(fixture.match_id, {})
        for market in fixture.markets:
            markets.setdefault(market.name, OpenMarket(fixture, market)).fixture = fixture

    def on_forecast(self, forecast: Forecast) -> None:
        if market := self.find(forecast.match_id, forecast.market):
            market.forecast = forecast

    def on_quotes(self, quotes: Quotes) -> None:
        market = self.find(quotes.match_id, quotes.market)
        if market is None or quotes.happened_at > market.fixture.starts_at:  # in play: neither a bet nor the close
            return
        for book, odds in quotes.books.items():
            if odds.keys() == set(market.market.outcomes) and all(map(is_price, odds.values())):
                market.board[book], market.quoted_at[book] = odds, quotes.happened_at
            else:
                market.board.pop(book, None)  # its last price cannot be relied on either
                message = f"{book} sent unusable prices for {market.fixture.title}: {odds}"
                self._bus.publish(Fault(**at(quotes.known_at), message=message))

    def on_result(self, result: Result) -> None:
        self._by_match.pop(result.match_id, None)

    def close_p(self, intent: Intent) -> float | None:
        """The sharp book's last word on the selection, if it came after the bet."""
        market = self.find(intent.match_id, intent.market)
        if market and (close := reference(market.board, [SHARP])) and market.quoted_at[SHARP] > intent.known_at:
            return close.probabilities[intent.selection]
        return None
