"""Back a price that beats the fair one. A forecast is never staked on raw, only blended with the market's."""

from functools import cache, partial

from models.events import Forecast, Probabilities
from strategies.blend import blended
from strategies.kelly import edge
from strategies.strategy import Opportunity, Signal, Strategy


def _choose(opportunity: Opportunity, use_model: bool) -> list[Signal] | str:
    forecast: Forecast | None = opportunity.forecast if use_model else None

    @cache
    def fair(book: str) -> tuple[Probabilities, str] | None:
        reference = opportunity.reference(judged=book)
        return blended(reference, forecast, opportunity.blends) if reference else None

    signals, reason = [], "no price at your books"
    for offer in opportunity.offers():
        if view := fair(offer.book):
            p, basis, reason = view[0][offer.selection], view[1], "edge too small"
            if (gain := edge(p, offer.net_odds)) > opportunity.rules.min_edge:
                signals.append(Signal(offer, p, f"edge {gain:.1%} on {basis}"))
        elif reason != "edge too small":
            reason = "no reference price"
    return sorted(signals, key=lambda signal: -signal.edge) or reason


VALUE = Strategy(partial(_choose, use_model=True))
PRICE_ONLY = Strategy(partial(_choose, use_model=False), uses_model=False)
