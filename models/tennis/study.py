"""Fits the ensemble to a history, and forecasts that history's matches as each stood when it opened."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

import numpy as np
import pandas as pd

from models.events import MATCH, Market
from models.history import History
from models.logistic import chances
from models.scoring import Floats
from models.stack import TILT, Card
from models.stacking import Target, cross_fit, fit_stack, forecast_table, lessons, recency
from models.tennis import records
from models.tennis.ensemble import Ensemble, Slate
from models.tennis.recipe import Recipe
from models.tennis.state import TennisState


class TennisStudy:
    def __init__(self, history: History, recipe: Recipe) -> None:
        self.recipe = recipe
        self.state = TennisState(recipe.ratings)
        asked = history.matches[history.matches["headline"]].sort_values(["opens_at", "match_id"])
        features = self.state.pass_through(history.matches, asked)
        self._matches = history.matches[["headline", "status", "known_at"]]
        self._rows, self._match_ids = asked.index, pd.Index(asked["match_id"])
        graphs = lru_cache(53 * (recipe.years + 1))(self.state.graph)  # enough for one fit and the year after it
        self._slate = Slate(records.questions(asked, self.state.roster), features, graphs)

    def fit(self, cutoff: datetime) -> tuple[Ensemble, pd.DataFrame]:
        recipe = self.recipe
        rows = np.flatnonzero(lessons(self._matches, cutoff, recipe)[self._rows])
        slate = self._slate.only(rows)
        weight, shares = recency(slate.records["day"], recipe), (recipe.price_share, recipe.graph_price_share, 0)
        target, for_graph, results = (Target(records.targets(slate.records, share), weight) for share in shares)
        fitted = fit_stack(slate.inputs(), target, for_graph, results, recipe)
        tilt, by_tilt = self._fit_tilt(slate, fitted.odd, fitted.unseen, results)
        card = Card(format=1, features=Ensemble.features, cutoff=cutoff, matches=len(rows), recipe=recipe)
        model = Ensemble(card, fitted.parts | {TILT: {"weights": tilt}})
        return model, self._table(rows, {"ensemble": fitted.unseen, TILT: by_tilt})

    def forecasts(self, model: Ensemble, match_ids: Sequence[str], market: Market = MATCH) -> pd.DataFrame:
        rows = self._match_ids.get_indexer(pd.Index(match_ids))
        if (rows < 0).any():
            raise KeyError("only headline matches are described")
        return self._table(rows, model.log_odds(self._slate.only(rows)))

    def _table(self, rows: np.ndarray, log_odds: dict[str, Floats]) -> pd.DataFrame:
        slate, tilts = self._slate.only(rows), log_odds.pop(TILT)[:, None] * [0.5, -0.5]
        by_model = {model: chances(z[:, None] * [1, -1]) for model, z in log_odds.items()}
        uncertainty = slate.uncertainty(self.recipe)
        return forecast_table(self._match_ids[rows], MATCH, by_model, tilts, uncertainty, slate.doubts())

    def _fit_tilt(self, slate: Slate, odd: Floats, forecast: Floats, results: Target) -> tuple[Floats, Floats]:
        """What still predicts the result once its closing price and the forecast are both allowed for."""
        close = slate.records["close"].astype(float)
        price = np.nan_to_num(np.log(close / (1 - close)))
        known = [price, (forecast - price) / slate.uncertainty(self.recipe) ** 2]
        priced = Target(results.share, results.weight * ~np.isnan(close))
        fit = cross_fit(slate.records["day"], known, odd, priced, self.recipe.tilt_ridge)
        return fit.whole[len(known) :], fit.unseen_rest
