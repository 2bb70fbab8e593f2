"""Every command that changed something, or tried to, with who gave it. It is kept whether or not a bot is running."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import structlog

from models.errors import UserError

FILE = "commands.jsonl"
TAIL = 2**15  # bytes


class Given(msgspec.Struct, frozen=True, omit_defaults=True):
    at: datetime
    by: str
    command: str
    refusal: str = ""


@contextmanager
def logged(home: Path, by: str, command: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        _append(home, Given(datetime.now(UTC), by, command, str(error)))
        raise
    _append(home, Given(datetime.now(UTC), by, command))


def latest(home: Path, count: int) -> list[Given]:
    """Newest first."""
    found = []
    with suppress(FileNotFoundError), (home / FILE).open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - TAIL, 0))
        for line in file:
            with suppress(ValueError):  # cut by the seek, or by a crash
                found.append(msgspec.json.decode(line, type=Given))
    return found[::-1][:count]


def _append(home: Path, given: Given) -> None:
    try:
        home.mkdir(parents=True, exist_ok=True)
        with (home / FILE).open("ab") as file:
            file.write(msgspec.json.encode(given) + b"\n")
    except OSError as error:  # the command stands, and must not be given again
        structlog.get_logger().warning("A command could not be logged", command=given.command, error=str(error))
