"""A real live run on a clock that the test moves, with a feed that says what the test tells it to."""

import asyncio
from contextlib import asynccontextmanager
from datetime import timedelta

from msgspec import structs

from bot.clock import SimulatedClock
from bot.config import Orders
from bot.events import Entry, Fault, Tick, at
from bot.journal import journal_folder
from bot.modes.live import LiveRun, Sources
from bot.modes.profiles import for_trading
from bot.modes.replay import Replay
from models.events import Event
from strategies.events import Refusal
from tests.builders import EVENS, hour, live, settings

PATIENCE = 30  # seconds, which only a failure takes


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not (found := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.002)
    return found


class Rig:
    """With an `exchange` it is in live mode. `heard` is all that was said on the bus since the last start."""

    def __init__(self, home, exchange=None, services=(), **options):
        config = settings(**{"strategy": "price-only"} | options)
        orders = Orders(retry_seconds=0.005, reply_seconds=PATIENCE)
        self.config = structs.replace(config, mode="live", orders=orders) if exchange else for_trading(config)
        self.home, self.exchange, self.services = home, exchange, services
        self.clock = SimulatedClock(hour(1))

    @asynccontextmanager
    async def running(self, killed=False):
        """With `killed` it ends without a word to the venue. `record` is then the ledger."""
        self.heard, self._feed, self._seen = [], asyncio.Queue(), []
        sources = Sources((), self._events, self._seen.append, self.exchange)
        self.run = LiveRun(self.home, self.config, sources, self.services, self.clock, self._watch)
        task = asyncio.create_task(self.run.trade())
        try:
            await until(lambda: self.heard or (task.done() and task.result()))
            yield self
        finally:
            task.cancel() if killed else self.run.stop()
            [self.record] = await asyncio.gather(task, return_exceptions=killed)

    async def send(self, *events):
        """Returns once they, and all that the venue has said so far, have been seen and committed."""
        for event in (*events, mark := Tick(happened_at=hour(-len(self._seen) - 1), known_at=self.clock.now())):
            self._feed.put_nowait(event)
        await until(lambda: any(event.happened_at == mark.happened_at for event in self._seen))

    async def wait(self, seconds):
        """With the bot awake."""
        while seconds > 0:
            await self.sleep(step := min(seconds, 25))
            seconds -= step

    async def sleep(self, seconds):
        await self.clock.sleep_until(self.clock.now() + timedelta(seconds=seconds))
        await self.send()

    async def ready(self):
        await until(lambda: not self.core.trader.pause)

    def prices(self, match="m", price=2.1, age=0, **changes):
        """Confirmed just now. Against Pinnacle's evens, 2.10 on `a` is worth backing."""
        books = {"pinnacle": EVENS, "betfair" if self.exchange else "unibet": (price, 1.75)}
        now = self.clock.now() + timedelta(milliseconds=1)
        return structs.replace(
            live(match, **books | changes), **at(now) | {"happened_at": now - timedelta(seconds=age)}
        )

    def bet(self, ref="m/1"):
        return self.core.bankroll.bets[ref]

    def booked(self, kind):
        return [event.cause for event in self.heard if isinstance(event, Entry) and isinstance(event.cause, kind)]

    @property
    def faults(self):
        return [event.message for event in self.heard if isinstance(event, Fault)]

    @property
    def reasons(self):
        return [event.reason for event in self.heard if isinstance(event, Refusal)]

    @property
    def journals(self):
        return sorted(journal_folder(self.home, self.config.mode).glob("*.journal"))

    async def replayed(self):
        return await Replay(self.journals).play()

    def _watch(self, core):
        self.core = core
        core.bus.subscribe(Event, self.heard.append)

    async def _events(self, awaited):
        self.awaited = awaited
        while True:
            yield await self._feed.get()
