"""The market's price, moved toward the model's by as much as the model has earned out of sample."""

from collections.abc import Mapping

from msgspec import Struct

from models.events import Forecast, Probabilities
from strategies.prices import normalise
from strategies.reference import Reference


class Blend(Struct, frozen=True):
    """Powers of the two probabilities, whose product is the blend."""

    market: float = 1.0
    model: float = 0.0


def blended(reference: Reference, forecast: Forecast | None, blends: Mapping[str, Blend]) -> tuple[Probabilities, str]:
    """The probabilities to stake on, and what they rest on. Without a forecast to trust, that is the price alone."""
    blend = blends.get(reference.source)
    if forecast is None or blend is None:
        return reference.probabilities, f"{reference.source}'s price alone"
    if forecast.doubt:
        return reference.probabilities, f"{reference.source}'s price alone ({forecast.doubt})"
    weights = {
        outcome: p**blend.market * forecast.probabilities[outcome] ** blend.model
        for outcome, p in sorted(reference.probabilities.items())
    }
    return normalise(weights), f"the blend with {reference.source}"
