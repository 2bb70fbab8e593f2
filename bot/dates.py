"""Dates in a table's column, where a day is never taken for a month."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

ENOUGH_SWAPPED = 8  # different days, so that chance did not put the rows in that order

_EPOCH = date(1899, 12, 30)  # a spreadsheet's
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:end]: month for month, name in enumerate(_MONTH_NAMES.split(), 1) for end in range(3, 10)}
_NOT_THE_DATE = re.compile(r"(t|,? (at )?)\d\d?:\d\d.*|^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* |^'")
_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2013\u2212", "-"))


class Doubt(Exception):
    def __init__(self, cell: str, cause: str) -> None:
        self.cell, self.cause = cell, cause


class _Readings(NamedTuple):
    by_day: date | None = None  # if the day comes first
    by_month: date | None = None


def read_dates(cells: Sequence[str], day_first: bool = False) -> dict[str, date | None]:
    """Each cell's day, from cells in the file's order. `day_first` is the habit of its publisher."""
    readings = {cell: _read(cell) for cell in cells}
    by_day, by_month = ({cell: both[way] for cell, both in readings.items()} for way in (0, 1))
    either_way = [cell for cell in readings if by_day[cell] != by_month[cell]]
    needs_day, needs_month = (any(not other[cell] for cell in either_way) for other in (by_month, by_day))
    days = by_month if needs_month else by_day
    if either_way and needs_day == needs_month:
        as_usual = day_first and _travel(map(by_day.get, cells)) <= 2 * _travel(map(by_month.get, cells))
        if needs_month or not (as_usual or all("." in cell for cell in either_way)):  # dots come after the day
            raise Doubt(either_way[0], "the file does not show whether the day or the month comes first in")
    if any(by_day[cell] and by_month[cell] for cell in either_way):
        return days
    return _unswapped(cells, days, set(either_way), day_first)


def _unswapped(
    cells: Sequence[str], days: dict[str, date | None], left: set[str], day_first: bool
) -> dict[str, date | None]:
    """A US spreadsheet turns 01/02/2021 into 2 January, and has `left` 13/02/2021 as text. The rows' order shows it."""
    converted = {cell: day for cell, day in days.items() if day and cell not in left}
    swaps = {cell: date(day.year, day.day, day.month) for cell, day in converted.items() if day.month != day.day <= 12}
    if not swaps:
        return days
    mended, all_early = days | swaps, all(day.day <= 12 for day in converted.values())
    as_written, as_mended = (_travel(map(own.get, cells)) for own in (days, mended))
    if left and all_early:
        if 2 * min(as_written, as_mended) < max(as_written, as_mended):
            return mended if as_mended < as_written else days
    else:  # with no text left to prove it, dates are refused but never changed
        jumbled = len(swaps) >= ENOUGH_SWAPPED and as_written > 2 * _travel(sorted(filter(None, days.values())))
        if 3 * as_mended >= as_written or not (jumbled or (day_first and all_early and len(swaps) > 1)):
            return days
    raise Doubt(next(iter(swaps)), "a spreadsheet seems to have swapped the day and the month in dates such as")


def _travel(days: Iterable[date | None]) -> int:
    """Days from row to row, in all. Files are mostly in order, so the right reading travels least."""
    return sum(abs(later - day).days for day, later in pairwise(filter(None, days)))


@lru_cache(2**15)
def _read(cell: str) -> _Readings:
    text = _NOT_THE_DATE.sub("", cell[:60].casefold().translate(_DASHES))
    if re.fullmatch(r"\d\d([,. ']\d{3}){1,2}", text):  # a number with marks between its thousands
        text = re.sub(r"\D", "", text)
    if parts := re.fullmatch(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d{4}|\d\d)\.?", text):
        first, second, year = parts.groups()
        return _Readings(_day(year, second, first), _day(year, first, second))
    return _Readings(day := _fixed(text), day)


def _fixed(text: str) -> date | None:
    """A spelling that has only one meaning."""
    if parts := re.fullmatch(r"(\d{4})(\d\d)(\d\d)(?:[.,]0+)?|(\d{4})[-/. ]+(\d\d?)[-/. ]+(\d\d?)\.?", text):
        return _day(*filter(None, parts.groups()))
    if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", text):
        return _EPOCH + timedelta(int(text[:5]))
    words, numbers = re.findall(r"[^\W\d_]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text)), re.findall(r"\d+", text)
    if len(words) != 1 or words[0] not in _MONTHS or len(numbers) != 2:
        return None
    year, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
    return _day(year, str(_MONTHS[words[0]]), day) if len(year) in (2, 4) else None


def _day(year: str, month: str, day: str) -> date | None:
    full_year = int(year) + (len(year) == 2) * (2000 if int(year) < 68 else 1900)
    with suppress(ValueError, OverflowError):
        if 1850 < full_year < 2200:
            return date(full_year, int(month), int(day))
    return None
