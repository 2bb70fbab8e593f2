"""Keeps one adapter running, whatever it does, and says when it goes down and comes back."""

import asyncio
from collections.abc import Callable

import structlog

from bot.failures import IS_BACK, IS_DOWN, Backoff, describe, first_of
from bot.feeds.live.adapter import Adapter, FeedError, Line, State
from bot.tasks import cancel_all
from models.errors import UserError

log = structlog.get_logger()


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


async def _attempt(adapter: Adapter, line: Line, recovered: Callable[[], None], steady: float) -> BaseException:
    """A feed has recovered once it has stayed up for `steady` seconds, so one that keeps dropping still backs off."""
    loop = asyncio.get_running_loop()
    began = line.quiet_until = loop.time()
    task = asyncio.create_task(adapter.run(line))
    try:
        while (left := line.quiet_until + adapter.patience - loop.time()) > 0:
            if (await asyncio.wait([task], timeout=min(left, adapter.patience, steady)))[0]:
                error = None if task.cancelled() else task.exception()
                return first_of(error) if error else FeedError("the connection was closed")
            if line.health.state is State.UP and loop.time() - began >= steady:
                recovered()
        return FeedError(f"nothing was heard for {adapter.patience:g} seconds")
    finally:
        await cancel_all(task)
