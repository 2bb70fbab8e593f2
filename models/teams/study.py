"""Fits the ensemble to a history, and forecasts that history's matches as each stood when it opened."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

import numpy as np
import pandas as pd

from models.events import Market
from models.history import History
from models.learner import Records
from models.logistic import chances, fit_logistic
from models.scoring import Floats, two_way
from models.stack import TILT, Card, scaled
from models.stacking import Target, cross_fit, fit_stack, forecast_table, lessons, recency
from models.teams import records
from models.teams.ensemble import Ensemble, Slate, by_outcome, draw_terms, with_draws
from models.teams.events import MARKETS
from models.teams.kalman import OVERTIME
from models.teams.recipe import Recipe
from models.teams.state import TeamState

SOFT_SHARE = 0.85  # of the say that a sharp closing price has in a target, for any other price
ROUNDS_A_YEAR = 106
WIDENING_RIDGE, WORST_MISS = 300.0, 25.0


class TeamStudy:
    def __init__(self, history: History, recipe: Recipe) -> None:
        self.recipe, self.market = recipe, MARKETS[history.sport][0]
        self.state = TeamState(recipe.ratings)
        asked = history.matches.sort_values(["opens_at", "match_id"])
        features = self.state.pass_through(history.matches, asked)
        self._matches = history.matches[["headline", "status", "known_at"]]
        self._rows, self._match_ids = asked.index, pd.Index(asked["match_id"])
        graphs = lru_cache(ROUNDS_A_YEAR * (recipe.years + 1))(self.state.graph)  # for one fit and the year after it
        self._slate = Slate(records.from_table(asked, self.state.roster, asked=True), features, graphs)

    def fit(self, cutoff: datetime) -> tuple[Ensemble, pd.DataFrame]:
        recipe = self.recipe
        rows = np.flatnonzero(lessons(self._matches, cutoff, recipe)[self._rows])
        slate = self._slate.only(rows)
        played, weight = slate.records, recency(slate.records["day"], recipe)
        shares = (recipe.price_share, recipe.graph_price_share, 0)
        target, for_graph, results = (winners(played, share, weight) for share in shares)
        fitted = fit_stack(slate.inputs(), target, for_graph, results, recipe)
        lead, days = fitted.unseen, played["day"]

        draws = cross_fit(
            days, draw_terms(slate, lead), fitted.even, _draws(played, recipe.price_share, weight), recipe.draw_ridge
        )
        draw, in_time = draws.unseen, _in_time(played, lead, weight)

        first, last = (_log_odds(played[price]) for price in ("opening", "close"))
        sharp, doubt = weight * played["close_is_sharp"], slate.rating_doubt(recipe)
        widening = _fit_widening(((last[0] - lead) / doubt) ** 2, fitted.even, sharp)
        doubt *= np.exp((widening[0] + fitted.even @ widening[1:]) / 2)
        tilt, by_tilt = _fit_tilt(days, first[0], last[0], lead, doubt, fitted.odd, sharp, recipe)
        draw_tilt, by_draw_tilt = _fit_tilt(days, first[1], last[1], draw, doubt, fitted.even, sharp, recipe)

        card = Card(format=1, features=Ensemble.features, cutoff=cutoff, matches=len(rows), recipe=recipe)
        own = {
            TILT: {"weights": tilt},
            "uncertainty": {"weights": widening},
            "draw": {"weights": draws.whole, "in_time": in_time, "tilt": draw_tilt},
        }
        p = with_draws(chances(draw), lead * in_time) if "draw" in self.market.outcomes else two_way(chances(lead))
        tilts = by_outcome(by_tilt, by_draw_tilt, self.market)
        unseen = forecast_table(self._match_ids[rows], self.market, {"ensemble": p}, tilts, doubt, slate.doubts())
        return Ensemble(card, fitted.parts | own), unseen

    def forecasts(self, model: Ensemble, match_ids: Sequence[str], market: Market) -> pd.DataFrame:
        ids = pd.Index(match_ids)
        slate = self._slate.only(self._match_ids.get_indexer(ids))
        inputs = slate.inputs()
        leads = {"rating": inputs.off_graph, "price-rating": inputs.anchor} | model.stacked(inputs)
        even = scaled(model.parts["scales"], inputs.odd, inputs.even)[1]
        tilts = model.tilts(leads.pop(TILT), even, market)
        by_model = {name: model.spread(slate, lead, even, market) for name, lead in leads.items()}
        return forecast_table(ids, market, by_model, tilts, model.uncertainty(slate, even), slate.doubts())


def _say(played: Records, price_share: float, price: Floats) -> Floats:
    return np.where(np.isnan(price), 0, price_share * np.where(played["close_is_sharp"], 1, SOFT_SHARE))


def winners(played: Records, price_share: float, weight: Floats) -> Target:
    """Who won, mixed with the closing price. A draw says nothing of that, and so counts only as far as its price."""
    close, won = played["close"].astype(float), played["won"][:, None] * [1, -1] > 0
    sides = won + _say(played, price_share, close[:, 0])[:, None] * np.nan_to_num(close - won)
    return Target(sides[:, 0] / np.maximum(sides.sum(axis=1), 1e-9), weight * sides.sum(axis=1))


def _draws(played: Records, price_share: float, weight: Floats) -> Target:
    goals, price = played["goals"], chances(_log_odds(played["close"])[1])
    drawn = np.where(np.isnan(goals[:, 0]), OVERTIME, goals[:, 0] == goals[:, 1])
    share = drawn + _say(played, price_share, price) * np.nan_to_num(price - drawn)
    return Target(share, weight)


def _in_time(played: Records, lead: Floats, weight: Floats) -> Floats:
    """Overtime is nearer a coin toss, so the log-odds of a win in regulation are so many times those of any win."""
    margin = played["goals"][:, 0] - played["goals"][:, 1]
    in_time = np.where(np.isnan(margin), 1 - OVERTIME, margin != 0)
    if not played["won"][in_time < 1].any():
        return np.ones(1)
    return fit_logistic(lead[:, None], (played["won"] > 0).astype(float), weight * in_time, np.full(1, 1.2), 100.0)


def _log_odds(price: np.ndarray) -> tuple[Floats, Floats]:
    """Of `a` against `b`, and of a draw, which is NaN in a two-way price."""
    a, b = price.astype(float).T
    draw = np.where(a + b < 0.99, 1 - a - b, np.nan)
    return np.log(a / b), np.log(draw / (1 - draw))


def _fit_widening(misses: Floats, even: Floats, weight: Floats) -> Floats:
    """Gamma regression of squared misses, by Fisher scoring. Without closing prices it stays at zero."""
    x, weight = np.column_stack([np.ones(len(even)), even]), weight * ~np.isnan(misses)
    found, ridge = np.zeros(x.shape[1]), np.diag([1.0, *[WIDENING_RIDGE] * even.shape[1]])
    information = (x.T * weight) @ x + ridge
    for _ in range(20):
        excess = np.minimum(np.nan_to_num(misses) / np.exp(x @ found), WORST_MISS) - 1
        found += np.linalg.solve(information, x.T @ (weight * excess) - ridge @ found)
    return found


def _fit_tilt(
    days: Floats,
    first: Floats,
    last: Floats,
    forecast: Floats,
    doubt: Floats,
    features: Floats,
    weight: Floats,
    recipe: Recipe,
) -> tuple[Floats, Floats]:
    """What still predicts the closing price once the earlier price and the forecast are both allowed for."""
    moved = Target(chances(np.nan_to_num(last)), weight * ~np.isnan(first + last))
    known = [np.nan_to_num(first), np.nan_to_num(forecast - first) * (np.median(doubt) / doubt) ** 2]
    fit = cross_fit(days, known, features, moved, recipe.tilt_ridge)
    return fit.whole[len(known) :], fit.unseen_rest
