import asyncio
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta

import pytest

from bot.betfair.exchange import BetfairExchange
from bot.betfair.feed import MarketFeed
from bot.betfair.session import Session
from bot.feeds.live.adapter import Line
from bot.feeds.live.reports import Place
from tests.fakes.betfair import SECRETS, FakeBetfair


class Rig:
    """Our side of a fake Betfair that has one tennis market, Ann v Béa."""

    def __init__(self, fake, home, stack):
        self.fake, self.home, self._stack = fake, home, stack
        self.soon = datetime.now(UTC) + timedelta(hours=1)
        self.market = fake.list_market("Ann", "Béa", self.soon)
        fake.offer(self.market, {"Ann": (2.1, 2.12), "Béa": (1.89, 1.91)}, size=50.0)
        self.heard = []

    async def connect(self, currency="GBP", sports=("atp",), **settings):
        self.session = await self._stack.enter_async_context(Session(self.fake.settings(**settings), self.home))
        self.feed, self.line = MarketFeed(self.session, currency), Line(sports, self._deliver)
        self.exchange = BetfairExchange(self.session, self.feed, self._locate)

    async def start(self, **settings):
        await self.connect(**settings)
        await self.follow()

    async def follow(self):
        """Runs the feed until it has caught up."""
        self.line.caught_up.clear()
        self.running = asyncio.create_task(self.feed.run(self.line))
        self._stack.push_async_callback(_stop, self.running)
        await self.until(lambda: self.line.caught_up.is_set() or (self.running.done() and self.running.result()))

    async def after(self, action, *arguments, **options):
        """The next prices that the feed sends."""
        before = len(self.heard)
        action(*arguments, **options)
        await self.until(lambda: len(self.heard) > before)
        return self.heard[-1]

    async def until(self, condition):
        async with asyncio.timeout(20):
            while not condition():  # noqa: ASYNC110
                await asyncio.sleep(0.002)

    async def _deliver(self, reports, _committed):
        self.heard += reports

    def _locate(self, _source, match_id, _market, _outcome):
        return Place(self.market.id, str(self.market.runners["Ann"])) if match_id == "m" else None


async def _stop(task):
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)


@pytest.fixture
async def rig(home, monkeypatch):
    for name, secret in SECRETS.items():
        monkeypatch.setenv(name, secret)
    async with FakeBetfair(home) as fake, AsyncExitStack() as stack:
        yield Rig(fake, home, stack)
