"""Polymarket's public order books, as a reference."""

from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from bot.feeds.live.adapter import Line
from bot.feeds.live.http import Poller, each
from bot.feeds.live.leagues import keys_at
from bot.feeds.live.matches import is_tennis
from bot.feeds.live.reports import DRAW, Listing
from bot.feeds.live.services.contracts import MOST_PAGES, Contract, as_prices
from bot.feeds.live.settings import Polymarket

PAGE, BOOKS_A_CALL = 50, 100
LISTS = 4  # polls between looks at the events, which are large


class Fees(Struct, frozen=True):
    rate: float = 0.05
    exponent: Annotated[float, Meta(ge=0, le=10)] = 1.0


class Market(Struct, rename="camel"):
    outcomes: str  # this and the next are JSON lists, in matching order
    game_start_time: str
    clob_token_ids: str = "[]"
    group_item_title: str = ""
    closed: bool = False
    accepting_orders: bool = True
    fees_enabled: bool = True
    fee_schedule: Fees | None = None


class Event(Struct):
    slug: str
    title: str = ""
    live: bool | None = None
    markets: list[dict[str, Any]] = []


class Level(Struct):
    price: float
    size: float


class Book(Struct):
    asset_id: str
    bids: list[Level]
    asks: list[Level]


class Game(NamedTuple):
    listing: Listing
    in_play: bool
    tokens: dict[str, tuple[str, Market]]  # by outcome


class Feed(Poller[Polymarket]):
    name = "polymarket"

    def __init__(self, settings: Polymarket, home: Path) -> None:
        super().__init__(settings, home)
        self._url = f"{settings.url.rstrip('/')}/events"
        self._soccer = keys_at("polymarket", settings.leagues)
        self._games: list[Game] = []
        self._polls = 0

    async def probe(self) -> str:
        await self.fetch(self._url, list, limit=1)
        return "it answers"

    async def poll(self, line: Line) -> None:
        if self._polls % LISTS == 0:
            self._games = await self._list(line)
        tokens, books = [token for game in self._games for token, _ in game.tokens.values()], dict[str, Book]()
        for first in range(0, len(tokens), BOOKS_A_CALL):
            wanted = [{"token_id": token} for token in tokens[first : first + BOOKS_A_CALL]]
            found = await self.fetch(f"{self.settings.books_url.rstrip('/')}/books", list, wanted)
            books |= {book.asset_id: book for book in each(found, Book, line)}
        prices = []
        for game in self._games:
            contracts = {name: _contract(books.get(token), market) for name, (token, market) in game.tokens.items()}
            prices.append(as_prices(self.name, game.listing, contracts, line, game.in_play))
        await line.send(*prices)
        self._polls += 1

    async def _list(self, line: Line) -> list[Game]:
        searches: list[tuple[str, str, dict[str, Any]]] = []
        searches += [("", "", {"tag_slug": "tennis"})] * any(map(is_tennis, line.sports))
        searches += [("hockey", "NHL", {"tag_slug": "nhl"})] * ("hockey" in line.sports)
        searches += [
            ("soccer", own, {"series_id": key}) for key, own in self._soccer.items() if "soccer" in line.sports
        ]
        games = []
        for sport, league, query in searches:
            for page in count():
                events = await self.fetch(self._url, list, **query, closed="false", limit=PAGE, offset=page * PAGE)
                games += [game for own in each(events, Event, line) if (game := game_of(own, sport, league, line))]
                line.alive()
                if len(events) < PAGE or page + 1 == MOST_PAGES:
                    break
        return games


def game_of(event: Event, sport: str, league: str, line: Line) -> Game | None:
    """With no `sport` it is tennis, whose tour is in the slug. Soccer has a yes-or-no market for each outcome."""
    sport, tokens = sport or event.slug.partition("-")[0], dict[str, tuple[str, Market]]()
    markets = list(each((own for own in event.markets if own.get("sportsMarketType") == "moneyline"), Market, line))
    if not markets or sport not in line.sports or "-doubles-" in event.slug:
        return None
    try:
        start = datetime.fromisoformat(markets[0].game_start_time)
        for market in markets:
            names, ids = (msgspec.json.decode(own, type=list[str]) for own in (market.outcomes, market.clob_token_ids))
            own = {name: (token, market) for name, token in zip(names, ids, strict=True)}
            title = DRAW if market.group_item_title.startswith("Draw") else market.group_item_title
            tokens |= {title: own["Yes"]} if "Yes" in own else own
        home, away = sorted(tokens.keys() - {DRAW})
    except (ValueError, msgspec.DecodeError) as error:
        line.reject("unreadable item", f"{event.slug}: {error}")
        return None
    league = league or event.title.rpartition(":")[0]
    listing = Listing(sport=sport, home=home, away=away, starts_at=start, key=event.slug, league=league, rough=True)
    return Game(listing, bool(event.live), tokens)


def _contract(book: Book | None, market: Market) -> Contract | None:
    if book is None or market.closed or not market.accepting_orders:
        return None
    bid = max((level.price for level in book.bids if level.size > 0), default=0.0)
    ask = min((level.price for level in book.asks if level.size > 0), default=1.0)
    fees = market.fee_schedule or Fees()
    return Contract(bid, ask, market.fees_enabled * fees.rate * min(abs(ask * (1 - ask)), 1) ** fees.exponent)
