"""Does work in another process. In the bot's own it would hold up bets, even from a thread, or bring the bot down."""

import asyncio
import os
import pickle
import sys
from collections.abc import Callable, Coroutine
from contextlib import suppress
from importlib import import_module
from inspect import iscoroutine
from typing import Any, TypeVar

from bot.failures import describe
from models.errors import UserError

Found = TypeVar("Found")

SIZE = 8  # bytes, before each answer


class Child:
    """The process starts when it is first needed, and ends with this one. `if_lost` is the error if it dies."""

    def __init__(self, if_lost: str = "The ledger could not be read. The bot's log may say why.") -> None:
        self._if_lost = if_lost
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._closed = False

    async def __call__(self, job: Callable[..., Coroutine[Any, Any, Found]], *arguments: object) -> Found:
        async with self._turn:
            try:
                found: Found | UserError = await self._ask(pickle.dumps((job, arguments)))
            except BaseException as error:  # an answer may still come, and be taken for the next one's
                await self._end()
                if isinstance(error, EOFError | OSError):
                    raise UserError(self._if_lost) from error
                raise
        if isinstance(found, UserError):
            raise found
        return found

    async def close(self) -> None:
        """For good. asyncio waits for ever on a process that is still starting when its loop ends."""
        self._closed = True
        self._kill()
        async with self._turn:
            await self._end()

    def _kill(self) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()

    async def _end(self) -> None:
        self._kill()
        process, self._process = self._process, None
        if process:
            await process.communicate()

    async def _ask(self, question: bytes) -> Any:
        pipe, line = asyncio.subprocess.PIPE, (sys.executable, "-P", "-m", __name__)
        if not self._closed and (self._process is None or self._process.returncode is not None):
            # In a session of its own, so that Ctrl-C is the bot's alone.
            self._process = await asyncio.create_subprocess_exec(*line, stdin=pipe, stdout=pipe, start_new_session=True)
        if self._closed or self._process is None:
            raise EOFError
        asking, answers = self._process.stdin, self._process.stdout
        assert asking
        assert answers
        asking.write(question)
        return pickle.loads(await answers.readexactly(int.from_bytes(await answers.readexactly(SIZE))))


async def elsewhere(job: str, *arguments: object) -> Any:
    """In a child of its own, which cancelling kills. `job` is `module:function`, so that only the child imports it."""
    child = Child("Its process ended early. It may have run out of memory.")
    try:
        return await child(work, job, *arguments)
    finally:
        await child.close()


async def work(job: str, *arguments: object) -> Any:
    module, name = job.split(":")
    try:
        outcome = getattr(import_module(module), name)(*arguments)
        return await outcome if iscoroutine(outcome) else outcome
    except Exception as error:
        raise UserError(describe(error)) from None


def _serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    if hasattr(os, "nice"):
        os.nice(5)
    with suppress(EOFError, BrokenPipeError):  # the bot has gone
        while True:
            job, arguments = pickle.load(sys.stdin.buffer)
            try:
                found = asyncio.run(job(*arguments))
            except (UserError, OSError) as error:
                found = UserError(str(error))
            answer = pickle.dumps(found)
            answers.write(len(answer).to_bytes(SIZE) + answer)
            answers.flush()


if __name__ == "__main__":
    _serve()
