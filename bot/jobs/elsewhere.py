"""Runs a job in another process, where it can neither slow the bot's loop nor bring the bot down."""

import asyncio
import os
import pickle
import sys
from contextlib import suppress
from importlib import import_module
from inspect import iscoroutine
from typing import Any

from bot.feeds.live.supervisor import describe
from models.errors import UserError


async def elsewhere(job: str, *arguments: object) -> Any:
    """`job` is `module:function`, so that only the other process imports it. Cancelling kills that process."""
    # -P keeps the working folder's own `models` from shadowing ours. A session of its own keeps Ctrl-C from it.
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        start_new_session=True,
    )
    try:
        reply, _ = await process.communicate(pickle.dumps((job, arguments)))  # nothing pickled is ever stored
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode or not reply:
        raise UserError(f"Its process ended early, with status {process.returncode}. It may have run out of memory.")
    outcome, failure = pickle.loads(reply)
    if failure:
        raise UserError(failure)
    return outcome


def _work() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must stay out of the reply
    if hasattr(os, "nice"):
        os.nice(10)
    job, arguments = pickle.load(sys.stdin.buffer)
    module, name = job.split(":")
    try:
        outcome = getattr(import_module(module), name)(*arguments)
        reply = asyncio.run(outcome) if iscoroutine(outcome) else outcome, ""
    except Exception as error:
        reply = None, describe(error)
    with suppress(BrokenPipeError), replies:  # the bot has gone
        pickle.dump(reply, replies)


if __name__ == "__main__":
    _work()
