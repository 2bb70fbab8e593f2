"""A user's table, CSV or workbook, read as people really save it."""

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache, reduce
from itertools import chain, dropwhile, islice, pairwise, zip_longest
from math import isnan, nan
from pathlib import Path
from typing import IO, TypeVar

from python_calamine import CalamineError, CalamineWorkbook

from models.errors import UserError
from models.text import decoded

MB = 2**20
MAX_FILE = 64 * MB
MAX_UNPACKED_WORKBOOK = 256 * MB
MAX_SHEET_CELLS = 20_000_000
MAX_COLUMNS = 1_000
HEADER_WITHIN = 30  # lines
CACHED_CELLS = 2**15  # files repeat the same few thousand odds, days and headings
ENOUGH_TO_JUDGE = 5  # with fewer cells, a column of the wrong kind cannot be told from a slip

_BLANKS = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "nr"}
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_NAMED_MONTHS = [
    order.replace("M", month).replace("Y", year)
    for order in ("%d M Y", "M %d Y", "Y M %d")
    for year in ("%Y", "%y")
    for month in ("%b", "%B")
]

T = TypeVar("T")
Rows = Iterable[tuple[int, list[str]]]  # with their line numbers


class Unreadable(UserError):
    """The file is no table at all, or is too large to open."""


@dataclass(frozen=True)
class Table:
    """Case, spaces and underscores in a heading do not matter. An absent column reads as blank."""

    name: str
    lines: Sequence[int]
    columns: dict[str, Sequence[str]]
    unit: str = "line"  # what `lines` number

    def has(self, column: str) -> bool:
        return _heading(column) in self.columns

    def where(self, row: int) -> str:
        return f"{self.name}, {self.unit} {self.lines[row]}"

    def require(self, columns: Iterable[str], may_be_empty: bool = False) -> None:
        if missing := [column for column in columns if not self.has(column)]:
            raise UserError(f"{self.name}: the header has no column {', '.join(missing)}")
        if not self.lines and not may_be_empty:
            raise UserError(f"{self.name}: there are no rows under the header")

    def texts(self, column: str) -> list[str]:
        return self._each(column, lambda cell: cell)

    def numbers(self, column: str, whole: bool = False) -> list[float]:
        """NaN for a blank or bad cell. `1,250` is 1.25, or 1250 in a column of `whole` numbers."""
        numbers = list(map(_whole_number if whole else _any_number, self._cells(column)))
        if all(map(isnan, numbers)):
            self._refuse(column, "numbers", ENOUGH_TO_JUDGE)
        return numbers

    def filled(self, column: str) -> list[bool]:
        return self._each(column, lambda cell: cell.casefold() not in _BLANKS)

    def dates(self, column: str, day_first: bool = False) -> list[date | None]:
        """None for a blank or bad cell. The whole column decides whether the day or the month comes first.

        Where it cannot, it is refused, unless its publisher is known to write the `day_first`.
        """
        by_day = self._each(column, lambda cell: _date(cell, day_first=True))
        by_month = self._each(column, lambda cell: _date(cell, day_first=False))
        if not any(by_day) and not any(by_month):
            self._refuse(column, "dates", 1)
        if by_day == by_month:
            return by_day
        needs_day = any(day and not month for day, month in zip(by_day, by_month, strict=True))
        needs_month = any(month and not day for day, month in zip(by_day, by_month, strict=True))
        if needs_day != needs_month:
            return by_day if needs_day else by_month
        if day_first and not needs_month:
            return by_day
        row = next(row for row, day in enumerate(by_day) if day != by_month[row])
        raise UserError(
            f"{self.where(row)}: the file does not show whether the day or the month comes first in "
            f"{self.texts(column)[row]!r}. Write its dates as YYYY-MM-DD."
        )

    def _cells(self, column: str) -> Sequence[str]:
        return self.columns.get(_heading(column)) or [""] * len(self.lines)

    def _each(self, column: str, parse: Callable[[str], T]) -> list[T]:
        cells = self._cells(column)
        parsed = {cell: parse(_tidy(cell)) for cell in set(cells)}
        return list(map(parsed.__getitem__, cells))

    def _refuse(self, column: str, kind: str, enough: int) -> None:
        rows = [row for row, filled in enumerate(self.filled(column)) if filled]
        if len(rows) >= enough:
            found = self.texts(column)[rows[0]][:40]
            raise UserError(f"{self.where(rows[0])}: column {column} should hold {kind}, not {found!r}")


