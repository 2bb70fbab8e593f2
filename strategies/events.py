"""Money as events. Every amount is a whole number of minor units, such as pence."""

from datetime import datetime
from enum import StrEnum

from models.events import Event


class Side(StrEnum):
    BACK = "back"
    LAY = "lay"


class Deposit(Event, frozen=True, kw_only=True):
    ref: str
    amount: int


class Intent(Event, frozen=True, kw_only=True):
    """A decision to bet, with all that stood behind it. It is in the ledger before any order leaves."""

    ref: str
    match_id: str
    sport: str
    league: str
    starts_at: datetime
    a: str
    b: str
    a_name: str
    b_name: str
    market: str
    selection: str
    side: Side
    book: str
    odds: float
    stake: int
    p: float  # the probability staked on
    model_p: float | None
    reference_p: float | None
    strategy: str
    reason: str

    @property
    def title(self) -> str:
        return f"{self.a_name} v {self.b_name}"

    @property
    def pick(self) -> str:
        return {"a": self.a_name, "b": self.b_name}.get(self.selection, self.selection)

    @property
    def pick_id(self) -> str:
        """What identifies the selection where the two sides are listed the other way round."""
        return {"a": self.a, "b": self.b}.get(self.selection, self.selection)


class Fill(Event, frozen=True, kw_only=True):
    """A venue's report on an order. It is cumulative, so a repeated or overtaken one changes nothing."""

    ref: str
    matched: int
    odds: float  # the average over all that is matched
    done: bool = True  # no more will match, and the rest of the stake is free


class Verdict(StrEnum):
    WON = "won"
    LOST = "lost"
    VOID = "void"


class Settlement(Event, frozen=True, kw_only=True):
    """Replaces any settlement of the same bet on an earlier revision of the result."""

    ref: str
    verdict: Verdict
    winnings: int  # negative for a loss; before commission
    commission: int = 0
    close_p: float | None = None
    revision: int = 0


class Refusal(Event, frozen=True, kw_only=True):
    """Why there is no bet on a market. Published when the reason changes."""

    match_id: str
    market: str
    reason: str


MoneyEvent = Deposit | Intent | Fill | Settlement
