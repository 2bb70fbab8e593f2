"""Matches as rows of a structured array, and the numbers by which the kernels know teams and divisions."""

from collections.abc import Sequence
from datetime import datetime
from math import isnan, nan
from typing import TYPE_CHECKING

import numpy as np
from msgspec import structs

from models.days import days, days_of
from models.errors import UserError
from models.learner import Records
from models.teams.events import MONEYLINE, Billing, Play, TeamResult

if TYPE_CHECKING:
    import pandas as pd

PLACES = 2048  # teams and divisions in one country, whose ratings share a covariance matrix
NOBODY = 0  # the place of one that has no result yet

_BILLED = ("tier", "neutral", "rest", "travelled")
_FACTS = {name: getattr(Billing(), name) for name in _BILLED} | structs.asdict(Play())
_UNPLAYED = structs.astuple(Play())

RECORD = np.dtype(
    [
        ("day", "f8"),  # when a result happened, or when a fixture is forecast
        ("country", "i4"),
        ("division", "i4"),  # this and the teams are places within the country
        ("team", "i4", 2),
        ("won", "f4"),  # 1 for `a`, -1 for `b`, 0 for a draw that stood
        *((name, "f4", np.shape(default)) for name, default in _FACTS.items()),
    ],
    align=True,
)
_SIGNS = {"a": 1.0, "draw": 0.0, "b": -1.0}


class Roster(dict[str, dict[str, int]]):
    """By country, the place of each team and division. Only results add to it."""

    def enrol(self, country: str, division: str, a: str, b: str) -> tuple[int, int, int, int]:
        places = self.setdefault(country, {"": NOBODY})
        for name in (_marked(division), a, b):
            places.setdefault(name, len(places))
        if len(places) > PLACES:
            raise UserError(f"{country} has more than the limit of {PLACES:,} teams. Split it into countries.")
        return self.find(country, division, a, b)

    def find(self, country: str, division: str, a: str, b: str) -> tuple[int, int, int, int]:
        """An unknown country is -1."""
        if (places := self.get(country)) is None:
            return -1, NOBODY, NOBODY, NOBODY
        number = list(self).index(country)
        return number, places.get(_marked(division), NOBODY), places.get(a, NOBODY), places.get(b, NOBODY)

    def name(self, country: int, place: int) -> str:
        """A team's id, or a division's name."""
        return list(list(self.values())[country])[place].removeprefix(_marked(""))


def _marked(division: str) -> str:
    return f"division {division}"


def from_table(matches: "pd.DataFrame", roster: Roster, asked: bool = False) -> Records:
    """Rows of `History.matches`, dated when their results were known, or if `asked`, when they are forecast."""
    records, number = np.zeros(len(matches), RECORD), roster.find if asked else roster.enrol
    names = (matches[name].tolist() for name in ("country", "division", "a", "b"))
    places = np.reshape(list(map(number, *names)), (-1, 4))
    records["country"], records["division"], records["team"] = places[:, 0], places[:, 1], places[:, 2:]
    records["day"] = days_of(matches["opens_at" if asked else "known_at"])
    records["won"] = matches["result"].map(_SIGNS)
    for name in _FACTS:
        records[name] = matches[[f"{name}_a", f"{name}_b"] if RECORD[name].shape else name].to_numpy()
    return records


def from_result(result: TeamResult, roster: Roster) -> Records:
    billing, (own, other) = result.billing, result.play.goals
    in_time = nan if isnan(own + other) else (own > other) - (own < other)
    won = _SIGNS.get(result.winners.get(MONEYLINE.name, ""), in_time)
    places = roster.enrol(billing.country, billing.division, result.a, result.b)
    return _record(result.happened_at, places, won, billing, structs.astuple(result.play))


def question(at: datetime, a: str, b: str, billing: Billing, roster: Roster) -> Records:
    return _record(at, roster.find(billing.country, billing.division, a, b), nan, billing, _UNPLAYED)


def _record(at: datetime, places: Sequence[int], won: float, billing: Billing, play: Sequence[object]) -> Records:
    billed = (getattr(billing, name) for name in _BILLED)
    return np.array([(days(at), places[0], places[1], tuple(places[2:]), won, *billed, *play)], RECORD)
