"""The only source of time. Feeds wait on it, and the core takes its time from their events."""

import asyncio
import time
from datetime import UTC, datetime, timedelta
from typing import Protocol


def utc_now() -> datetime:
    return datetime.now(UTC)


class Clock(Protocol):
    hurried: bool  # whether time runs on without us, so that backlogged quotes go out of date

    def now(self) -> datetime: ...

    async def sleep_until(self, moment: datetime) -> None: ...


class WallClock:
    """Real time, or the time since `origin` at `speed` times the real rate."""

    hurried = True

    def __init__(self, origin: datetime | None = None, speed: float = 1.0) -> None:
        self._origin = origin or datetime.now(UTC)
        self._speed = speed
        self._started = None if origin else self._origin.timestamp()

    def now(self) -> datetime:
        return self._origin + timedelta(seconds=self._elapsed() * self._speed)

    async def sleep_until(self, moment: datetime) -> None:
        wait = (moment - self._origin).total_seconds() / self._speed - self._elapsed()
        if wait > 0:
            await asyncio.sleep(wait)

    def _elapsed(self) -> float:
        self._started = self._started or time.time()  # from first use, so that set-up takes none of the playing time
        return time.time() - self._started


class SimulatedClock:
    """Jumps to each moment asked for, and stands still while the bot works."""

    hurried = False

    def __init__(self, origin: datetime) -> None:
        self._now = origin

    def now(self) -> datetime:
        return self._now

    async def sleep_until(self, moment: datetime) -> None:
        self._now = max(self._now, moment)
