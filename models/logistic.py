"""Logistic regression with soft targets and no intercept, so that swapping the sides negates the log-odds."""

import numpy as np

from models.scoring import Floats


def chances(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def fit_logistic(x: Floats, target: Floats, weight: Floats, prior: Floats, ridge: float | Floats) -> Floats:
    """Newton's method, with `ridge` pulling the coefficients toward `prior`."""
    coefficients, penalty = prior.astype(float), np.eye(len(prior)) * ridge
    for _ in range(25):
        p = chances(x @ coefficients)
        slope = x.T @ (weight * (p - target)) + penalty @ (coefficients - prior)
        scaled = x * np.sqrt(weight * p * (1 - p))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + penalty, slope)
        coefficients -= step / max(1, np.abs(x @ step).mean())  # a long step could overshoot
        if np.abs(step).max() < 1e-4:
            break
    return coefficients
