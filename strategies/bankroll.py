"""The bankroll and its bets, as a fold over money events. Each event yields the postings of one ledger entry."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, date, datetime, tzinfo
from enum import StrEnum

from msgspec import Struct, structs

from strategies.events import Deposit, Fill, Intent, MoneyEvent, Settlement
from strategies.money import liability


class Account(StrEnum):
    """Debits are positive, so capital and winnings run negative and every entry sums to zero."""

    CASH = "cash"
    RESERVED = "reserved"
    CAPITAL = "capital"
    WINNINGS = "winnings"
    COMMISSION = "commission"


Postings = dict[Account, int]


class Bet(Struct, frozen=True):
    intent: Intent
    fill: Fill | None = None
    settlement: Settlement | None = None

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
        return self.intent.stake - self.stake if self.pending else 0

    @property
    def risked(self) -> int:
        """The liability of what is matched, and of what may yet be."""
        side = self.intent.side
        return liability(side, self.stake, self.odds) + liability(side, self.unmatched, self.intent.odds)

    @property
    def reserved(self) -> int:
        return 0 if self.settlement else self.risked

    @property
    def profit(self) -> int:
        return self.settlement.winnings - self.settlement.commission if self.settlement else 0

    @property
    def status(self) -> str:
        return self.settlement.verdict.value if self.settlement else "open"

    def balances(self) -> Postings:
        commission = self.settlement.commission if self.settlement else 0
        return {
            Account.CASH: self.profit - self.reserved,
            Account.RESERVED: self.reserved,
            Account.WINNINGS: -self.profit - commission,
            Account.COMMISSION: commission,
        }

    def after(self, event: Fill | Settlement) -> "Bet | None":
        """None if the event is old news."""
        if isinstance(event, Fill):
            news = (event.matched, event.done) > (self.stake, not self.pending)
            return structs.replace(self, fill=event) if news else None
        news = self.settlement is None or event.revision > self.settlement.revision
        return structs.replace(self, settlement=event) if news else None


class Bankroll:
    def __init__(self, events: Iterable[MoneyEvent] = (), zone: tzinfo = UTC) -> None:
        self.bets: dict[str, Bet] = {}
        self.balances: Counter[Account] = Counter()
        self.curve: list[tuple[datetime, int]] = []  # the total after each moment at which it moved
        self._zone = zone
        self._deposits: set[str] = set()
        self._by_match: defaultdict[str, list[str]] = defaultdict(list)
        self._by_day: Counter[date] = Counter()
        for event in events:
            self.book(event)

    @property
    def cash(self) -> int:
        return self.balances[Account.CASH]

    @property
    def capital(self) -> int:
        return -self.balances[Account.CAPITAL]

    @property
    def total(self) -> int:
        """Cash and open liability."""
        return self.cash + self.balances[Account.RESERVED]

    def on_match(self, match_id: str) -> list[Bet]:
        return [self.bets[ref] for ref in self._by_match.get(match_id, ())]

    def risked_on_day(self, moment: datetime) -> int:
        return self._by_day[self._day(moment)]

    def book(self, event: MoneyEvent) -> Postings | None:
        """None if it is booked already, so an event can safely come twice."""
        postings = self._deposit(event) if isinstance(event, Deposit) else self._move_bet(event)
        if postings is not None:
            self.balances.update(postings)
            if isinstance(event, Deposit | Settlement):
                self._plot(event)
        return postings

    def _deposit(self, deposit: Deposit) -> Postings | None:
        if deposit.ref in self._deposits:
            return None
        self._deposits.add(deposit.ref)
        return {Account.CASH: deposit.amount, Account.CAPITAL: -deposit.amount}

    def _move_bet(self, event: Intent | Fill | Settlement) -> Postings | None:
        """The postings are the change in the bet's balances, which makes a correction an entry like any other."""
        old = self.bets.get(event.ref)
        new = (None if old else Bet(event)) if isinstance(event, Intent) else old and old.after(event)
        if new is None:
            return None
        if old is None:
            self._by_match[new.intent.match_id].append(event.ref)
        self.bets[event.ref] = new
        self._by_day[self._day(new.intent.known_at)] += new.risked - (old.risked if old else 0)
        before = old.balances() if old else {}
        changes = {account: amount - before.get(account, 0) for account, amount in new.balances().items()}
        return {account: change for account, change in changes.items() if change}

    def _plot(self, event: Deposit | Settlement) -> None:
        if len(self.curve) > 1 and self.curve[-1][0] == event.known_at:
            self.curve.pop()  # bets settled together have no order, and so no drawdown between them
        self.curve.append((event.known_at, self.total))

    def _day(self, moment: datetime) -> date:
        return moment.astimezone(self._zone).date()
