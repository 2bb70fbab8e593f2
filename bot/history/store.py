"""Imported history on disk: parquet files under one manifest, whose replacement is the only step that counts.

Files are named by their content and never rewritten. pandas is imported only by the functions that need it.
"""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from bot.home import replacing
from models.errors import TooNew, UserError

if TYPE_CHECKING:
    import pandas as pd

    from models.history import History

FORMAT = 1
PAST_TABLES = ("matches", "competitors", "prices")
TABLES = (*PAST_TABLES, "fixtures", "fixture_prices")


class Shelf(msgspec.Struct, frozen=True):
    """One sport's parquet files, and what they were made from."""

    tables: dict[str, str] = {}  # History's field -> file
    rows: dict[str, str] = {}  # kind of source row -> file
    sources: dict[str, str] = {}  # imported file -> digest of its content
    aliases: dict[str, str] = {}


class Manifest(msgspec.Struct, frozen=True):
    imports: int = 0
    sports: dict[str, Shelf] = {}


class Busy(UserError):
    """Worth trying again, unlike a bad file."""


class _Stamp(msgspec.Struct):
    format: int


class _Sealed(_Stamp):
    """The file. Its tables are named by their content, so this checksum vouches for all the history."""

    checksum: str
    manifest: msgspec.Raw


def sports(home: Path) -> list[str]:
    return sorted(read_manifest(home).sports)


def edition(home: Path, sport: str) -> str | None:
    """A digest of the sport's history, which changes only when that does."""
    shelf = read_manifest(home).sports.get(sport)
    return digest(" ".join(shelf.tables[table] for table in PAST_TABLES).encode()) if shelf else None


def load(home: Path, sport: str) -> "History":
    from models.history import History

    shelf = read_manifest(home).sports.get(sport)
    if shelf is None:
        raise UserError(f"There is no {sport} history yet. Download its files and run: fairline import PATH")
    return History(sport, **read_tables(home, shelf.tables))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def read_manifest(home: Path) -> Manifest:
    path = _manifest_path(home)
    if not path.exists():
        return Manifest()
    data = path.read_bytes()
    try:
        if (found := msgspec.json.decode(data, type=_Stamp).format) != FORMAT:
            raise TooNew(path.parent, found, FORMAT)
        sealed = msgspec.json.decode(data, type=_Sealed)
        if digest(bytes(sealed.manifest)) != sealed.checksum:
            raise _damaged(path)
        return msgspec.json.decode(sealed.manifest, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise _damaged(path) from error


def read_tables(home: Path, files: Mapping[str, str]) -> dict[str, "pd.DataFrame"]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    tables = {}
    for table, file in files.items():
        path = _folder(home) / file
        if not path.is_file() or digest(data := path.read_bytes()) != path.stem:
            raise _damaged(path)
        # pandas' own reader leaves text in chunks, which it then joins again for every choice of rows.
        tables[table] = ParquetFile(pa.BufferReader(data)).read(use_threads=False).to_pandas(use_threads=False)
    return tables


def write_tables(home: Path, tables: Mapping[str, "pd.DataFrame"]) -> dict[str, str]:
    """The files count for nothing until a manifest names them."""
    files = {}
    for table, rows in tables.items():
        data = rows.to_parquet()
        files[table] = f"{digest(data)}.parquet"
        with replacing(_folder(home) / files[table]) as draft:
            draft.write_bytes(data)
    return files


def switch(home: Path, manifest: Manifest) -> None:
    # A command that has just read the old manifest can still open its tables, until the import after this one.
    needed = {file for shelf in read_manifest(home).sports.values() for file in shelf.tables.values()}
    needed |= {file for shelf in manifest.sports.values() for file in (*shelf.tables.values(), *shelf.rows.values())}
    text = msgspec.json.format(msgspec.json.encode(manifest, order="sorted"))
    with replacing(_manifest_path(home)) as draft:
        draft.write_bytes(msgspec.json.encode(_Sealed(FORMAT, digest(text), msgspec.Raw(text))))
    for path in _folder(home).glob("*.parquet"):
        if path.name not in needed:
            path.unlink()


@contextmanager
def locked(home: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    _folder(home).mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(_folder(home) / "import.lock").acquire(blocking=False)
    except Timeout:
        raise Busy("Another import is running. Try again when it has finished.") from None
    with held:
        yield


def _folder(home: Path) -> Path:
    return home / "history"


def _manifest_path(home: Path) -> Path:
    return _folder(home) / "manifest.json"


def _damaged(path: Path) -> UserError:
    return UserError(f"{path} is damaged or missing. Delete the folder {path.parent} and import your files again.")
