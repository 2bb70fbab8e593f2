"""A live bot whose storage is out: it says so, waits with its feeds and venue shut, and starts again."""

import asyncio
import os
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from bot.alerts.alert import Alert, tidy
from bot.engine import Engine
from bot.failures import IS_BACK, IS_DOWN, Backoff
from bot.ledger.database import RESTORE, exists
from bot.ledger.ledger import find_ledger
from bot.modes.services import Bot
from bot.outage import Outage, as_outage
from models.errors import UserError

BACKOFF = Backoff(first=2.0, longest=60.0)
ROOM = 4 * 2**20  # bytes. With less, a start would only fill the disk again
STEADY = 300.0  # seconds of trading, after which the next outage is a new one
SUBJECT = "Storage"

Record = TypeVar("Record")


class Downtime:
    def __init__(self, bot: Bot, stop: asyncio.Event) -> None:
        self._bot, self._stop = bot, stop
        self._up_since: float | None = None
        self._failures = 0

    async def outlast(self, trade: Callable[[], Awaitable[Record]]) -> Record:
        """An outage before the first start is an error, since the user is looking. So is a stop during one."""
        while True:
            try:
                if self._bot.trouble:
                    await self._require_storage()
                return await trade()
            except (Outage, OSError) as error:
                if self._up_since is None or not (outage := as_outage(error)):
                    raise
                self._begin(str(outage), time.monotonic() - self._up_since)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._stop.wait(), BACKOFF.pause(self._failures))
                if self._stop.is_set():
                    raise

    async def end(self, engine: Engine) -> None:
        """With each new core. A commit is the proof that the ledger can be written again."""
        if self._bot.trouble:
            await engine.commit()
            self._bot.trouble, self._up_since = "", None
            self._alert("go", SUBJECT + IS_BACK)
        self._up_since = self._up_since or time.monotonic()

    def _begin(self, cause: str, up_for: float) -> None:
        if not self._bot.trouble:
            self._failures *= up_for < STEADY
            self._alert("halt", f"{SUBJECT}{IS_DOWN}, so betting and the feeds wait until it is back. {cause}")
        self._bot.trouble, self._failures = cause, self._failures + 1

    async def _require_storage(self) -> None:
        home = self._bot.home
        await asyncio.to_thread(_try_to_write, home)
        if not await exists(place := find_ledger(home, self._bot.config.mode)):  # a new one would forget its bets
            raise UserError(f"The ledger {place} has vanished. {RESTORE}")

    def _alert(self, label: str, news: str) -> None:
        self._bot.alert(Alert(at=datetime.now(UTC), level="urgent", label=label, news=tidy(news), repeats=True))


def _try_to_write(home: Path) -> None:
    try:
        with tempfile.TemporaryFile(dir=home) as file:
            file.write(os.urandom(ROOM))  # which no file system can compress
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        error.filename = str(home)
        raise
