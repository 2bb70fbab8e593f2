"""Trains a challenger, and swaps it in only if it forecasts no worse than the model in use.

Both are judged on the latest matches, which neither has trained on. It is the very model judged that is swapped in.
"""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from bot.events import ModelSwap
from bot.forecasting.evaluation import blend_forecasts
from bot.forecasting.recipes import sport_at_home
from bot.forecasting.trained import fetch_model, keep_model, model_path
from bot.forecasting.trainer import Trainer
from bot.history import store
from bot.period import midnight
from models.errors import UserError
from models.events import Status
from models.scoring import estimate, log_losses

FEWEST_TESTED, MOST_TESTED = 200, 2000  # matches


def retrain(home: Path, name: str) -> str:
    """Says what came of it, or nothing if there is too little that is new. A running bot reads the new file."""
    sport, path = sport_at_home(home, name), model_path(home, name)
    trainer, (in_use, _) = Trainer(sport, store.load(home, name)), fetch_model(path)
    if (tested := exam(trainer, in_use.happened_at)) is None:
        return ""
    challenger = trainer.train(tested["opens_at"].min().to_pydatetime())
    passed, marks = judge(trainer, tested, in_use, challenger)
    if not passed:
        return f"The {name} model in use stays: a retrained one was no better. {marks}"
    if fetch_model(path)[0] != in_use:
        return f"The retrained {name} model is discarded, since you trained one meanwhile."
    keep_model(path.with_stem(f"{name}-previous"), in_use)
    keep_model(path, challenger)
    return f"A {name} model trained up to {challenger.happened_at:%Y-%m-%d} is swapped in. {marks}"


def exam(trainer: Trainer, cutoff: datetime) -> pd.DataFrame | None:
    """The later part of the matches since `cutoff`, with their `winner`. The earlier part is the challenger's gain."""
    sport, matches = trainer.sport, trainer.history.matches
    since = max(cutoff, midnight(sport.recipe.chosen_until + timedelta(days=1)))  # tuning has seen matches too
    unseen = matches[matches["headline"] & (matches["status"] == Status.COMPLETED) & (matches["opens_at"] >= since)]
    unseen = unseen.assign(winner=sport.winners(unseen, sport.market)).query("winner != ''").sort_values("opens_at")
    if len(unseen) < 2 * FEWEST_TESTED:
        return None
    start = unseen["opens_at"].iloc[-min(len(unseen) // 2, MOST_TESTED)]
    return unseen[unseen["opens_at"] >= start] if (unseen["known_at"] < start).any() else None


def judge(trainer: Trainer, tested: pd.DataFrame, in_use: ModelSwap, challenger: ModelSwap) -> tuple[bool, str]:
    """By the log loss of the forecast, and of its blend with the market, which is what bets are staked on."""
    if lost := sorted(set(in_use.blends) - set(challenger.blends)):
        raise UserError(f"The retrained model is broken: it has no blend for {lost[0]}.")
    old, new = _losses(trainer, tested, in_use, "model in use"), _losses(trainer, tested, challenger, "retrained model")
    if new["forecast"].mean() >= np.log(len(trainer.sport.market.outcomes)):
        raise UserError("The retrained model is broken: it does no better than a guess.")
    changes = {kind: estimate(new[kind] - old[kind]) for kind in old}
    marks = "; ".join(
        f"{kind} {old[kind].mean():.4f} to {new[kind].mean():.4f} ({change.mean:+.4f} ± {change.margin:.4f})"
        for kind, change in changes.items()
    )
    passed = all(change.mean <= 0 for change in changes.values())
    return passed, f"Log loss on {len(tested):,} matches that neither trained on: {marks}."


def _losses(trainer: Trainer, tested: pd.DataFrame, trained: ModelSwap, which: str) -> dict[str, np.ndarray]:
    """Of the model as it is saved, so that what would not load is found here."""
    market, outcomes = trainer.sport.market, list(trainer.sport.market.outcomes)
    try:
        forecasts = trainer.study.forecasts(trainer.sport.load_model(trained.model), list(tested["match_id"]), market)
        tables = {
            "forecast": forecasts[forecasts["model"] == "ensemble"],
            "blend": blend_forecasts(trainer.history, tested, forecasts, trained.blends, market),
        }
        losses = {}
        for kind, table in tables.items():
            if len(table):
                rows = tested[["match_id", "winner"]].merge(table)
                chances = rows[outcomes].to_numpy(float)
                if not ((chances > 0).all() and np.allclose(chances.sum(axis=1), 1)):
                    raise ValueError(f"its {kind} gives no probabilities")
                losses[kind] = log_losses(chances, np.array([outcomes.index(won) for won in rows["winner"]]))
    except (UserError, ValueError, ArithmeticError) as error:
        raise UserError(f"The {which} is broken: {str(error).rstrip('.')}.") from error
    return losses
