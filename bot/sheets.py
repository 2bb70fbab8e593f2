"""A user's file as rows of text, whether it is CSV, a workbook or parquet, and the limits on its size."""

import csv
import io
import marshal
import subprocess
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import IO

from bot import unpacker
from bot.unpacker import MAX_MEMORY, MB, Sheet, excess
from models.errors import UserError
from models.text import decoded

MAX_FILE = 64 * MB
MAX_SECONDS = 120  # to unpack one
PACKED = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")  # how xlsx, xls and parquet begin
DELIMITERS = ",;\t|"

Rows = Iterable[tuple[int, list[str]]]  # with their line numbers


class Unreadable(UserError):
    """The file is no table at all, or is too large to open."""


def read_capped(name: str, file: IO[bytes]) -> bytes:
    data = file.read(MAX_FILE + 1)
    if len(data) > MAX_FILE:
        raise Unreadable(f"{name}: larger than the limit of {MAX_FILE // MB} MB a file")
    return data


def check_size(name: str, rows: int, cells: int) -> None:
    if cause := excess(rows, cells):
        raise Unreadable(f"{name}: {cause}")


def sheets(name: str, data: bytes) -> Iterator[tuple[str, Rows]]:
    """A workbook's sheets, or a text split by each delimiter in turn, of which only the right one shows the header."""
    if data.startswith(PACKED):
        for place, (title, rows) in enumerate(_unpacked(name, data)):
            yield f"{name}, sheet {title}" if place else name, enumerate(rows, 1 if title else 0)
        return
    text, delimiters = _text(name, data)
    for delimiter in delimiters:
        yield name, _split(name, text, delimiter)


@lru_cache(1)  # each format looks at a file in turn
def _unpacked(name: str, data: bytes) -> list[Sheet]:
    try:
        line = [sys.executable, "-P", unpacker.__file__]
        done = subprocess.run(line, input=data, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise Unreadable(f"{name}: takes longer to open than the limit of {MAX_SECONDS} seconds") from None
    if done.returncode == 1:
        raise Unreadable(f"{name}: " + done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    if done.returncode:
        raise Unreadable(f"{name}: needs more memory to open than the limit of {MAX_MEMORY // MB:,} MB")
    found: list[Sheet] = marshal.loads(done.stdout)
    return found


@lru_cache(1)
def _text(name: str, data: bytes) -> tuple[str, list[str]]:
    """With the delimiters that it holds."""
    if (text := decoded(data)) is None:
        raise Unreadable(f"{name}: neither text nor a workbook")
    text = text.rstrip(DELIMITERS + " \r\n")  # a spreadsheet can leave a million empty rows
    counts = {delimiter: text.count(delimiter) for delimiter in DELIMITERS}
    check_size(name, max(text.count("\n"), text.count("\r")), max(counts.values()))
    return text, [delimiter for delimiter, count in counts.items() if count]


def _split(name: str, text: str, delimiter: str) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line, width = 1, 0
    try:
        for cells in reader:
            if reader.line_num > line and width > 1 and (len(cells) < width or cells[-1].count(delimiter) >= width):
                raise UserError(f"{name}, line {line}: a quotation mark is not closed")
            yield line, cells
            line, width = reader.line_num + 1, len(cells)
    except csv.Error as error:
        fault = UserError if width > 1 else Unreadable
        raise fault(f"{name}, line {line}: a cell does not end. Is a quotation mark not closed?") from error
