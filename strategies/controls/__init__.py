"""Risk controls. A gate shuts a whole market. A control says how much one bet may risk, and the tightest decides."""

from strategies.controls.caps import account_balance, bet_cap, daily_loss, day_cap, match_cap, one_look, open_cap
from strategies.controls.control import Control, Gate
from strategies.controls.gates import ambiguous_match, in_play, stale_market
from strategies.controls.matches import closed_match, one_market
from strategies.controls.prices import (
    lagging_reference,
    odds_range,
    outlying_price,
    size_on_offer,
    stale_price,
    unfilled_order,
)
from strategies.controls.refusals import refused_orders
from strategies.controls.second_opinion import outlying_reference

GATES: tuple[Gate, ...] = (in_play, ambiguous_match, stale_market)

# The kill switch and the drawdown control remember things, so each `Staker` puts its own before these.
CONTROLS: tuple[Control, ...] = (
    *(closed_match, one_market, one_look, daily_loss),
    *(stale_price, lagging_reference, odds_range, outlying_price, outlying_reference),
    *(unfilled_order, refused_orders),
    *(size_on_offer, bet_cap, match_cap, day_cap, open_cap, account_balance),
)
