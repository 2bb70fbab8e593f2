"""What the core saw, in order, so that a run can be replayed anywhere.

A file is `MAGIC`, then frames of a `HEAD` and a MessagePack body. The first frame is the `Opening`.
"""

import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

import msgspec
import structlog

from bot.config import Config
from models.errors import UserError
from models.events import Event
from models.sport import find_sport

MAGIC = b"fairline journal 1\n"
HEAD = struct.Struct("<iiI")  # the body's length, its complement (so damage is not taken for a torn end), CRC-32
PLAIN = b"\x92"  # how a MessagePack pair begins, which a zlib stream cannot
COMPRESS_FROM = 4096
MAX_FRAME = 2**30
FILES_PER_BUDGET = 4

log = structlog.get_logger()


class Opening(Event, frozen=True, kw_only=True):
    """Starts every file. The next `booked` events are the ledger so far, so that each file stands alone."""

    config: Config
    sports: tuple[str, ...]
    booked: int


class Journal:
    def __init__(self, file: BinaryIO, room: int, since: datetime) -> None:
        self._file = file
        self._since = since
        self._room = room

    @property
    def full(self) -> bool:
        return self._room <= 0

    def write(self, event: Event) -> None:
        body = msgspec.msgpack.encode((type(event).__name__, event))
        if len(body) >= COMPRESS_FROM:
            body = zlib.compress(body, level=1)
        self._file.write(HEAD.pack(len(body), ~len(body), zlib.crc32(body)) + body)
        self._file.flush()
        if event.known_at > self._since:  # or catching up could fill every file before play moved on
            self._room -= len(body)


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
    with (folder / f"{number:06}.journal").open("xb") as file:
        file.write(MAGIC)
        journal = Journal(file, room, opening.known_at)
        for event in (opening, *booked):
            journal.write(event)
        yield journal


def read_journal(path: Path) -> tuple[Opening, Iterator[Event]]:
    events = _events(path)
    opening = next(events, None)
    if not isinstance(opening, Opening):
        raise UserError(f"{path} holds no events.")
    return opening, events


def _events(path: Path) -> Iterator[Event]:
    kinds = _kinds(Event)
    for number, body in enumerate(_frames(path), 1):
        try:
            name, fields = msgspec.msgpack.decode(body, type=tuple[str, msgspec.Raw])
            event = msgspec.msgpack.decode(fields, type=kinds[name])
        except (msgspec.DecodeError, KeyError) as error:
            raise UserError(f"{path}: event {number} is of a kind that this Fairline cannot read ({error}).") from error
        if isinstance(event, Opening):
            for sport in event.sports:
                find_sport(sport)  # which defines its events
            kinds = _kinds(Event)
        yield event


def _frames(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            raise UserError(f"{path} is not a journal that this version of Fairline can read.")
        damage = UserError(f"{path} is damaged.")
        while len(head := file.read(HEAD.size)) == HEAD.size:
            length, complement, checksum = HEAD.unpack(head)
            if length != ~complement or not 0 < length <= MAX_FRAME:
                raise damage
            if len(body := file.read(length)) < length:
                break
            if zlib.crc32(body) != checksum:
                raise damage
            yield body if body.startswith(PLAIN) else zlib.decompressobj().decompress(body, MAX_FRAME)
        if head:
            log.warning("The journal ends in the middle of an event, as after a crash", file=str(path))


def _kinds(base: type[Event]) -> dict[str, type[Event]]:
    kinds = {base.__name__: base}
    for kind in base.__subclasses__():
        kinds |= _kinds(kind)
    return kinds
