"""Logistic regression with soft targets and no intercept, so that swapping the sides negates the log-odds."""

import numpy as np

from models.scoring import Floats

PIECE = 2048  # rows at a time, which fit in the cache and need no copy of the whole


def chances(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def fit_logistic(
    x: Floats, target: Floats, weight: Floats, prior: Floats, ridge: float | Floats, start: Floats | None = None
) -> Floats:
    """Newton's method, with `ridge` pulling the coefficients toward `prior`."""
    coefficients, penalty = (prior if start is None else start).astype(float), np.eye(len(prior)) * ridge
    pieces = [slice(first, first + PIECE) for first in range(0, len(x), PIECE)]
    for _ in range(25):
        slope, curve = penalty @ (coefficients - prior), penalty.copy()
        for rows in pieces:
            own = x[rows].astype(float)
            p = chances(own @ coefficients)
            slope += own.T @ (weight[rows] * (p - target[rows]))
            own *= np.sqrt(weight[rows] * p * (1 - p))[:, None]
            curve += own.T @ own
        step = np.linalg.solve(curve, slope)
        coefficients -= step / max(1, np.abs(x @ step.astype(x.dtype)).mean())  # a long step could overshoot
        if np.abs(step).max() < 1e-4:
            break
    return coefficients
