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


_NO_WEIGHTS = Weights()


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
    (near, first), (far, second) = (*blend.at(hours), (_NO_WEIGHTS, 0.0))[:2]  # plain loops, as this runs on every tick
    say = min((first * near.model + second * far.model) / forecast.uncertainty**2, 1.0)
    market, tilt = first * near.market + second * far.market, first * near.tilt + second * far.tilt
    voices = [(say, forecast.probabilities)]
    for book in sorted(views):
        view = views[book]
        for outcome, p in price.items():
            if abs(view[outcome] - p) > OUTLIER:
                break
        else:
            voices.append((first * near.books.get(book, 0.0) + second * far.books.get(book, 0.0), view))
    weights = {}
    for outcome, p in sorted(price.items()):
        pull = 0.0
        for weight, view in voices:
            pull += weight * log(view[outcome] / p)
        weights[outcome] = exp(market * log(p) + tilt * forecast.tilt.get(outcome, 0.0) + pull)
    return normalise(weights), f"the blend with {reference.source}"
