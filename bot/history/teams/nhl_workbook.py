"""NHL scores and moneylines in the workbooks of sportsbookreviewsonline.com: two rows a game, and no year."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from bot.history.reading import Cells, Reading, Tally
from bot.history.sources import Source
from bot.history.teams import rows
from bot.history.teams.market import VEGAS, Moment, first_line, odds_column
from bot.tables import Table, find_tables
from models.errors import UserError
from models.teams.events import MONEYLINE

_MARKS = ("vh", "team")
_REQUIRED = ("date", "1st", "2nd", "3rd", "final")
# The first date of each published workbook, and the years that it may be in, for one whose name is lost or wrong.
_OPENING_NIGHTS = {929: [2007], 1004: [2008, 2017], 1001: [2009, 2013], 1007: [2010, 2015, 2022], 1006: [2011]}
_OPENING_NIGHTS |= {119: [2013], 1008: [2014], 1012: [2016, 2021], 1003: [2018], 1002: [2019], 113: [2021]}
_ENOUGH_GAMES, _SATURDAY = 200, 5


def read(source: Source, tally: Tally) -> list[Reading]:
    return [_read(table, tally) for table in find_tables(source.name, source.data, _MARKS)]


def _read(table: Table, tally: Tally) -> Reading:
    table.require(_REQUIRED)
    away, home = (Cells(_take(table, places), tally) for places in _games(table, tally))
    leagues = pd.Series("NHL", range(len(home.table.lines)), dtype="str")
    columns: dict[str, object] = {"league": leagues, **rows.divisions(leagues), "day": _days(home)}
    columns |= _goals(home, away)
    columns["neutral"] = home.texts("vh").str.upper() == "N"
    for side, cells in zip(rows.SIDES, (home, away), strict=True):
        columns[f"name_{side}"] = cells.names("team")
        columns[odds_column(Moment.EARLIER, MONEYLINE, VEGAS, side)] = _decimal(cells, "open")
        columns[odds_column(Moment.CLOSING, MONEYLINE, VEGAS, side)] = _decimal(cells, "close")
    totals = ((_line(home, f"{at}ou"), _beside(away, f"{at}ou"), _beside(home, f"{at}ou")) for at in ("close", "open"))
    columns["goal_line"], columns["over"] = first_line(totals, len(leagues))
    puck_line = _line(home, "puckline"), _beside(home, "puckline"), _beside(away, "puckline")
    columns["handicap"], columns["cover"] = first_line([puck_line], len(leagues))
    return Reading("hockey", rows.PRICED, rows.usable(rows.Origin.NHL_WORKBOOK, home, columns))


def _goals(home: Cells, away: Cells) -> dict[str, np.ndarray]:
    """The periods add up to the final score, but for the one goal that breaks a tie."""
    scores = np.array([[side.numbers(part, 0, rows.MOST_GOALS) for side in (home, away)] for part in _REQUIRED[1:]])
    goals, final = scores[:3].sum(axis=0), scores[3]
    extra = final - goals
    sound = (extra.min(axis=0) == 0) & (extra.max(axis=0) <= (goals[0] == goals[1]))
    home.note("Periods dropped, rows kept: they do not add up to the score", wrong := ~sound & (final.sum(axis=0) >= 0))
    goals = np.where(wrong, np.where(abs(final[0] - final[1]) > 1, final, np.nan), goals)
    return {"goals_a": goals[0], "goals_b": goals[1], "final_a": final[0], "final_b": final[1]}


def _games(table: Table, tally: Tally) -> tuple[list[int], list[int]]:
    """The rows of the visitors, and of their hosts."""
    marks, days = [mark.upper() for mark in table.texts("vh")], table.texts("date")
    visitors, hosts, row = [], [], 0
    while row < len(marks):
        pair = marks[row : row + 2]
        if pair in (["V", "H"], ["N", "N"]) and days[row] == days[row + 1]:
            visitors.append(row)
            hosts.append(row + 1)
        elif pair == ["H", "V"] and days[row] == days[row + 1] and marks[row + 2 : row + 3] != ["H"]:
            visitors.append(row + 1)
            hosts.append(row)
        else:
            tally.add("Rows dropped: a team has no opponent", 1, table.where(row))
            row -= 1
        row += 2
    if not hosts:
        raise UserError(f"{table.name}: a game should be two rows, marked V and H in column VH")
    return visitors, hosts


def _take(table: Table, places: list[int]) -> Table:
    columns: dict[str, Sequence[str]] = {
        name: [cells[row] for row in places] if cells else () for name, cells in table.columns.items()
    }
    return replace(table, lines=[table.lines[row] for row in places], columns=columns)


def _days(cells: Cells) -> "pd.Series[pd.Timestamp]":
    """From `1231` and `101`, in a season that runs in order."""
    written = cells.numbers("date", 101, 1231)
    month, day = written // 100, written % 100

    def dated(years: pd.Series) -> "pd.Series[pd.Timestamp]":
        parts = pd.DataFrame({"year": years, "month": month, "day": day})
        return pd.to_datetime(parts, errors="coerce").dt.as_unit("us")

    years = cells.numbers("year", 1900, 2199)
    if years.notna().any() or written.isna().all():
        return dated(years)
    order = written.ffill()
    if (order.diff() < 0).sum() > max(1, (order.diff() > 0).sum() / 10):
        raise UserError(f"{cells.table.name}: its dates have no year, so its games must be in order of date")
    turns = -(order.diff() / 1200).round().fillna(0).cumsum()  # of the year
    opening = int(written.dropna().iloc[0])
    first_years = _named_years(PurePath(cells.table.name).name, opening)
    first_years += _OPENING_NIGHTS.get(opening, []) if len(written) >= _ENOUGH_GAMES else []
    if not first_years:
        raise UserError(f"{cells.table.name}: its dates have no year. Name it after its season, as in nhl 2016-17.xlsx")
    # Seasons that opened on one date did so on different weekdays, and Saturday is the busiest.
    return max((dated(year + turns) for year in first_years), key=lambda days: (days.dt.day_of_week == _SATURDAY).sum())


def _named_years(file: str, opening: int) -> list[int]:
    """That of the first game, from `2016` or `2016-17`. The day on which a file was saved is no season."""
    file = re.sub(r"\d{4}([-_.])\d\d\1\d\d(?!\d)|(?<!\d)\d\d?([-_.])\d\d?\2\d{4}(?![-_\d])", "", file)
    named = re.findall(r"(?<!\d)((?:19|20)\d\d)(?:[-_ ](?:19|20)?(\d\d))?(?!\d)", file)
    seasons = [(int(year), end) for year, end in named if not end or int(end) == (int(year) + 1) % 100]
    return [year + bool(end and opening < 800) for year, end in seasons]


def _line(cells: Cells, heading: str) -> pd.Series:
    return cells.numbers(f"{heading}goals" if cells.table.has(f"{heading}goals") else heading, -20, 20, False)


def _beside(cells: Cells, heading: str) -> pd.Series:
    """A line's odds are in the next column, which often has no heading."""
    return _decimal(cells, f"{heading}odds" if cells.table.has(f"{heading}odds") else f"{heading}+1")


def _decimal(cells: Cells, column: str) -> pd.Series:
    american = cells.numbers(column, -100_000, 100_000, kind="Odds")
    cells.table.expect(column, "American odds", ~american.abs().between(1, 99))
    cells.note("Odds dropped, rows kept: impossible", american.abs() < 100)
    american = american.where(american.abs() >= 100)
    return pd.Series(1 + np.where(american > 0, american / 100, -100 / american))
