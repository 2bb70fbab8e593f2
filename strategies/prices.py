"""From a book's odds to the probabilities they imply."""

from collections.abc import Mapping
from math import inf, log

from models.events import Probabilities

Odds = Mapping[str, float]  # decimal odds by outcome

# A whole book outside this range of summed inverse odds holds a typing error or a dead price.
SOUND_OVERROUND = (0.99, 1.25)


def is_price(odds: object) -> bool:
    return isinstance(odds, int | float) and 1 < odds < inf


def is_sound(odds: Odds) -> bool:
    low, high = SOUND_OVERROUND
    return low <= sum(1 / price for price in odds.values()) <= high


def normalise(weights: Mapping[str, float]) -> Probabilities:
    total = sum(weights.values())
    return {outcome: weight / total for outcome, weight in weights.items()}


def proportional(odds: Odds) -> Probabilities:
    """Takes the margin from each outcome in proportion to its chance."""
    return normalise({outcome: 1 / price for outcome, price in odds.items()})


def power(odds: Odds) -> Probabilities:
    """Raises the inverse odds to the power that makes them sum to 1, which takes most margin from long shots."""
    implied = [1 / odds[outcome] for outcome in sorted(odds)]  # sorted: float sums depend on their order
    exponent, step = 1.0, inf
    while abs(step) > 1e-9:  # Newton's method, which cannot cycle on a convex, falling sum
        step = (sum(p**exponent for p in implied) - 1) / sum(p**exponent * log(p) for p in implied)
        exponent -= step
    return {outcome: (1 / price) ** exponent for outcome, price in odds.items()}
