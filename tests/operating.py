"""A real live run with its alerts, on a feed that a test speaks into."""

import asyncio
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from io import StringIO

from msgspec import structs
from rich.console import Console

from bot.alerts.courier import Pace
from bot.alerts.service import AlertService
from bot.alerts.settings import Slack
from bot.events import Fault, at
from bot.failures import Backoff
from bot.modes.live import LiveRun, Sources
from tests.builders import fixture, live, result, settings
from tests.rig import until

QUICK = Pace(gap=0.02, timeout=30, last_call=30, backoff=Backoff(first=0.01, longest=0.05))


def with_slack(slack, mode="paper", timezone="UTC", **own):
    config = settings(strategy="price-only", bet_delay_seconds=0, mode=mode, timezone=timezone)
    return structs.replace(config, slack=Slack(**{"api_url": slack.api_url, "gather_seconds": 0} | own))


class Operator:
    def __init__(self, home, config, pace):
        self.screen, self._feed, self._pace = StringIO(), asyncio.Queue(), pace
        self.run = LiveRun(home, config, Sources(("atp",), self._events), [self._build])

    def _build(self, bot):
        self.bot, self.service = bot, AlertService(bot, Console(file=self.screen, width=1000))
        if self.service.slack:
            self.service.slack.pace = self._pace
        return self.service

    async def _events(self, _awaited):
        while True:
            yield structs.replace(await self._feed.get(), **at(datetime.now(UTC)))

    def say(self, *events):
        for event in events:
            self._feed.put_nowait(event)

    def fail(self, message, times=1):
        self.say(*[Fault(**at(datetime.now(UTC)), message=message)] * times)

    def offer(self, match="m", **names):
        self.say(
            structs.replace(fixture(match, **names), starts_at=datetime.now(UTC) + timedelta(hours=2)), live(match)
        )

    async def win(self, match="m", **names):
        self.offer(match, **names)
        await until(lambda: any(bet.stake for bet in self.bot.core.bankroll.on_match(match)))
        self.say(result(match=match))
        await until(lambda: self.bot.core.bankroll.on_match(match)[0].settled)

    async def sees(self, words):
        await until(lambda: words in self.screen.getvalue())


@asynccontextmanager
async def operating(home, config, pace=QUICK):
    operator = Operator(home, config, pace)
    task = asyncio.create_task(operator.run.trade())
    try:
        await until(lambda: task.done() or (hasattr(operator.bot, "core") and operator.bot.core.bankroll.funded))
        yield operator
    finally:
        operator.run.stop()
        await task
