"""How much each past match counts in a player's averages."""

from itertools import combinations
from math import inf
from typing import NamedTuple

import numpy as np

from models.learner import Records
from models.tennis.events import Surface

SurfaceWeights = tuple[tuple[float, ...], ...]  # by the surface to be played on, then that of the past match

FEWEST_MATCHES = 10  # on a surface, for a player's share of wins there to mean something
FEWEST_PLAYERS = 10


def _weights(matrix: object) -> SurfaceWeights:
    return tuple(map(tuple, np.asarray(matrix, dtype=float).tolist()))


ANY_SURFACE = _weights(np.ones((len(Surface), len(Surface))))
SAME_SURFACE = _weights(np.eye(len(Surface)))


class Settings(NamedTuple):
    """The defaults are Sipko's. Give floats for floats: a kernel compiles afresh for each mix of types."""

    surfaces: SurfaceWeights
    discount: float = 0.8  # a year
    common_opponents: bool = True  # else every past match counts
    # He gives each common opponent an equal say. This gives more to those whom both have met often and lately.
    weigh_opponents: bool = False
    horizon: float = inf  # days
    most_uncertainty: float = 1.0  # above this, the features that rest on few observations are dropped


def surface_correlations(results: Records) -> SurfaceWeights:
    """Eq. 3.3: how players' shares of wins on one surface go with those on another.

    Pass matches of one level, since a share of wins means something else at each. A pair of surfaces that too few
    players have in common gets the mean of the other pairs.
    """
    played, won = np.zeros((2, len(Surface), results["player"].max(initial=0) + 1))
    for side in (0, 1):
        where = (results["surface"], results["player"][:, side])
        np.add.at(played, where, 1)
        np.add.at(won, where, results["winner"] == side)
    shares, regular = won / np.maximum(played, 1), played >= FEWEST_MATCHES
    matrix = np.full((len(Surface), len(Surface)), np.nan)
    for one, other in combinations(Surface, 2):
        both = shares[[one, other]][:, regular[one] & regular[other]]
        if both.shape[1] >= FEWEST_PLAYERS and both.std(axis=1).all():
            matrix[one, other] = matrix[other, one] = max(np.corrcoef(both)[0, 1], 0)
    matrix[np.isnan(matrix)] = 1 if np.isnan(matrix).all() else np.nanmean(matrix)
    np.fill_diagonal(matrix, 1)
    return _weights(matrix)


# `surface_correlations` of ATP tour-level matches before 2015: hard, clay, grass, carpet.
MEASURED_SURFACES = (
    (1.0, 0.40, 0.62, 0.54),
    (0.40, 1.0, 0.33, 0.18),
    (0.62, 0.33, 1.0, 0.45),
    (0.54, 0.18, 0.45, 1.0),
)
# Faster than Sipko's own, and a better forecaster of 2011-2014.
DEFAULT = Settings(MEASURED_SURFACES, discount=0.6, weigh_opponents=True, horizon=1100.0)
