"""Prices that are more likely an error than a gift."""

from strategies.controls.control import Limit, Proposal


def long_odds(proposal: Proposal) -> Limit | None:
    """A small error in a long shot's probability is a large one in its edge."""
    return Limit(0, "odds too long") if proposal.signal.offer.odds > proposal.rules.max_odds else None


def outlying_price(proposal: Proposal) -> Limit | None:
    """Books void their palpable errors, but only those that win."""
    overlay = proposal.signal.offer.odds * (proposal.reference_p or 0)
    return Limit(0, "price too far above the reference") if overlay > proposal.rules.max_overlay else None
