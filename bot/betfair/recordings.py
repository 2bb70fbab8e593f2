"""Finds stream files by their content, however they are packed, and reads them as one in time order."""

import bz2
import gzip
import heapq
import re
import tarfile
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from io import BytesIO
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, cast

import msgspec
import structlog

from bot.archives import Room, zip_members
from bot.betfair.messages import Lines, Message, decode
from models.errors import UserError

CHUNK = 2**17
SMALL_FILE = 2**20  # is read at once, so that thousands of markets in play do not need a descriptor each
MOST_FILES = 1_000_000
MOST_LAYERS = 4  # a zip of a gzipped tar of bz2 files
MOST_UNPACKED = 2**35  # bytes of archives that must go to a temporary file, being packed themselves
MOST_BLANKS = 10_000  # lines in a row
KEPT_OPEN = 64  # with more files than this, each is opened again when its time comes
STREAM = re.compile(rb'\s*\{[^\n]*"(?:op"\s*:\s*"(?:mcm|connection|status)"|mc"\s*:\s*\[)')
DAMAGE = (EOFError, OSError, zlib.error, tarfile.TarError, zipfile.BadZipFile, RuntimeError, ValueError)

Opener = Callable[[ExitStack], IO[bytes]]  # leaves what it opens on the stack

log = structlog.get_logger()


class Recording:
    """One stream file. `name` says where it is, through any archives."""

    def __init__(self, name: str, opener: Opener, room: Room) -> None:
        self.name = name
        self.ended = False
        self._opener, self._room = opener, room
        self._furthest = 0  # bytes, which take up room only once

    def messages(self) -> Iterator[Message]:
        """Those that change a market."""
        number = filled = 0
        for lines, last in self._chunks():
            for line in lines:
                number += 1
                try:
                    message = decode(line)
                except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
                    if (mended := self._mend(line, number, error, last)) is None:
                        if number - filled > MOST_BLANKS:
                            raise UserError(f"{self.name} is past the limit of {MOST_BLANKS:,} blank lines.") from None
                        continue
                    message = mended
                filled = number
                if message.mc:
                    if message.pt is None:
                        raise UserError(f"{self.name}, line {number}: the change has no time (`pt`).")
                    yield message

    def _mend(self, line: bytes, number: int, error: Exception, last: bool) -> Message | None:
        if not (bare := line.removeprefix(BOM_UTF8).strip()):
            return None
        try:
            return decode(bare)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            if last and number > 1 and "truncated" in str(error):
                log.warning("The file ends in the middle of a line, as after a crash", file=self.name)
                return None
            raise UserError(f"{self.name}, line {number} is not a Betfair stream message: {error}.") from error

    def _chunks(self) -> Iterator[tuple[list[bytes], bool]]:
        """Lines, and whether they are a last one with no end."""
        lines, reached = Lines(), 0
        with _reading(self.name), ExitStack() as stack:
            file = self._opener(stack)
            while len(data := file.read(CHUNK)) == CHUNK:
                if (reached := reached + CHUNK) > self._furthest:
                    self._furthest = reached
                    self._room.take(CHUNK)
                yield lines.feed(data), False
        yield lines.feed(data), False
        yield [bytes(lines.rest)], True


