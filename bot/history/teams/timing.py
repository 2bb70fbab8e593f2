"""When a match appears, starts and is known, from files that have days and at best a kick-off."""

import re

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bot.history.reading import Cells
from models.teams.events import ZONES

SECOND, HOUR, DAY = pd.Timedelta(seconds=1), pd.Timedelta(hours=1), pd.Timedelta(days=1)
LONGEST_MATCH = 3 * HOUR
LONGEST_BREAK = 45 * DAY  # within a season. Results after a longer one may be of the next, and prove nothing
# A match played this near its listed day is the same match. Hockey teams meet on consecutive nights.
MOST_MOVED = {"soccer": 3 * DAY, "hockey": 0 * DAY}

_USUAL_START = {"soccer": 15 * HOUR, "hockey": 19 * HOUR}
# How many hours before its day a match is priced, from Monday on.
# Soccer's odds are taken on Friday and Tuesday afternoons.
_PRICED_BEFORE = {"soccer": 24 * np.array([3, 0, 1, 2, 0, 1, 2]) - 14, "hockey": np.full(7, 12)}
_TIME = re.compile(
    r"(?P<hour>[01]?\d|2[0-3])[:.h](?P<minute>[0-5]\d)(:\d\d(\.\d+)?)? ?((?P<half>[ap])\.?m\.?)? ?"
    r"(?P<zone>z|utc|gmt|(?P<sign>[-+])(?P<hours>[01]\d):?(?P<minutes>\d\d)?)?"
)


def kick_offs(cells: Cells, days: pd.Series, zone: str) -> pd.Series:
    """From column `time`, or the end of `date`. A time that gives no offset is in `zone`."""
    table = cells.table
    times = [
        time if filled else (re.findall(r"[T ](\d\d?:\d\d.*)", day) or [""])[0].removeprefix("00:00:00")
        for time, filled, day in zip(table.texts("time"), table.filled("time"), table.texts("date"), strict=True)
    ]
    clock = {time: _minutes(time) for time in set(times)}
    minutes, offsets = np.array([clock[time] for time in times]).T
    table.expect("time", "times of day", ~np.isnan(minutes))
    cells.note("Times dropped, rows kept: impossible", np.isnan(minutes) & cells.table.filled("time"))
    local = days + pd.to_timedelta(minutes, unit="min")
    if np.isnan(offsets).all():
        return _utc(local, zone)
    return _utc(local - pd.to_timedelta(offsets, unit="min"), "UTC").fillna(_utc(local, zone))


def moments(sport: str, matches: pd.DataFrame, priced_early: pd.Series) -> dict[str, pd.Series]:
    """A match that is not `priced_early` opens at the start of its day."""
    day, zone = matches["day"], ZONES[sport]
    starts = matches["kick_off"].fillna(_utc(day + _USUAL_START[sport], zone))
    priced = _utc(day - pd.to_timedelta(_PRICED_BEFORE[sport][day.dt.day_of_week], unit="h"), zone)
    day_opens = _earlier(_utc(day, zone), starts - HOUR)
    opens = _earlier(priced, starts - HOUR).where(priced_early, day_opens)
    # Matches on an estimated day keep the order of their rows.
    later_rows = matches[~matches["dated"]].groupby("day")["line"].rank("first", ascending=False) - 1
    ends = _utc(day + DAY - SECOND, zone) - pd.to_timedelta(
        later_rows.reindex(day.index, fill_value=0).astype(int), unit="s"
    )
    found = {
        "opens_at": opens,
        "day_opens_at": day_opens.where(day_opens > opens, opens),
        "starts_at": starts,
        "earliest_start": matches["kick_off"].fillna(day_opens),
        "known_at": ends.where(ends > starts + LONGEST_MATCH, starts + LONGEST_MATCH),
    }
    return {name: times.dt.as_unit("us") for name, times in found.items()}


def is_called_off(sport: str, fixtures: pd.DataFrame, results: pd.DataFrame) -> np.ndarray:
    """Of fixtures with no result: whether their division's results have moved on without them."""
    due = fixtures[["division"]].assign(day=fixtures["day"] + MOST_MOVED[sport] + DAY, row=range(len(fixtures)))
    later = results[["division", "day"]].drop_duplicates().assign(found=True)
    due, later = (rows.astype({"day": "datetime64[us]", "division": "str"}).sort_values("day") for rows in (due, later))
    found = pd.merge_asof(due, later, on="day", by="division", direction="forward", tolerance=LONGEST_BREAK)
    return found.sort_values("row")["found"].notna().to_numpy()


def schedule(matches: pd.DataFrame) -> pd.DataFrame:
    """For each side, the days since its previous match, and whether that was away."""
    visits = pd.concat([matches[["day", "starts_at"]].assign(away=away) for away in (0.0, 1.0)], ignore_index=True)
    visits["team"] = pd.factorize(pd.concat([matches["a"], matches["b"]]))[0]
    before = visits.sort_values("starts_at", kind="stable").groupby("team")[["day", "away"]].shift().sort_index()
    found = {"rest": (visits["day"] - before["day"]).dt.days.to_numpy(float), "travelled": before["away"].to_numpy()}
    pairs = {name: zip("ab", np.split(values, 2), strict=True) for name, values in found.items()}
    return pd.DataFrame({f"{name}_{side}": half for name, pair in pairs.items() for side, half in pair}, matches.index)


def day_numbers(days: pd.Series) -> np.ndarray:
    return np.asarray(days.to_numpy().astype("datetime64[D]").astype(int))


def seasons(numbers: ArrayLike) -> np.ndarray:
    """Of `day_numbers`, from July to June."""
    return np.asarray((np.asarray(numbers) - 182) // 365.25)


def _earlier(one: pd.Series, other: pd.Series) -> pd.Series:
    return one.where(one < other, other)


def _utc(local: pd.Series, zone: str) -> pd.Series:
    """In the hour that the clocks repeat, the earlier moment."""
    aware = local.dt.tz_localize(zone, ambiguous=np.ones(len(local), bool), nonexistent="shift_forward")
    return pd.Series(aware.dt.tz_convert("UTC").dt.as_unit("us"))


def _minutes(time: str) -> tuple[float, float]:
    """Since midnight, and ahead of UTC: `19:45`, `7:45 PM`, `19:30-06:00`, or a spreadsheet's fraction of a day."""
    if re.fullmatch(r"0[.,](\d{3,}|5|[27]5)", time):
        return round(24 * 60 * float(time.replace(",", "."))), np.nan
    if (parts := _TIME.fullmatch(time.casefold())) is None:
        return np.nan, np.nan
    hour = int(parts["hour"]) % 12 + 12 * (parts["half"] == "p") if parts["half"] else int(parts["hour"])
    ahead = (60 * int(parts["hours"] or 0) + int(parts["minutes"] or 0)) * (-1 if parts["sign"] == "-" else 1)
    return 60 * hour + int(parts["minute"]), ahead if parts["zone"] else np.nan
