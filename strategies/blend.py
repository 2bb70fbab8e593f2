"""The market's price, moved toward the model's by as much as the model has earned out of sample."""

from collections.abc import Mapping
from math import exp

import numpy as np
from msgspec import Struct

from models.events import Forecast, Probabilities
from models.scoring import Floats, Ints
from strategies.books import SHARP
from strategies.prices import normalise
from strategies.reference import Reference

FEWEST_MATCHES = 300
# It takes evidence to move a blend from the bare price: these are the precisions of a prior centred there.
SCEPTICISM = np.array([50.0, 50.0, 10.0])


class Blend(Struct, frozen=True):
    """log p = `market` x log(price) + `model` / uncertainty^2 x log(forecast / price) + `tilt` x its tilt."""

    market: float = 1.0
    model: float = 0.0
    tilt: float = 0.0


def blended(reference: Reference, forecast: Forecast | None, blends: Mapping[str, Blend]) -> tuple[Probabilities, str]:
    """The probabilities to stake on, and what they rest on. Without a forecast to trust, that is the price alone."""
    blend = blends.get(reference.source) or blends.get(SHARP)  # against which the model has earned least
    if forecast is None or blend is None:
        return reference.probabilities, f"{reference.source}'s price alone"
    if forecast.doubt:
        return reference.probabilities, f"{reference.source}'s price alone ({forecast.doubt})"
    say = min(blend.model / forecast.uncertainty**2, 1.0)
    weights = {
        outcome: p**blend.market
        * (forecast.probabilities[outcome] / p) ** say
        * exp(blend.tilt * forecast.tilt.get(outcome, 0.0))
        for outcome, p in sorted(reference.probabilities.items())
    }
    return normalise(weights), f"the blend with {reference.source}"


def fit_blend(
    prices: Floats, forecasts: Floats, uncertainty: Floats, tilts: Floats, won: Ints, weight: Floats
) -> Blend:
    """By log loss, on forecasts that never saw their match. Probabilities and tilts are by match and outcome."""
    from scipy.optimize import minimize  # slow to import, and only training needs it
    from scipy.special import log_softmax

    terms = np.stack([np.log(prices), np.log(forecasts / prices) / uncertainty[:, None] ** 2, tilts], axis=-1)
    rows, bare = np.arange(len(won)), np.array([1.0, 0.0, 0.0])

    def loss(powers: Floats) -> float:
        return float(SCEPTICISM @ (powers - bare) ** 2 / 2 - weight @ log_softmax(terms @ powers, axis=1)[rows, won])

    return Blend(*minimize(loss, bare, bounds=[(0.5, 2), (0, None), (0, 1)]).x.round(4).tolist())