class Shelf:
    """The recordings under some paths. Archives stay open on `stack`."""

    def __init__(self, paths: Sequence[Path], stack: ExitStack) -> None:
        self._stack = stack
        self._files = self._unpacked = 0
        self.recordings: list[Recording] = []
        self._strays: list[str] = []
        for path in {path.resolve(): path for path in paths}.values():
            for file in filter(Path.is_file, sorted(path.rglob("*"))) if path.is_dir() else (path,):
                with _reading(str(file)):
                    room = Room(str(file), file.stat().st_size)
                self._look(str(file), partial(_open, file), room, 0)
        if not self.recordings:
            raise UserError(f"{paths[0]} holds neither a journal nor a Betfair stream (one JSON object a line, UTF-8).")
        if self._strays:
            log.warning(
                "Files that are not Betfair streams were skipped", files=len(self._strays), first=self._strays[0]
            )

    def _look(self, name: str, opener: Opener, room: Room, layers: int) -> None:
        self._files += 1
        if layers > MOST_LAYERS or self._files > MOST_FILES:
            raise UserError(f"{name} is past the limit of {MOST_LAYERS} layers of packing or {MOST_FILES:,} files.")
        with _reading(name), ExitStack() as stack:
            head = opener(stack).read(4096)
        if head.startswith((b"BZh", b"\x1f\x8b")):
            codec = bz2.open if head.startswith(b"B") else gzip.open
            self._look(name, partial(_unpack, codec, opener), room, layers + 1)
        elif STREAM.match(head.removeprefix(BOM_UTF8)):
            self.recordings.append(Recording(name, opener, room))
        elif head.startswith(b"PK\x03\x04") or head[257:262] == b"ustar":
            with _reading(name):
                file = self._spool(name, opener, room) if layers else opener(self._stack)
                members = _zip_members(name, file) if head.startswith(b"PK\x03\x04") else _tar_members(file)
                for member, open_member in members:
                    self._look(f"{name}/{member}", partial(_enter, open_member), room, layers + 1)
        else:
            self._strays.append(name)

    def _spool(self, name: str, opener: Opener, room: Room) -> IO[bytes]:
        """Members are read side by side, and a packed archive cannot seek."""
        copy = self._stack.enter_context(TemporaryFile())  # noqa: SIM115
        with ExitStack() as stack:
            for data in iter(partial(opener(stack).read, CHUNK), b""):
                room.take(len(data))
                self._unpacked += copy.write(data)
                if self._unpacked > MOST_UNPACKED:
                    raise UserError(f"{name} unpacks to over {MOST_UNPACKED // 2**30} GB. Unpack it yourself first.")
        copy.seek(0)
        return copy


def in_time_order(recordings: Iterable[Recording]) -> Iterator[tuple[Message, Recording]]:
    """At one moment the files take turns in the order of their names, however they were listed."""
    heap: list[list[Any]] = []
    for place, recording in enumerate(sorted(recordings, key=lambda recording: recording.name)):
        if first := next(messages := recording.messages(), None):
            rest = chain([first], messages) if place < KEPT_OPEN else recording.messages()
            heap.append([first.pt, place, None, rest, recording])
    if not heap:
        raise UserError("These stream files hold no market changes.")
    heapq.heapify(heap)
    while heap:
        _, _, message, rest, recording = head = heap[0]
        if message:
            yield message, recording
        if message := next(rest, None):
            head[0], head[2] = message.pt, message
            heapq.heapreplace(heap, head)
        else:
            recording.ended = True
            heapq.heappop(heap)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise UserError(f"{name} cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def _open(path: Path, stack: ExitStack) -> IO[bytes]:
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is not a file. A pipe will not do, since each file is read more than once.")
    return BytesIO(path.read_bytes()) if path.stat().st_size < SMALL_FILE else stack.enter_context(path.open("rb"))


def _unpack(codec: Callable[[IO[bytes]], Any], opener: Opener, stack: ExitStack) -> IO[bytes]:
    return _enter(partial(codec, opener(stack)), stack)


def _enter(open_file: Callable[[], Any], stack: ExitStack) -> IO[bytes]:
    return cast(IO[bytes], stack.enter_context(open_file()))


def _zip_members(name: str, file: IO[bytes]) -> Iterator[tuple[str, Callable[[], Any]]]:
    archive = zipfile.ZipFile(file)
    return ((member.filename, partial(archive.open, member)) for member in zip_members(name, archive))


def _tar_members(file: IO[bytes]) -> Iterator[tuple[str, Callable[[], Any]]]:
    archive = tarfile.TarFile(fileobj=file)
    return ((member.name, partial(archive.extractfile, member)) for member in archive if member.isfile())
