"""How far `tune` may move the constants of the tennis ratings, and how each candidate is scored."""

from functools import lru_cache

import numpy as np
import pandas as pd
from msgspec import structs

from models.history import History
from models.scoring import Floats
from models.sport import Range
from models.tennis import learning, records
from models.tennis.kalman import Constants
from models.tennis.recipe import Recipe
from models.tennis.state import CONSTANTS, TennisState
from models.tuning import ranges

PRICE_SHARE = 0.5  # results alone are too noisy to settle eighty constants

# All others are scales, which may grow or shrink by a factor.
_LIMITS = {
    "points_per_game": (0.2, 0.8),
    "noise_power": (0.4, 1.4),
    "peak_age": (24.0, 36.0),
    "clay_on_grass": (0.0, 1.0),
    "five_sets": (1.0, 1.6),
}


class RatingSearch:
    trials = 1000
    measure = "The two ratings' mean log loss, on targets that are half the result and half the closing price"

    def __init__(self, history: History, recipe: Recipe) -> None:
        matches = history.matches
        rated = matches[matches["status"].isin(records.RATED) & (matches["result"] != "")]
        self._state, self._match_ids = TennisState(recipe.ratings), pd.Index(rated["match_id"])
        self._state.catch_up(rated)
        self._targets = records.targets(self._state.log, PRICE_SHARE)
        self._log_odds = lru_cache(8)(self._rerate)  # a trial moves one rating, so the other is already known

    def ranges(self, start: Recipe) -> dict[str, Range]:
        play, price = (ranges(f"ratings.{k}.", structs.asdict(own), 5, _LIMITS) for k, own in enumerate(start.ratings))
        return play | price

    def losses(self, recipe: Recipe, matches: pd.DataFrame) -> Floats:
        rows = self._match_ids.get_indexer(pd.Index(matches["match_id"]))
        z = np.array([self._log_odds(kind, own, int(rows.max()) + 1)[rows] for kind, own in enumerate(recipe.ratings)])
        return np.asarray((np.logaddexp(0, z) - self._targets[rows] * z).mean(axis=0))

    def _rerate(self, kind: int, constants: Constants, end: int) -> Floats:
        return learning.rerate(self._state.tables, end, kind, np.array([structs.astuple(constants)], CONSTANTS)[0])
