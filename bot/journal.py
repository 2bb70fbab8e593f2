"""What the core saw, in order, so that a run can be replayed anywhere.

A file is `MAGIC`, then frames of a `HEAD` and a MessagePack body. The first frame is the `Opening`.
After an event come any that it had booked. A replay decides those afresh, and a restored ledger takes them as written.
"""

import re
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated, BinaryIO

import msgspec
import structlog

from bot.config import Config
from bot.home import replacing
from models.errors import TooNew, UserError
from models.events import Event
from models.sport import find_sport
from strategies.events import MoneyEvent

NAME, FORMAT = b"fairline journal ", 1
MAGIC = NAME + b"%d\n" % FORMAT
HEAD = struct.Struct("<iiI")  # the body's length, its complement (so damage is not taken for a torn end), CRC-32
PLAIN = b"\x92"  # how a MessagePack pair begins, which a zlib stream cannot
BOOKED = "booked "  # before the name of an event's kind
COMPRESS_FROM = 1024  # bytes: a coupon of three markets
MAX_FRAME = 2**30
FILES_PER_BUDGET = 4

log = structlog.get_logger()


class Opening(Event, frozen=True, kw_only=True):
    """Starts every file. The next `booked` events are the ledger so far, so that each file stands alone."""

    config: Config
    sports: tuple[str, ...]
    booked: Annotated[int, msgspec.Meta(ge=0, le=2**40)]


class Journal:
    def __init__(self, file: BinaryIO, room: int, since: datetime) -> None:
        self._file = file
        self._since = since
        self._room = room

    @property
    def full(self) -> bool:
        return self._room <= 0

    def write(self, event: Event, booked: Iterable[MoneyEvent] = ()) -> None:
        frames = _frame(event)
        for cause in booked:
            frames += _frame(cause, BOOKED)
        written = self._file.write(frames)
        self._file.flush()
        if event.known_at > self._since:  # or catching up could fill every file before play moved on
            self._room -= written


def _frame(event: Event, mark: str = "") -> bytes:
    body = msgspec.msgpack.encode((mark + type(event).__name__, event))
    if len(body) >= COMPRESS_FROM:
        body = zlib.compress(body, level=1)
    return HEAD.pack(len(body), ~len(body), zlib.crc32(body)) + body


def journal_folder(home: Path, mode: str = "paper") -> Path:
    return home / ("journal" if mode == "paper" else f"journal-{mode}")


@contextmanager
def new_journal(folder: Path, budget: int, opening: Opening, booked: Iterable[Event]) -> Iterator[Journal]:
    """The next numbered file in `folder`. The oldest go, to keep the folder near `budget` bytes."""
    folder.mkdir(parents=True, exist_ok=True)
    files = sorted(folder.glob("[0-9]" * 6 + ".journal"))
    number = int(files[-1].stem) + 1 if files else 1
    room = budget // FILES_PER_BUDGET
    while len(files) > 1 and sum(file.stat().st_size for file in files) > budget - room:
        files.pop(0).unlink()
    write_whole(path := folder / f"{number:06}.journal", opening, booked)
    try:
        with path.open("ab") as file:
            yield Journal(file, room, opening.known_at)
    except OSError as error:
        error.filename = error.filename or str(path)  # a failed write names no file
        raise


def write_whole(path: Path, opening: Opening, events: Iterable[Event]) -> None:
    """Or not at all: a file with only part of the ledger so far would replay to a wrong bankroll."""
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(MAGIC)
        file.writelines(map(_frame, (opening, *events)))


def is_journal(path: Path) -> bool:
    """Of any version."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(NAME)) == NAME


def read_journal(path: Path) -> tuple[Opening, Iterator[Event]]:
    opening, events = read_marked(path)
    return opening, (event for event, booked in events if not booked)


def read_ledger_in(path: Path) -> tuple[Opening, list[MoneyEvent], datetime]:
    """What caused each of the ledger's entries, from its first, and the time that it had reached."""
    opening, events = read_marked(path)
    causes, reached = [], opening.known_at
    for place, (event, booked) in enumerate(events):
        if (booked or place < opening.booked) and isinstance(event, MoneyEvent):
            causes.append(event)
        else:
            reached = max(reached, event.known_at)
    if len(causes) < opening.booked:
        raise UserError(f"{path} is damaged: it lacks part of the ledger that it began with.")
    return opening, causes, reached


def read_marked(path: Path) -> tuple[Opening, Iterator[tuple[Event, bool]]]:
    """Each event with whether it is one that was booked, and not one that the core was told."""
    events = _events(path)
    opening, _ = next(events, (None, False))
    if not isinstance(opening, Opening):
        raise UserError(f"{path} holds no events.")
    return opening, events


def _events(path: Path) -> Iterator[tuple[Event, bool]]:
    kinds = _kinds(Event)
    for number, body in enumerate(_frames(path), 1):
        try:
            body = body if body.startswith(PLAIN) else zlib.decompressobj().decompress(body, MAX_FRAME)
            name, fields = msgspec.msgpack.decode(body, type=tuple[str, msgspec.Raw])
            event = msgspec.msgpack.decode(fields, type=kinds[name.removeprefix(BOOKED)])
        except (msgspec.DecodeError, KeyError, zlib.error, UnicodeError, RecursionError) as error:
            raise UserError(f"{path}: event {number} is of a kind that this Fairline cannot read ({error}).") from error
        if isinstance(event, Opening):
            for sport in event.sports:
                find_sport(sport)  # which defines its events
            kinds = _kinds(Event)
        yield event, name.startswith(BOOKED)


def _frames(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        if (first := file.readline(2 * len(MAGIC))) != MAGIC:
            found = re.fullmatch(NAME + rb"(\d+)\n", first)
            raise TooNew(path, int(found[1]), FORMAT) if found else UserError(f"{path} is not a journal.")
        while len(head := file.read(HEAD.size)) == HEAD.size:
            length, complement, checksum = HEAD.unpack(head)
            sized = length == ~complement and 0 < length <= MAX_FRAME
            if len(body := file.read(length if sized else 0)) < length and sized:
                break
            if not sized or zlib.crc32(body) != checksum:
                if _is_blank_from_here(file):
                    break
                raise UserError(f"{path} is damaged. The ledger does not depend on it, and the next file stands alone.")
            yield body
        if head:
            log.warning("The journal ends in the middle of an event, as after a crash", file=str(path))


def _is_blank_from_here(file: BinaryIO) -> bool:
    """A power cut can leave a file at its full length, with zeros for what had not reached the disk."""
    start = file.tell()
    return not any(block.strip(b"\0") for block in iter(lambda: file.read(2**20), b"")) and file.tell() > start


def _kinds(base: type[Event]) -> dict[str, type[Event]]:
    kinds = {base.__name__: base}
    for kind in base.__subclasses__():
        kinds |= _kinds(kind)
    return kinds
