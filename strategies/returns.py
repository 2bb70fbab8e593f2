"""What a run of bets earned, and how much of that could be luck."""

from math import nan, sqrt

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from models.scoring import Z95, Floats

FEWEST_FOR_AN_INTERVAL = 5


class Roi(Struct, frozen=True):
    """A return on turnover, with its standard error and 95% interval."""

    value: float
    error: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:+.2%} (95% interval {self.low:+.2%} to {self.high:+.2%})"


def roi_interval(stakes: ArrayLike, profits: ArrayLike, worst: float = -1.0, least: float = 0.0) -> Roi:
    """Of won and lost bets. The error is taken about zero, so that one bet or an unbroken run is never certain.

    `worst` is the return if all had lost, which for lays can be below -1. The sum of the profits is taken to
    vary by `least` or more.
    """
    turnover, amounts = float(np.asarray(stakes).sum()), np.asarray(profits, float)
    value, error = (float(amounts.sum()) / turnover, max(norm(amounts), least) / turnover) if turnover else (nan, nan)
    return Roi(value, error, max(value - Z95 * error, min(value, worst)), value + Z95 * error)


def weighted_mean(stakes: ArrayLike, values: ArrayLike) -> tuple[float, Roi | None]:
    """The mean by stake and, given a few bets, its interval: Student's, to a first approximation."""
    weights, rates = np.asarray(stakes, float), np.asarray(values, float)
    count, turnover = len(weights), float(weights.sum())
    mean = float((weights * rates).sum()) / turnover
    if count < FEWEST_FOR_AN_INTERVAL:
        return mean, None
    error = norm(weights * (rates - mean)) / turnover * sqrt(count / (count - 1))
    margin = error * (Z95 + (Z95**3 + Z95) / (4 * (count - 1)))
    return mean, Roi(mean, error, mean - margin, mean + margin)


def worst_drawdown(bankrolls: ArrayLike) -> float:
    """The deepest fall from a peak, as a share of that peak. The first value is the opening bankroll."""
    totals = np.asarray(bankrolls, float)
    peaks = np.maximum.accumulate(totals)
    return float((1 - totals[peaks > 0] / peaks[peaks > 0]).max(initial=0))


def norm(amounts: Floats) -> float:
    """The root of the sum of squares."""
    return sqrt(np.square(amounts).sum())
