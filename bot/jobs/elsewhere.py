"""Runs a job in a process of its own, where it can neither slow the bot's loop nor bring the bot down."""

from importlib import import_module
from inspect import iscoroutine
from typing import Any

from bot.control.reader import Reader
from bot.failures import describe
from models.errors import UserError


async def elsewhere(job: str, *arguments: object) -> Any:
    """`job` is `module:function`, so that only the other process imports it. Cancelling kills that process."""
    process = Reader()
    try:
        return await process(work, job, *arguments)
    except UserError as error:
        if error.__cause__:
            raise UserError("Its process ended early. It may have run out of memory.") from error
        raise
    finally:
        await process.close()


async def work(job: str, *arguments: object) -> Any:
    module, name = job.split(":")
    try:
        outcome = getattr(import_module(module), name)(*arguments)
        return await outcome if iscoroutine(outcome) else outcome
    except Exception as error:
        raise UserError(describe(error)) from None
