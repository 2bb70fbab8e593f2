"""Risk controls. Each says how much a proposed bet may risk, and the tightest one decides."""

from strategies.controls.caps import bet_cap, cash_in_hand, day_cap, match_cap
from strategies.controls.control import Control
from strategies.controls.drawdown import DrawdownHalt
from strategies.controls.prices import long_odds, outlying_price


def usual_controls() -> list[Control]:
    return [DrawdownHalt(), long_odds, outlying_price, bet_cap, match_cap, day_cap, cash_in_hand]
