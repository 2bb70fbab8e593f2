"""What runs beside a bot, such as alerts. A service that fails is logged, and betting goes on."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import structlog
from msgspec import structs

from bot.alerts.alert import Alert
from bot.config import Config
from bot.core.wiring import Core
from bot.engine import Engine
from bot.failures import describe
from bot.feeds.live.adapter import Health
from bot.outage import as_outage
from bot.tasks import cancel_all
from models.events import Event

if TYPE_CHECKING:
    from bot.ledger.ledger import Ledger

RESTART_AFTER = 30.0  # seconds

log = structlog.get_logger()


async def _nothing() -> None:
    pass


@dataclass
class Bot:
    """What a service can see and do. `core` and `engine` can be replaced, as after an outage, so do not keep them."""

    home: Path
    config: Config
    sports: tuple[str, ...]
    real_time: bool  # False while it plays history or a journal
    health: Mapping[str, Health] = field(default_factory=dict)  # by feed
    reconcile: Callable[[], Awaitable[None]] = _nothing  # returns once the venue's account has been read again
    alert: Callable[[Alert], object] = lambda _: None  # past the core and the ledger, which may be what is wrong
    trouble: str = ""  # why it is not trading, while storage is out or it is stopping on an error
    # These are set before any service follows or runs.
    core: Core = field(init=False)
    engine: Engine = field(init=False)
    ledger: "Ledger" = field(init=False)  # for its figures only: the engine owns the connection

    async def submit(self, event: Event) -> None:
        """Such as a command or a `ModelSwap`. It is the next to be seen, at the core's own time, and is journaled."""
        await self.engine.submit(structs.replace(event, known_at=self.engine.reached or datetime.now(UTC)))


class Service(Protocol):
    def follow(self, core: Core) -> None:
        """Is given each new core, to subscribe to its bus. Handlers run before the commit, and must be quick."""

    def committed(self, event: Event) -> None:
        """All that came of this outside event is now in the ledger."""

    async def run(self) -> None:
        """Until it is cancelled, which is awaited. If it raises, it is run again after a pause."""


Builder = Callable[[Bot], Service | None]  # None if the config does not ask for it


class Staff:
    """The services of one run. A builder's `UserError` stops the start, which is when the user is looking."""

    def __init__(self, bot: Bot, builders: Sequence[Builder]) -> None:
        self.bot = bot
        self._services = [service for build in builders if (service := build(bot))]
        self._tasks: list[asyncio.Task[None]] = []
        self._failures: set[tuple[int, type[Exception]]] = set()

    def follow(self, core: Core, engine: Engine, ledger: "Ledger") -> None:
        self.bot.core, self.bot.engine, self.bot.ledger = core, engine, ledger
        for service in self._services:
            with core.bus.wrapping(partial(self._guarded, service)):
                self._guarded(service, service.follow)(core)
            engine.committed.append(self._guarded(service, service.committed))
        self._tasks = self._tasks or [asyncio.create_task(self._keep_up(service)) for service in self._services]

    @asynccontextmanager
    async def at_work(self) -> AsyncIterator[None]:
        try:
            yield
        except Exception as error:
            self.bot.trouble = describe(as_outage(error) or error)
            raise
        finally:
            await asyncio.sleep(0)  # so that even after the shortest run each has begun, and can tidy up
            await cancel_all(*self._tasks)

    def _guarded(self, service: Service, handler: Callable[[Any], object]) -> Callable[[Any], None]:
        def handle(news: object) -> None:
            try:
                handler(news)
            except Exception as error:
                self._report(service, error)

        return handle

    async def _keep_up(self, service: Service) -> None:
        while True:
            try:
                return await service.run()
            except Exception as error:
                self._report(service, error)
                if (task := asyncio.current_task()) and task.cancelling():
                    return None
            await asyncio.sleep(RESTART_AFTER)

    def _report(self, service: Service, error: Exception) -> None:
        if (key := (id(service), type(error))) not in self._failures:
            self._failures.add(key)
            log.error("A service failed, and betting goes on", service=type(service).__name__, reason=describe(error))
