"""Results in the layout of the Soccer Prediction Challenge, and of Pereverzeva's files, which have no header."""

import re

import numpy as np
import pandas as pd

from bot.history.reading import Cells, Reading, Tally
from bot.history.sources import Source
from bot.history.teams import rows
from bot.history.teams.timing import DAY
from bot.tables import find_headless, find_tables

_MARKS = ("lge", "ht", "at")
_HEADER = ("sea", "lge", "date", "ht", "at", "hs", "as", "gd", "wdl", "country")
_LOST_DATE = re.compile(r"\d+:\d\d([.,:]\d+)?")  # all that a spreadsheet left of it
_FIRST_ROUND, _SEASON = "-08-12", 280 * DAY


def read(source: Source, tally: Tally) -> list[Reading]:
    tables = [(table, rows.Origin.CHALLENGE) for table in find_tables(source.name, source.data, _MARKS)]
    tables = tables or [
        (table, rows.Origin.THESIS) for table in find_headless(source.name, source.data, _HEADER, _fits)
    ]
    found = []
    for table, origin in tables:
        table.require(("date", "hs", "as"))
        cells = Cells(table, tally)
        leagues = cells.names("lge").str.upper()
        columns = {
            "league": leagues,
            **rows.divisions(leagues),
            "name_a": cells.names("ht"),
            "name_b": cells.names("at"),
        }
        for side, column in zip(rows.SIDES, ("hs", "as"), strict=True):
            goals = cells.numbers(column, -1, rows.MOST_GOALS)
            columns[f"goals_{side}"] = goals.where(goals >= 0)
        if 2 * sum(bool(_LOST_DATE.fullmatch(cell)) for cell in table.texts("date")) > len(leagues):
            tally.add("Days estimated from the order of the rows", len(leagues), table.where(0))
            days = {"day": _estimated_days(cells), "dated": False}
        else:
            days = {"day": cells.days("date", day_first=True)}
        is_hockey = pd.Series(columns["division"]) == "NHL"
        found += rows.readings(rows.UNPRICED, rows.usable(origin, cells, columns | days), is_hockey)
    return found


def _fits(cells: list[str]) -> bool:
    """W, D or L comes ninth, after the two scores and their difference."""
    cells = [cell.strip().upper() for cell in cells]
    return len(cells) >= 9 and cells[8] in ("W", "D", "L") and all(cell[-1:].isdigit() for cell in cells[5:8])


def _estimated_days(cells: Cells) -> "pd.Series[pd.Timestamp]":
    """A round ends when a team plays again, and a season's rounds are spread from August to May."""
    years = cells.numbers("sea", 1900, 2199)
    seasons = list(zip(cells.table.texts("lge"), years.tolist(), strict=True))
    rounds, playing = [], dict[object, tuple[int, set[str]]]()
    for season, *teams in zip(seasons, cells.table.texts("ht"), cells.table.texts("at"), strict=True):
        number, busy = playing.get(season, (0, set()))
        playing[season] = (number + 1, set(teams)) if busy.intersection(teams) else (number, busy.union(teams))
        rounds.append(playing[season][0])
    share = np.array(rounds) / np.array([max(playing[season][0], 40) for season in seasons])
    first = pd.to_datetime(years.astype("Int64").astype("str") + _FIRST_ROUND, errors="coerce")
    return pd.Series((first + share * _SEASON).dt.floor("D").dt.as_unit("us"))
