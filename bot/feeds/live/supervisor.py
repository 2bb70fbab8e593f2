"""Keeps one adapter running, whatever it does, and says when it goes down and comes back."""

import asyncio
import random
from collections.abc import Callable
from typing import NamedTuple

import structlog

from bot.feeds.live.adapter import Adapter, FeedError, Line, State
from bot.feeds.live.secrets import redact
from models.errors import UserError

IS_DOWN, IS_BACK = " is down", " is working again"  # by which alerts pair an outage with its end

log = structlog.get_logger()


class Backoff(NamedTuple):
    """In seconds."""

    first: float = 1.0
    longest: float = 300.0
    alert_after: int = 3  # failures in a row

    def pause(self, failures: int) -> float:
        return min(self.first * 2.0 ** min(failures - 1, 30), self.longest) * random.uniform(0.5, 1)


async def supervise(adapter: Adapter, line: Line, backoff: Backoff) -> None:
    """One alert for each outage: at once if the service has asked for a long wait, else when retries have failed."""
    health, alerted = line.health, False

    def recovered() -> None:
        nonlocal alerted
        if alerted:
            line.alert(f"The {adapter.name} feed{IS_BACK}")
        health.failures, alerted = 0, False

    while True:
        error = await _attempt(adapter, line, recovered, steady=30 * backoff.first)
        health.state, health.reason = State.DOWN, describe(error)
        health.failures += 1
        wait = error.wait if isinstance(error, FeedError) else backoff.longest * isinstance(error, UserError)
        log.info("A feed failed", feed=adapter.name, reason=health.reason, failures=health.failures)
        if not alerted and (health.failures >= backoff.alert_after or wait >= backoff.longest):
            alerted = True
            line.alert(f"The {adapter.name} feed{IS_DOWN}: {health.reason}")
        if alerted:
            line.caught_up.set()  # nothing more is to be had for now
        await asyncio.sleep(max(wait, backoff.pause(health.failures)))


def describe(error: BaseException) -> str:
    """With no secret in it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    text = str(error) if isinstance(error, FeedError | UserError) else f"{type(error).__name__}: {error}"
    return redact(text).removesuffix(": ")[:500]


async def _attempt(adapter: Adapter, line: Line, recovered: Callable[[], None], steady: float) -> BaseException:
    """A feed has recovered once it has stayed up for `steady` seconds, so one that keeps dropping still backs off."""
    loop = asyncio.get_running_loop()
    began = line.quiet_until = loop.time()
    task = asyncio.create_task(adapter.run(line))
    try:
        while (left := line.quiet_until + adapter.patience - loop.time()) > 0:
            if (await asyncio.wait([task], timeout=min(left, adapter.patience, steady)))[0]:
                error = None if task.cancelled() else task.exception()
                while isinstance(error, BaseExceptionGroup):
                    error = error.exceptions[0]
                return error or FeedError("the connection was closed")
            if line.health.state is State.UP and loop.time() - began >= steady:
                recovered()
        return FeedError(f"nothing was heard for {adapter.patience:g} seconds")
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
