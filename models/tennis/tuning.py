"""What `tune` may change in a tennis recipe, how far, and how each candidate is scored."""

from copy import copy
from functools import lru_cache

import numpy as np
import pandas as pd
from msgspec import structs

from models.errors import UserError
from models.history import History
from models.scoring import Floats, log_losses
from models.sport import Range, Search
from models.tennis import learning, records
from models.tennis.kalman import Constants
from models.tennis.recipe import Recipe
from models.tennis.state import CONSTANTS, TennisState
from models.tennis.study import TennisStudy

PRICE_SHARE = 0.5  # results alone are too noisy to settle eighty constants
REFIT_AFTER = pd.Timedelta(days=366)

# All others are scales, which may grow or shrink by a factor.
_LIMITS = {
    "points_per_game": (0.2, 0.8),
    "noise_power": (0.4, 1.4),
    "peak_age": (24.0, 36.0),
    "clay_on_grass": (0.0, 1.0),
    "five_sets": (1.0, 1.6),
    "price_share": (0.0, 0.9),
    "graph_price_share": (0.0, 0.9),
    "layers": (2, 4),
}


def _ranges(prefix: str, values: dict[str, float], factor: float) -> dict[str, Range]:
    """Each holds the present value. A zero switches something off, and stays."""
    ranges = {}
    for name, value in values.items():
        if value > 0:
            low, high = _LIMITS.get(name, (value / factor, value * factor))
            ranges[prefix + name] = Range(min(low, value), max(high, value), log=name not in _LIMITS)
    return ranges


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
        play, price = (_ranges(f"ratings.{kind}.", structs.asdict(own), 5) for kind, own in enumerate(start.ratings))
        return play | price

    def losses(self, recipe: Recipe, matches: pd.DataFrame) -> Floats:
        rows = self._match_ids.get_indexer(pd.Index(matches["match_id"]))
        z = np.array([self._log_odds(kind, own, int(rows.max()) + 1)[rows] for kind, own in enumerate(recipe.ratings)])
        return np.asarray((np.logaddexp(0, z) - self._targets[rows] * z).mean(axis=0))

    def _rerate(self, kind: int, constants: Constants, end: int) -> Floats:
        return learning.rerate(self._state.tables, end, kind, np.array([structs.astuple(constants)], CONSTANTS)[0])


class NetworkSearch:
    trials = 15
    measure = "The ensemble's walk-forward log loss"

    def __init__(self, history: History, recipe: Recipe) -> None:
        self._study = TennisStudy(history, recipe)

    def ranges(self, start: Recipe) -> dict[str, Range]:
        own = {name: getattr(start, name) for name in ("ridge", "half_life", "price_share", "graph_price_share")}
        # More nets are never worse, only slower, so there is nothing to find.
        bag = {name: value for name, value in structs.asdict(start.bag).items() if name != "nets"}
        return _ranges("", own, 3) | _ranges("bag.", bag, 2) | _ranges("gnn.", structs.asdict(start.gnn), 2)

    def losses(self, recipe: Recipe, matches: pd.DataFrame) -> Floats:
        """Fits are slow, so there is one at the start, and another half way if that is over a year."""
        study, opens, losses = copy(self._study), matches["opens_at"], np.empty(len(matches))
        study.recipe = recipe  # the features depend only on the ratings, which this search leaves alone
        late = ((opens > opens.median()) & (opens.max() - opens.min() > REFIT_AFTER)).to_numpy()
        for rows in filter(np.any, (~late, late)):
            model, _ = study.fit(opens[rows].min().to_pydatetime())
            table = study.forecasts(model, matches["match_id"][rows].tolist())
            p = table.loc[table["model"] == "ensemble", ["a", "b"]].to_numpy()
            losses[rows] = log_losses(p, (matches["result"][rows] == "b").to_numpy(int))
        return losses


def search(history: History, recipe: Recipe, what: str) -> Search:
    if what not in ("ratings", "networks"):
        raise UserError(f"There is nothing called {what!r} to tune. Choose from: ratings, networks.")
    return RatingSearch(history, recipe) if what == "ratings" else NetworkSearch(history, recipe)
