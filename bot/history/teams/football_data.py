"""Results, fixtures and odds in the layouts of football-data.co.uk."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from bot.history.reading import Cells, Reading, Tally, translate
from bot.history.sources import Source
from bot.history.teams import rows
from bot.history.teams.divisions import country_code
from bot.history.teams.market import AVERAGE, OUTCOMES, PINNACLE_STALE_FROM, Moment, first_line, odds_column
from bot.history.teams.timing import kick_offs
from bot.tables import Table, find_tables
from models.teams.events import NINETY_MINUTES, ZONES
from strategies.books import book_name

# The columns of the home team, the away team, and what shows the layout.
_LAYOUTS = (("hometeam", "awayteam"), ("ht", "at", "div"), ("home", "away", "country", "league"))
_COUNTS = {"half_time": ("hthg", "htag"), "shots": ("hs", "as"), "on_target": ("hst", "ast")}
_COUNTS |= {"corners": ("hc", "ac"), "red_cards": ("hr", "ar")}
_AVERAGES, _BEST = ("avg", "bbav"), ("max", "bbmx")
_ENDING_IN_C = ("vc",)  # books, which are not the closing odds of another
_LINE_SETTERS = ("pc", "avgc", "b365c", "p", "avg", "bbav", "b365", "gb", "lb")  # the latest and sharpest first
_SECOND_TIERS = ("challenge league",)  # in the files of further countries, which otherwise have the top one


def read(source: Source, tally: Tally) -> list[Reading]:
    for marks in _LAYOUTS:
        tables = [table for table in find_tables(source.name, source.data, marks) if not _is_plain(table)]
        if tables:
            return [_read(Cells(table, tally), *marks[:2]) for table in tables]
    for table in find_tables(source.name, source.data, ("div", "date")):
        table.require(("HomeTeam", "AwayTeam"))
    return []


def _is_plain(table: Table) -> bool:
    return any(map(table.has, ("home_goals", "away_goals", "odds_home")))


def _read(cells: Cells, home: str, away: str) -> Reading:
    cells.table.require(["date"])
    leagues, days = _leagues(cells), cells.days("date", day_first=True)
    columns: dict[str, object] = {"league": leagues, **rows.divisions(leagues), "day": days}
    columns |= {"name_a": cells.names(home), "name_b": cells.names(away)}
    columns["kick_off"] = kick_offs(cells, days, ZONES["soccer"])
    goals = ("fthg", "ftag") if cells.table.has("fthg") or cells.table.has("ftag") else ("hg", "ag")
    if any(map(cells.table.has, (*goals, "ftr", "res"))):  # without any, it is a file of fixtures
        cells.table.require(goals)
    for side, column in zip(rows.SIDES, goals, strict=True):
        columns[f"goals_{side}"] = cells.numbers(column, 0, rows.MOST_GOALS)
    for count, pair in _COUNTS.items():
        for side, column in zip(rows.SIDES, pair, strict=True):
            if cells.table.has(column):
                columns[f"{count}_{side}"] = cells.numbers(column, 0, 99)
    for prefix, moment, book in _books(cells.table):
        for outcome, letter in zip(OUTCOMES, "hda", strict=True):
            columns[odds_column(moment, NINETY_MINUTES, book, outcome)] = cells.odds(prefix + letter)
    setters = [book for book in _LINE_SETTERS if not (book[0] == "p" and days.max() >= PINNACLE_STALE_FROM)]
    columns["goal_line"], columns["over"] = first_line(_totals(cells, setters), len(days))
    columns["handicap"], columns["cover"] = first_line(_handicaps(cells, setters), len(days))
    return Reading("soccer", rows.PRICED, rows.usable(rows.Origin.FOOTBALL_DATA, cells, columns))


def _leagues(cells: Cells) -> "pd.Series[str]":
    """The files of further countries have no code, so theirs is made: `USA1`."""
    if cells.table.has("div") or not cells.table.has("country"):
        cells.table.require(["div"])
        return cells.names("div").str.upper()
    countries = translate(cells.names("country"), country_code)
    tiers = np.where(cells.texts("league").str.casefold().isin(_SECOND_TIERS), "2", "1")
    return (countries + tiers).where(countries != "", "")


def _books(table: Table) -> Iterator[tuple[str, Moment, str]]:
    """Each prefix with odds on all three outcomes, when they were taken, and their book."""
    for prefix in (column[:-1] for column in table.columns if column.endswith("h")):
        if prefix and table.has(f"{prefix}d") and table.has(f"{prefix}a"):
            closing = prefix.endswith("c") and prefix not in _ENDING_IN_C
            book = prefix[:-1] if closing else prefix
            if book not in _BEST:
                name = AVERAGE if book in _AVERAGES else book_name(book)
                yield prefix, Moment.CLOSING if closing else Moment.EARLIER, name


def _totals(cells: Cells, books: list[str]) -> Iterator[tuple[pd.Series, ...]]:
    for book in books:
        if cells.table.has(f"{book}>2.5"):
            over, under = (cells.odds(f"{book}{sign}2.5") for sign in "><")
            yield pd.Series(np.full(len(over), 2.5)), over, under


def _handicaps(cells: Cells, books: list[str]) -> Iterator[tuple[pd.Series, ...]]:
    for book in books:
        if cells.table.has(f"{book}ahh"):
            lines = ["ahch"] if book.endswith("c") else [f"{book}ah", "bbahh" if book == "bbav" else "ahh"]
            line = cells.numbers(next(filter(cells.table.has, lines), lines[0]), -9, 9, False)
            yield line, cells.odds(f"{book}ahh"), cells.odds(f"{book}aha")