def read_table(path: Path, required: Collection[str], may_be_empty: bool = False) -> Table:
    """The file's first table that has the `required` columns."""
    with path.open("rb") as file:
        data = read_capped(str(path), file)
    # The second look finds a header that is nearly right, so that the message can name what it lacks.
    table = next(find_tables(str(path), data, required), None) or next(find_tables(str(path), data, required, 1), None)
    if table is None:
        raise UserError(f"{path}: the first line should be a header with the columns {', '.join(required)}")
    table.require(required, may_be_empty)
    return table


def read_capped(name: str, file: IO[bytes]) -> bytes:
    data = file.read(MAX_FILE + 1)
    if len(data) > MAX_FILE:
        raise Unreadable(f"{name}: larger than the limit of {MAX_FILE // MB} MB a file")
    return data


def find_tables(name: str, data: bytes, marks: Collection[str], enough: int | None = None) -> Iterator[Table]:
    """A table for each sheet whose header has all the columns in `marks`, or `enough` of them."""
    for title, sheet in _grids(name, data):
        rows = iter(sheet)
        for _, cells in islice(rows, HEADER_WITHIN):
            header = list(map(_heading, cells[:MAX_COLUMNS]))
            if len(set(map(_heading, marks)) & set(header)) >= (enough or len(marks)):
                yield _table(title, header, cells, rows)
                break


def find_headless(name: str, data: bytes, header: Sequence[str], fits: Callable[[list[str]], bool]) -> Iterator[Table]:
    """A table under `header` for each sheet that has none and an early row that `fits`. A title is passed over."""
    for title, sheet in _grids(name, data):
        rows = iter(sheet)
        top = list(islice(rows, HEADER_WITHIN))
        if any(fits(cells) for _, cells in top):
            body = dropwhile(lambda row: 2 * sum(map(bool, row[1])) < len(header), chain(top, rows))
            yield _table(title, list(map(_heading, header)), [], body)


def _grids(name: str, data: bytes) -> Iterable[tuple[str, Rows]]:
    if data.startswith(b"PAR1"):
        return [(name, _parquet(name, data))]
    return _sheets(name, data) if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) else _splittings(name, data)


def _table(name: str, header: list[str], as_written: list[str], rows: Rows) -> Table:
    # Files joined end to end repeat their header.
    filled = ((line, cells) for line, cells in rows if cells != as_written and any(map(str.strip, cells)))
    body = {line: tuple(cells[: len(header)]) for line, cells in filled}
    # A column with no heading is named after the one before it.
    header = [heading or f"{before}+1" for before, heading in pairwise(["", *header])]
    columns = list(zip(header, zip_longest(*body.values(), fillvalue=""), strict=False))
    return Table(name, list(body), dict.fromkeys(header, ()) | dict(reversed(columns)))


def _splittings(name: str, data: bytes) -> Iterator[tuple[str, Rows]]:
    """The text split by each delimiter in turn. Only the right one shows the header."""
    text = decoded(data)
    if text is None:
        raise Unreadable(f"{name}: neither text nor a workbook")
    for delimiter in ",;\t|":
        if delimiter in text:
            yield name, _split(name, text, delimiter)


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


def _sheets(name: str, data: bytes) -> Iterator[tuple[str, Rows]]:
    for place, (title, rows) in enumerate(_workbook(name, data)):
        yield f"{name}, sheet {title}" if place else name, enumerate(map(_texts, rows), 1)


