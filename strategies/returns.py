"""What a run of bets earned, and how much of that could be luck."""

from collections.abc import Iterable, Sequence
from math import hypot, nan, sqrt

from msgspec import Struct

from models.scoring import Z95

FEWEST_FOR_AN_INTERVAL = 5


class Roi(Struct, frozen=True):
    """A return on turnover, with its standard error and 95% interval."""

    value: float
    error: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:+.2%} (95% interval {self.low:+.2%} to {self.high:+.2%})"


def roi_interval(stakes: Iterable[float], profits: Iterable[float], worst: float = -1.0) -> Roi:
    """Of won and lost bets. The error is taken about zero, so that one bet or an unbroken run is never certain.

    `worst` is the return if all had lost, which for lays can be below -1.
    """
    turnover, amounts = sum(stakes), list(profits)
    value, error = (sum(amounts) / turnover, hypot(*amounts) / turnover) if turnover else (nan, nan)
    return Roi(value, error, max(value - Z95 * error, min(value, worst)), value + Z95 * error)


def weighted_mean(stakes: Sequence[float], values: Sequence[float]) -> tuple[float, Roi | None]:
    """The mean by stake and, given a few bets, its interval: Student's, to a first approximation."""
    count, turnover = len(stakes), sum(stakes)
    mean = sum(stake * value for stake, value in zip(stakes, values, strict=True)) / turnover
    if count < FEWEST_FOR_AN_INTERVAL:
        return mean, None
    misses = [stake * (value - mean) for stake, value in zip(stakes, values, strict=True)]
    error = hypot(*misses) / turnover * sqrt(count / (count - 1))
    margin = error * (Z95 + (Z95**3 + Z95) / (4 * (count - 1)))
    return mean, Roi(mean, error, mean - margin, mean + margin)


def worst_drawdown(bankrolls: Iterable[float]) -> float:
    """The deepest fall from a peak, as a share of that peak. The first value is the opening bankroll."""
    peak = worst = 0.0
    for bankroll in bankrolls:
        peak = max(peak, bankroll)
        if peak > 0:
            worst = max(worst, 1 - bankroll / peak)
    return worst
