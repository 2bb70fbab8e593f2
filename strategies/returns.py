"""What a run of bets earned, and how much of that could be luck."""

from collections.abc import Iterable
from math import hypot, nan

from msgspec import Struct

from models.scoring import Z95


class Roi(Struct, frozen=True):
    """Profit over turnover, with its standard error and 95% interval."""

    value: float
    error: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:+.2%} (95% interval {self.low:+.2%} to {self.high:+.2%})"


def roi_interval(stakes: Iterable[float], profits: Iterable[float]) -> Roi:
    """Of won and lost bets. The error is taken about zero, so that one bet or an unbroken run is never certain."""
    turnover, amounts = sum(stakes), list(profits)
    value, error = (sum(amounts) / turnover, hypot(*amounts) / turnover) if turnover else (nan, nan)
    return Roi(value, error, max(value - Z95 * error, min(value, -1.0)), value + Z95 * error)


def worst_drawdown(bankrolls: Iterable[float]) -> float:
    """The deepest fall from a peak, as a share of that peak. The first value is the opening bankroll."""
    peak = worst = 0.0
    for bankroll in bankrolls:
        peak = max(peak, bankroll)
        if peak > 0:
            worst = max(worst, 1 - bankroll / peak)
    return worst
