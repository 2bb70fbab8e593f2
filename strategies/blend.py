"""The market's price, moved toward the model and the better books by as much as each has earned out of sample."""

from bisect import bisect
from collections.abc import Mapping
from math import exp, log

from msgspec import Struct

from models.events import Forecast, Probabilities
from strategies.books import SHARP
from strategies.prices import normalise
from strategies.reference import OUTLIER, Reference


class Weights(Struct, frozen=True):
    """For prices so many `hours` before the start:

    log p = market x log(price) + model / uncertainty^2 x log(forecast / price) + tilt x its tilt
            + for each book, its weight x log(its own fair price / price)
    """

    market: float = 1.0
    model: float = 0.0
    tilt: float = 0.0
    books: dict[str, float] = {}
    hours: float = 0.0


class Blend(Struct, frozen=True):
    """For one market and reference. Between two times to start it is a mix of their weights."""

    by_time: tuple[Weights, ...]  # nearest the start first

    def at(self, hours: float) -> list[tuple[Weights, float]]:
        place = bisect(self.by_time, hours, key=lambda weights: weights.hours)
        if place in (0, len(self.by_time)):
            return [(self.by_time[max(place - 1, 0)], 1.0)]
        near, far = self.by_time[place - 1 : place + 1]
        share = (hours - near.hours) / (far.hours - near.hours)
        return [(near, 1 - share), (far, share)]


def blend_key(market: str, source: str) -> str:
    return f"{market}/{source}"


def blended(
    reference: Reference,
    forecast: Forecast | None,
    blends: Mapping[str, Blend],
    views: Mapping[str, Probabilities] = {},
    hours: float = 0.0,
) -> tuple[Probabilities, str]:
    """The probabilities to stake on, and what they rest on. Without a forecast to trust, that is the price alone.

    `views` are the other books' fair prices, and `hours` is the time to the start.
    """
    price, alone = reference.probabilities, f"{reference.source}'s price alone"
    if forecast is None:
        return price, alone
    # The sharp book's blend stands in for any other, since that is where the model has earned least.
    blend = blends.get(blend_key(forecast.market, reference.source)) or blends.get(blend_key(forecast.market, SHARP))
    if blend is None or forecast.doubt:
        return price, f"{alone} ({forecast.doubt})" if blend else alone
    mix = blend.at(hours)
    say = min(sum(share * own.model for own, share in mix) / forecast.uncertainty**2, 1.0)
    market, tilt = (sum(share * getattr(own, name) for own, share in mix) for name in ("market", "tilt"))
    voices = [(say, forecast.probabilities)] + [
        (sum(share * own.books.get(book, 0.0) for own, share in mix), view)
        for book, view in sorted(views.items())
        if all(abs(view[outcome] - p) <= OUTLIER for outcome, p in price.items())
    ]
    weights = {
        outcome: exp(
            market * log(p)
            + tilt * forecast.tilt.get(outcome, 0.0)
            + sum(weight * log(view[outcome] / p) for weight, view in voices)
        )
        for outcome, p in sorted(price.items())
    }
    return normalise(weights), f"the blend with {reference.source}"
