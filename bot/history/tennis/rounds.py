"""The rounds of a tournament, in order, and the day on which each is usually played."""

import numpy as np
import pandas as pd

from models.tennis.events import Level

# Days after the Monday. The columns are a draw of up to 32, of up to 64, a longer event, and a Grand Slam.
_USUAL_DAYS = {
    "Q1": (-2, -2, 0, -2),
    "Q2": (-1, -1, 1, -1),
    "Q3": (0, 0, 2, 0),
    "Q4": (0, 0, 2, 0),
    "Q5": (0, 0, 2, 0),
    "ER": (0, 0, 2, 0),  # a preliminary round
    "R256": (0, 0, 2, 0),
    "R128": (0, 0, 3, 1),
    "R64": (0, 1, 5, 3),
    "R32": (1, 2, 7, 5),
    "R16": (3, 3, 9, 7),
    "RR": (3, 3, 9, 7),
    "QF": (4, 4, 10, 9),
    "SF": (5, 5, 11, 11),
    "BR": (6, 6, 13, 13),  # for third place
    "F": (6, 6, 13, 13),
}
STAGES = {name: stage for stage, name in enumerate(_USUAL_DAYS)}
ROUND_ROBIN = STAGES["RR"]
QUALIFYING = np.array([name[0] == "Q" and name != "QF" for name in STAGES])
_PLAYERS_LEFT = {"QF": 8, "SF": 4, "BR": 4, "F": 2, "RR": 0, "ER": 0}
ROUND = np.array([_PLAYERS_LEFT[name] if name in _PLAYERS_LEFT else int(name[1:]) for name in STAGES])  # Billing.round

DAY = pd.Timedelta(days=1)
TEAM_TIE_DAYS = 2  # from Friday to Sunday


def nearest_monday(days: "pd.Series[pd.Timestamp]") -> "pd.Series[pd.Timestamp]":
    return days - ((days.dt.day_of_week + 3) % 7 - 3) * DAY


def usual_days(rows: pd.DataFrame) -> "pd.Series[pd.Timestamp]":
    """From each row's `event`, `start`, `level`, `draw` and `stage`. Within an event they follow the stages."""
    stage, start = rows["stage"].to_numpy(), rows["start"]
    sizes = pd.DataFrame({"draw": np.fmax(rows["draw"], ROUND[stage]), "level": rows["level"]})
    draw, level = sizes.groupby(rows["event"]).transform("max").to_numpy().T
    length = np.select([level == Level.SLAM, (draw > 64) & (level >= Level.TOUR), draw > 32], [3, 2, 1], 0)
    # Whatever day they begin, long events and those that begin at a weekend end on a Sunday.
    monday = nearest_monday(start).where((length >= 2) | (start.dt.day_of_week >= 5), start)
    usual: pd.Series[pd.Timestamp] = monday + np.array(list(_USUAL_DAYS.values()))[stage, length] * DAY
    return usual.mask(level == Level.TEAM, start + TEAM_TIE_DAYS * DAY)


def dated_by_match(rows: pd.DataFrame, events: "pd.Series[str]") -> "pd.Series[bool]":
    """Whether an event's `day`s are days of play. Some files give every match the tournament's first day."""
    by_event = rows.groupby(events)
    return (by_event["day"].transform("nunique") > 1) | (by_event["stage"].transform("nunique") < 3)
