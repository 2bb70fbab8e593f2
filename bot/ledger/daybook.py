"""A ledger as columns of numbers, which is all that its sums need."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from math import nan
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from models.scoring import Floats, Ints
from strategies.bets import Bet
from strategies.events import Deposit, Intent, MoneyEvent, Settlement, Side, Transfer, Verdict

Mask = NDArray[np.bool_]

STATUSES = ("open", *(verdict.value for verdict in Verdict))
DECIDED = np.array([status in (Verdict.WON, Verdict.LOST, Verdict.CASHED) for status in STATUSES])
NO_BET = -1
LAYOUT = np.dtype(
    [
        *[("at", "f8"), ("paid_in", "i8"), ("bet", "i4"), ("previous", "i4"), ("ref", "u4"), ("match", "u4")],
        *[("label", "i4"), ("month", "i4"), ("settles", "?"), ("pending", "?"), ("status", "u1")],
        *[(name, "i8") for name in ("stake", "risked", "reserved", "profit", "commission")],
        *[(name, "f8") for name in ("odds", "chance", "edge", "clv")],
    ]
)
COLUMNS = LAYOUT.names or ()
_CASH = (NO_BET, NO_BET, 0, 0, 0, 0, False, False, 0, 0, 0, 0, 0, 0, 1.0, 0.0, 0.0, nan)


def checksum(text: str) -> int:
    """How the columns `ref` and `match` hold a text."""
    return crc32(text.encode(errors="replace"))


class Label(NamedTuple):
    """What bets are grouped by."""

    sport: str
    league: str
    book: str
    strategy: str


class Rows:
    """Entries, each with its bet as it stood afterwards. Amounts are in minor units.

    A column is fetched when it is first used, since copying them all would take most of a report's time.
    """

    at: Floats  # seconds since 1970
    paid_in: Ints
    bet: Ints  # the row of its intent
    previous: Ints  # the same bet's row before
    ref: Ints  # like `match`, a checksum of the text
    match: Ints
    label: Ints
    month: Ints  # of the match, counted from January of the year 0
    settles: Mask
    pending: Mask
    status: Ints
    stake: Ints
    risked: Ints
    reserved: Ints
    profit: Ints
    commission: Ints
    odds: Floats
    chance: Floats  # that the bet wins, by the probability staked on
    edge: Floats  # at that probability, before commission
    clv: Floats  # NaN with no close

    def __init__(self, fetch: Callable[[str], NDArray[Any]]) -> None:
        self._fetch = fetch

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name not in COLUMNS:
            raise AttributeError(name)
        column = vars(self)[name] = self._fetch(name)
        return column

    def __len__(self) -> int:
        return len(self.status)

    def __getitem__(self, chosen: slice | Mask | Ints) -> "Rows":
        if isinstance(chosen, np.ndarray) and chosen.dtype == bool:
            chosen = slice(None) if chosen.all() else np.flatnonzero(chosen)
        return Rows(lambda name: getattr(self, name)[chosen])

    @property
    def decided(self) -> Mask:
        """Won, lost or cashed out."""
        chosen: Mask = DECIDED[self.status] & (self.stake > 0)
        return chosen

    @property
    def closed(self) -> Mask:
        return self.decided & ~np.isnan(self.clv)

    def are(self, status: str) -> Mask:
        same: Mask = self.status == STATUSES.index(status)
        return same & (self.stake > 0)


@dataclass(frozen=True)
class Daybook:
    """Row `n` is entry `n + 1`."""

    rows: Rows = field(default_factory=lambda: Rows(np.empty(0, LAYOUT).__getitem__))
    labels: tuple[Label, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    def rows_behind(self, events: Iterable[MoneyEvent]) -> list[int]:
        """Those that `extended` must be reminded of."""
        refs = [checksum(event.ref) for event in events] if len(self) else []
        return [int(row) for row in np.flatnonzero(np.isin(self.rows.ref, refs) & (self.rows.bet != NO_BET))]

    def extended(self, events: list[MoneyEvent], behind: Iterable[tuple[int, MoneyEvent]] = ()) -> "Daybook":
        """Raises KeyError for an entry about no bet, which a sound ledger does not have."""
        if not events:
            return self
        labels = {label: code for code, label in enumerate(self.labels)}
        bets: dict[str, tuple[Bet, int, int, tuple[int, ...]]] = {}
        rows: list[tuple[float, ...]] = []
        start, codes = len(self), {status: code for code, status in enumerate(STATUSES)}
        for row, event in (*behind, *enumerate(events, start)):
            if isinstance(event, (Deposit, Transfer)):
                rows.append((event.known_at.timestamp(), event.amount * isinstance(event, Deposit), *_CASH))
                continue
            if isinstance(event, Intent):
                label = Label(event.sport, event.league, event.book, event.strategy)
                bet, first, previous = Bet(event), row, NO_BET
                names: tuple[int, ...] = (
                    *(checksum(event.ref), checksum(event.match_id)),
                    labels.setdefault(label, len(labels)),
                    12 * event.starts_at.year + event.starts_at.month - 1,
                )
            else:
                bet, first, previous, names = bets[event.ref]
                bet = bet.after(event) or bet
            bets[event.ref] = bet, first, row, names
            if row >= start:
                head = event.known_at.timestamp(), 0, first, previous, *names, isinstance(event, Settlement)
                rows.append((*head, bet.pending, codes[bet.status], *_figures(bet)))
        table = np.array(rows, LAYOUT)
        joined = {name: np.concatenate([getattr(self.rows, name), table[name]]) for name in COLUMNS}
        return Daybook(Rows(joined.__getitem__), tuple(labels))

    @cached_property
    def times(self) -> Floats:
        """Never falling: money paid in before a paper run went back in time counts from where the run took up."""
        return np.minimum.accumulate(self.rows.at[::-1])[::-1].copy()

    def standing(self, end: int, since: int = 0) -> Rows:
        """Each bet as it stood after `end` entries, in the order of their last news. Only those with any `since`."""
        return self.rows[since:end][self._following[since:end] >= end]

    def superseded(self, end: int, since: int) -> Rows:
        """The same bets as they stood before, if they had been placed."""
        following = self._following[:since]
        return self.rows[:since][(following >= since) & (following < end)]

    def running(self, values: Ints | Mask, ends: Ints | slice) -> Ints:
        """The sum of a figure over all bets, after each number of entries in `ends`."""
        padded, sums = np.append(values, 0), np.zeros(len(self) + 1, int)  # NO_BET points at the padding
        np.subtract(values, padded.take(self.rows.previous), out=sums[1:])
        return np.cumsum(sums, out=sums)[ends]

    @cached_property
    def totals(self) -> Ints:
        """The bankroll, which is cash and open liability, after 0, 1, 2... entries."""
        profits = self.running(self.rows.profit, slice(None))
        totals: Ints = profits + np.append(0, np.cumsum(self.rows.paid_in))
        return totals

    @cached_property
    def opening(self) -> int:
        """How many entries came before the first bet."""
        return int(np.argmax(np.append(self.rows.bet != NO_BET, True)))

    def growth(self, end: int, since: int = 0) -> Floats:
        """`Bankroll.curve` between two numbers of entries, starting from 1."""
        rows, capital = self.rows, np.cumsum(self.rows.paid_in[:end])
        settled = np.flatnonzero(rows.settles[since:end]) + since
        placed, most = rows.bet[settled], capital[settled]
        for row in np.flatnonzero(rows.paid_in[:end] < 0):  # a bet counts against the money that it was sized on
            spanning = (placed < row) & (row < settled)
            most[spanning] = np.maximum(most[spanning], capital[row] - rows.paid_in[row])
        before = self.totals[settled]
        base = before + most - capital[settled]
        shares = np.divide(self.totals[settled + 1] - before, base, out=np.zeros(len(base)), where=base > 0)
        apart = np.diff(rows.at[settled], append=np.inf) != 0  # bets settled together have no order
        return np.append(1, np.cumprod(np.maximum(1 + shares, 0))[apart])

    @cached_property
    def _following(self) -> Ints:
        """The same bet's next row, or one past the last. Cash has NO_BET."""
        following = np.append(np.where(self.rows.bet == NO_BET, NO_BET, len(self)), 0)
        following[self.rows.previous] = np.arange(len(self))
        return following[:-1]


def _figures(bet: Bet) -> tuple[float, ...]:
    p, close, risked = bet.intent.p, bet.close_p, bet.risked
    return (
        *(bet.stake, risked, 0 if bet.settled else risked, bet.profit, bet.commission, bet.odds),
        *(p if bet.intent.side is Side.BACK else 1 - p, bet.value_at(p), bet.value_at(close) if close else nan),
    )
