"""The arrays that hold all tennis state."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.learner import Records

# Two Kalman ratings: one from play alone, and one that also reads past closing prices.
PLAY, PRICE = 0, 1

# Decayed averages kept for each player: the days over which each fades, and the weight of its prior of zero.
AVERAGES = {
    "favour_fortnight": (15.0, 1.0),  # how far the market priced them above the rating from play
    "favour_season": (200.0, 3.0),
    "favour_career": (700.0, 3.0),
    "favour_hard": (700.0, 3.0),
    "favour_clay": (700.0, 3.0),
    "favour_grass": (1000.0, 3.0),
    "clutch": (1000.0, 30.0),  # wins, less those that their share of points deserved
    "beat_rating": (500.0, 20.0),
    "surprise": (10.0, 1.0),  # margins, less those that the rating expected
    "wins": (40.0, 3.0),
    "serve": (400.0, 5.0),  # points won on serve, less the usual share for the surface
    "returning": (400.0, 5.0),
    "aces": (700.0, 5.0),
    "double_faults": (400.0, 5.0),
    "on_tour": (300.0, 1.0),  # the share of their matches that were in tour-level main draws
    "on_clay": (1000.0, 3.0),
    "on_grass": (1000.0, 3.0),
}
LIVES, PRIORS = map(np.array, zip(*AVERAGES.values(), strict=True))
READING = np.dtype([(name, "f8") for name in AVERAGES])

# Decayed totals of games played, by the days over which each fades.
WORKLOADS = np.array([1.5, 6.0, 30.0, 200.0])

PLAYER = np.dtype(
    [
        ("day", "f8"),  # of their last result
        ("tour_day", "f8"),
        ("born", "f8"),
        ("rank", "f8"),
        ("rank_points", "f8"),
        ("country", "i8"),
        ("matches", "f8"),
        ("tour_matches", "f8"),
        ("elo", "f8", 5),  # less 1500: one per surface, then overall
        ("elo_matches", "f8", 5),
        ("sums", "f8", len(AVERAGES)),
        ("weights", "f8", len(AVERAGES)),
        ("workloads", "f8", len(WORKLOADS)),
    ]
)
OVERALL = 4

VENUE = np.dtype([("host", "i8"), ("votes", "i8"), ("pace", "f8")])

# `tour_day` counts only days on which results came, so a gap in the history is nobody's layoff.
# `covered` counts them too, but fades over a year.
TOUR = np.dtype([("day", "f8"), ("tour_day", "f8"), ("covered", "f8"), ("serve", "f8", 4), ("serve_matches", "f8", 4)])

# What was thought of a match when it was rated, from `a`'s side. The match graph's edges carry these.
NOTE = np.dtype(
    [
        *((name, "f4") for name in ("margin", "surprise", "favour", "upset", "pace", "home")),
        *((name, "f8", 2) for name in ("age", "rank", "idle", "skill")),
    ]
)


class Tables(NamedTuple):
    log: Records  # every rated result, in the order played
    notes: Records
    last: NDArray[np.int32]  # each player's latest row in the log
    players: Records
    beliefs: Records  # by player, then PLAY or PRICE
    venues: Records
    tour: Records
