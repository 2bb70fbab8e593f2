"""The bagged ANN beside scikit-learn's bagged MLP of the same size, on the imported ATP history.

    python benchmarks/bag.py

Both get the same rows and inputs, the hard results, no row weights, no offset and one core.
"""

import time
import warnings
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import BaggingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from bot.history.store import load
from bot.home import find_home
from models.bag import BagSettings, forward, train_bag
from models.history import History
from models.logistic import chances
from models.scoring import Floats, Ints, estimate, log_losses, two_way
from models.stack import FARTHEST
from models.stacking import lessons
from models.tennis import inputs
from models.tennis.recipe import BUILT_IN
from models.tennis.state import TennisState

SPLIT, END = datetime(2013, 1, 1, tzinfo=UTC), datetime(2015, 1, 1, tzinfo=UTC)
REPEATS = 3
SIZE = BagSettings()
SAME_SIZE = {
    "hidden_layer_sizes": (SIZE.hidden,),
    "activation": "tanh",
    "max_iter": SIZE.epochs,
    "batch_size": SIZE.batch,
}
# The best of a grid of rates and penalties, trained before 2011 and scored on 2011 and 2012.
TUNED = {"learning_rate_init": 0.001, "alpha": 1.0}


class Rows(NamedTuple):
    odd: Floats
    even: Floats
    won: Ints  # 0 for a, 1 for b


Forecaster = Callable[[Rows], Floats]  # the chance that `a` wins


def split(history: History, cutoff: datetime = SPLIT, end: datetime = END) -> tuple[Rows, Rows]:
    """The ensemble's own training rows and inputs, scaled by the first part."""
    recipe, matches = BUILT_IN["atp"], history.matches[history.matches["known_at"] < end]
    early = lessons(matches, cutoff, recipe)
    asked = matches[early | lessons(matches, end, recipe)].sort_values(["opens_at", "match_id"])
    odd, even = inputs.matrices(TennisState(recipe.ratings).pass_through(matches, asked))
    train, won = early[asked.index].to_numpy(), np.asarray(asked["result"] == "b", np.int64)
    odd, even = (
        (x / np.sqrt((x[train] ** 2).mean(axis=0)).clip(1e-6)).clip(-FARTHEST, FARTHEST).astype(np.float32)
        for x in (odd, even - even[train].mean(axis=0))
    )
    return Rows(odd[train], even[train], won[train]), Rows(odd[~train], even[~train], won[~train])


def ours(rows: Rows) -> Forecaster:
    none = np.zeros(len(rows.won))
    weights, _ = train_bag(rows.odd, rows.even, none, 1 - rows.won.astype(float), none + 1, SIZE, seed=0)
    return lambda asked: chances(forward(weights, asked.odd, asked.even).mean(axis=1))


def peer(settings: dict[str, Any], rows: Rows) -> Forecaster:
    """Ours is symmetric by construction, so the peer's forecast is averaged over both sides."""
    bag = BaggingClassifier(MLPClassifier(**settings), n_estimators=SIZE.nets, random_state=0)
    bag.fit(np.hstack([rows.odd, rows.even]), rows.won)

    def forecast(asked: Rows) -> Floats:
        straight, swapped = (bag.predict_proba(np.hstack([sign * asked.odd, asked.even])) for sign in (1, -1))
        return np.asarray((straight[:, 0] + swapped[:, 1]) / 2)

    return forecast


def race(fit: Callable[[Rows], Forecaster], train: Rows, test: Rows) -> tuple[float, Floats]:
    """The least CPU seconds, which leaves out imports made on first use, and each match's log loss."""
    seconds = []
    for _ in range(REPEATS):
        start = time.process_time()
        with threadpool_limits(1):
            forecast = fit(train)
        seconds.append(time.process_time() - start)
    return min(seconds), log_losses(two_way(forecast(test).astype(float)), test.won)


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)  # the number of epochs is fixed on purpose
    train, test = split(load(find_home(), "atp"))
    found = {
        "Fairline": race(ours, train, test),
        "scikit-learn, same size": race(partial(peer, SAME_SIZE | TUNED), train, test),
        "scikit-learn, its defaults with early stopping": race(partial(peer, {"early_stopping": True}), train, test),
    }
    print(
        f"{SIZE.nets} nets on {train.odd.shape[1] + train.even.shape[1]} inputs, trained on {len(train.won):,} ATP "
        f"matches before {SPLIT.year} and scored on {len(test.won):,} up to {END.year - 1}.\n"
        "± is a 95% interval, paired by match.\n"
    )
    print("| Bag | CPU s | Times Fairline's | Log loss | Less Fairline's |\n|---|--:|--:|--:|--:|")
    our_seconds, our_losses = found["Fairline"]
    for name, (seconds, losses) in found.items():
        gap = "" if losses is our_losses else "{:+.4f} ± {:.4f}".format(*estimate(losses - our_losses))
        print(f"| {name} | {seconds:.2f} | {seconds / our_seconds:.1f} | {losses.mean():.4f} | {gap} |")


if __name__ == "__main__":
    main()
