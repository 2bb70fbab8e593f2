"""The files behind the paths that a user names, looking into folders and zips."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import IO

from bot.tables import MB, Unreadable, read_capped
from models.errors import UserError

MAX_UNPACKED_ZIP = 2048 * MB
MAX_FILES = 10_000  # behind one path
MAX_NESTING = 2  # zips within zips

_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, OSError)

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
        for file in sorted(self._path.rglob("*")) if self._path.is_dir() else [self._path]:
            if file.is_file() and not is_hidden(file.relative_to(self._path)):
                yield from self._open(str(file), partial(_open_file, file), nesting=0)

    def _open(self, name: str, opener: Callable[[], IO[bytes]], nesting: int) -> Iterator[Source]:
        self._count(files=1)
        try:
            with opener() as opened:
                # A zip needs to seek, which is slow inside another.
                file = io.BytesIO(read_capped(name, opened)) if nesting else opened
                if _is_archive(file):
                    yield from self._members(name, zipfile.ZipFile(file), nesting)
                else:
                    file.seek(0)
                    yield Source(name, read_capped(name, file))
        except Unreadable as fault:
            self._skip(fault)
        except _ZIP_FAULTS as error:
            raise UserError(f"{name}: cannot be read ({error})") from error

    def _members(self, name: str, archive: zipfile.ZipFile, nesting: int) -> Iterator[Source]:
        if nesting == MAX_NESTING:
            raise UserError(f"{name}: zips are nested deeper than the limit of {MAX_NESTING}")
        members = [one for one in archive.infolist() if not one.is_dir() and not is_hidden(PurePath(one.filename))]
        self._count(unpacked=sum(member.file_size for member in members))
        for member in sorted(members, key=lambda member: member.filename):
            yield from self._open(f"{name}/{member.filename}", partial(archive.open, member), nesting + 1)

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
