"""A venue that keeps saying no."""

from datetime import timedelta
from itertools import takewhile

from strategies.bets import Bet
from strategies.controls.control import Limit, Proposal

FIRST_WAIT = timedelta(seconds=10)
MOST_DOUBLINGS = 8


def refused_orders(proposal: Proposal) -> Limit | None:
    """An exchange's sizes move all the time, and it charges for a flood of orders, failed ones included."""
    own = [bet for bet in reversed(proposal.alike()) if bet.intent.book == proposal.offer.book]
    if len(refused := list(takewhile(lambda bet: _was_refused(bet, proposal.offer.odds), own))) < 2:
        return None
    wait = FIRST_WAIT * 2 ** min(len(refused) - 2, MOST_DOUBLINGS)
    return Limit(0, "refused too often") if proposal.opportunity.at < refused[0].intent.known_at + wait else None


def _was_refused(bet: Bet, odds: float) -> bool:
    """An order that only missed its price has no note. It counts if that price is still shown, yet cannot be had."""
    return bool(bet.fill and bet.fill.done and not bet.stake and (bet.fill.note or bet.intent.odds == odds))
