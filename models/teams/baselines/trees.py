"""A random forest and gradient-boosted trees on the other baselines' ratings."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from threadpoolctl import threadpool_limits

from models.scoring import Floats, Ints
from models.teams.baselines.constants import Constants
from models.teams.baselines.games import Games
from models.teams.baselines.mapping import refits, shares
from models.teams.baselines.pagerank import log_ranks
from models.teams.baselines.ratings import berrar_goals, elo_edges, pi_goals
from models.teams.baselines.tvc import FEATURES, standings

SAMPLE = 8_000  # matches for each tree of the forest
FEWEST = 100  # matches, below which a tree has nothing to split
USUAL_WEIGHT = 200  # matches' worth of the division's shares, which keep a young tree from being certain


def forest(games: Games, asked: Ints, constants: Constants) -> Floats:
    def learner(lessons: int) -> Any:
        sample = min(lessons, SAMPLE)
        return RandomForestClassifier(60, min_samples_leaf=60, max_features=0.3, max_samples=sample, random_state=0)

    return _walk(games, asked, constants, learner)


def boosted(games: Games, asked: Ints, constants: Constants) -> Floats:
    def learner(lessons: int) -> Any:
        shape = {"max_depth": 3, "min_samples_leaf": 200, "l2_regularization": 100, "max_bins": 63}
        return HistGradientBoostingClassifier(max_iter=60, early_stopping=False, random_state=0, **shape)

    return _walk(games, asked, constants, learner)


def _walk(games: Games, asked: Ints, constants: Constants, learner: Callable[[int], Any]) -> Floats:
    usual, won = shares(games, constants), games.rows["won"]
    x, found = np.column_stack([_ratings(games, constants), usual, games.rows["at_home"]]), usual[asked]
    for lessons, served in refits(games, asked):
        if len(lessons) >= FEWEST and len(np.unique(won[lessons])) == 3:
            with threadpool_limits(1):  # threads only wait for each other at this size
                said = learner(len(lessons)).fit(x[lessons], won[lessons]).predict_proba(x[asked[served]])
            found[served] += (said - found[served]) * len(lessons) / (len(lessons) + USUAL_WEIGHT)
    return found


def _ratings(games: Games, constants: Constants) -> Floats:
    pi, berrar, ranks = (rate(games, constants) for rate in (pi_goals, berrar_goals, log_ranks))
    seasons = standings(games)
    moved = seasons[..., FEATURES.index("promoted")] - seasons[..., FEATURES.index("relegated")]
    edges = [pair @ [1, -1] for pair in (pi, berrar, ranks, moved)]
    return np.column_stack([elo_edges(games, constants), *edges, berrar, berrar.sum(axis=1)])
