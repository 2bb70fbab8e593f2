"""All that is known of one country's teams and divisions, as the arrays that the kernels change."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.days import YEAR
from models.kernel import Record, kernel
from models.learner import Records
from models.teams.kalman import RATINGS, Absence, Floats

# What each match says of a team beyond what was expected, kept as means that fade over so many matches.
SURPRISES = (
    *("expected", "price", "move", "handicap", "goals", "result", "half_time"),
    *("shots", "on_target", "corners", "red_cards", "ground", "ground_goals", "draws", "total", "priced"),
)
MEMORIES = (1.0, 4.0, 15.0, 60.0, 200.0)

SUMMER = 45.0  # days without a match
LONGEST_BREAK = 120.0  # a longer one in a whole country is a gap in the history, and nobody's absence
GONE = 500.0
QUORUM = 4  # teams
LATE = 12  # the power of `progress` that marks a season's closing weeks

# A place is a team's or a division's. A team's last match is timed by `clock`, and a division's by `day`.
# A division's `played` is the most that any of its teams has this season.
PLACE = np.dtype(
    [
        *((name, "f8") for name in ("day", "clock", "born", "matches", "season", "played", "length", "points", "tier")),
        ("moved", "f8"),  # tiers up, at the start of this season
        ("arrivals", "f8", 2),  # in a division this season, from below and from above
        ("division", "i8"),
        ("overtime", "f8"),  # whether its last match went past regulation
        ("trip", "f8"),  # away matches in a row
        ("load", "f8"),  # matches lately
        ("surprises", "f8", (len(MEMORIES), len(SURPRISES))),
    ]
)
# By home side, then visitor: fading means of how the market priced the pairing beyond the ratings.
PAIRING = np.dtype([("price", "f4"), ("draws", "f4"), ("goals", "f4"), ("day", "f4")])


class Country(NamedTuple):
    size: NDArray[np.int64]  # one number: the places in use
    clock: Floats  # the day of the last result, and the days that have passed here without a gap in the history
    places: Records
    pairings: Records
    means: Floats  # by rating, then place
    covs: Floats


def empty(room: int = 0) -> Country:
    return Country(
        np.zeros(1, np.int64),
        np.zeros(2),
        np.zeros(room, PLACE),
        np.zeros((room, room), PAIRING),
        np.zeros((RATINGS, room)),
        np.zeros((RATINGS, room, room)),
    )


def with_room(country: Country, places: int) -> Country:
    if places <= len(country.places):
        return country
    larger = empty(places + 8)
    for old, new in zip(country, larger, strict=True):
        new[tuple(map(slice, old.shape))] = old
    return larger


@kernel
def clock(country: Country, day: float) -> float:
    return float(country.clock[1] + min(day - country.clock[0], LONGEST_BREAK))


@kernel
def idle_days(country: Country, team: Record, day: float) -> float:
    return float(clock(country, day) - team.clock if team.matches else np.inf)


@kernel
def absence(country: Country, match: Record, side: int) -> Absence:
    team: Record = country.places[match.team[side]]
    idle = idle_days(country, team, match.day)
    new, moved = idle > GONE, int(team.tier - match.tier) if team.division != match.division else 0
    size = country.size[0] if new or moved or idle > SUMMER else 0
    peers = _peers(country, match, side, size, GONE / 2)
    # After a gap in one division's history, its old members still say how strong it is.
    founder = len(peers) < QUORUM and country.places[match.division]["length"] > 0
    if founder:
        peers = _peers(country, match, side, size, np.inf)
    return Absence(min(idle, GONE) / YEAR, new, founder, idle > SUMMER, moved, peers)


@kernel
def _peers(country: Country, match: Record, side: int, size: int, longest_idle: float) -> NDArray[np.int64]:
    """Those who start a division together are not yet each other's, so that none starts below another."""
    peers, count = np.empty(size, np.int64), 0
    for place in range(size):
        peer: Record = country.places[place]
        settled = peer.matches > 2 and idle_days(country, peer, match.day) < longest_idle
        if peer.division == match.division and place != match.team[side] and (settled or longest_idle == np.inf):
            peers[count], count = place, count + 1
    return peers[:count]


@kernel
def progress(division: Record, day: float) -> float:
    """How much of the season is played, going by the length of the last."""
    played = 0.0 if new_season(division, day) else division.played
    return float(min(played / division.length, 1.0) if division.length else 0.5)


@kernel
def new_season(division: Record, day: float) -> bool:
    """No file is sure to name the season, so a break ends one that has run about as long as the last."""
    idle, share = day - division.day, division.played / division.length if division.length else 0.85
    return bool(idle > 150 or (idle > SUMMER - 10 and share >= 0.85) or (idle > 20 and share > 1.15))
