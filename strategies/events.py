"""Money as events. Every amount is a whole number of minor units, such as pence."""

from datetime import datetime
from enum import IntEnum, StrEnum

from models.events import Event


class Side(StrEnum):
    BACK = "back"
    LAY = "lay"


POOL = ""  # in place of a book: the cash that pays for bets wherever the user has opened no account


class Deposit(Event, frozen=True, kw_only=True):
    """Money in from outside. A withdrawal is negative."""

    ref: str
    amount: int
    book: str = POOL
    note: str = ""
    new_peak: bool = False  # the user accepts the losses so far, and drawdown is measured from here


class Transfer(Event, frozen=True, kw_only=True):
    """Money from one of the user's accounts to another."""

    ref: str
    amount: int
    source: str
    target: str
    note: str = ""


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
    stake: int  # the backer's stake, also in a lay
    p: float  # the probability staked on; like the next two, that the selection wins, also in a lay
    model_p: float | None
    reference_p: float | None
    strategy: str
    reason: str
    reference: str = ""  # the source of `reference_p`
    edge: float | None = None  # after commission
    wanted: int | None = None  # the stake before any control cut it
    cut_by: str = ""  # the reason of the control that did

    @property
    def title(self) -> str:
        return f"{self.a_name} v {self.b_name}"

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
    revision: int = 0  # higher in an amendment, which replaces whatever was reported before
    note: str = ""


class Verdict(StrEnum):
    WON = "won"
    LOST = "lost"
    VOID = "void"
    CASHED = "cashed"  # closed at an agreed amount, whatever the result
    DISPUTED = "disputed"  # results disagree, so the bet is open


class Authority(IntEnum):
    """Who settled a bet. Each overrules those before it."""

    RESULT = 0
    RULE = 1  # the book's rule on postponement
    VENUE = 2
    USER = 3


class Settlement(Event, frozen=True, kw_only=True):
    """Replaces any settlement of the same bet that has a lower `rank`."""

    ref: str
    verdict: Verdict
    winnings: int  # negative for a loss; before commission
    commission: int = 0
    close_p: float | None = None
    by: Authority = Authority.RESULT
    revision: int = 0  # of the result, or of the venue's or the user's word
    restated: int = 0  # how often the same word was worked out again, as after an amendment
    note: str = ""

    @property
    def rank(self) -> tuple[int, int, int]:
        return self.by, self.revision, self.restated


class Refusal(Event, frozen=True, kw_only=True):
    """Why there is no bet on a market. Published when the reason changes.

    From `selection` on, the fields are an `Intent`'s, and describe the offer that came nearest to a bet.
    """

    match_id: str
    market: str
    reason: str
    league: str = ""
    starts_at: datetime | None = None
    a_name: str = ""
    b_name: str = ""
    selection: str = ""
    side: Side = Side.BACK
    book: str = ""
    odds: float | None = None
    p: float | None = None
    model_p: float | None = None
    reference_p: float | None = None
    reference: str = ""
    edge: float | None = None
    wanted: int | None = None


MoneyEvent = Deposit | Transfer | Intent | Fill | Settlement


def backing(about: Intent | Refusal) -> str:
    """What a bet is on, in words."""
    pick = {"a": about.a_name, "b": about.b_name}.get(about.selection, about.selection)
    if pick and about.market == "regulation":  # hockey's other market looks just the same
        pick += " in regulation"
    return f"lay {pick}" if about.side is Side.LAY else pick
