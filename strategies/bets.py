"""One bet: its intent, and the latest word on its fill and its settlement."""

from msgspec import Struct, structs

from strategies.events import POOL, Fill, Intent, Settlement, Side, Verdict
from strategies.money import liability, prize


class Bet(Struct, frozen=True, gc=False):
    intent: Intent
    fill: Fill | None = None
    settlement: Settlement | None = None
    account: str = POOL  # which paid for it, and gets what it returns

    @property
    def stake(self) -> int:
        return self.fill.matched if self.fill else 0

    @property
    def odds(self) -> float:
        return self.fill.odds if self.fill else self.intent.odds

    @property
    def pending(self) -> bool:
        return not (self.fill and self.fill.done)

    @property
    def unmatched(self) -> int:
        """The stake that may yet be matched."""
        return max(self.intent.stake - self.stake, 0) if self.pending else 0

    @property
    def risked(self) -> int:
        """The liability of what is matched, and of what may yet be."""
        intent, fill = self.intent, self.fill
        if fill is None:
            return liability(intent.side, intent.stake, intent.odds)
        matched = liability(intent.side, fill.matched, fill.odds)
        return matched if fill.done else matched + liability(intent.side, self.unmatched, intent.odds)

    @property
    def settled(self) -> bool:
        return self.settlement is not None and self.settlement.verdict is not Verdict.DISPUTED

    @property
    def reserved(self) -> int:
        return 0 if self.settled else self.risked

    @property
    def commission(self) -> int:
        return self.settlement.commission if self.settlement else 0

    @property
    def profit(self) -> int:
        return self.settlement.winnings - self.settlement.commission if self.settlement else 0

    @property
    def close_p(self) -> float | None:
        return self.settlement.close_p if self.settlement else None

    @property
    def status(self) -> str:
        return self.settlement.verdict.value if self.settlement else "open"

    def wins_on(self, victor: str) -> bool:
        """`victor` is a competitor's id, or "draw"."""
        return (self.intent.pick_id == victor) == (self.intent.side is Side.BACK)

    def winnings(self, won: bool) -> int:
        """Before commission, and as if all that may yet be matched were."""
        if not won:
            return -self.risked
        side = self.intent.side
        return prize(side, self.stake, self.odds) + prize(side, self.unmatched, self.intent.odds)

    def value_at(self, p: float) -> float:
        """Expected profit per unit of stake, before commission, if the selection has chance `p`."""
        value = self.odds * p - 1
        return value if self.intent.side is Side.BACK else -value

    def after(self, event: Fill | Settlement) -> "Bet | None":
        """None if the event is old news."""
        if isinstance(event, Fill):
            last = (self.fill.revision, self.fill.matched, self.fill.done) if self.fill else (0, 0, False)
            news = (event.revision, event.matched, event.done) > last
            return Bet(self.intent, event, self.settlement, self.account) if news else None
        if self.settlement and event.rank <= self.settlement.rank:
            return None
        if self.close_p is not None:  # a venue's statement does not know it
            event = structs.replace(event, close_p=self.close_p)
        return Bet(self.intent, self.fill, event, self.account)
