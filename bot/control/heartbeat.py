"""The service that keeps a running bot's pulse on disk."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bot.control.pulse import BEAT, FeedHealth, Pulse, write_pulse
from bot.core.wiring import Core
from bot.events import Tick
from bot.modes.services import Bot
from models.events import Event

STANDSTILLS = ("drawdown halt", "daily loss limit reached")  # refusals that hold for every market
STILL_TRUE = timedelta(hours=1)


class Vitals:
    """A service's own watch on the bot."""

    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self._started_at = datetime.now(UTC)
        self._ticked_at: datetime | None = None

    def follow(self, core: Core) -> None:
        pass

    def committed(self, event: Event) -> None:
        if type(event) is Tick:
            self._ticked_at = datetime.now(UTC)

    def pulse(self) -> Pulse:
        """On live feeds it dates from the last tick that got through, so an engine that hangs falls silent."""
        bot = self.bot
        return Pulse(
            at=self._ticked_at or datetime.now(UTC),
            started_at=self._started_at,
            mode=bot.config.mode,
            strategy=Path(bot.config.betting.strategy).name,
            reached=bot.engine.reached,
            real_time=bot.real_time,
            waiting_for=bot.trouble.rstrip(".") or bot.core.trader.pause or _standstill(bot.core, bot.engine.reached),
            markets=len(bot.core.markets),
            feeds=[
                FeedHealth(name, own.state, own.heard_at, own.reason, own.note, own.rejected.total())
                for name, own in bot.health.items()
            ],
        )


class Heartbeat(Vitals):
    async def run(self) -> None:
        try:
            while True:
                with suppress(OSError):  # on a full disk the last one must stand, or the bot would pass for stopped
                    write_pulse(self.bot.home, self.pulse())
                await asyncio.sleep(BEAT)
        finally:
            write_pulse(self.bot.home, None)


def _standstill(core: Core, now: datetime | None) -> str:
    """A market keeps its refusal until it is weighed again, so an old one says nothing."""
    looks = ((own.refusal, own.looked_at) for own in core.markets if own.refusal in STANDSTILLS)
    return next((refusal for refusal, look in looks if look and now and now - look < STILL_TRUE), "")
