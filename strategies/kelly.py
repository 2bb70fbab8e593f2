"""The edge in a price, and the share of a bankroll that it deserves."""

from collections.abc import Sequence
from math import inf

from msgspec import Struct

from strategies.events import Side


class Wager(Struct, frozen=True):
    """A bet that could be made, for up to `most` of the bankroll."""

    returns: Sequence[float]  # profit per unit of liability on each outcome: -1 where it loses
    most: float = inf


class Gamble(Struct, frozen=True):
    """One market: each outcome's chance, what the bets already held make on it, and the bets on offer."""

    chances: Sequence[float]
    held: Sequence[float]  # in bankrolls
    wagers: Sequence[Wager]


def net_odds(odds: float, commission: float = 0.0, side: Side = Side.BACK) -> float:
    """What a unit of liability comes back as if the bet wins. A lay is then a back of all the other outcomes."""
    return 1 + (odds - 1 if side is Side.BACK else 1 / (odds - 1)) * (1 - commission)


def edge(p: float, odds: float) -> float:
    """Expected profit per unit risked."""
    return p * odds - 1


def kelly(p: float, odds: float) -> float:
    return max(edge(p, odds), 0.0) / (odds - 1)


def kelly_alone(gamble: Gamble, wager: Wager) -> float:
    """The liability that makes the bankroll grow fastest, given what is held and with no other new bet or limit."""
    outcomes = [(p, 1 + held, gain) for p, held, gain in zip(gamble.chances, gamble.held, wager.returns, strict=True)]
    if min(gamble.held) <= -1 or sum(p * gain / wealth for p, wealth, gain in outcomes) <= 0:
        return 0.0
    if not any(gamble.held):
        return kelly(sum(p for p, _, gain in outcomes if gain > 0), 1 + max(wager.returns))
    low, high = 0.0, min(wealth for _, wealth, gain in outcomes if gain < 0)
    while high - low > 1e-10:  # the slope of growth falls all the way to ruin
        stake = (low + high) / 2
        rising = sum([p * gain / (wealth + stake * gain) for p, wealth, gain in outcomes]) > 0
        low, high = (stake, high) if rising else (low, stake)
    return high
