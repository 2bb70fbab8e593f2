"""NHL scores and moneylines in the workbooks of sportsbookreviewsonline.com: two rows a game, and no year."""

import re
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from bot.history.reading import Cells, Reading, Tally
from bot.history.sources import Source
from bot.history.teams import rows
from bot.history.teams.market import first_line
from bot.tables import Table, find_tables
from models.errors import UserError

BOOK = "vegas"  # the workbooks name no bookmaker

_MARKS = ("vh", "team")
_REQUIRED = ("date", "1st", "2nd", "3rd", "final")


def read(source: Source, tally: Tally) -> list[Reading]:
    return [_read(table, tally) for table in find_tables(source.name, source.data, _MARKS)]


def _read(table: Table, tally: Tally) -> Reading:
    table.require(_REQUIRED)
    away, home = (Cells(_take(table, places), tally) for places in _games(table, tally))
    leagues = pd.Series("NHL", range(len(home.table.lines)), dtype="str")
    columns: dict[str, object] = {"league": leagues, **rows.divisions(leagues), "day": _days(home)}
    columns["neutral"] = home.texts("vh").str.upper() == "N"
    for side, cells in zip(rows.SIDES, (home, away), strict=True):
        columns[f"name_{side}"] = cells.texts("team")
        columns[f"goals_{side}"] = sum(cells.numbers(period, 0, rows.MOST_GOALS) for period in ("1st", "2nd", "3rd"))
        columns[f"final_{side}"] = cells.numbers("final", 0, rows.MOST_GOALS)
        columns[f"early:{BOOK}_{side}"] = _decimal(cells, "open")
        columns[f"late:{BOOK}_{side}"] = _decimal(cells, "close")
    totals = ((_line(home, f"{at}ou"), _beside(away, f"{at}ou"), _beside(home, f"{at}ou")) for at in ("close", "open"))
    columns["goal_line"], columns["over"] = first_line(totals, len(leagues))
    puck_line = _line(home, "puckline"), _beside(home, "puckline"), _beside(away, "puckline")
    columns["handicap"], columns["cover"] = first_line([puck_line], len(leagues))
    return rows.reading("hockey", rows.Origin.NHL_WORKBOOK, home, columns)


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
    columns = {name: [cells[row] for row in places] if cells else () for name, cells in table.columns.items()}
    return replace(table, lines=[table.lines[row] for row in places], columns=columns)


def _days(cells: Cells) -> "pd.Series[pd.Timestamp]":
    written = cells.numbers("date", 101, 1231)
    month, day = written // 100, written % 100
    years = cells.numbers("year", 1900, 2199)
    if years.isna().all():
        years = _first_year(cells.table, month) + (month.ffill().diff() < -6).cumsum()
    return pd.to_datetime(pd.DataFrame({"year": years, "month": month, "day": day}), errors="coerce").dt.as_unit("us")


def _first_year(table: Table, month: pd.Series) -> int:
    named = re.search(r"(?<!\d)((?:19|20)\d\d)([-_ ]\d\d)?", PurePath(table.name).name)
    if named is None:
        raise UserError(f"{table.name}: its dates have no year. Put the season in its name, as in `nhl 2016-17.xlsx`")
    return int(named[1]) + bool(named[2] and month.dropna().iloc[0] < 8)


def _line(cells: Cells, heading: str) -> pd.Series:
    return cells.numbers(f"{heading}goals" if cells.table.has(f"{heading}goals") else heading, -20, 20, False)


def _beside(cells: Cells, heading: str) -> pd.Series:
    """A line's odds are in the next column, which often has no heading."""
    return _decimal(cells, f"{heading}odds" if cells.table.has(f"{heading}odds") else f"{heading}+1")


def _decimal(cells: Cells, column: str) -> pd.Series:
    american = cells.numbers(column, -100_000, 100_000, kind="Odds")
    cells.note("Odds dropped, rows kept: impossible", american.abs() < 100)
    american = american.where(american.abs() >= 100)
    return pd.Series(1 + np.where(american > 0, american / 100, -100 / american))
