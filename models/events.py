"""What every sport has in common: fixtures, their markets, results and forecasts."""

from datetime import datetime
from enum import StrEnum
from math import nan

from msgspec import Struct

# Keyed by outcome ("a", "draw", "b"), so that a side is never taken from its position.
Probabilities = dict[str, float]

Pair = tuple[float, float]  # `a`'s, then `b`'s
UNKNOWN: Pair = (nan, nan)


class Event(Struct, frozen=True, kw_only=True):
    """Both times are aware UTC. A decision sees only events whose `known_at` has passed."""

    happened_at: datetime
    known_at: datetime


class Market(Struct, frozen=True):
    """`name` states what settles it: "match", "90 minutes", "regulation"."""

    name: str
    outcomes: tuple[str, ...]


MATCH = Market("match", ("a", "b"))


class Fixture(Event, frozen=True, kw_only=True):
    """A match still to be played. `a` and `b` are competitor ids."""

    match_id: str
    sport: str
    league: str
    starts_at: datetime
    a: str
    b: str
    a_name: str
    b_name: str
    markets: tuple[Market, ...] = (MATCH,)
    doubt: str = ""  # why its forecast must not move a stake, as when a name is unknown

    @property
    def title(self) -> str:
        return f"{self.a_name} v {self.b_name}"


class Status(StrEnum):
    COMPLETED = "completed"
    RETIRED = "retired"  # or disqualified: play began and one side advances
    WALKOVER = "walkover"
    ABANDONED = "abandoned"


class Result(Event, frozen=True, kw_only=True):
    """How a match ended. `happened_at` is the end of play, also in a correction, which has a higher `revision`."""

    match_id: str
    sport: str
    a: str
    b: str
    status: Status
    winners: dict[str, str]  # market name -> winning outcome; a market left out has no winner
    periods: int = 0  # sets or periods completed, which decides whether bets stand after a retirement
    minutes: int = 0  # played before an abandonment
    revision: int = 0
    rated: bool = True  # False if it only settles bets, as when the history has rated it already
    undecided: tuple[str, ...] = ()  # markets that its source cannot decide, whose bets stay open


class Forecast(Event, frozen=True, kw_only=True):
    """The model's view of one market, made without seeing its odds."""

    match_id: str
    market: str
    probabilities: Probabilities
    uncertainty: float  # standard deviation of the log-odds
    # Log-weights by outcome: how far past prices have erred in matches like this one, beyond what the forecast shows.
    tilt: dict[str, float] = {}
    doubt: str = ""  # why this forecast must not move a stake, such as stale history

    def __post_init__(self) -> None:
        chances = self.probabilities.values()
        if not (min(chances) > 0 and abs(sum(chances) - 1) < 1e-6):
            raise ValueError(f"not a probability distribution: {self.probabilities}")
