"""Rating tables from the imported history, as `fairline ratings` has them. This runs in a child process."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

from msgspec import Struct

from bot.history import store
from models.sport import family

if TYPE_CHECKING:
    from bot.forecasting.predictor import Past

TOP = 50
ON_ELO = "On Elo's scale, in order of rating less its deviation."
IN_GOALS = "In goals a match, against the division's average side."


class Table(Struct):
    """Each row is a name, its rating and further figures."""

    title: str
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]
    meaning: str


class Ratings(Struct):
    sports: list[str]
    sport: str = ""
    known_to: datetime | None = None
    tables: list[Table] = []


async def ratings(home: Path, sport: str, moment: datetime | None) -> Ratings:
    """As at `moment`, so that a playback is not shown its future."""
    if not (sports := list(store.read_manifest(home).sports)):
        return Ratings([])
    sport = sport if sport in sports else sports[0]
    past = _past(home, sport, store.edition(home, sport))
    end = past.about.reached + timedelta(seconds=1)
    moment = max(min(moment or end, end), past.about.began)
    return Ratings(sports, sport, moment, TABLES[family(sport)](past, moment))


@lru_cache(1)
def _past(home: Path, sport: str, _edition: object) -> "Past":
    from bot.forecasting.predictor import Past

    return Past(home, sport)


def _tennis(past: "Past", moment: datetime) -> list[Table]:
    from models.tennis.events import Surface
    from models.tennis.standings import standings
    from models.tennis.state import TennisState

    state, tables = cast(TennisState, past.state_at(moment)), []
    for surface in (Surface.HARD, Surface.CLAY, Surface.GRASS):
        rows: list[tuple[str, ...]] = [
            (own.player, str(it.rating), str(it.deviation), f"{it.form:+}", f"{it.surface:+}", str(it.elo))
            for own in standings(state, past.about.names, surface, moment)[:TOP]
            for it in [own.rating]
        ]
        tables.append(Table(surface.name.title(), ("Player", "Rating", "±", "Form", "Surface", "Elo"), rows, ON_ELO))
    return tables


def _teams(past: "Past", moment: datetime) -> list[Table]:
    from models.teams.gazetteer import Gazetteer
    from models.teams.standings import standings
    from models.teams.state import TeamState

    gazetteer, tables = Gazetteer.read(past.about.gazetteer), []
    state, since = cast(TeamState, past.state_at(moment)), moment - timedelta(days=365)
    for division, table in sorted(standings(state, past.about.names, since).items()):
        rows: list[tuple[str, ...]] = [
            (own.team, f"{it.strength:+.2f}", *(f"{figure:.2f}" for figure in (it.deviation, it.scores, it.concedes)))
            for own in table
            for it in [own.rating]
        ]
        tables.append(
            Table(gazetteer.named(division).code, ("Team", "Strength", "±", "Scores", "Concedes"), rows, IN_GOALS)
        )
    return tables


TABLES: dict[str, Callable[["Past", datetime], list[Table]]] = {"tennis": _tennis, "teams": _teams}
