"""What `tune` may change in a recipe, how far, and how the networks' candidates are scored."""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from models.errors import UserError
from models.history import History
from models.scoring import Floats, log_losses
from models.sport import Range, Search, Sport, Study
from models.stack import Training

REFIT_AFTER = pd.Timedelta(days=366)
_LIMITS = {"price_share": (0.0, 0.95), "graph_price_share": (0.0, 0.95), "layers": (2, 4)}


def ranges(
    prefix: str, values: dict[str, float], factor: float, limits: dict[str, tuple[float, float]]
) -> dict[str, Range]:
    """A value without `limits` is a scale, which may grow or shrink by `factor`. A zero switches something off."""
    found = {}
    for name, value in values.items():
        if value > 0:
            low, high = limits.get(name, (value / factor, value * factor))
            found[prefix + name] = Range(min(low, value), max(high, value), log=name not in limits)
    return found


class NetworkSearch:
    trials = 15
    measure = "The ensemble's walk-forward log loss"

    def __init__(self, sport: Sport, history: History) -> None:
        self._sport, self._history = sport, history

    @cached_property
    def _study(self) -> Study:
        return self._sport.study(self._history)

    def ranges(self, start: Training) -> dict[str, Range]:
        own = {name: getattr(start, name) for name in ("ridge", "half_life", "price_share", "graph_price_share")}
        # More nets are never worse, only slower, so there is nothing to find.
        bag = {name: value for name, value in structs.asdict(start.bag).items() if name != "nets"}
        networks = ranges("bag.", bag, 2, _LIMITS) | ranges("gnn.", structs.asdict(start.gnn), 2, _LIMITS)
        return ranges("", own, 3, _LIMITS) | networks

    def losses(self, recipe: Training, matches: pd.DataFrame) -> Floats:
        """Fits are slow, so there is one at the start, and another half way if that is over a year."""
        study, opens, losses = copy(self._study), matches["opens_at"], np.empty(len(matches))
        study.recipe = recipe  # the features depend only on the ratings, which this search leaves alone
        market = self._sport.market
        late = ((opens > opens.median()) & (opens.max() - opens.min() > REFIT_AFTER)).to_numpy()
        for rows in filter(np.any, (~late, late)):
            model, _ = study.fit(opens[rows].min().to_pydatetime())
            table = study.forecasts(model, matches["match_id"][rows].tolist(), market)
            p = table.loc[table["model"] == "ensemble", list(market.outcomes)].to_numpy()
            won = pd.Index(market.outcomes).get_indexer(pd.Index(self._sport.winners(matches[rows], market)))
            losses[rows] = log_losses(p, won) * (won >= 0)
        return losses


def search(sport: Sport, history: History, what: str, ratings: Callable[[History, Any], Search]) -> Search:
    if what not in ("ratings", "networks"):
        raise UserError(f"There is nothing called {what!r} to tune. Choose from: ratings, networks.")
    return ratings(history, sport.recipe) if what == "ratings" else NetworkSearch(sport, history)
