"""From a book's odds to the probabilities they imply. No result depends on the order of the outcomes."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from math import exp, fsum, inf, log, sqrt
from typing import Literal

from models.events import Probabilities

Odds = Mapping[str, float]  # decimal odds by outcome
Devig = Literal["proportional", "power", "shin"]

# A whole book outside this range of summed inverse odds holds a typing error or a dead price.
SOUND_OVERROUND = (0.99, 1.25)


def is_price(odds: object) -> bool:
    return isinstance(odds, (float, int)) and 1 < odds < inf


def overround(odds: Odds) -> float:
    return fsum([1 / price for price in odds.values()])


def is_sound(odds: Odds) -> bool:
    low, high = SOUND_OVERROUND
    return low <= overround(odds) <= high


def normalise(weights: Mapping[str, float]) -> Probabilities:
    total = fsum(weights.values())
    return {outcome: weight / total for outcome, weight in weights.items()}


def proportional(odds: Odds) -> Probabilities:
    """Takes the margin from each outcome in proportion to its chance."""
    return normalise({outcome: 1 / price for outcome, price in odds.items()})


def power(odds: Odds) -> Probabilities:
    """Raises the inverse odds to the power that makes them sum to 1, which takes most margin from long shots."""
    exponent = _exponent(*sorted(odds.values()))
    return {outcome: price**exponent for outcome, price in odds.items()}


@lru_cache(maxsize=2**16)  # books reuse their prices, and a tick moves only one book's
def _exponent(*prices: float) -> float:
    logs, exponent, step = list(map(log, prices)), -1.0, inf
    while abs(step) > 1e-7:  # Newton's method, which cannot cycle on a convex, rising sum
        total = slope = 0.0
        for logarithm in logs:
            p = exp(exponent * logarithm)
            total += p
            slope += p * logarithm
        step = log(total) * total / slope
        exponent -= step
    return exponent


def shin(odds: Odds) -> Probabilities:
    """Takes the margin for the book's defence against a share of bettors who know the result."""
    booksum = overround(odds)
    if booksum <= 1:  # no margin, so no insiders
        return proportional(odds)

    def chances(insiders: float) -> Probabilities:
        return {
            outcome: (sqrt(insiders**2 + 4 * (1 - insiders) / price**2 / booksum) - insiders) / (2 - 2 * insiders)
            for outcome, price in odds.items()
        }

    low, high = 0.0, 1.0
    while high - low > 1e-10:
        middle = (low + high) / 2
        low, high = (middle, high) if fsum(chances(middle).values()) > 1 else (low, middle)
    return normalise(chances(low))


DEVIG: dict[Devig, Callable[[Odds], Probabilities]] = {"proportional": proportional, "power": power, "shin": shin}
