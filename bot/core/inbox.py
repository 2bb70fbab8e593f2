"""The bounded queue between the feeds and the bus."""

import asyncio
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from datetime import datetime, timedelta
from itertools import count

from msgspec import structs

from bot.clock import Clock
from bot.events import Gap, at
from models.events import Event
from strategies.quotes import Coupon, Quotes

INSTANT = timedelta(microseconds=1)
LONGEST_SILENCE = timedelta(seconds=30)  # there is a tick every second, so this is a machine that slept


class Inbox:
    """First in, first out. When it is full the feeds wait, so nothing is dropped.

    With `collapse`, a quote that is still waiting gives way to a newer one from the same source, books and market.
    Changes of status never do, nor a file's standing prices.
    """

    def __init__(self, collapse: bool, capacity: int = 1000) -> None:
        self._collapse = collapse
        self._capacity = capacity
        self._waiting: OrderedDict[Hashable, Event] = OrderedDict()
        self._urgent: deque[Event] = deque()
        self._tickets = count()
        self._has_room = asyncio.Event()
        self._has_news = asyncio.Event()
        self._closed = False

    async def put(self, event: Event) -> None:
        key = (self._collapse and isinstance(event, Quotes) and _line(event)) or next(self._tickets)
        while len(self._waiting) >= self._capacity and key not in self._waiting:
            self._has_room.clear()
            await self._has_room.wait()
        if (older := self._waiting.get(key)) is not None:
            if event.happened_at < older.happened_at:
                return
            del self._waiting[key]  # the newer joins the back, or it would be seen before events that it followed
        self._waiting[key] = event
        self._has_news.set()

    def put_first(self, event: Event) -> None:
        """Ahead of the feeds, however full it is. Those put first keep their own order."""
        self._urgent.append(event)
        self._has_news.set()

    async def get(self) -> Event | None:
        """None once it is closed and empty."""
        while not (self._waiting or self._urgent or self._closed):
            self._has_news.clear()
            await self._has_news.wait()
        if self._urgent:
            return self._urgent.popleft()
        self._has_room.set()
        return self._waiting.popitem(last=False)[1] if self._waiting else None

    def close(self) -> None:
        self._closed = True
        self._has_news.set()


class LiveInbox(Inbox):
    """Dates each event as the core takes it, so that time never runs back and one that waited is seen to be old."""

    def __init__(self, clock: Clock, since: datetime) -> None:
        super().__init__(collapse=True)
        self.reached = since
        self.on_gap: Callable[[], object] = lambda: None
        self._clock = clock
        self._newest: dict[Hashable, Quotes] = {}  # of those waiting, alone or in a coupon

    async def put(self, event: Event) -> None:
        for quotes in _prices(event):
            if (line := _line(quotes)) and quotes.happened_at >= self._newest.get(line, quotes).happened_at:
                self._newest[line] = quotes
        await super().put(event)

    async def get(self) -> Event | None:
        if (event := await self._next()) is None:
            return None
        last, self.reached = self.reached, max(self._clock.now(), self.reached + INSTANT)
        if self.reached - last <= LONGEST_SILENCE:
            return structs.replace(event, known_at=self.reached)
        self._urgent.appendleft(event)  # it may be a report, which must not lose its turn
        self.on_gap()
        return Gap(**at(self.reached))

    async def _next(self) -> Event | None:
        """A coupon cannot give way whole, so its overtaken prices are taken out here."""
        while (event := await super().get()) and (prices := _prices(event)):
            if kept := tuple(filter(self._claim, prices)):
                return event if len(kept) == len(prices) else Coupon(**at(event.known_at), quotes=kept)
        return event

    def _claim(self, quotes: Quotes) -> bool:
        line = _line(quotes)
        if self._newest.get(line, quotes) is not quotes:
            return False
        self._newest.pop(line, None)
        return True


def _line(quotes: Quotes) -> Hashable:
    """What a newer quote must share to take this one's place. None if none can."""
    if quotes.standing or quotes.suspended or quotes.doubt:
        return None
    return quotes.source, quotes.match_id, quotes.market, quotes.in_play, frozenset(quotes.books)


def _prices(event: Event) -> tuple[Quotes, ...]:
    return (event,) if isinstance(event, Quotes) else event.quotes if isinstance(event, Coupon) else ()
