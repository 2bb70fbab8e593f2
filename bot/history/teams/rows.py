"""The one shape that every soccer and hockey format gives its rows.

league, division, country, tier   the file's code, and what it stands for
day, kick_off                     as the file has them; `kick_off` is UTC, or NaT
name_a, name_b                    as the file spells them
goals_*, final_*                  in regulation, and with overtime; NaN while unplayed
early:BOOK_*, late:BOOK_*         the earlier and the closing odds
"""

from enum import IntEnum

import numpy as np
import pandas as pd

from bot.history.names import plain
from bot.history.reading import Cells, Reading, translate
from bot.history.teams.divisions import Division, from_code

KIND = "team matches"
SIDES = ("a", "b")
OUTCOMES = ("a", "draw", "b")
AVERAGE = "average"  # of many books: a guide to the market, but no price that anyone offers
LOWEST_ODDS, HIGHEST_ODDS = 1.0001, 1001
MOST_GOALS = 40


class Origin(IntEnum):
    """Where sources differ, the lowest is believed."""

    FOOTBALL_DATA = 0
    NHL_WORKBOOK = 1
    PLAIN = 2
    OPENFOOTBALL = 3
    CHALLENGE = 4
    THESIS = 5


def odds(cells: Cells, column: str) -> pd.Series:
    return cells.numbers(column, LOWEST_ODDS, HIGHEST_ODDS, False, "Odds")


def divisions(leagues: "pd.Series[str]") -> dict[str, np.ndarray]:
    places, codes = pd.factorize(leagues)
    found = zip(*map(from_code, codes), strict=True)
    return {field: np.array(values)[places] for field, values in zip(Division._fields, found, strict=True)}


def reading(sport: str, origin: Origin, cells: Cells, columns: dict[str, object]) -> Reading:
    """Drops the rows that are no match, and fills in what the format does not say."""
    rows = pd.DataFrame({"origin": int(origin), "neutral": False} | columns)
    a, b = (translate(rows[f"name_{side}"], plain) for side in SIDES)
    cells.drop("a team has no name", (a == "") | (b == ""))
    cells.drop("a team plays itself", a == b)
    cells.drop("the match has no date", rows["day"].isna())
    cells.drop("the match has no league", rows["division"] == "")
    # A rolling file sheds whole days, and a season's file gains them.
    rows["event"] = rows["division"] + " " + np.datetime_as_string(rows["day"].to_numpy(), "D")
    return Reading(sport, KIND, cells.kept(rows))
