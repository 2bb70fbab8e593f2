"""Results, fixtures and odds in the layouts of football-data.co.uk."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from bot.history.reading import Cells, Reading, Tally
from bot.history.sources import Source
from bot.history.teams import rows
from bot.history.teams.market import first_line
from bot.history.teams.timing import LONDON, kick_offs
from bot.tables import Table, find_tables
from strategies.books import book_name

_LAYOUTS = (("div", "hometeam", "awayteam"), ("div", "ht", "at"))
_COUNTS = {"half_time": ("hthg", "htag"), "shots": ("hs", "as"), "on_target": ("hst", "ast")}
_COUNTS |= {"corners": ("hc", "ac"), "red_cards": ("hr", "ar")}
_AVERAGES, _BEST = ("avg", "bbav"), ("max", "bbmx")
_ENDING_IN_C = ("vc",)  # books, which are not the closing odds of another
_LINE_SETTERS = ("pc", "avgc", "b365c", "p", "avg", "bbav", "b365", "gb", "lb")  # the latest and sharpest first


def read(source: Source, tally: Tally) -> list[Reading]:
    return [
        _read(Cells(table, tally), *marks)
        for marks in _LAYOUTS
        for table in find_tables(source.name, source.data, marks)
    ]


def _read(cells: Cells, league: str, home: str, away: str) -> Reading:
    cells.table.require(["date"])
    leagues, days = cells.texts(league).str.upper(), cells.days("date", day_first=True)
    columns: dict[str, object] = {"league": leagues, **rows.divisions(leagues), "day": days}
    columns |= {"kick_off": kick_offs(cells, days, LONDON), "name_a": cells.texts(home), "name_b": cells.texts(away)}
    for side, letter in zip(rows.SIDES, "ha", strict=True):
        goals = f"ft{letter}g" if cells.table.has(f"ft{letter}g") else f"{letter}g"
        columns[f"goals_{side}"] = cells.numbers(goals, 0, rows.MOST_GOALS)
    for count, pair in _COUNTS.items():
        for side, column in zip(rows.SIDES, pair, strict=True):
            if cells.table.has(column):
                columns[f"{count}_{side}"] = cells.numbers(column, 0, 99)
    for prefix, name in _books(cells.table):
        for outcome, letter in zip(rows.OUTCOMES, "hda", strict=True):
            columns[f"{name}_{outcome}"] = rows.odds(cells, prefix + letter)
    columns["goal_line"], columns["over"] = first_line(_totals(cells), len(days))
    columns["handicap"], columns["cover"] = first_line(_handicaps(cells), len(days))
    return rows.reading("soccer", rows.Origin.FOOTBALL_DATA, cells, columns)


def _books(table: Table) -> Iterator[tuple[str, str]]:
    """Each prefix with odds on all three outcomes, and the name of its columns in the rows."""
    for prefix in (column[:-1] for column in table.columns if column.endswith("h")):
        if prefix and table.has(f"{prefix}d") and table.has(f"{prefix}a"):
            closing = prefix.endswith("c") and prefix not in _ENDING_IN_C
            book = prefix[:-1] if closing else prefix
            if book not in _BEST:
                name = rows.AVERAGE if book in _AVERAGES else book_name("ps" if book == "p" else book)
                yield prefix, f"{'late' if closing else 'early'}:{name}"


def _totals(cells: Cells) -> Iterator[tuple[pd.Series, ...]]:
    for book in _LINE_SETTERS:
        if cells.table.has(f"{book}>2.5"):
            over, under = (rows.odds(cells, f"{book}{sign}2.5") for sign in "><")
            yield pd.Series(np.full(len(over), 2.5)), over, under


def _handicaps(cells: Cells) -> Iterator[tuple[pd.Series, ...]]:
    for book in _LINE_SETTERS:
        if cells.table.has(f"{book}ahh"):
            lines = ["ahch"] if book.endswith("c") else [f"{book}ah", "bbahh" if book == "bbav" else "ahh"]
            line = cells.numbers(next(filter(cells.table.has, lines), lines[0]), -9, 9, False)
            yield line, rows.odds(cells, f"{book}ahh"), rows.odds(cells, f"{book}aha")
