"""How far `tune` may move the constants of the two ratings of strength, and how each candidate is scored."""

from functools import lru_cache

import numpy as np
import pandas as pd
from msgspec import structs

from models.history import History
from models.scoring import Floats
from models.sport import Range
from models.teams import country, records
from models.teams.kalman import PLAY, PRICE
from models.teams.learning import rerate
from models.teams.recipe import Constants, Recipe
from models.teams.state import as_records, rated
from models.teams.study import winners
from models.tuning import ranges

PRICE_SHARE = 0.8  # results alone are too noisy to settle forty constants
_LIMITS = dict.fromkeys(("summer_pull", "move_pull"), (0.0, 1.0))


class RatingSearch:
    trials = 500
    measure = "The two ratings' mean log loss on who wins, with targets that are mostly the closing price"

    def __init__(self, history: History, recipe: Recipe) -> None:
        matches, roster = history.matches[rated(history.matches)], records.Roster()
        log, asked = records.from_table(matches, roster), matches.sort_values(["opens_at", "match_id"])
        self._asked, self._match_ids = records.from_table(asked, roster, asked=True), pd.Index(asked["match_id"])
        self._countries = [
            (len(places), log[log["country"] == number], np.flatnonzero(self._asked["country"] == number))
            for number, places in enumerate(roster.values())
        ]
        self._target = winners(self._asked, PRICE_SHARE, np.ones(len(asked)))
        self._log_odds = lru_cache(8)(self._rerate)  # a trial moves one rating, so the other is already known

    def ranges(self, start: Recipe) -> dict[str, Range]:
        play, price = (ranges(f"ratings.{k}.", structs.asdict(start.ratings[k]), 5, _LIMITS) for k in (PLAY, PRICE))
        return play | price

    def losses(self, recipe: Recipe, matches: pd.DataFrame) -> Floats:
        rows = self._match_ids.get_indexer(pd.Index(matches["match_id"]))
        z = np.array([self._log_odds(kind, recipe.ratings[kind])[rows] for kind in (PLAY, PRICE)])
        share, weight = self._target
        return np.asarray(weight[rows] * (np.logaddexp(0, z) - share[rows] * z).mean(axis=0))

    def _rerate(self, kind: int, constants: Constants) -> Floats:
        found, own = np.empty(len(self._asked)), as_records(constants)[0]
        for places, log, rows in self._countries:
            found[rows] = rerate(country.empty(places), log, self._asked[rows], kind, own)
        return found
