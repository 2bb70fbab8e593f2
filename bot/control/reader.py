"""Reads ledgers in another process, since on the bot's own it would hold up bets, even from a thread."""

import asyncio
import os
import pickle
import sys
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from models.errors import UserError

Found = TypeVar("Found")

SIZE = 8  # bytes, before each answer


class Reader:
    """The process starts when it is first needed, and ends with this one however that ends."""

    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()

    async def __call__(self, read: Callable[..., Coroutine[Any, Any, Found]], *arguments: object) -> Found:
        async with self._turn:
            try:
                found: Found | UserError = await self._ask(pickle.dumps((read, arguments)))
            except BaseException as error:  # an answer may still come, and be taken for the next one's
                await self.close()
                if isinstance(error, EOFError | OSError):
                    raise UserError("The ledger could not be read. The bot's log may say why.") from error
                raise
        if isinstance(found, UserError):
            raise found
        return found

    async def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _ask(self, question: bytes) -> Any:
        pipe, line = asyncio.subprocess.PIPE, (sys.executable, "-P", "-m", __name__)
        if self._process is None or self._process.returncode is not None:
            # In a session of its own, so that Ctrl-C is the bot's alone.
            self._process = await asyncio.create_subprocess_exec(*line, stdin=pipe, stdout=pipe, start_new_session=True)
        asking, answers = self._process.stdin, self._process.stdout
        assert asking
        assert answers
        asking.write(question)
        return pickle.loads(await answers.readexactly(int.from_bytes(await answers.readexactly(SIZE))))


def _serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    if hasattr(os, "nice"):
        os.nice(5)
    with suppress(EOFError, BrokenPipeError):  # the bot has gone
        while True:
            read, arguments = pickle.load(sys.stdin.buffer)
            try:
                found = asyncio.run(read(*arguments))
            except (UserError, OSError) as error:
                found = UserError(str(error))
            answer = pickle.dumps(found)
            answers.write(len(answer).to_bytes(SIZE) + answer)
            answers.flush()


if __name__ == "__main__":
    _serve()
