"""What the feeds remember across restarts, in one SQLite file."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from bot.outage import database_fault
from models.errors import TooNew

NOTEBOOK_FILE = "feeds.sqlite"
FORMAT = 1
CHECKSUM = 4  # bytes

Note = TypeVar("Note")


class Notebook(Generic[Note]):
    """Notes of one `kind`, by key. A write is on disk when it returns.

    A `busy` one stays open from a write until `close`. That leaves one wait for the disk, in which no quote is weighed.
    """

    def __init__(self, home: Path, kind: type[Note], busy: bool = False) -> None:
        self._path, self._kind, self._busy = home / NOTEBOOK_FILE, kind, busy
        self._database: sqlite3.Connection | None = None
        self._vetted = False

    def read(self) -> dict[str, Note]:
        if not self._path.exists():
            return {}
        with self._opened() as database:
            if not self._vetted and database.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise ValueError("some notes cannot be found")  # which a query would not notice
            self._vetted = True
            rows = database.execute("SELECT key, note FROM notes WHERE kind = ?", [self._kind.__name__])
            return {key: msgspec.msgpack.decode(_checked(key, note), type=self._kind) for key, note in rows}

    def write(self, notes: Mapping[str, Note], erase: Iterable[str] = ()) -> None:
        kind = self._kind.__name__
        with self._opened(stay=self._busy) as database:
            database.executemany("DELETE FROM notes WHERE kind = ? AND key = ?", [(kind, key) for key in erase])
            rows = [(kind, key, _with_checksum(key, msgspec.msgpack.encode(note))) for key, note in notes.items()]
            database.executemany("REPLACE INTO notes VALUES (?, ?, ?)", rows)

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    @contextmanager
    def _opened(self, stay: bool = False) -> Iterator[sqlite3.Connection]:
        if not self._path.exists():  # writes to a deleted file would be lost
            self.close()
            self._path.parent.mkdir(parents=True, exist_ok=True)
        sound = False
        try:
            with self._database or self._connect() as database:
                yield database
            sound = True
        except (sqlite3.DatabaseError, ValueError, TypeError) as error:  # a damaged note may be of any type
            raise database_fault(str(self._path), error, "Delete it: the ledger still has the open bets.") from error
        finally:
            if not (stay and sound):
                self.close()

    def _connect(self) -> sqlite3.Connection:
        self._database = database = sqlite3.connect(self._path)
        if (found := database.execute("PRAGMA user_version").fetchone()[0]) == 0:
            database.execute("PRAGMA journal_mode = WAL")
            database.execute("CREATE TABLE IF NOT EXISTS notes (kind, key, note, PRIMARY KEY (kind, key))")
            database.execute(f"PRAGMA user_version = {FORMAT}")
        elif found != FORMAT:
            raise TooNew(self._path, found, FORMAT)
        database.execute("PRAGMA synchronous = FULL")
        return database


def _with_checksum(key: str, note: bytes) -> bytes:
    """SQLite keeps none, and one changed byte could name another winner."""
    return zlib.crc32(note, zlib.crc32(str(key).encode())).to_bytes(CHECKSUM) + note


def _checked(key: str, stored: bytes) -> bytes:
    if _with_checksum(key, note := stored[CHECKSUM:]) != stored:
        raise ValueError("a note was altered")
    return note
