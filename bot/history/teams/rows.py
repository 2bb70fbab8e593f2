"""The one shape that every soccer and hockey format gives its rows.

league, division, country, tier   the file's code, and what it stands for
day, dated                        naive midnight, and whether the file gave it
kick_off                          UTC, or NaT
name_a, name_b                    as the file spells them
goals_*, final_*                  in regulation, and with overtime where the file tells; all NaN while unplayed
"""

from collections.abc import Callable, Mapping
from enum import IntEnum

import numpy as np
import pandas as pd

from bot.history.reading import Cells, Reading
from bot.history.teams.divisions import Division, from_code
from bot.history.teams.names import key

PRICED, UNPRICED = "matches with odds", "matches"  # stored apart, since odds take a hundred columns
SIDES = ("a", "b")
MOST_GOALS = 40

_PARTS = {"half_time": "goals", "on_target": "shots"}  # neither can exceed its whole


class Origin(IntEnum):
    """Where sources differ, the lowest is believed."""

    FOOTBALL_DATA = 0
    NHL_WORKBOOK = 1
    PLAIN = 2
    OPENFOOTBALL = 3
    CHALLENGE = 4
    THESIS = 5

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")


def divisions(leagues: "pd.Series[str]", meaning: Callable[[str], Division] = from_code) -> dict[str, np.ndarray]:
    places, codes = pd.factorize(leagues)
    found = zip(*map(meaning, codes), strict=True)
    return {field: np.array(values)[places] for field, values in zip(Division._fields, found, strict=True)}


def usable(origin: Origin, cells: Cells, given: Mapping[str, object]) -> pd.DataFrame:
    """Drops the rows that are no match, and fills in what the format does not say."""
    size = len(cells.table.lines)
    columns = {"origin": np.int8(origin), "neutral": False, "dated": True, "final_a": np.nan, "final_b": np.nan}
    columns |= {"kick_off": pd.Series(pd.NaT, range(size), "datetime64[us, UTC]"), **given}
    for part, whole in _PARTS.items():
        for side in SIDES:
            if f"{part}_{side}" in given and f"{whole}_{side}" in given:
                count = np.asarray(given[f"{part}_{side}"])
                cells.note(
                    "Values dropped, rows kept: impossible", wrong := count > np.asarray(given[f"{whole}_{side}"])
                )
                columns[f"{part}_{side}"] = np.where(wrong, np.nan, count)
    # A rolling file sheds whole days, and a season's file gains them.
    days = np.datetime_as_string(np.asarray(given["day"]), "D")
    rows = pd.DataFrame(columns | {"event": np.char.add(np.asarray(given["division"], str), days)})
    keys = {name: key(name) for side in SIDES for name in rows[f"name_{side}"].unique()}
    a, b = (np.array([keys[name] for name in rows[f"name_{side}"].tolist()]) for side in SIDES)
    cells.drop("a team has no name", (a == "") | (b == ""))
    cells.drop("a team plays itself", a == b)
    cells.drop("the match has no date", days == "NaT")
    cells.drop("the match has no league", np.asarray(given["division"]) == "")
    lacks = [np.isnan(rows[f"goals_{side}"].to_numpy()) & rows[f"final_{side}"].isna().to_numpy() for side in SIDES]
    cells.drop("only one side has a score", lacks[0] != lacks[1])
    return cells.kept(rows)


def readings(kind: str, rows: pd.DataFrame, is_hockey: "pd.Series[bool]") -> list[Reading]:
    """For a file that may hold either sport."""
    parts = {"soccer": rows[~is_hockey[rows.index]], "hockey": rows[is_hockey[rows.index]]}
    return [Reading(sport, kind, part) for sport, part in parts.items() if len(part)]
