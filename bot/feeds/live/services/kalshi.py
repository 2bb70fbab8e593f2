"""Kalshi's public markets, as a reference. Each outcome of a match is a yes-or-no market of its own."""

from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import Struct

from bot.feeds.live.adapter import Line
from bot.feeds.live.http import Poller, each
from bot.feeds.live.leagues import keys_at
from bot.feeds.live.matches import HOUR
from bot.feeds.live.reports import DRAW, Listing, Prices
from bot.feeds.live.services.contracts import MOST_PAGES, Contract, as_prices
from bot.feeds.live.settings import Kalshi

FEE_RATE = 0.07
LASTS = 3 * HOUR  # it gives no start, only when it expects the result
_SERIES = {"KXATPMATCH": ("atp", ""), "KXWTAMATCH": ("wta", ""), "KXNHLGAME": ("hockey", "NHL")}


class Market(Struct):
    event_ticker: str
    yes_sub_title: str
    status: str
    expected_expiration_time: datetime
    yes_bid_dollars: float | None = None
    yes_ask_dollars: float | None = None


class Page(Struct):
    markets: list[Any]
    cursor: str | None = None


class Series(Struct):
    fee_multiplier: float = 1.0


class SeriesReply(Struct):
    series: Series


class Feed(Poller[Kalshi]):
    name, calls_a_second = "kalshi", 15.0

    def __init__(self, settings: Kalshi, home: Path) -> None:
        super().__init__(settings, home)
        self._url = settings.url.rstrip("/")
        self._series = _SERIES | {key: ("soccer", own) for key, own in keys_at("kalshi", settings.leagues).items()}
        self._fees: dict[str, float] = {}

    async def probe(self) -> str:
        await self.fetch(f"{self._url}/markets", Page, limit=1)
        return "it answers"

    async def poll(self, line: Line) -> None:
        for series, (sport, league) in self._series.items():
            if sport in line.sports and (events := await self._events(series, line)):
                if series not in self._fees:
                    found = await self.fetch(f"{self._url}/series/{series}", SeriesReply)
                    self._fees[series] = FEE_RATE * found.series.fee_multiplier
                prices = (_prices(markets, sport, league, self._fees[series], line) for markets in events.values())
                await line.send(*filter(None, prices))

    async def _events(self, series: str, line: Line) -> dict[str, list[Market]]:
        events, query = defaultdict(list), dict[str, Any](series_ticker=series, status="open", limit=1000)
        for _ in range(MOST_PAGES):
            page = await self.fetch(f"{self._url}/markets", Page, **query)
            for market in each(page.markets, Market, line):
                events[market.event_ticker].append(market)
            if not page.cursor:
                break
            query["cursor"] = page.cursor
        return events


def _prices(markets: list[Market], sport: str, league: str, rate: float, line: Line) -> Prices | None:
    by_name = {DRAW if own.yes_sub_title == "Tie" else own.yes_sub_title: own for own in markets}
    if len(sides := sorted(by_name.keys() - {DRAW})) != 2:
        line.reject("wrong outcomes", markets[0].event_ticker)
        return None
    start, key = markets[0].expected_expiration_time - LASTS, markets[0].event_ticker
    listing = Listing(sport=sport, home=sides[0], away=sides[1], starts_at=start, key=key, league=league, rough=True)
    return as_prices("kalshi", listing, {name: _contract(own, rate, line) for name, own in by_name.items()}, line)


def _contract(market: Market, rate: float, line: Line) -> Contract | None:
    bid, ask = market.yes_bid_dollars, market.yes_ask_dollars
    if bid is None or ask is None:
        line.reject("bad price", market)
        return None
    return Contract(bid, ask, rate * ask * (1 - ask)) if market.status == "active" else None
