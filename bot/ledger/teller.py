"""Carries the user's commands to the ledger's one writer: the bot if it is running, or else this process.

A command for the bot waits as a file in the home. Whoever deletes that file has the say over it.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from filelock import FileLock, Timeout

from bot.core.bus import Bus
from bot.core.commands import Amend, Answer, Command, MoveCash, ResetDrawdown, Settle, carry_out
from bot.events import Entry, at
from bot.home import replacing
from bot.ledger.ledger import Ledger, find_ledger, open_ledger
from models.errors import UserError
from strategies.bankroll import Bankroll

if TYPE_CHECKING:
    from bot.config import Config
    from bot.engine import Engine

COMMANDS: dict[str, type[Command]] = {kind.__name__: kind for kind in (MoveCash, ResetDrawdown, Settle, Amend)}
POLL = 0.1  # seconds
PATIENCE = 30.0
UNANSWERED = "The running bot was too busy to answer, so nothing was changed. Try again."


class Busy(UserError):
    pass


@contextmanager
def only_writer(home: Path, refusal: str = "", wait: float = 0, mode: str = "paper") -> Iterator[None]:
    """Of one of the home's ledgers."""
    home.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(home / f"{mode}.lock").acquire(timeout=wait)
    except Timeout:
        raise Busy(refusal) from None
    with held:
        yield


@contextmanager
def only_bot(home: Path, mode: str) -> Iterator[None]:
    """One to a home, whatever its mode. It waits for a command that is being written."""
    refusal = f"Another bot is already running in {home}."
    with only_writer(home, refusal, 1, "run"), only_writer(home, refusal, 5, mode):
        yield


async def instruct(home: Path, config: "Config", command: Command, patience: float = PATIENCE) -> None:
    """Returns once the command is in the ledger."""
    with suppress(Busy):
        return await _write(home, config, command)
    tray = _tray(home, config.mode)
    asked, answer = _ask(tray, command), _answer_path(tray, command.id)
    try:
        deadline = time.monotonic() + patience
        while not answer.exists():
            with suppress(Busy):  # the bot may have stopped, before or after it did as it was told
                return await _write(home, config, command)
            if time.monotonic() > deadline and _take(asked):
                raise UserError(UNANSWERED)
            await asyncio.sleep(POLL)
        if refusal := answer.read_text(encoding="utf-8"):
            raise UserError(refusal)
    finally:
        _take(asked)
        _take(answer)


async def _write(home: Path, config: "Config", command: Command) -> None:
    with only_writer(home, mode=config.mode):
        async with open_ledger(find_ledger(home, config.mode), config.currency, config.mode) as ledger:
            # A paper ledger lives in the time that it plays, which may be years ago.
            reached = ledger.reached or command.known_at
            times = at(reached if config.mode == "paper" else max(reached, command.known_at))
            bankroll = Bankroll(await ledger.events())
            for event in carry_out(msgspec.structs.replace(command, **times), bankroll, config.betting.terms_at):
                if (postings := bankroll.book(event)) is not None:
                    ledger.record(Entry(**times, cause=event, postings=postings))
            await ledger.commit(ledger.reached)


@asynccontextmanager
async def taking_commands(home: Path, bus: Bus, engine: "Engine", ledger: Ledger) -> AsyncIterator[None]:
    """The bot's side. Commands join its other events, so they are booked in turn and journaled."""
    answers: list[tuple[int, Answer]] = []  # each with the commit that makes it true
    taken: dict[str, Command] = {}
    tray = _tray(home, ledger.mode)
    bus.subscribe(Answer, lambda answer: answers.append((ledger.commits + ledger.due, answer)))

    def reply() -> None:
        while answers and answers[0][0] <= ledger.commits:
            _, answer = answers.pop(0)
            taken.pop(answer.id, None)
            _post(_answer_path(tray, answer.id), answer.refusal.encode())

    async def serve() -> None:
        while True:
            await asyncio.sleep(POLL)
            reply()
            if now := engine.reached:  # the wall clock may be ahead of events that the core has yet to see
                for command in _waiting(tray):
                    taken[command.id] = command
                    await engine.submit(msgspec.structs.replace(command, **at(now)))

    task = asyncio.create_task(serve())
    try:
        yield
    finally:
        task.cancel()
        reply()
        for command in taken.values():  # for whoever writes next, which may be this bot with a new journal
            _ask(tray, command)
        with suppress(asyncio.CancelledError):
            await task


def _tray(home: Path, mode: str) -> Path:
    return home / "commands" / mode


def _ask(tray: Path, command: Command) -> Path:
    path = tray / f"{command.id}.{type(command).__name__}"
    _post(path, msgspec.json.encode(command))
    return path


def _waiting(tray: Path) -> Iterator[Command]:
    for path in sorted(tray.glob("*.*")):
        if kind := COMMANDS.get(path.suffix[1:]):
            with suppress(FileNotFoundError, msgspec.DecodeError):
                command, age = msgspec.json.decode(path.read_bytes(), type=kind), time.time() - path.stat().st_mtime
                if not _take(path):
                    continue
                if age < 2 * PATIENCE:
                    yield command
                else:  # whoever asked was killed, and the user may have said it again since
                    _post(_answer_path(tray, command.id), UNANSWERED.encode())


def _post(path: Path, message: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(message)


def _answer_path(tray: Path, command_id: str) -> Path:
    return tray / f"{command_id}.answer"


def _take(path: Path) -> bool:
    try:
        path.unlink()
    except FileNotFoundError:
        return False
    return True
