"""Take a price that beats the fair one. A forecast is never staked on raw, only blended with the market's."""

from math import inf

from strategies.strategy import Opportunity, Pass, Signal, Strategy


def choose(opportunity: Opportunity) -> list[Signal] | Pass:
    signals, nearest, most = [], None, -inf
    for side in opportunity.sides:
        for selection in opportunity.market.outcomes:
            for offer in opportunity.offers(selection, side):
                if not (fair := opportunity.fair(offer.book)):
                    continue
                if (edge := offer.edge(fair.probabilities)) > opportunity.rules.min_edge:
                    signals.append(Signal(offer, fair.probabilities, f"edge {edge:.1%} on {fair.basis}"))
                    continue
                if edge > most:
                    nearest, most = Signal(offer, fair.probabilities, fair.basis), edge
                break  # the rest are worse prices
    if signals:
        return sorted(signals, key=lambda signal: -signal.edge)
    if nearest:
        return Pass("edge too small", nearest)
    return Pass("no reference price" if any(opportunity.offers(selection)) else "no price at your books")


VALUE = Strategy(choose, by_prices=True)
PRICE_ONLY = Strategy(choose, uses_model=False, by_prices=True)  # which is then shown no forecast
