"""What a risk control is given, and what it answers."""

from collections.abc import Callable
from enum import Enum, auto

from msgspec import Struct

from strategies.bankroll import Bankroll
from strategies.bets import Bet
from strategies.events import Side
from strategies.rules import Rules
from strategies.strategy import Offer, Opportunity, Signal


class Proposal(Struct, frozen=True):
    opportunity: Opportunity
    signal: Signal
    bankroll: Bankroll
    base: int  # the amount that stakes and caps are shares of

    @property
    def rules(self) -> Rules:
        return self.opportunity.rules

    @property
    def offer(self) -> Offer:
        return self.signal.offer

    def liability(self, stake: float) -> float:
        return stake if self.offer.side is Side.BACK else stake * (self.offer.odds - 1)

    def alike(self) -> list[Bet]:
        """The earlier bets on this market that win on the very same outcomes, at any book."""
        fixture, market = self.opportunity.fixture, self.opportunity.market
        victors = {"a": fixture.a, "b": fixture.b}
        return [
            bet
            for bet in self.bankroll.on_match(fixture.match_id)
            if bet.intent.market == market.name
            and all(bet.wins_on(victors.get(won, won)) == self.offer.wins_on(won) for won in market.outcomes)
        ]


class Scope(Enum):
    """Which bets draw on a limit."""

    BET = auto()
    MATCH = auto()
    ALL = auto()


class Limit(Struct, frozen=True):
    most: float  # minor units of liability
    reason: str
    scope: Scope = Scope.BET


Control = Callable[[Proposal], Limit | None]
Gate = Callable[[Opportunity], str | None]
