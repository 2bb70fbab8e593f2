"""Forward selection, backward elimination and recursive feature elimination (Algorithms 1 to 3)."""

from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum

import numpy as np
from scipy.special import expit

from models.scoring import Floats, log_losses, two_way
from models.tennis.sipko.examples import Examples, Mask
from models.tennis.sipko.inputs import Inputs
from models.tennis.sipko.logistic import Fitter

Loss = Callable[[Floats, Examples], float]  # of the chances that `a` wins; lower is better


class Approach(StrEnum):
    BACKWARD = "Backward elimination"
    FORWARD = "Forward selection"
    RFE = "Recursive elimination"


def log_loss(p_a: Floats, examples: Examples) -> float:
    return float(log_losses(two_way(p_a), examples.won).mean())


def select(
    approach: Approach, training: Examples, held_out: Examples, names: Sequence[str], c: float, loss: Loss = log_loss
) -> tuple[str, ...]:
    """The best subset met on the way from no features to all, or from all to one."""
    inputs = Inputs.measure(training, names)
    fit, x = Fitter(inputs(training), training.won, c), inputs(held_out)

    def judge(weights: Floats) -> list[float]:
        return [loss(p_a, held_out) for p_a in expit(weights @ x.T)]

    _, best = min(_path(approach, fit, judge, len(inputs.names)), key=lambda stop: stop[0])
    return tuple(name for name, kept in zip(inputs.names, best, strict=True) if kept)


def _path(
    approach: Approach, fit: Fitter, judge: Callable[[Floats], list[float]], width: int
) -> Iterator[tuple[float, Mask]]:
    forward, flips, weights = approach is Approach.FORWARD, np.eye(width, dtype=bool), np.zeros(width)
    candidates = flips if forward else np.ones((1, width), bool)
    for _ in range(width):
        fitted = fit(candidates, weights)
        losses = judge(fitted)
        subset, weights = candidates[np.argmin(losses)], fitted[np.argmin(losses)]
        yield min(losses), subset
        if approach is Approach.RFE:
            candidates = subset ^ flips[[np.argmin(np.where(subset, abs(weights), np.inf))]]
        else:
            candidates = subset ^ flips[subset != forward]
