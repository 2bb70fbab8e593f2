"""Fits a sport's model, and then its blend with each reference on the model's out-of-sample forecasts."""

from datetime import datetime, timedelta
from functools import cached_property

import numpy as np
import pandas as pd

from bot.events import ModelSwap, at
from bot.history.closing import fair_prices
from models.errors import UserError
from models.history import History
from models.sport import Sport, Study
from strategies.blend import FEWEST_MATCHES, Blend, fit_blend
from strategies.reference import USUAL_SOURCES

BLEND_HALF_LIFE = timedelta(days=4 * 365)  # markets learn, so an old edge counts for less


def require_history(sport: Sport, history: History, cutoff: datetime) -> None:
    if not sport.can_fit(history, cutoff):
        raise UserError(
            f"There is too little {sport.name} history before {cutoff:%Y-%m-%d} to train on. "
            "Import at least a season of earlier matches, or start later."
        )


class Trainer:
    def __init__(self, sport: Sport, history: History) -> None:
        self.sport = sport
        self.history = history

    @cached_property
    def study(self) -> Study:
        return self.sport.study(self.history)

    def train(self, cutoff: datetime) -> ModelSwap:
        require_history(self.sport, self.history, cutoff)
        model, unseen = self.study.fit(cutoff)
        unseen = unseen[unseen["doubt"] == ""].merge(self.history.matches[["match_id", "result", "known_at"]])
        blends = {}
        for source, prices in self._first_prices.items():
            priced = unseen.merge(prices, on="match_id", suffixes=("", "_price"))
            if len(priced) >= FEWEST_MATCHES:
                blends[source] = self._blend(priced)
        return ModelSwap(**at(cutoff), sport=self.sport.name, model=model.save(), blends=blends)

    @cached_property
    def _first_prices(self) -> dict[str, pd.DataFrame]:
        return {
            source: fair_prices(self.history.prices, [source], "first", self.sport.market) for source in USUAL_SOURCES
        }

    def _blend(self, priced: pd.DataFrame) -> Blend:
        outcomes = list(self.sport.market.outcomes)
        age = priced["known_at"].max() - priced["known_at"]
        return fit_blend(
            priced[[f"{outcome}_price" for outcome in outcomes]].to_numpy(),
            priced[outcomes].to_numpy(),
            priced["uncertainty"].to_numpy(),
            priced[[f"tilt_{outcome}" for outcome in outcomes]].to_numpy(),
            np.array([outcomes.index(result) for result in priced["result"].tolist()]),
            0.5 ** (age / BLEND_HALF_LIFE).to_numpy(),
        )
