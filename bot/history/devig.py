"""`strategies.prices.power` for a whole table of odds at once."""

import numpy as np

from models.scoring import Floats

NEWTON_STEPS = 8  # twice what a sound book needs


def power_rows(odds: Floats) -> Floats:
    """The chances in each row of sound odds."""
    logs, exponent = -np.log(np.ascontiguousarray(odds.T)), np.ones(len(odds))
    for _ in range(NEWTON_STEPS):
        chances = np.exp(exponent * logs)
        total = chances.sum(axis=0)
        exponent -= np.log(total) * total / (chances * logs).sum(axis=0)
    return np.asarray(chances.T)
