"""Caps on liability. Orders still in flight count in full."""

from strategies.controls.control import Limit, Proposal


def bet_cap(proposal: Proposal) -> Limit:
    return Limit(proposal.base * proposal.rules.max_bet, "limit per bet reached")


def match_cap(proposal: Proposal) -> Limit:
    held = sum(bet.risked for bet in proposal.bankroll.on_match(proposal.match_id))
    return Limit(proposal.base * proposal.rules.max_match - held, "limit per match reached")


def day_cap(proposal: Proposal) -> Limit:
    held = proposal.bankroll.risked_on_day(proposal.at)
    return Limit(proposal.base * proposal.rules.max_day - held, "limit per day reached")


def cash_in_hand(proposal: Proposal) -> Limit:
    return Limit(proposal.bankroll.cash, "not enough cash")
