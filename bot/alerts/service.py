"""Alerts beside a running bot, with the jobs and the Slack commands that speak through them."""

import asyncio
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from rich.console import Console

from bot.alerts.alert import Alert
from bot.alerts.narrator import Narrator
from bot.alerts.terminal import Terminal
from bot.core.wiring import Core
from bot.events import Tick
from bot.modes.services import Bot
from models.events import Event


class AlertService:
    """History, a journal and the demo reach only the terminal. Jobs and commands wait for a run on live feeds."""

    def __init__(self, bot: Bot, console: Console) -> None:
        self._terminal = Terminal(console, bot.config)
        self._narrator = Narrator(bot.config, self.tell)
        self._bot, bot.alert = bot, self.tell
        self._live = asyncio.Event()
        self._followed = False
        self._heard: datetime | None = None
        self.slack = self.jobs = None
        if bot.real_time:  # imported now, since later it would hold up the bot's loop
            from bot.jobs.scheduler import Scheduler

            self.jobs = Scheduler(bot, self.tell, self.told)
            if bot.config.slack:
                from bot.slack.link import SlackLink

                self.slack = SlackLink(bot, self.tell)

    def tell(self, alert: Alert) -> None:
        if self.slack and not alert.local:
            self.slack.put(alert)
        if alert.news:
            with self._printing():
                self._terminal.show(alert)

    async def told(self) -> None:
        if self.slack:
            await self.slack.outbox.save()

    def follow(self, core: Core) -> None:
        self._narrator.follow(core)
        if self.slack and not self._followed:
            for alert in self._narrator.missed(self.slack.heard):
                self.slack.put(alert)
        if self._bot.trouble and self._heard:  # storage may have failed between a commit and its alert
            for alert in self._narrator.missed(self._heard):
                self.tell(alert)
        self._followed = True

    def committed(self, event: Event) -> None:
        self._narrator.committed()
        self._heard = max(self._heard or event.known_at, event.known_at)
        if type(event) is Tick and self._bot.real_time:  # only live feeds tick
            self._live.set()
        with self._printing():
            self._terminal.catch_up(event.known_at)

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                if self.slack:
                    tasks.create_task(self.slack.run(self._live))
                await self._live.wait()
                if self.jobs:
                    await self.jobs.run()
        finally:
            if reached := self._bot.engine.reached:
                with self._printing():
                    self._terminal.catch_up(reached, closing=True)

    @contextmanager
    def _printing(self) -> Iterator[None]:
        try:
            yield
        except OSError:  # a log on a full disk must not keep the alerts behind this one from Slack
            pass
        except SystemExit:  # the pipe's reader has left, as `tee` does at Ctrl-C
            if not self._bot.real_time:
                raise
            signal.raise_signal(signal.SIGTERM)  # to exit here would leave orders resting, and Slack untold
