"""Amounts are whole minor units inside, and currency only where people read or type them."""

from math import floor

from strategies.events import Side

MINOR = 100


def to_minor(amount: float) -> int:
    return round(amount * MINOR)


def round_down(minor: float) -> int:
    """A stake never exceeds what was allowed, but 16.90 stays 16.90 despite binary fractions."""
    return floor(minor + 1e-6)


def pretty(minor: int, sign: str = "-") -> str:
    return f"{minor / MINOR:{sign},.2f}"


def liability(side: Side, stake: int, odds: float) -> int:
    """What a bet can lose."""
    return stake if side is Side.BACK else round(stake * (odds - 1))


def prize(side: Side, stake: int, odds: float) -> int:
    """What a bet can win, which is what its other side can lose."""
    return liability(Side.LAY if side is Side.BACK else Side.BACK, stake, odds)


def commission_on(net_winnings: int, rate: float) -> int:
    return round(max(net_winnings, 0) * rate)