def _workbook(name: str, data: bytes) -> list[tuple[str, Sequence[Sequence[object]]]]:
    try:
        if data.startswith(b"PK"):
            _check_size(name, zipfile.ZipFile(io.BytesIO(data)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = (book.get_sheet_by_index(place, load_merged_cells=False) for place in range(len(book.sheet_names)))
        return [(sheet.name, sheet.to_python(skip_empty_area=False)) for sheet in sheets]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise Unreadable(f"{name}: a damaged workbook, or none ({error})") from error


def _parquet(name: str, data: bytes) -> Rows:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        if about.num_rows * about.num_columns > MAX_SHEET_CELLS:
            raise Unreadable(f"{name}: holds more than the limit of {MAX_SHEET_CELLS:,} cells")
        if sum(about.row_group(part).total_byte_size for part in range(about.num_row_groups)) > MAX_UNPACKED_WORKBOOK:
            raise Unreadable(f"{name}: unpacks to more than the limit of {MAX_UNPACKED_WORKBOOK // MB} MB")
        yield 0, file.schema_arrow.names
        batches = ([_texts(column.to_pylist()) for column in batch] for batch in file.iter_batches(4096))
        yield from enumerate((list(row) for columns in batches for row in zip(*columns, strict=True)), 1)
    except (pa.ArrowException, OSError) as error:
        raise Unreadable(f"{name}: a damaged parquet file ({error})") from error


def _texts(cells: Iterable[object]) -> list[str]:
    return [
        str(cell).removesuffix(".0") if isinstance(cell, float) else "" if cell is None else str(cell) for cell in cells
    ]


def _check_size(name: str, workbook: zipfile.ZipFile) -> None:
    """Before it is opened, since a sheet is laid out whole in memory, out to its farthest cell."""
    if sum(part.file_size for part in workbook.infolist()) > MAX_UNPACKED_WORKBOOK:
        raise Unreadable(f"{name}: unpacks to more than the limit of {MAX_UNPACKED_WORKBOOK // MB} MB")
    for part in workbook.namelist():
        with workbook.open(part) as file:
            corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', file.read(4096))
        if corner and reduce(lambda n, letter: 26 * n + letter - 64, corner[1], 0) * int(corner[2]) > MAX_SHEET_CELLS:
            raise Unreadable(f"{name}: a sheet spans more than the limit of {MAX_SHEET_CELLS:,} cells")


def _tidy(cell: str) -> str:
    """Single spaces, and nothing that would steer a terminal."""
    text = " ".join(cell.split())
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


@lru_cache(CACHED_CELLS)
def _heading(cell: str) -> str:
    return re.sub(r"[ _-]", "", _tidy(cell).casefold())


def _digits(cell: str, grouped: bool) -> str:
    cell = unicodedata.normalize("NFKC", cell).removeprefix("'")
    return re.sub(r"\D", "", cell) if grouped and re.fullmatch(r"[1-9]\d{0,2}([,. '\u2019]\d{3})+", cell) else cell


def _number(cell: str, whole: bool) -> float:
    plain = _digits(cell, grouped=whole).replace(",", ".").replace("\u2212", "-")
    return float(plain) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?", plain) else nan


@lru_cache(CACHED_CELLS)
def _whole_number(cell: str) -> float:
    return _number(_tidy(cell), whole=True)


@lru_cache(CACHED_CELLS)
def _any_number(cell: str) -> float:
    return _number(_tidy(cell), whole=False)


@lru_cache(CACHED_CELLS)
def _date(cell: str, day_first: bool) -> date | None:
    cell = re.sub(r"[T, ]+\d{1,2}:\d\d.*|^[A-Z][a-z]+day,? |^(Mon|Tue|Wed|Thu|Fri|Sat|Sun),? ", "", _digits(cell, True))
    with suppress(ValueError):
        if parts := re.fullmatch(r"(\d{4})(\d\d)(\d\d)([.,]0+)?|(\d{4})[-/. ]+(\d\d?)[-/. ]+(\d\d?)\.?", cell):
            return _modern(*map(int, [part for part in parts.groups() if part][:3]))
        if parts := re.fullmatch(r"(\d\d?)([-/. ])+(\d\d?)[-/. ]+(\d{4}|\d\d)\.?", cell):
            # Nobody writes the month first with dots.
            day, month = (parts[1], parts[3]) if day_first or "." in cell else (parts[3], parts[1])
            return _modern(int(parts[4]), int(month), int(day))
        if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", cell):
            return _SPREADSHEET_EPOCH + timedelta(int(cell[:5]))
    words = " ".join(re.findall(r"\d+|[a-z]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b|(?<=sep)t\b", "", cell.casefold())))
    for spelling in _NAMED_MONTHS:
        with suppress(ValueError):
            return _modern(*datetime.strptime(words, spelling).timetuple()[:3])  # noqa: DTZ007
    return None


def _modern(year: int, month: int, day: int) -> date | None:
    if year < 100:
        year += 2000 if year < 68 else 1900
    return date(year, month, day) if 1850 < year < 2200 else None
