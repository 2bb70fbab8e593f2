"""A user's table, read as people really save it: its header, and its columns as text, numbers and dates."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import chain, dropwhile, groupby, islice, pairwise, zip_longest
from math import nan
from pathlib import Path
from typing import TypeVar

from bot.dates import Doubt, read_dates
from bot.sheets import Rows, check_size, read_capped, sheets
from models.errors import UserError

MAX_COLUMNS = 1_000
HEADER_WITHIN = 30  # lines
CACHED_CELLS = 2**15  # files repeat the same few thousand odds, days and headings
ENOUGH_TO_JUDGE = 5  # with fewer cells, a column of the wrong kind cannot be told from a slip

_BLANKS = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "nr"}

T = TypeVar("T")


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

    def expect(self, column: str, kind: str, fits: Iterable[object], enough: int = ENOUGH_TO_JUDGE) -> None:
        """Refuses a column in which most cells do not fit. A few are slips, which cost only themselves."""
        if not (wrong := [row for row, fit in enumerate(fits) if not fit]):
            return
        filled = self.filled(column)
        wrong = [row for row in wrong if filled[row]]
        if 2 * len(wrong) > sum(filled) and (len(wrong) >= enough or len(wrong) == len(filled) > 1):
            found = self.texts(column)[wrong[0]][:40]
            raise UserError(f"{self.where(wrong[0])}: column {column} should hold {kind}, not {found!r}")

    def texts(self, column: str) -> list[str]:
        return self._each(column, lambda cell: cell)

    def names(self, column: str) -> list[str]:
        """Texts that are not numbers or dates."""
        texts = self.texts(column)
        if others := {text for text in set(texts) if text and not any(map(str.isalpha, text))}:
            self.expect(column, "names", (text not in others for text in texts))
        return texts

    def numbers(self, column: str, whole: bool = False) -> list[float]:
        """NaN for a blank or bad cell. `1,250` is 1.25, or 1250 in a column of `whole` numbers."""
        return list(map(_whole_number if whole else _any_number, self._cells(column)))

    def filled(self, column: str) -> list[bool]:
        return self._each(column, lambda cell: cell.casefold() not in _BLANKS)

    def dates(self, column: str, day_first: bool = False) -> list[date | None]:
        """None for a blank or bad cell. The whole column decides whether the day or the month comes first.

        Where it cannot, it is refused, unless its publisher is known to write the `day_first`.
        """
        cells = self.texts(column)
        try:
            days = list(map(read_dates([cell for cell, _ in groupby(cells)], day_first).get, cells))
        except Doubt as doubt:
            fix = "Use the file as it was downloaded, or write its dates as YYYY-MM-DD, in order."
            raise UserError(f"{self.where(cells.index(doubt.cell))}: {doubt.cause} {doubt.cell!r}. {fix}") from None
        self.expect(column, "dates", days, ENOUGH_TO_JUDGE if any(days) else 1)
        return days

    def _cells(self, column: str) -> Sequence[str]:
        return self.columns.get(_heading(column)) or [""] * len(self.lines)

    def _each(self, column: str, parse: Callable[[str], T]) -> list[T]:
        cells = self._cells(column)
        parsed = {cell: parse(_tidy(cell)) for cell in set(cells)}
        return list(map(parsed.__getitem__, cells))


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


def find_tables(name: str, data: bytes, marks: Collection[str], enough: int | None = None) -> Iterator[Table]:
    """A table for each sheet whose header has all the columns in `marks`, or `enough` of them."""
    for title, sheet in sheets(name, data):
        rows = iter(sheet)
        for _, cells in islice(rows, HEADER_WITHIN):
            header = list(map(_heading, cells[:MAX_COLUMNS]))
            if len(set(map(_heading, marks)) & set(header)) >= (enough or len(marks)):
                yield _table(title, header, cells, rows)
                break


def find_headless(name: str, data: bytes, header: Sequence[str], fits: Callable[[list[str]], bool]) -> Iterator[Table]:
    """A table under `header` for each sheet that has none and an early row that `fits`. A title is passed over."""
    for title, sheet in sheets(name, data):
        rows = iter(sheet)
        top = list(islice(rows, HEADER_WITHIN))
        if any(fits(cells[: len(header)]) for _, cells in top):
            body = dropwhile(lambda row: 2 * sum(map(bool, row[1])) < len(header), chain(top, rows))
            yield _table(title, list(map(_heading, header)), [], body)


def _table(name: str, header: list[str], as_written: list[str], rows: Rows) -> Table:
    # Files joined end to end repeat their header.
    filled = ((line, cells) for line, cells in rows if cells != as_written and any(map(str.strip, cells)))
    body = {line: tuple(cells[: len(header)]) for line, cells in filled}
    check_size(name, len(body), len(body) * len(header))  # short rows are filled out
    # A column with no heading is named after the one before it.
    header = [heading or f"{before}+1" for before, heading in pairwise(["", *header])]
    columns = list(zip(header, zip_longest(*body.values(), fillvalue=""), strict=False))
    return Table(name, list(body), dict.fromkeys(header, ()) | dict(reversed(columns)))


def _tidy(cell: str) -> str:
    """One way to write each letter, single spaces, and nothing that would steer a terminal."""
    text = " ".join(unicodedata.normalize("NFKC", cell).split())
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


@lru_cache(CACHED_CELLS)
def _heading(cell: str) -> str:
    return re.sub(r"[ _-]", "", _tidy(cell).casefold())


def _number(cell: str, whole: bool) -> float:
    text = _tidy(cell).removeprefix("'").replace("\u2212", "-")
    text = re.sub(r"^\((.+)\)$", r"-\1", text)  # as a spreadsheet's accounting format shows a minus
    if whole and re.fullmatch(r"[-+]?[1-9]\d{0,2}([,. '\u2019]\d{3})+([.,]00?)?", text):
        text = re.sub(r"[.,]00?$|[^-\d]", "", text)
    text = text.replace(",", ".")
    return float(text) if re.fullmatch(r"[-+]?(\d{1,20}(\.\d*)?|\.\d+)([eE][-+]?\d\d?)?", text) else nan


@lru_cache(CACHED_CELLS)
def _whole_number(cell: str) -> float:
    return _number(cell, whole=True)


@lru_cache(CACHED_CELLS)
def _any_number(cell: str) -> float:
    return _number(cell, whole=False)
