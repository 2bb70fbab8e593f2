"""How good forecasts were. `p` has a row per match and a column per outcome; `won` is the column that happened."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

Z95 = 1.96


class Estimate(NamedTuple):
    mean: float
    margin: float  # half the width of the 95% interval


class Bucket(NamedTuple):
    forecasts: int
    said: float
    happened: Estimate


def two_way(p_a: Floats) -> Floats:
    return np.stack([p_a, 1 - p_a], axis=-1)


def log_losses(p: Floats, won: Ints) -> Floats:
    return np.asarray(-np.log(np.maximum(p[np.arange(len(p)), won], 1e-12)))


def brier_scores(p: Floats, won: Ints) -> Floats:
    """Halved, so that with two outcomes it is the familiar (p - y) squared."""
    return np.asarray(((p - np.eye(p.shape[1])[won]) ** 2).sum(axis=1) / 2)


def ranked_scores(p: Floats, won: Ints) -> Floats:
    """The ranked probability score (RPS), for outcomes in their natural order. With two it is the Brier score."""
    return np.asarray((np.cumsum(p - np.eye(p.shape[1])[won], axis=1)[:, :-1] ** 2).mean(axis=1))


def hits(p: Floats, won: Ints) -> Floats:
    return np.asarray(p.argmax(axis=1) == won, dtype=float)


def estimate(values: Floats) -> Estimate:
    """A mean with its interval. Pass the per-match differences of two forecasters for a paired one."""
    spread = values.std(ddof=1) if len(values) > 1 else np.nan
    return Estimate(float(values.mean()), float(Z95 * spread / np.sqrt(len(values))))


def calibration(p: Floats, won: Ints, width: float = 0.1) -> dict[int, Bucket]:
    """How often the favourite won, by the chance it was given. Keys count `width`s from zero."""
    said, happened = p.max(axis=1), hits(p, won)
    steps = np.minimum(said / width + 1e-9, round(1 / width) - 1).astype(int)
    chosen = {int(step): steps == step for step in np.unique(steps)}
    return {
        step: Bucket(int(rows.sum()), float(said[rows].mean()), estimate(happened[rows]))
        for step, rows in chosen.items()
    }
