"""The prices at which Betfair takes orders. They are whole hundredths, so a tick is exact."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from strategies.events import Side

# From each price, in hundredths, the step up to the next band.
_STEPS = {101: 1, 200: 2, 300: 5, 400: 10, 600: 20, 1000: 50, 2000: 100, 3000: 200, 5000: 500, 10_000: 1000}
_BANDS = pairwise((*_STEPS, 100_001))
PRICES = tuple(hundredths / 100 for low, high in _BANDS for hundredths in range(low, high, _STEPS[low]))


def on_ladder(odds: float, side: Side) -> float | None:
    """The nearest price that is no worse than `odds`: up for a back, down for a lay. None if there is none."""
    odds = round(odds, 9)  # 4.6 + 0.1 is 4.7, whatever binary fractions make of it
    place = bisect_left(PRICES, odds) if side is Side.BACK else bisect_right(PRICES, odds) - 1
    return PRICES[place] if 0 <= place < len(PRICES) else None
