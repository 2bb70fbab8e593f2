"""A running bot's two ways to Slack: alerts out, and commands in."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from html import unescape

from bot.alerts.alert import Alert, tidy, warning
from bot.alerts.courier import Courier, Pace
from bot.alerts.outbox import Outbox
from bot.alerts.settings import Level
from bot.child import Child
from bot.clock import utc_now
from bot.control.control import Control
from bot.control.reply import counted
from bot.control.typed import obey
from bot.modes.services import Bot
from bot.reports.report import Report
from bot.reports.slack import blocks
from bot.slack.listener import Listener, Request
from bot.slack.messages import Message, split
from bot.slack.webhook import webhook_url

OLD_NEWS = timedelta(days=1)


class SlackLink:
    def __init__(self, bot: Bot, tell: Callable[[Alert], object]) -> None:
        assert bot.config.slack
        webhook_url(bot.home)  # a bot that could tell nobody of its troubles does not start
        self.pace = Pace()
        self._bot, self._slack, self._tell = bot, bot.config.slack, tell
        self.outbox = Outbox(bot.home, bot.config)

    @property
    def heard(self) -> datetime:
        """What the ledger took after this moment is yet to be told."""
        return max(self.outbox.contents.heard or utc_now(), utc_now() - OLD_NEWS)

    def put(self, alert: Alert) -> None:
        self.outbox.put(alert, utc_now())

    async def run(self, live: asyncio.Event) -> None:
        bot, stopping, reader = self._bot, asyncio.Event(), Child()
        courier = asyncio.create_task(Courier(bot.home, bot.config, self.outbox, self._tell, self.pace).run(stopping))
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self.outbox.keep())
                tasks.create_task(self._listen(live, reader))
                await asyncio.shield(courier)
        except asyncio.CancelledError:
            if live.is_set() or bot.trouble:
                self._say("urgent", "stop", "Fairline has stopped", bot.trouble)
            raise
        finally:
            stopping.set()
            await reader.close()
            await self.outbox.save()
            with suppress(TimeoutError):
                await asyncio.wait_for(courier, self.pace.last_call)
            await self.outbox.save()

    async def _listen(self, live: asyncio.Event, reader: Child) -> None:
        await live.wait()
        self._say("info", "start", f"Fairline is running on {', '.join(self._bot.sports)}")
        if self._slack.users:
            pace, answer = self.pace, partial(self._answer, reader)
            await Listener(self._bot.home, self._slack, answer, self._warn, pace.backoff, pace.timeout).run()

    async def _answer(self, reader: Child, request: Request) -> list[Message]:
        control = Control(self._bot.home, f"{request.user} (Slack)", self._bot.config, reader)
        reply = await obey(control, unescape(request.text))
        return split(reply.text, blocks(reply.data) if isinstance(reply.data, Report) else ())

    def _warn(self, news: str) -> None:
        self._tell(warning(utc_now(), news, "slack"))

    def _say(self, level: Level, label: str, news: str, cause: str = "") -> None:
        news = f"{news}, with {counted(len(self._bot.core.bankroll.open), 'open bet')}"
        self.put(Alert(at=utc_now(), level=level, label=label, news=tidy(f"{news}. {cause}") if cause else news))
