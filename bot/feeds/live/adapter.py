"""The one shape of every live feed."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Protocol

import structlog

from bot.clock import utc_now
from bot.failures import Explained
from bot.feeds.live.reports import Listing, Report
from bot.secrets import redact

Receipt = Callable[[], object]

log = structlog.get_logger()


class FeedError(Explained):
    """A failure that the adapter understands. `wait` is the least time, in seconds, before it is worth trying again."""

    def __init__(self, message: str, wait: float = 0.0) -> None:
        super().__init__(redact(message))
        self.wait = wait


class Adapter(Protocol):
    name: str  # the `source` of its events
    patience: float  # seconds that it may go without a word on its line, after which it is restarted

    async def run(self, line: "Line") -> None:
        """Connects, and reports until it is cancelled. If it raises or returns, it is run again after a pause."""

    async def check(self) -> str:
        """For `doctor`: the cheapest proof that it works, in a few words. Raises `FeedError` or `UserError`."""


class State(StrEnum):
    STARTING = "starting"
    UP = "up"
    DOWN = "down"


@dataclass
class Health:
    state: State = State.STARTING
    heard_at: datetime | None = None
    failures: int = 0  # in a row
    reason: str = ""  # of the last failure
    note: str = ""  # the adapter's own, such as the credits left
    rejected: Counter[str] = field(default_factory=Counter)  # by reason


class Line:
    """An adapter's way to the bot. `deliver` is given the reports and receipt of each `send`."""

    def __init__(
        self,
        sports: Sequence[str],
        deliver: Callable[[Sequence[Report], Receipt | None], Awaitable[None]],
        awaited: Callable[[], list[Listing]] = list,
        now: Callable[[], datetime] = utc_now,
        alert: Callable[[str], object] = log.warning,
    ) -> None:
        self.sports = tuple(sports)  # that the bot is running
        self.awaited = awaited  # matches that have started and have no result yet, under Fairline's names
        self.now = now
        self.alert = alert  # for what the operator must hear
        self.health = Health()
        self.caught_up = asyncio.Event()  # set it once all that is on offer has been sent. `rest` does
        self.quiet_until = 0.0  # on the loop's clock: silence counts from here
        self._deliver = deliver

    async def send(self, *reports: Report, committed: Receipt | None = None) -> None:
        """Prices sent together are staked together. It waits while the bot is behind.

        `committed` is called once every score among them is on disk and has settled its bets, even if it is a repeat.
        It is never called if one is held or rejected.
        """
        self.quiet_until = float("inf")  # the wait is not the source's fault
        try:
            await self._deliver(reports, committed)
        finally:
            self.alive()

    def alive(self) -> None:
        """The source has answered, if only with a heartbeat."""
        self.health.state, self.health.heard_at = State.UP, self.now()
        self.quiet_until = asyncio.get_running_loop().time()

    def reject(self, reason: str, detail: object = "") -> None:
        """Counts something unusable that the source sent. `reason` is one of a few fixed phrases."""
        self.health.rejected[reason] += 1
        log.debug("Rejected", reason=reason, detail=redact(str(detail))[:200])

    async def rest(self, seconds: float) -> None:
        """Between polls."""
        self.alive()
        self.caught_up.set()
        self.quiet_until += seconds
        await asyncio.sleep(seconds)
