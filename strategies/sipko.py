"""Sipko's three staking rules. Each gives the share of a maximum stake for a player with chance `p` at decimal `odds`.

They trust the model's own probability, so they serve to reproduce his results rather than to trade.
"""

from collections.abc import Callable

from strategies.kelly import edge, kelly

Rule = Callable[[float, float], float]


def predicted_winner(p: float, odds: float) -> float:
    return float(p > 0.5)


def winner_at_better_odds(p: float, odds: float) -> float:
    return float(p > 0.5 and edge(p, odds) > 0)


def winner_by_kelly(p: float, odds: float) -> float:
    return predicted_winner(p, odds) * kelly(p, odds)


RULES: tuple[Rule, ...] = (predicted_winner, winner_at_better_odds, winner_by_kelly)
