"""The files behind the paths that a user names, looking into folders and zips."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePath
from typing import IO

from bot.archives import Room, zip_members
from bot.sheets import Unreadable, read_capped
from bot.unpacker import MB
from models.errors import UserError

MAX_UNPACKED_ZIP = 2048 * MB
MAX_FILES = 10_000  # behind one path
MAX_NESTING = 2  # zips within zips

_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError)

Skip = Callable[[Unreadable], None]


@dataclass(frozen=True)
class Source:
    name: str  # an absolute path, which may run on into a zip
    data: bytes


class Walk:
    """The files behind one path. Those that cannot be opened go to `skip`."""

    def __init__(self, path: Path, skip: Skip) -> None:
        self._path, self._skip = path.expanduser().absolute(), skip
        self._files = self._unpacked = 0

    def __iter__(self) -> Iterator[Source]:
        if not self._path.exists():
            raise UserError(f"{self._path}: no such file or folder")
        paths = self._path.rglob("*") if self._path.is_dir() else [self._path]
        seen = (path for path in paths if not is_hidden(path.relative_to(self._path)) and path.is_file())
        files = sorted(islice(seen, MAX_FILES + 1))
        self._count(files=len(files))
        for file in files:
            yield from self._open(str(file), partial(_open_file, file), Room(str(file), file.stat().st_size), nesting=0)

    def _open(self, name: str, opener: Callable[[], IO[bytes]], room: Room, nesting: int) -> Iterator[Source]:
        try:
            with opener() as opened:
                # A zip needs to seek, which is slow inside another.
                file = io.BytesIO(read_capped(name, opened)) if nesting else opened
                if _is_archive(file):
                    yield from self._members(name, zipfile.ZipFile(file), room, nesting)
                else:
                    file.seek(0)
                    yield Source(name, read_capped(name, file))
        except Unreadable as fault:
            self._skip(fault)
        except _ZIP_FAULTS as error:
            raise UserError(f"{name}: cannot be read ({error})") from error

    def _members(self, name: str, archive: zipfile.ZipFile, room: Room, nesting: int) -> Iterator[Source]:
        if nesting == MAX_NESTING:
            raise UserError(f"{name}: zips are nested deeper than the limit of {MAX_NESTING}")
        members = [member for member in zip_members(name, archive) if not is_hidden(PurePath(member.filename))]
        self._count(len(members), unpacked := sum(member.file_size for member in members))
        room.take(unpacked)
        for member in sorted(members, key=lambda member: member.filename):
            yield from self._open(f"{name}/{member.filename}", partial(archive.open, member), room, nesting + 1)

    def _count(self, files: int = 0, unpacked: int = 0) -> None:
        self._files += files
        self._unpacked += unpacked
        if self._files > MAX_FILES:
            raise UserError(f"{self._path}: holds more than the limit of {MAX_FILES:,} files")
        if self._unpacked > MAX_UNPACKED_ZIP:
            raise UserError(f"{self._path}: unpacks to more than the limit of {MAX_UNPACKED_ZIP // MB:,} MB")


def _open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


def _is_archive(file: IO[bytes]) -> bool:
    """Workbooks are zips too."""
    if file.read(2) != b"PK" or not zipfile.is_zipfile(file):
        return False
    return not {"[Content_Types].xml", "mimetype"} & set(zipfile.ZipFile(file).namelist())


def is_hidden(path: PurePath) -> bool:
    """What git, macOS and Excel leave beside a user's files."""
    return any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in path.parts)
