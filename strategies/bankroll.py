"""The bankroll and its bets, as a fold over money events. Each event yields the postings of one ledger entry."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, tzinfo

from models.events import Fixture, Market
from strategies.bets import Bet
from strategies.books import Terms
from strategies.curve import Curve
from strategies.events import POOL, Deposit, Fill, Intent, MoneyEvent, Settlement, Transfer
from strategies.money import commission_on

# Amounts by account. Debits are positive, so capital and winnings run negative and every entry sums to zero.
Postings = dict[str, int]
CASH, RESERVED, CAPITAL, WINNINGS, COMMISSION = "cash", "reserved", "capital", "winnings", "commission"


def cash_at(book: str) -> str:
    return CASH if book == POOL else f"{CASH}:{book}"


class Bankroll:
    """All cash is pooled until money is put at a book. From then on, bets at that book draw on its account alone."""

    def __init__(self, events: Iterable[MoneyEvent] = (), zone: tzinfo = UTC) -> None:
        self.bets: dict[str, Bet] = {}
        self.open: dict[str, Bet] = {}  # those with liability reserved
        self.accounts: set[str] = set()  # the books that have one
        self.balances: Counter[str] = Counter()
        self.total = 0  # cash and open liability
        self.path = Curve()
        self._zone = zone
        self._moves: set[str] = set()
        self._by_match: dict[str, list[str]] = {}
        self._risked: defaultdict[date, int] = defaultdict(int)
        self._profits: defaultdict[date, int] = defaultdict(int)
        for event in events:
            self.book(event)

    @property
    def curve(self) -> list[tuple[datetime, int]]:
        """The total after each moment at which it moved, scaled so that no later deposit or withdrawal moves it."""
        return self.path.points

    @property
    def liability(self) -> int:
        """Of all open bets, orders in flight included."""
        return self.balances[RESERVED]

    @property
    def cash(self) -> int:
        """In all accounts."""
        return self.total - self.balances[RESERVED]

    @property
    def capital(self) -> int:
        """Deposits less withdrawals."""
        return -self.balances[CAPITAL]

    @property
    def funded(self) -> bool:
        return bool(self._moves)

    def has_moved(self, ref: str) -> bool:
        return ref in self._moves

    def account_for(self, book: str) -> str:
        return book if book in self.accounts else POOL

    def available(self, book: str) -> int:
        """The most that a bet at this book can risk."""
        return self.balances[cash_at(self.account_for(book))]

    def on_match(self, match_id: str) -> list[Bet]:
        refs = self._by_match.get(match_id)
        return [self.bets[ref] for ref in refs] if refs else []

    def position(self, fixture: Fixture, market: Market, terms_at: Callable[[str], Terms]) -> dict[str, int]:
        """What the open bets on a market make or lose on each outcome, after commission. Orders count as matched."""
        bets = [bet for bet in self.on_match(fixture.match_id) if bet.reserved and bet.intent.market == market.name]
        position = {}
        for outcome in market.outcomes:
            victor, nets = {"a": fixture.a, "b": fixture.b}.get(outcome, outcome), Counter[str]()
            for bet in bets:
                nets[bet.intent.book] += bet.winnings(bet.wins_on(victor))
            position[outcome] = sum(net - commission_on(net, terms_at(book).commission) for book, net in nets.items())
        return position

    def risked_on_day(self, moment: datetime) -> int:
        return self._risked[self._day(moment)]

    def profit_on_day(self, moment: datetime) -> int:
        """Of the settlements and corrections booked on that day."""
        return self._profits[self._day(moment)]

    def book(self, event: MoneyEvent) -> Postings | None:
        """None if it is booked already, so an event can safely come twice."""
        postings = self._move_cash(event) if isinstance(event, (Deposit, Transfer)) else self._move_bet(event)
        if postings is None:
            return None
        postings = {account: amount for account, amount in postings.items() if amount}
        for account, amount in postings.items():
            self.balances[account] += amount
        return postings

    def _move_cash(self, move: Deposit | Transfer) -> Postings | None:
        if move.ref in self._moves:
            return None
        self._moves.add(move.ref)
        if isinstance(move, Transfer):
            self.accounts |= {move.source, move.target} - {POOL}
            return {cash_at(move.source): -move.amount, cash_at(move.target): move.amount}
        self.accounts |= {move.book} - {POOL}
        self.total += move.amount
        if not self.bets:
            self.path.open(move.known_at, self.total)
        elif move.amount < 0:
            self.path.on_withdrawal(self.capital)
        elif move.new_peak:
            self.path.restart(move.known_at, self.total)
        return {cash_at(move.book): move.amount, CAPITAL: -move.amount}

    def _move_bet(self, event: Intent | Fill | Settlement) -> Postings | None:
        """The postings are the change in the bet's balances, which makes a correction an entry like any other."""
        ref, old = event.ref, self.bets.get(event.ref)
        if isinstance(event, Intent):
            return None if old else self._open(Bet(event, account=self.account_for(event.book)))
        if old is None or (new := old.after(event)) is None:
            return None
        self.bets[ref] = new
        if reserved := new.reserved:
            self.open[ref] = new
        else:
            self.open.pop(ref, None)
        held = reserved - old.reserved
        if isinstance(event, Fill):
            if more := new.risked - old.risked:
                self._risked[self._day(new.intent.known_at)] += more
            return {cash_at(new.account): -held, RESERVED: held}
        profit, commission = new.profit - old.profit, new.commission - old.commission
        self._realise(ref, profit, event.known_at)
        won = profit + commission
        return {cash_at(new.account): profit - held, RESERVED: held, WINNINGS: -won, COMMISSION: commission}

    def _open(self, bet: Bet) -> Postings:
        intent, risked = bet.intent, bet.risked
        self.bets[intent.ref] = self.open[intent.ref] = bet
        self.path.on_bet(intent.ref)
        self._by_match.setdefault(intent.match_id, []).append(intent.ref)
        self._risked[self._day(intent.known_at)] += risked
        return {cash_at(bet.account): -risked, RESERVED: risked}

    def _realise(self, ref: str, profit: int, moment: datetime) -> None:
        self.path.on_profit(moment, ref, profit, self.total, self.capital)
        self.total += profit
        self._profits[self._day(moment)] += profit

    def _day(self, moment: datetime) -> date:
        return moment.astimezone(self._zone).date()
