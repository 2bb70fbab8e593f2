"""Prices that are more likely an error than a gift, or that cannot be had."""

from strategies.controls.control import Limit, Proposal
from strategies.events import Side
from strategies.kelly import net_odds
from strategies.reference import CONSENSUS, books_behind


def odds_range(proposal: Proposal) -> Limit | None:
    """A small error in a long shot's probability is a large one in its edge. A short lay is a long shot too."""
    offer, rules = proposal.offer, proposal.rules
    if offer.odds > rules.max_odds or (offer.side is Side.LAY and net_odds(offer.odds, 0, offer.side) > rules.max_odds):
        return Limit(0, "odds too long")
    return Limit(0, "odds too short") if offer.odds < rules.min_odds else None


def outlying_price(proposal: Proposal) -> Limit | None:
    """Books void their palpable errors, but only those that win."""
    offer = proposal.offer
    if not (reference := proposal.opportunity.reference(offer.book)):
        return None
    p = reference.probabilities[offer.selection]
    overlay = offer.odds * p
    if offer.side is Side.LAY:
        overlay = max(1 / overlay, net_odds(offer.odds, 0, offer.side) * (1 - p))
    return Limit(0, "price too far from the reference") if overlay > proposal.rules.max_overlay else None


def stale_price(proposal: Proposal) -> Limit | None:
    opportunity = proposal.opportunity
    stale = opportunity.open[proposal.offer.book].is_stale(opportunity.at, proposal.rules.max_age_seconds)
    return Limit(0, "stale price") if stale else None


def lagging_reference(proposal: Proposal) -> Limit | None:
    """A price that moves on news looks like value beside a reference that was taken before the news."""
    book, opportunity = proposal.offer.book, proposal.opportunity
    if opportunity.open[book].standing or not (reference := opportunity.reference(book)):
        return None
    behind = opportunity.board.keys() - {book} if reference.source == CONSENSUS else books_behind(reference.source)
    heard = [opportunity.quoted[other].known_at for other in behind if other in opportunity.quoted]
    moved = opportunity.unmoved_since.get(book) or opportunity.open[book].known_at
    lag = (moved - max(heard, default=moved)).total_seconds()
    return Limit(0, "the reference is older than the price") if lag > proposal.rules.max_lag_seconds else None


def size_on_offer(proposal: Proposal) -> Limit | None:
    offer = proposal.offer
    size = proposal.opportunity.open[offer.book].size(offer.book, offer.selection, offer.side)
    return None if size is None else Limit(proposal.liability(size), "too little on offer")


def unfilled_order(proposal: Proposal) -> Limit | None:
    """A book that cut or refused an order is not asked again until its prices move."""
    book, opportunity = proposal.offer.book, proposal.opportunity
    since = opportunity.unmoved_since.get(book) or opportunity.open[book].known_at
    for bet in proposal.alike():
        if bet.intent.book == book and bet.intent.known_at >= since and bet.stake + bet.unmatched < bet.intent.stake:
            return Limit(0, "the book would take no more")
    return None
