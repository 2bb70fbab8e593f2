"""The edge in a price, and the share of a bankroll that it deserves."""


def net_odds(odds: float, commission: float = 0.0) -> float:
    return 1 + (odds - 1) * (1 - commission)


def edge(p: float, odds: float) -> float:
    """Expected profit per unit staked."""
    return p * odds - 1


def kelly(p: float, odds: float) -> float:
    return max(edge(p, odds), 0.0) / (odds - 1)
