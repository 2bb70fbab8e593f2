"""Sipko's three staking rules. Each gives the share of a maximum stake for a player with chance `p` at decimal `odds`.

They trust the model's own probability, so they serve to reproduce his results rather than to trade.
"""

from collections.abc import Callable
from functools import partial

from strategies.kelly import edge, kelly
from strategies.strategy import Opportunity, Pass, Signal, Strategy

Rule = Callable[[float, float], float]


def predicted_winner(p: float, odds: float) -> float:
    return float(p > 0.5)


def winner_at_better_odds(p: float, odds: float) -> float:
    return float(p > 0.5 and edge(p, odds) > 0)


def winner_by_kelly(p: float, odds: float) -> float:
    return predicted_winner(p, odds) * kelly(p, odds)


RULES: tuple[Rule, ...] = (predicted_winner, winner_at_better_odds, winner_by_kelly)


def _choose(rule: Rule, opportunity: Opportunity) -> list[Signal] | Pass:
    forecast = opportunity.forecast
    if forecast is None or forecast.doubt:
        return Pass("no forecast to trust")
    chances = forecast.probabilities
    winner = max(chances, key=chances.__getitem__)
    signals = [
        Signal(offer, chances, "the model's predicted winner", rule(chances[winner], offer.net_odds))
        for offer in opportunity.offers(winner)
    ]
    if not signals:
        return Pass("no price at your books")
    reason = "edge too small" if chances[winner] > 0.5 else "no predicted winner"
    return [signal for signal in signals if signal.share] or Pass(reason, signals[0])


SIPKO = {f"sipko-{number}": Strategy(partial(_choose, rule)) for number, rule in enumerate(RULES, 1)}
