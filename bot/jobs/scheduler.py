"""Runs each job when it is due.

A timer stands still while a laptop sleeps, and a time of day comes twice or never when the clocks change. So
APScheduler has each job look, every minute, at the wall clock and at when it last ran.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import partial

import msgspec
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from msgspec import Struct

from bot.alerts.alert import Alert, tidy, warning
from bot.child import elsewhere
from bot.clock import utc_now
from bot.failures import describe
from bot.home import replacing
from bot.modes.services import Bot
from models.errors import UserError

DAY = timedelta(days=1)
RETRY_AFTER = timedelta(hours=1)
PATIENCE = 600.0  # seconds for a job, but for training
TRAINING_PATIENCE = 4 * 3600.0


class Done(Struct):
    reported: date | None = None  # the last day that a report covered
    ran: dict[str, datetime] = {}


class Scheduler:
    """`told` returns once all that was given to `tell` would outlive a crash."""

    def __init__(
        self,
        bot: Bot,
        tell: Callable[[Alert], object],
        told: Callable[[], Awaitable[None]],
        now: Callable[[], datetime] = utc_now,
    ) -> None:
        self.look_seconds = 60.0
        self._bot, self._tell, self._told, self._now = bot, tell, told, now
        self._path = bot.home / "jobs" / f"{bot.config.mode}.json"
        self._done = Done()
        with suppress(OSError, ValueError):
            self._done = msgspec.json.decode(self._path.read_bytes(), type=Done)
        self._failed: dict[str, datetime] = {}
        self._running: dict[str, asyncio.Task[None] | None] = {}
        self._saving = asyncio.Lock()
        jobs = bot.config.jobs
        self._jobs: dict[str, Callable[[], Awaitable[None]]] = {
            "daily report": self._report,
            "reconciliation": partial(self._every, timedelta(hours=jobs.reconcile_hours), "reconcile", self._reconcile),
            "backup": partial(self._every, timedelta(hours=jobs.backup_hours), "backup", self._back_up),
            "retraining": partial(self._every, jobs.retrain_days * DAY, "retrain", self._retrain),
        }

    async def run(self) -> None:
        logging.getLogger("apscheduler").addHandler(logging.NullHandler())  # `look` reports failures itself
        defaults = {"misfire_grace_time": None, "coalesce": True, "max_instances": 2}  # one works, and one looks
        scheduler = AsyncIOScheduler(timezone=UTC, job_defaults=defaults)
        for name in self._jobs:
            scheduler.add_job(self.look, "interval", [name], seconds=self.look_seconds)
        scheduler.start()
        try:
            await asyncio.Future()
        finally:
            scheduler.shutdown(wait=False)  # which cancels the jobs
            await asyncio.sleep(0)
            await asyncio.gather(*filter(None, self._running.values()), return_exceptions=True)

    async def look(self, name: str) -> None:
        """Runs the job if it is due."""
        if name in self._running or (name in self._failed and abs(self._now() - self._failed[name]) < RETRY_AFTER):
            return
        self._running[name] = asyncio.current_task()
        try:
            async with asyncio.timeout(TRAINING_PATIENCE if name == "retraining" else PATIENCE):
                await self._jobs[name]()
        except Exception as error:
            self._failed[name] = self._now()
            reason = "It took too long." if isinstance(error, TimeoutError) else describe(error)
            self._tell(warning(self._now(), f"The {name} failed, and is tried again in an hour. {reason}"))
        finally:
            del self._running[name]

    async def _every(self, interval: timedelta, name: str, job: Callable[[], Awaitable[None]]) -> None:
        last, now = self._done.ran.get(name), self._now()
        if interval and (last is None or abs(now - last) >= interval):  # a clock that was wrong may have been ahead
            await job()
            self._done.ran[name] = now
            await self._save()

    async def _report(self) -> None:
        """Of yesterday, or as one report of all the days since the last."""
        config, done = self._bot.config, self._done
        if (hour := config.jobs.report_time) is None:
            return
        local = self._now().astimezone(config.zone)
        if done.reported is None or done.reported > local.date():
            done.reported = local.date() - DAY
            await self._save()
        first, last = done.reported + DAY, local.date() - DAY * (1 if local.time() >= hour else 2)
        if first <= last:
            headline, messages = await elsewhere("bot.jobs.reporting:daily", self._bot.home, config, first, last)
            for part, message in enumerate(messages):
                news, once = "" if part else tidy(headline), f"report {first} {last} {part}"
                self._tell(Alert(at=self._now(), level="info", label="day", news=news, once=once, message=message))
            await self._told()
            done.reported = last
            await self._save()

    async def _reconcile(self) -> None:
        """With the venue. In manual mode that is the user, who is asked about the picks whose matches have begun."""
        await self._bot.reconcile()
        if self._bot.config.mode == "manual":
            now, bets = self._now(), enumerate(self._bot.core.bankroll.bets.values(), 1)
            if late := [str(number) for number, bet in bets if bet.pending and bet.intent.starts_at < now]:
                self._tell(warning(now, f"Did you place these picks? Confirm or decline: {', '.join(late)}", "pick"))

    async def _back_up(self) -> None:
        home, config = self._bot.home, self._bot.config
        await elsewhere("bot.jobs.backups:back_up_and_prune", home, config.mode, config.jobs.backups_kept, self._now())

    async def _retrain(self) -> None:
        """One sport at a time, for the memory. One that fails waits for the next round, since it would fail again."""
        from bot.forecasting.trained import model_path

        for sport in [sport for sport in self._bot.sports if model_path(self._bot.home, sport).exists()]:
            try:
                if news := await elsewhere("bot.jobs.retraining:retrain", self._bot.home, sport):
                    self._tell(Alert(at=self._now(), level="info", label="model", news=tidy(news)))
            except UserError as error:
                self._tell(warning(self._now(), f"Retraining failed, so the {sport} model in use stays. {error}"))

    async def _save(self) -> None:
        def write(data: bytes) -> None:
            with replacing(self._path) as draft:
                draft.write_bytes(data)

        async with self._saving:
            await asyncio.to_thread(write, msgspec.json.encode(self._done))
