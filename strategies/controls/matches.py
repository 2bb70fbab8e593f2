"""What the bets already on a match mean for another."""

from strategies.controls.control import Limit, Proposal
from strategies.events import Authority

ONE_MARKET = "one market per match"


def closed_match(proposal: Proposal) -> Limit | None:
    """Whoever cashed out or voided a bet does not want it placed again."""
    for bet in proposal.bankroll.on_match(proposal.opportunity.fixture.match_id):
        if bet.settlement and bet.settlement.by >= Authority.VENUE:
            return Limit(0, "closed by you" if bet.settlement.by is Authority.USER else "closed by the venue")
    return None


def one_market(proposal: Proposal) -> Limit | None:
    """Two markets on a match mostly win and lose together, so a bet on each would stake one edge twice."""
    opportunity = proposal.opportunity
    for bet in proposal.bankroll.on_match(opportunity.fixture.match_id):
        if bet.intent.market != opportunity.market.name and bet.reserved:
            return Limit(0, ONE_MARKET)
    return None
