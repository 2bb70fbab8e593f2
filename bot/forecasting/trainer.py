"""Fits a sport's model, and then its blend with each reference on the model's out-of-sample forecasts."""

from datetime import datetime
from functools import cached_property

from bot.events import ModelSwap, at
from bot.forecasting.blending import fit_blends
from bot.workers import Size
from models.errors import UserError
from models.history import History
from models.sport import Sport, Study
from models.stacking import FEWEST_LESSONS


def require_history(sport: Sport, history: History, cutoff: datetime) -> None:
    if not sport.can_fit(history, cutoff):
        raise UserError(
            f"There is too little {sport.name} history before {cutoff:%Y-%m-%d} to train on. "
            f"It takes {FEWEST_LESSONS} matches after the first three months. Import earlier ones, or start later."
        )


def fitting(history: History, fits: int, at_once: int) -> Size:
    """As measured on real tennis and soccer, with memory to spare."""
    matches = len(history.matches)
    return Size(at_once, fits * (1 + history.matches["headline"].sum() / 5000), 9e8 + 5000 * matches)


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
        blends = fit_blends(self.history, self.sport.market, unseen)
        return ModelSwap(**at(cutoff), sport=self.sport.name, model=model.save(), blends=blends)
