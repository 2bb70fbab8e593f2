"""Fits the ensemble to a history, and forecasts that history's matches as each stood when it opened."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from msgspec import structs

from models.bag import BagSettings, train_bag
from models.events import Status
from models.history import History
from models.logistic import chances, fit_logistic
from models.saved import Arrays
from models.scoring import Floats
from models.tennis import gnn, inputs, records
from models.tennis.ensemble import FEATURES, GNNS, TILT, Card, Ensemble, Slate, scaled
from models.tennis.graph import refreshed
from models.tennis.kalman import YEAR
from models.tennis.recipe import Recipe
from models.tennis.state import TennisState

WARM_UP = timedelta(days=90)  # until then the ratings know too little to learn from
FOLDS = 5
PLENTY = 25_000  # training matches, for which the bag's weight decay is chosen
STACK_PRIOR, STACK_RIDGE = np.array([0.35, 0.55, 0.1]), 300.0


def lessons(matches: pd.DataFrame, cutoff: datetime, recipe: Recipe) -> "pd.Series[bool]":
    """Which rows a model with this cut-off trains on."""
    known = matches["known_at"]
    recent = known >= max(known.min() + WARM_UP, cutoff - timedelta(days=YEAR * recipe.years))
    return matches["headline"] & (matches["status"] == Status.COMPLETED) & recent & (known < cutoff)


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
        """Each member also forecasts every training match without having seen it. The stack is fitted on those."""
        recipe = self.recipe
        rows = np.flatnonzero(lessons(self._matches, cutoff, recipe)[self._rows])
        slate = self._slate.only(rows)
        weight = 0.5 ** ((slate.records["day"].max() - slate.records["day"]) / YEAR / recipe.half_life)
        weight /= weight.mean()
        target, anchor = records.targets(slate.records, recipe.price_share), slate.lead("price_rating")

        odd, even = inputs.matrices(slate.features)
        scales = _scales(odd, even)
        odd, even = scaled(scales, odd, even)
        # The linear member starts from the rating, and must be persuaded of everything else.
        linear = _cross_fit(slate, [anchor], odd, target, weight, recipe.ridge)
        bag, by_bag = train_bag(odd, even, anchor, target, weight, _bag_for(recipe, len(rows)), recipe.seed)
        gnns, by_gnn = self._fit_gnns(slate, weight)

        members = np.column_stack(
            [(linear.unseen * np.column_stack([anchor, odd])).sum(axis=1), anchor + by_bag, by_gnn]
        )
        stack = fit_logistic(members, target, weight, STACK_PRIOR, STACK_RIDGE)
        # Calibrated on results alone, so that it is not left with the market's biases.
        stack *= fit_logistic((members @ stack)[:, None], records.targets(slate.records, 0), weight, np.ones(1), 100.0)
        tilt, by_tilt = self._fit_tilt(slate, odd, members @ stack, weight)

        card = Card(format=1, features=FEATURES, cutoff=cutoff, matches=len(rows), recipe=recipe)
        lines = {name: {"weights": own} for name, own in (("linear", linear.whole), ("stack", stack), (TILT, tilt))}
        model = Ensemble(card, {"scales": scales, "bag": bag, **gnns, **lines})
        return model, self._table(rows, {"ensemble": members @ stack, TILT: by_tilt})

    def forecasts(self, model: Ensemble, match_ids: Sequence[str]) -> pd.DataFrame:
        rows = self._match_ids.get_indexer(pd.Index(match_ids))
        if (rows < 0).any():
            raise KeyError("only headline matches are described")
        return self._table(rows, model.log_odds(self._slate.only(rows)))

    def _table(self, rows: np.ndarray, log_odds: dict[str, Floats]) -> pd.DataFrame:
        slate, tilt = self._slate.only(rows), log_odds.pop(TILT) / 2
        shared = {
            "uncertainty": slate.uncertainty(self.recipe),
            "tilt_a": tilt,
            "tilt_b": -tilt,
            "doubt": slate.doubts(),
        }
        return pd.concat(
            pd.DataFrame(
                {"match_id": self._match_ids[rows], "model": model, "a": chances(z), "b": chances(-z)} | shared
            )
            for model, z in log_odds.items()
        ).reset_index(drop=True)

    def _fit_tilt(self, slate: Slate, odd: Floats, forecast: Floats, weight: Floats) -> tuple[Floats, Floats]:
        """What still predicts the result once its closing price and the forecast are both allowed for."""
        close = slate.records["close"].astype(float)
        price = np.nan_to_num(np.log(close / (1 - close)))
        known = [price, (forecast - price) / slate.uncertainty(self.recipe) ** 2]
        won, priced = records.targets(slate.records, 0), ~np.isnan(close)
        fit = _cross_fit(slate, known, odd, won, weight * priced, self.recipe.tilt_ridge)
        return fit.whole[len(known) :], (fit.unseen[:, len(known) :] * odd).sum(axis=1)

    def _fit_gnns(self, slate: Slate, weight: Floats) -> tuple[dict[str, Arrays], Floats]:
        target, weeks = records.targets(slate.records, self.recipe.graph_price_share), slate.weeks()
        parts, unseen = {}, slate.lead("rating")
        for turn, name in enumerate(GNNS):
            own = [gnn.Week(graph, nodes, on, target[rows], weight[rows]) for rows, graph, nodes, on in weeks[turn::2]]
            parts[name] = weights = gnn.train_gnn(own, self.recipe.gnn, self.recipe.seed + turn)
            for rows, graph, nodes, conditions in weeks[1 - turn :: 2]:
                unseen[rows] = gnn.read_out(weights, gnn.embed_graph(weights, graph), nodes, conditions)
        return parts, unseen


class _Line(NamedTuple):
    whole: Floats  # coefficients from every match
    unseen: Floats  # for each match, those from the other folds of weeks


def _cross_fit(slate: Slate, leading: list[Floats], odd: Floats, target: Floats, weight: Floats, ridge: float) -> _Line:
    """Logistic regression that starts from the first `leading` column alone. Only `odd` is held back by `ridge`."""
    x = np.column_stack([*leading, odd])
    prior, ridges = np.eye(x.shape[1])[0], np.where(np.arange(x.shape[1]) < len(leading), 10.0, ridge)
    folds = (refreshed(slate.records["day"]) // 7 % FOLDS).astype(int)
    fits = [fit_logistic(x, target, weight * (folds != fold), prior, ridges) for fold in range(FOLDS)]
    return _Line(fit_logistic(x, target, weight, prior, ridges), np.array(fits)[folds])


def _bag_for(recipe: Recipe, matches: int) -> BagSettings:
    """On a short history the nets would learn its noise, so they are held closer to the rating."""
    decay = recipe.bag.decay * max(PLENTY / matches, 1) ** 2
    return structs.replace(recipe.bag, decay=min(decay, 0.3 / recipe.bag.rate))


def _scales(odd: Floats, even: Floats) -> Arrays:
    """An input that never varied in training is switched off, since nothing was learnt about it."""
    spreads = {"odd": np.sqrt((odd**2).mean(axis=0)), "even": even.std(axis=0)}
    scales = {name: (spread > 1e-6) / np.maximum(spread, 1e-6) for name, spread in spreads.items()}
    return scales | {"mean": even.mean(axis=0)}
