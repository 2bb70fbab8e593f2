"""Logistic regression with no intercept, so that swapping the players swaps the forecast."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from models.scoring import Floats, Ints
from models.tennis.sipko.examples import Examples, Mask
from models.tennis.sipko.inputs import Inputs

TOLERANCE = 1e-4  # of log loss, summed over all the matches
MOST_STEPS = 200


class Fitter:
    """Fits many subsets of the same inputs at once, since feature selection tries thousands. `c` is scikit-learn's."""

    def __init__(self, x: Floats, won: Ints, c: float) -> None:
        self.x, self.signs, self.c = x, 1.0 - 2 * won, c
        # This bounds the Hessian everywhere, so one inverse serves every step and none overshoots.
        self.curvature = x.T @ x / 4 + np.eye(x.shape[1]) / c

    def __call__(self, subsets: Mask, start: Floats | float = 0.0) -> Floats:
        """A row of weights for each row of `subsets`, with zeros for the inputs left out."""
        kept = subsets[:, :, None] & subsets[:, None, :]
        inverses = np.linalg.inv(np.where(kept, self.curvature, np.eye(subsets.shape[1]))) * kept
        weights = np.asarray(subsets * start, dtype=float)
        for _ in range(MOST_STEPS):
            slopes = (self.signs - np.tanh(weights @ self.x.T / 2)) @ self.x / 2 - weights / self.c
            steps = np.einsum("sij,sj->si", inverses, slopes)
            weights += steps
            if (steps * slopes).sum(axis=1).max() < TOLERANCE:
                break
        return weights


@dataclass(frozen=True)
class Logistic:
    inputs: Inputs
    weights: Floats

    @classmethod
    def fit(cls, training: Examples, names: Sequence[str], c: float) -> "Logistic":
        inputs = Inputs.measure(training, names)
        return cls(inputs, Fitter(inputs(training), training.won, c)(np.ones((1, len(inputs.names)), bool))[0])

    def __call__(self, examples: Examples) -> Floats:
        """The chance that `a` wins."""
        return np.asarray(expit(self.inputs(examples) @ self.weights))
