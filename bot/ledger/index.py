"""Reads a ledger's daybook. A large ledger's is kept in a file, so that only the entries since need reading."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from mmap import ACCESS_READ, mmap
from pathlib import Path
from zlib import crc32

import msgspec
import numpy as np
from sqlalchemy import ColumnElement, select
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.home import replacing
from bot.ledger.database import Use, connect, exists
from bot.ledger.daybook import COLUMNS, LAYOUT, Daybook, Label, Rows
from bot.ledger.ledger import DAMAGED, WORTH_AN_INDEX, read_events
from bot.ledger.places import Place
from bot.ledger.tables import cover, entries
from models.errors import UserError
from strategies.events import MoneyEvent

FORMAT = f"1 {LAYOUT}"  # raise the number when a column's meaning changes
WORD = 8  # bytes. Every part of an index is padded to whole words, which NumPy can use where they lie
AT_ONCE = 10_000  # ids in one query, well within either database's limit


class _Head(msgspec.Struct):
    """An index is a checksum of the rest, this as a line of JSON, and then each column."""

    format: str
    seal: str  # of its last entry, which vouches for all before it
    labels: tuple[Label, ...]
    rows: int


@dataclass
class Reading:
    """One moment of a ledger."""

    currency: str
    book: Daybook = field(default_factory=Daybook)
    reached: float | None = None
    connection: AsyncConnection | None = None

    async def events(self, rows: Sequence[int]) -> list[MoneyEvent]:
        """Of rising rows."""
        found = []
        for start in range(0, len(rows), AT_ONCE):
            found += await self.events_where(entries.c.id.in_([row + 1 for row in rows[start : start + AT_ONCE]]))
        if len(found) != len(rows):
            raise UserError(DAMAGED)
        return found

    async def events_where(self, condition: ColumnElement[bool]) -> list[MoneyEvent]:
        assert self.connection
        return await read_events(self.connection, condition)


def index_path(place: Place) -> Path:
    return place.with_suffix(".index") if isinstance(place, Path) else place.home / f"{place.mode}.ledger.index"


@asynccontextmanager
async def open_daybook(place: Place, currency: str = "") -> AsyncIterator[Reading]:
    """Safe while a bot is running. Where there is no ledger, it is empty and in `currency`."""
    if not await exists(place):
        yield Reading(currency)
        return
    async with connect(place, Use.READ) as connection, connection.begin():
        own = (await connection.execute(select(cover))).first()
        reading = Reading(own.currency, reached=own.reached) if own else Reading(currency)
        reading.connection = connection
        kept, seal = _load(index_path(place))
        if seal != await _seal_of(connection, len(kept)):  # another ledger has taken its place
            kept = Daybook()
        news = await reading.events_where(entries.c.id > len(kept))
        behind = kept.rows_behind(news)
        try:
            reading.book = kept.extended(news, zip(behind, await reading.events(behind), strict=True))
        except KeyError as error:
            raise UserError(DAMAGED) from error
        if (seal := await _seal_of(connection, len(reading.book))) != (own.seal if own else ""):
            raise UserError(DAMAGED)
        if len(news) >= WORTH_AN_INDEX:
            with suppress(OSError):  # it only saves time
                _save(index_path(place), reading.book, seal)
        yield reading


async def refresh_index(place: Place) -> None:
    with suppress(UserError):  # whoever reads the ledger next will be told
        async with open_daybook(place):
            pass


async def _seal_of(connection: AsyncConnection, entry: int) -> str:
    return await connection.scalar(select(entries.c.seal).where(entries.c.id == entry)) or ""


def _load(path: Path) -> tuple[Daybook, str]:
    """Empty if the file is missing, damaged or another version's."""
    with suppress(OSError, ValueError, msgspec.DecodeError), path.open("rb") as file:
        data, checksum, line = mmap(file.fileno(), 0, access=ACCESS_READ), file.read(WORD), file.readline()
        head, place, columns = msgspec.json.decode(line, type=_Head), WORD + _padded(len(line)), {}
        if head.format == FORMAT and checksum == crc32(memoryview(data)[WORD:]).to_bytes(WORD):
            for name in COLUMNS:
                columns[name] = np.frombuffer(data, LAYOUT[name], head.rows, place)
                place += _padded(columns[name].nbytes)
            return Daybook(Rows(columns.__getitem__), head.labels), head.seal
    return Daybook(), ""


def _save(path: Path, book: Daybook, seal: str) -> None:
    line = msgspec.json.encode(_Head(FORMAT, seal, book.labels, len(book))) + b"\n"
    parts = [line, *(getattr(book.rows, name).tobytes() for name in COLUMNS)]
    data = b"".join(part.ljust(_padded(len(part))) for part in parts)
    with replacing(path) as draft:
        draft.write_bytes(crc32(data).to_bytes(WORD) + data)


def _padded(size: int) -> int:
    return size + -size % WORD
