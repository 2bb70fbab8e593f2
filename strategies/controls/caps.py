"""Caps on liability and loss. Orders still in flight count in full."""

from datetime import datetime

from strategies.bankroll import Bankroll
from strategies.controls.control import Limit, Proposal, Scope
from strategies.rules import Rules


def bet_cap(proposal: Proposal) -> Limit:
    """Adding to a bet, at any book, is still that bet."""
    held = sum(bet.risked for bet in proposal.alike())
    return Limit(proposal.base * proposal.rules.max_bet - held, "limit per bet reached")


def one_look(proposal: Proposal) -> Limit | None:
    """Without top-ups a market is decided once, whether or not its order was matched."""
    if proposal.rules.top_up:
        return None
    opportunity = proposal.opportunity
    for bet in proposal.bankroll.on_match(opportunity.fixture.match_id):
        if bet.intent.market == opportunity.market.name and bet.intent.known_at < opportunity.at:
            return Limit(0, "already decided")
    return None


def match_cap(proposal: Proposal) -> Limit:
    held = sum(bet.risked for bet in proposal.bankroll.on_match(proposal.opportunity.fixture.match_id))
    return Limit(proposal.base * proposal.rules.max_match - held, "limit per match reached", Scope.MATCH)


def day_cap(proposal: Proposal) -> Limit:
    held = proposal.bankroll.risked_on_day(proposal.opportunity.at)
    return Limit(proposal.base * proposal.rules.max_day - held, "limit per day reached", Scope.ALL)


def open_cap(proposal: Proposal) -> Limit:
    held = proposal.bankroll.liability
    return Limit(proposal.base * proposal.rules.max_open - held, "limit on open bets reached", Scope.ALL)


def account_balance(proposal: Proposal) -> Limit:
    bankroll = proposal.bankroll
    return Limit(
        bankroll.available(proposal.offer.book), "not enough cash", Scope.BET if bankroll.accounts else Scope.ALL
    )


def daily_loss(proposal: Proposal) -> Limit | None:
    reached = has_lost_the_day(proposal.bankroll, proposal.rules, proposal.opportunity.at)
    return Limit(0, "daily loss limit reached") if reached else None


def has_lost_the_day(bankroll: Bankroll, rules: Rules, moment: datetime) -> bool:
    """The limit is a share of the bankroll before the day's results."""
    lost = -bankroll.profit_on_day(moment)
    return (
        lost > 0
        and lost >= (bankroll.capital if rules.fixed_bankroll else bankroll.total + lost) * rules.max_daily_loss
    )
