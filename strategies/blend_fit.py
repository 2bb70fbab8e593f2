"""Fits a blend's weights by log loss, on forecasts that never saw their match."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from models.scoring import Floats
from strategies.blend import Weights
from strategies.reference import OUTLIER

FEWEST_MATCHES = 300
# It takes evidence to move a blend from the bare price: these are the precisions of a prior centred there.
SCEPTICISM, BOOK_SCEPTICISM = (50.0, 50.0, 10.0), 500.0
LIMITS, BOOK_LIMITS = ((0.5, 2.0), (0.0, np.inf), (0.0, 1.0)), (-0.25, 1.0)


class Lessons(NamedTuple):
    """Probabilities and tilts are by match and outcome."""

    prices: Floats
    forecasts: Floats
    uncertainty: Floats
    tilts: Floats
    truth: Floats  # the result, or the closing price
    weight: Floats
    views: Mapping[str, Floats] = {}  # by book; NaN where it had no price


def fit_weights(lessons: Lessons, hours: float = 0.0) -> Weights:
    prices, books = lessons.prices, sorted(lessons.views)
    columns = [np.log(prices), np.log(lessons.forecasts / prices) / lessons.uncertainty[:, None] ** 2, lessons.tilts]
    for book in books:
        sound = (np.abs(lessons.views[book] - prices) <= OUTLIER).all(axis=1, keepdims=True)
        columns.append(np.where(sound, np.log(lessons.views[book] / prices), 0))
    terms = np.stack([column - column.mean(axis=1, keepdims=True) for column in columns], axis=-1)
    bare, prior = np.eye(len(columns))[0], np.array([*SCEPTICISM, *[BOOK_SCEPTICISM] * len(books)])
    # The terms differ in size a thousandfold, so the search is made in units that even them out.
    unit = (prior + np.einsum("m,mok->k", lessons.weight, terms**2) / 3) ** -0.5
    flat, weighted = terms.reshape(-1, len(columns)), lessons.weight[:, None] * lessons.truth

    def loss(steps: Floats) -> tuple[float, Floats]:
        moves = steps * unit
        logs = log_softmax((flat @ (bare + moves)).reshape(prices.shape), axis=1)
        slope = (lessons.weight[:, None] * np.exp(logs) - weighted).ravel() @ flat + prior * moves
        return float(prior @ moves**2 / 2 - (weighted * logs).sum()), slope * unit

    limits = (np.array([*LIMITS, *[BOOK_LIMITS] * len(books)]) - bare[:, None]) / unit[:, None]
    found = minimize(loss, 0 * bare, jac=True, method="L-BFGS-B", bounds=limits.tolist(), options={"ftol": 1e-13})
    market, model, tilt, *own = (bare + found.x * unit).round(5).tolist()
    return Weights(market, model, tilt, dict(zip(books, own, strict=True)), round(hours, 2))
