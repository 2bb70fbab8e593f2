"""The market stream as a live feed. Whenever a book cannot be trusted, its market is shut to betting."""

import asyncio
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import islice

from msgspec import structs

from bot.betfair.books import Book, Books
from bot.betfair.catalogue import Listed, account_currency, catalogue, funds, is_delayed, to_the_pound
from bot.betfair.listings import BETFAIR, offers
from bot.betfair.messages import Clocks, Message, moment
from bot.betfair.session import BetfairError, Session
from bot.betfair.stream import Stream, open_stream
from bot.feeds.live.adapter import Line
from bot.feeds.live.reports import Prices

DATA = {"fields": ["EX_BEST_OFFERS_DISP", "EX_MARKET_DEF"], "ladderLevels": 1}
DELAY = timedelta(seconds=180)  # the most that a delayed key's prices are late by
DELAYED_FROM_MS = 1000  # of conflation, which we never ask for
CONFIRM_EVERY = timedelta(milliseconds=1)  # one more of the markets that a new image has left as they were
MOST_CONFIRMED = 40  # with one message


class MarketFeed:
    """Sizes are turned into `currency`, which is the ledger's."""

    name = BETFAIR

    def __init__(self, session: Session, currency: str) -> None:
        self.patience = 8 * session.settings.timeout_seconds
        self._session = session
        self._currency = currency
        self._rate = 1.0
        self._listed: dict[str, Listed] = {}
        self._books = Books()
        self._before: dict[str, Book] = {}  # the books that the coming image replaces
        self._clocks = Clocks()
        self._open: dict[str, int] = {}  # the version of each market that takes bets
        self._shut: dict[str, object] = {}  # what was last said of each that takes none
        self._published: datetime | None = None
        self._delayed_key: bool | None = None
        self._conflated = False

    async def delayed(self) -> bool:
        if self._delayed_key is None:
            self._delayed_key = await is_delayed(self._session)
        return bool(self._delayed_key or self._conflated)

    def version(self, market_id: str) -> int | None:
        """None unless the market is open, by prices that are sound and not delayed."""
        return None if self._delayed_key or self._conflated else self._open.get(market_id)

    async def check(self) -> str:
        currency, money = await account_currency(self._session), await funds(self._session)
        async with open_stream(self._session) as stream:
            stream.subscribe("orderSubscription")
            await stream.next()
        late = "; prices are delayed, so real money is refused" if await self.delayed() else ""
        other = f"; the ledger is in {self._currency}, so real money is refused" if currency != self._currency else ""
        return f"logged in, with {money.available_to_bet_balance:,.2f} {currency} to bet{late}{other}"

    async def run(self, line: Line) -> None:
        try:
            await self._list(line)
            while not self._listed:  # Betfair closes a connection that follows nothing
                await line.rest(self._session.settings.catalogue_seconds)
                await self._list(line)
            async with open_stream(self._session) as stream, asyncio.TaskGroup() as tasks:
                self._subscribe(stream)
                tasks.create_task(self._keep_listing(line, stream))
                await self._follow(line, stream)
        except Exception:
            await self._send(line, list(self._open), trusted=False)
            raise
        finally:
            self._open.clear()

    async def _list(self, line: Line) -> bool:
        """True if the markets to follow have changed."""
        await self.delayed()
        self._rate = await to_the_pound(self._session, self._currency)
        listed = await catalogue(self._session, line.sports, line.now())
        if changed := listed.keys() != self._listed.keys():
            now = line.now()
            gone = [self._prices(market_id, now, trusted=False) for market_id in self._open.keys() - listed.keys()]
            self._listed, self._shut = listed, {}
            self._clocks.forget()
            if gone:
                await line.send(*gone)
        self._listed = listed
        return changed

    async def _keep_listing(self, line: Line, stream: Stream) -> None:
        while True:
            await asyncio.sleep(self._session.settings.catalogue_seconds)
            if await self._list(line) and self._listed:  # an empty filter would ask for every market there is
                self._clocks.forget()
                self._subscribe(stream)

    def _subscribe(self, stream: Stream) -> None:
        if not self._clocks.reached:  # only an image can say what has happened since
            self._before = {market_id: self._books[market_id] for market_id in self._open.keys() & self._books.keys()}
            self._books.clear()
        markets = {"marketIds": list(self._listed)}
        stream.subscribe("marketSubscription", self._clocks, marketFilter=markets, marketDataFilter=DATA)

    async def _follow(self, line: Line, stream: Stream) -> None:
        """A heartbeat confirms no price. Segments are sent on together, once the last has come.

        Each change of the list brings an image of every market. Those that it only confirms follow a few at a time,
        since thousands at once would hold up the news.
        """
        changed: set[str] = set()
        confirmed: set[str] = set()
        trusted = False
        while True:
            message = await self._next(stream)
            line.alive()
            for book in self._books.follow(message):
                if book != self._before.pop(book.id, None):
                    changed.add(book.id)
            self._clocks.note(message)
            if message.conflate_ms is not None:
                self._conflated = message.conflate_ms >= DELAYED_FROM_MS
            line.health.note = "delayed prices" if self._delayed_key or self._conflated else ""
            if message.segment_type in ("SEG_START", "SEG"):
                continue
            last, self._published = self._published, moment(message.pt) if message.pt else self._published
            was_trusted, trusted = trusted, message.status is None
            if trusted != was_trusted:
                changed.update(self._books, self._open)
            elif message.ct == "SUB_IMAGE":
                changed.update(self._open.keys() - self._books.keys())
                confirmed, self._before = set(self._books), {}
            elif confirmed and last and self._published:
                due = (self._published - last) // CONFIRM_EVERY
                changed.update(islice(confirmed, min(max(due, 1), MOST_CONFIRMED)))
            confirmed -= changed
            await self._send(line, changed, trusted)
            line.caught_up.set()
            changed.clear()

    async def _next(self, stream: Stream) -> Message:
        try:
            return await stream.next()
        except (BetfairError, ValueError, RecursionError):  # such as INVALID_CLOCK, or a line that would come again
            self._clocks.forget()
            raise

    async def _send(self, line: Line, market_ids: Iterable[str], trusted: bool) -> None:
        """A market is reported shut once, however much its book then moves."""
        reports, now = [], line.now()
        for market_id in sorted(self._listed.keys() & market_ids):
            prices = self._prices(market_id, now, trusted)
            if prices.books:
                self._shut.pop(market_id, None)
            elif self._shut.get(market_id) == (state := (prices.listing, prices.in_play)):
                continue
            else:
                self._shut[market_id] = state
            reports.append(prices)
        if reports:
            await line.send(*reports)

    def _prices(self, market_id: str, now: datetime, trusted: bool) -> Prices:
        listed, book = self._listed[market_id], self._books.get(market_id)
        definition = book.definition if book else None
        found = offers(book, listed.selections, self._rate) if book and trusted else None
        if found and definition:
            self._open[market_id] = definition.version
        else:
            self._open.pop(market_id, None)
        listing, confirmed_at = listed.listing, min(self._published or now, now)
        if definition and definition.market_time and definition.market_time != listing.starts_at:
            listing = structs.replace(listing, starts_at=definition.market_time)
        return Prices(
            listing=listing,
            confirmed_at=confirmed_at - DELAY if self._delayed_key or self._conflated else confirmed_at,
            market=listed.market.name,
            books={BETFAIR: found[0]} if found else {},
            depth={BETFAIR: found[1]} if found else {},
            suspended=() if found else (BETFAIR,),
            in_play=bool(book and book.in_play),
            market_ref=market_id,
            selection_refs=listed.refs,
        )
