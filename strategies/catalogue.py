"""The strategies that can be named on the command line."""

from models.errors import UserError
from strategies.strategy import Strategy
from strategies.value import PRICE_ONLY, VALUE

STRATEGIES = {"value": VALUE, "price-only": PRICE_ONLY}


def find_strategy(name: str) -> Strategy:
    if name not in STRATEGIES:
        raise UserError(f"There is no strategy {name!r}. Choose from: {', '.join(STRATEGIES)}.")
    return STRATEGIES[name]
