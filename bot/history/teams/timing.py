"""When a match appears, starts and is known, from files that have days and at best a kick-off."""

import re

import numpy as np
import pandas as pd

from bot.history.reading import Cells, translate

LONDON, NEW_YORK = "Europe/London", "America/New_York"
HOUR, DAY = pd.Timedelta(hours=1), pd.Timedelta(days=1)
LONGEST_MATCH = 3 * HOUR

_ZONES = {"soccer": LONDON, "hockey": NEW_YORK}
_USUAL_START = {"soccer": 15 * HOUR, "hockey": 19 * HOUR}
_DAYS_SINCE_PRICED = np.array([3, 0, 1, 2, 0, 1, 2])  # from Monday: soccer odds are taken on Fridays and Tuesdays
_PRICED_AT = 14 * HOUR


def kick_offs(cells: Cells, days: pd.Series, zone: str) -> pd.Series:
    hours = translate(cells.texts("time"), _hours).astype(float)
    cells.note("Times dropped, rows kept: impossible", hours.isna().to_numpy() & cells.table.filled("time"))
    return _utc(days + pd.to_timedelta((hours * 60).round(), unit="min"), zone)


def moments(sport: str, matches: pd.DataFrame, priced: "pd.Series[bool]") -> dict[str, pd.Series]:
    """A match that is not `priced` before its close opens at the start of its day."""
    day, zone = matches["day"], _ZONES[sport]
    starts = matches["kick_off"].fillna(_utc(day + _USUAL_START[sport], zone))
    if sport == "soccer":
        offered = day - _DAYS_SINCE_PRICED[day.dt.weekday] * DAY + _PRICED_AT
    else:
        offered = day - 12 * HOUR
    opens, ends = _utc(offered.where(priced, day), zone), _utc(day + DAY - pd.Timedelta(seconds=1), zone)
    return {
        "opens_at": opens.clip(upper=starts - HOUR),
        "starts_at": starts,
        "known_at": ends.clip(lower=starts + LONGEST_MATCH),
    }


def schedule(matches: pd.DataFrame) -> dict[str, pd.Series]:
    """For each side, the days since its previous match, and whether that was away."""
    visits = pd.concat({side: matches[["day", "starts_at", "match_id"]].assign(team=matches[side]) for side in "ab"})
    visits["away"] = (visits.index.get_level_values(0) == "b").astype(float)
    before = visits.sort_values(["starts_at", "match_id"]).groupby("team")[["day", "away"]].shift()
    found = {"rest": (visits["day"] - before["day"]) / DAY, "travelled": before["away"]}
    return {f"{name}_{side}": values[side] for name, values in found.items() for side in "ab"}


def _utc(local: pd.Series, zone: str) -> pd.Series:
    """In the hour that the clocks repeat, the earlier moment."""
    aware = local.dt.tz_localize(zone, ambiguous=np.ones(len(local), bool), nonexistent="shift_forward")
    return aware.dt.tz_convert("UTC").dt.as_unit("us")


def _hours(time: str) -> float:
    """`19:45`, `7:45 PM`, or a spreadsheet's fraction of a day."""
    if re.fullmatch(r"0[.,]\d{3,}|0[.,]\d?5", time):
        return 24 * float(time.replace(",", "."))
    parts = re.fullmatch(r"([01]?\d|2[0-3])[:.h]([0-5]\d)(?::\d\d)? ?(?:([ap])\.?m\.?)?", time.casefold())
    if parts is None:
        return np.nan
    return (int(parts[1]) % 12 + 12 * (parts[3] == "p") if parts[3] else int(parts[1])) + int(parts[2]) / 60
