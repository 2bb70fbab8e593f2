"""What a risk control is given, and what it answers."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from strategies.bankroll import Bankroll
from strategies.rules import Rules
from strategies.strategy import Signal


class Proposal(Struct, frozen=True):
    at: datetime
    match_id: str
    signal: Signal
    reference_p: float | None
    bankroll: Bankroll
    rules: Rules

    @property
    def base(self) -> int:
        """The amount that stakes and caps are shares of."""
        return self.bankroll.capital if self.rules.fixed_bankroll else self.bankroll.total


class Limit(NamedTuple):
    most: float  # minor units of liability
    reason: str


Control = Callable[[Proposal], Limit | None]
