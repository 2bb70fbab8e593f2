"""How long each team has rested before a match that the user names."""

from collections import defaultdict
from datetime import date
from typing import TYPE_CHECKING

from models.sport import Sport

if TYPE_CHECKING:
    import pandas as pd

    from models.history import History

Visits = dict[str, list[tuple[date, bool]]]  # by team: each match's day, and whether it was away


def needs_rest(sport: Sport) -> bool:
    return "rest_a" in sport.details


def visits_in(*tables: "pd.DataFrame") -> Visits:
    visits: Visits = defaultdict(list)
    for table in filter(len, tables):
        for day, a, b in zip(table["day"].dt.date, table["a"].tolist(), table["b"].tolist(), strict=True):
            visits[a].append((day, False))
            visits[b].append((day, True))
    return dict(visits)


def latest_visits(history: "History") -> Visits:
    matches = history.matches
    last = ~matches["a"].duplicated(keep="last") | ~matches["b"].duplicated(keep="last")
    return visits_in(matches[last], history.fixtures)


def rest_details(teams: tuple[str, str], day: date, *schedules: Visits) -> dict[str, str]:
    details: dict[str, str] = {}
    for side, team in zip("ab", teams, strict=True):
        if earlier := [visit for visits in schedules for visit in visits.get(team, ()) if visit[0] < day]:
            last, away = max(earlier)
            details |= {f"rest_{side}": str((day - last).days), f"travelled_{side}": str(int(away))}
    return details
