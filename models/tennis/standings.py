"""The Kalman rating as people read ratings: on Elo's scale, where 400 points are odds of ten to one."""

from datetime import date, datetime, timedelta
from math import log, sqrt
from typing import TYPE_CHECKING

from msgspec import Struct

from models.kernel import Record
from models.tennis.events import Billing, Surface
from models.tennis.state import TennisState
from models.tennis.tables import PRICE

if TYPE_CHECKING:
    from models.history import History

ACTIVE = timedelta(days=365)
POINTS, MIDDLE = 400 / log(10), 1500


class Rating(Struct):
    rating: int
    deviation: int  # one standard deviation
    form: int  # the parts of the rating that come from recent form and from the surface
    surface: int
    elo: int  # classic Elo, for comparison


class Standing(Struct):
    player: str
    rating: Rating


class Outing(Struct):
    day: date
    tournament: str
    surface: str
    opponent: str
    outcome: str
    rating: Rating  # going into the match


def _rating(state: TennisState, profile: Record) -> Rating:
    unit, form = state.ratings[PRICE].scale * POINTS, profile["form"] + profile["week_form"]
    return Rating(
        rating=round(MIDDLE + unit * float(profile["skill"] + form + profile["surface_fit"])),
        deviation=round(unit * sqrt(profile["price_spread"])),
        form=round(unit * float(form)),
        surface=round(unit * float(profile["surface_fit"])),
        elo=round(MIDDLE + POINTS * float(profile["elo"])),
    )


def standings(state: TennisState, names: dict[str, str], surface: Surface, at: datetime) -> list[Standing]:
    """Of those who played in the past year. Sorted a deviation below the rating, so one good week tops no table."""
    players = state.active(at - ACTIVE)
    profiles = state.survey(players, Billing(surface=surface), at)
    table = [Standing(names[player], _rating(state, own)) for player, own in zip(players, profiles, strict=True)]
    return sorted(table, key=lambda row: (row.rating.deviation - row.rating.rating, row.player))


def career(state: TennisState, history: "History", player: str, before: datetime) -> list[Outing]:
    """`state` is new, and learns the history on the way."""
    matches = history.matches[history.matches["known_at"] < before]
    own = matches[(matches["a"] == player) | (matches["b"] == player)].sort_values(["opens_at", "match_id"])
    outings, names = [], history.competitors["name"]
    for match, pair in zip(own.to_dict("records"), state.pass_through(matches, own).profiles, strict=True):
        me, rival = ("a", "b") if match["a"] == player else ("b", "a")
        verdict = ("won" if match["result"] == me else "lost") if match["result"] else ""
        outcome = verdict if match["status"] == "completed" else f"{verdict} ({match['status']})".strip()
        surface, rating = Surface(match["surface"]).name.lower(), _rating(state, pair[int(me == "b")])
        outings.append(Outing(match["day"].date(), match["tournament"], surface, names[match[rival]], outcome, rating))
    return outings
