"""The one loop that backtest, replay, demo and run share. They differ only in what is plugged in."""

import asyncio
import gc
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import aclosing, contextmanager
from datetime import datetime, timedelta

import structlog

from bot.clock import Clock
from bot.core.inbox import Inbox
from bot.core.wiring import Core
from bot.events import Entry, Halt, Tick, at
from bot.feeds.playback import Feed
from bot.journal import Journal
from bot.kill_switch import Stop
from bot.ledger.ledger import Ledger
from bot.venues.venue import Venue
from models.events import Event
from strategies.events import Deposit, Fill, Intent, MoneyEvent, Refusal

# Events hold no cycles. At Python's usual 700, looking for them takes a fifth of a backtest.
COLLECT_AFTER = 1_000_000  # new objects, which is more than 5,000 markets and a fresh image of them
# A commit passes between the loop and the database's thread dozens of times, and Python's usual turn is 5 ms.
THREAD_TURN = 1e-4  # seconds
REFUSALS_WAIT = timedelta(seconds=10)  # for a commit, if no bet brings one sooner


@contextmanager
def short_pauses() -> Iterator[None]:
    thresholds, turn = gc.get_threshold(), sys.getswitchinterval()
    sys.setswitchinterval(THREAD_TURN)
    gc.set_threshold(COLLECT_AFTER)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        sys.setswitchinterval(turn)


class Engine:
    """`halted` reads the kill switch and the pause. It is asked before every event and every order.

    Each of `committed` is given every outside event, once the money that it moved is in the ledger.
    """

    def __init__(
        self,
        core: Core,
        ledger: Ledger,
        venue: Venue,
        clock: Clock,
        journal: Journal | None = None,
        halted: Callable[[], Stop | None] | None = None,
        inbox: Inbox | None = None,
    ) -> None:
        self.committed: list[Callable[[Event], object]] = []
        self._core = core
        self._ledger = ledger
        self._venue = venue
        self._clock = clock
        self._journal = journal
        self._halted = halted
        self._stop: Stop | None = None
        self._reached = ledger.reached
        self._orders: list[Intent] = []
        self._booked: list[MoneyEvent] = []  # for the journal
        self._inbox = inbox or Inbox(collapse=clock.hurried)
        self._commit_by: datetime | None = None
        self._stopping = False
        self._log = structlog.get_logger().bind()
        core.bus.subscribe(Entry, self._on_entry)
        core.bus.subscribe(Refusal, self._on_refusal)

    @property
    def reached(self) -> datetime | None:
        """The core's time: that of the latest event it has seen."""
        return self._reached

    async def submit(self, event: Event) -> None:
        """An event from outside the feed, such as an operator's command. It is the next to be seen."""
        self._inbox.put_first(event)

    def carry_over(self, booked: Iterable[Event]) -> None:
        """Copies another ledger's money events into this one. No order is sent for them."""
        for event in booked:
            self._core.bus.publish(event)
        self._orders.clear()

    async def run(self, feed: Feed, opening: Deposit | None = None) -> bool:
        """True if the feed ran to its end; False if it was stopped, or the journal needs a new file.

        An empty bankroll gets the `opening` deposit with the first event, so a run that fails to start leaves no trace.
        """
        await self.reconcile()
        pump = asyncio.create_task(self._pump(feed))
        try:
            if ended := await self.work(opening):
                for report in self._venue.due(None):
                    await self.see(report)
            await self.commit()
            if ended:
                await pump  # raises what broke the feed, if anything did
            return ended
        finally:
            pump.cancel()
            await asyncio.wait([pump])

    async def reconcile(self) -> None:
        for bet in [bet for bet in self._core.bankroll.bets.values() if bet.pending]:
            for report in await self._venue.reconcile(bet.intent):
                await self.see(report)

    async def work(self, opening: Deposit | None = None) -> bool:
        """Takes events from the inbox. True once that is closed and empty; after a full journal it keeps the rest."""
        with short_pauses():
            while (event := await self._inbox.get()) is not None and not self._stopping:
                if opening and not self._core.bankroll.funded:
                    await self.see(opening)
                for report in self._venue.due(event.known_at):
                    await self.see(report)
                if self._halted and (stop := self._halted()) != self._stop:
                    await self._obey(stop, self._reached or event.known_at)
                await self.see(event)
                if self._journal and self._journal.full:
                    return False
            return not self._stopping

    async def turn_page(self, journal: Journal, now: datetime) -> None:
        """Goes on in a new file, which opens with a recap. Its replay will start a new core, and must decide alike."""
        self._journal = journal
        self._core.turn_page()
        if self._stop:
            await self._obey(self._stop, now)
        await self.see(Tick(**at(now)))

    async def commit(self) -> None:
        await self._ledger.commit(self._reached)
        self._commit_by = None

    def stop(self) -> None:
        """After the event in hand. A restart takes up the rest."""
        self._stopping = True
        self._inbox.close()

    async def see(self, event: Event) -> None:
        """Passes one outside event through the core, commits what came of it, and only then sends any orders."""
        self._reached = max(self._reached or event.known_at, event.known_at)
        self._core.bus.publish(event)
        if self._ledger.due or (self._commit_by and type(event) is Tick and event.known_at >= self._commit_by):
            await self.commit()
        if self._journal:  # after the commit, so that it never runs ahead of the ledger
            self._journal.write(event, self._booked)
            self._booked.clear()
        for tell in self.committed:
            tell(event)
        orders, self._orders = self._orders, []
        for intent in orders:
            if self._halted and self._halted():
                await self.see(
                    Fill(**at(intent.known_at), ref=intent.ref, matched=0, odds=intent.odds, note="kill switch")
                )
                continue
            self._log.debug("Sending an order", ref=intent.ref, book=intent.book, odds=intent.odds, stake=intent.stake)
            for report in await self._venue.place(intent):
                await self.see(report)

    async def _obey(self, stop: Stop | None, now: datetime) -> None:
        self._stop = stop
        await self.see(Halt(**at(now), on=True, by=stop.by, until=stop.until) if stop else Halt(**at(now), on=False))

    async def _pump(self, feed: Feed) -> None:
        try:
            async with aclosing(feed):
                async for event in feed:
                    await self._clock.sleep_until(event.known_at)
                    await self._inbox.put(event)
        finally:
            self._inbox.close()

    def _on_refusal(self, refusal: Refusal) -> None:
        self._log.debug("No bet", match_id=refusal.match_id, market=refusal.market, reason=refusal.reason)
        self._ledger.record(refusal)
        self._commit_by = self._commit_by or refusal.known_at + REFUSALS_WAIT

    def _on_entry(self, entry: Entry) -> None:
        self._ledger.record(entry)
        if self._journal:
            self._booked.append(entry.cause)
        if isinstance(entry.cause, Intent):
            self._orders.append(entry.cause)
