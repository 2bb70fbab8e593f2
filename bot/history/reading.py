"""What a file format hands to the importer, and the count of what became of the rows."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from bot.tables import Table
from models.errors import UserError

LOWEST_ODDS, HIGHEST_ODDS = 1.0001, 1001


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)  # where each thing first happened
    held: dict[str, list[str]] = field(default_factory=dict)  # an ambiguous name -> the names that it fits

    def add(self, what: str, count: int, example: str = "") -> None:
        if count:
            self.counts[what] += count
            self.examples.setdefault(what, example)

    def add_rows(self, what: str, rows: pd.DataFrame) -> None:
        """`rows` are source rows, which know their `file` and `line`."""
        if len(rows):
            self.add(what, len(rows), f"{rows['file'].iloc[0]}, line {rows['line'].iloc[0]}")


@dataclass(frozen=True)
class Reading:
    """One table's rows, parsed but not yet linked to any other's."""

    sport: str
    kind: str  # rows of one kind have the same columns, and are stored together
    rows: pd.DataFrame  # with `line`, and the `event` (a tournament, a season) that a new download replaces whole


class Cells:
    """A table's columns as series, with a count of whatever has to be left out."""

    def __init__(self, table: Table, tally: Tally) -> None:
        self.table, self._tally = table, tally
        self._kept = np.ones(len(table.lines), bool)
        self._first_fault = ""

    def texts(self, column: str) -> "pd.Series[str]":
        return pd.Series(self.table.texts(column), dtype="str")

    def names(self, column: str) -> "pd.Series[str]":
        return pd.Series(self.table.names(column), dtype="str")

    def choices(self, column: str, kind: str, known: Callable[[str], object]) -> "pd.Series[str]":
        """Texts of which most are `known`."""
        texts = self.texts(column)
        if others := [text for text in texts.unique().tolist() if text and not known(text)]:
            self.table.expect(column, kind, (~texts.isin(others)).tolist())
        return texts

    def days(self, column: str, day_first: bool = False) -> "pd.Series[pd.Timestamp]":
        days = pa.array(self.table.dates(column, day_first), pa.date32())
        return pd.Series(days.cast(pa.timestamp("us")).to_pandas())

    def numbers(self, column: str, low: float, high: float, whole: bool = True, kind: str = "Values") -> pd.Series:
        """A cell outside the range becomes NaN, and is counted under its `kind`. A column of them is refused."""
        if not self.table.has(column):
            return pd.Series(np.full(len(self._kept), np.nan))
        numbers = np.array(self.table.numbers(column, whole))
        sound = (low <= numbers) & (numbers <= high)
        if whole and high < 1000:  # a count. Ranking points have had halves
            sound &= numbers == numbers.round()
        if not sound.all() and (wrong := ~sound & self.table.filled(column)).any():
            wanted = f"{'whole ' * whole}numbers from {low:,g} to {high:,g}"
            self.table.expect(column, wanted, sound | (numbers == 0))  # some files write 0 for a blank
            self.note(f"{kind} dropped, rows kept: impossible", wrong)
        return pd.Series(np.where(sound, numbers, np.nan))

    def odds(self, column: str) -> pd.Series:
        odds = self.numbers(column, LOWEST_ODDS, HIGHEST_ODDS, False, "Odds")
        if ((values := odds.to_numpy()) >= 100).sum() > (values < 100).sum():  # American, where +150 looks like 150.0
            self.table.expect(column, "decimal odds", odds < 100)
        return odds

    def note(self, what: str, where: ArrayLike) -> None:
        rows = np.flatnonzero(self._kept & np.asarray(where))
        if len(rows):
            self._tally.add(what, len(rows), self.table.where(rows[0]))

    def drop(self, cause: str, where: ArrayLike) -> None:
        self.note(f"Rows dropped: {cause}", where)
        if len(rows := np.flatnonzero(where)) and not self._first_fault:
            self._first_fault = f"{self.table.where(rows[0])}: {cause}"
        self._kept[rows] = False

    def kept(self, rows: pd.DataFrame) -> pd.DataFrame:
        if not self._kept.any():
            raise UserError(f"{self._first_fault}, and no other row can be used")
        return rows.assign(line=np.array(self.table.lines))[self._kept]


def translate(texts: "pd.Series[str]", meaning: Callable[[str], object]) -> pd.Series:
    """Works out each distinct text once."""
    places, distinct = pd.factorize(texts, use_na_sentinel=False)
    return pd.Series(list(map(meaning, distinct.tolist())) or distinct).take(places).set_axis(texts.index)
