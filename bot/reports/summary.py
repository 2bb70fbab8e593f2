"""What a set of bets adds up to. Backtests and the P&L report take every figure from here."""

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct, structs

from bot.ledger.daybook import Daybook, Mask, Rows
from bot.reports.luck import Finding, fair_swings, judge
from models.scoring import Z95, Floats, Ints
from models.sport import find_sport
from strategies.events import Verdict
from strategies.money import MINOR
from strategies.returns import Roi, norm, roi_interval, weighted_mean, worst_drawdown

if TYPE_CHECKING:
    from bot.ledger.statement import Statement

ODDS_STEPS = (1.5, 2.0, 3.0, 5.0)
ODDS_BANDS = ("under 1.5", "1.5 to 2", "2 to 3", "3 to 5", "5 and over")
COUNTS = ("bets", "with_close")
WARM_UP = 30  # bets, before which a running mean swings too widely to share an axis with the rest


class Sums(Struct, kw_only=True):
    """Of bets that were won, lost or cashed out. Amounts are in currency, and add up over days and groups."""

    bets: int
    turnover: float
    profit: float
    commission: float
    expected_profit: float  # by the probabilities staked on, at the prices matched, before commission
    with_close: int
    closing_value: float  # the sum of stake x CLV


class Returns(Sums, kw_only=True):
    roi: Roi | None
    clv: float | None  # the edge at the closing probability, weighted by stake, before commission
    clv_interval: Roi | None


class Summary(Returns, kw_only=True):
    currency: str
    won: int
    lost: int
    cashed: int
    void: int
    open: int
    roi_without_best: Roi | None
    expected_roi: float | None
    drawdown: float
    opening_bankroll: float
    deposits: float  # later ones, less withdrawals
    bankroll: float
    verdict: Finding
    luck: str
    refusals: dict[str, int]


def shares(bets: Rows) -> dict[str, Ints | Mask]:
    """What each bet adds to each of the `Sums`, in whole minor units so that they add up exactly."""
    decided, closed = bets.decided, bets.closed
    turnover = bets.stake * decided
    return {
        "bets": decided,
        "turnover": turnover,
        "profit": bets.profit,
        "commission": bets.commission,
        "expected_profit": np.rint(turnover * bets.edge).astype(int),
        "with_close": closed,
        "closing_value": np.rint(turnover * np.where(closed, bets.clv, 0)).astype(int),
    }


def in_currency(sums: dict[str, Any]) -> dict[str, Any]:
    return {name: int(total) if name in COUNTS else int(total) / MINOR for name, total in sums.items()}


def roi_of(bets: Rows) -> Roi | None:
    if not len(bets):
        return None
    return roi_interval(bets.stake, bets.profit, float(-bets.risked.sum() / bets.stake.sum()), norm(fair_swings(bets)))


def returns_of(bets: Rows, before: Rows | None = None) -> Returns:
    """Given how some stood `before`, the sums are the changes since, and the rates are of the newly decided."""
    sums, fresh = {name: share.sum() for name, share in shares(bets).items()}, bets.decided
    if before:
        sums = {name: sums[name] - share.sum() for name, share in shares(before).items()}
        fresh &= ~np.isin(bets.bet, before.bet[before.decided])
    closed = fresh & bets.closed
    clv, interval = weighted_mean(bets.stake[closed], bets.clv[closed]) if closed.any() else (None, None)
    return Returns(**in_currency(sums), roi=roi_of(bets[fresh]), clv=clv, clv_interval=interval)


def summary_of(book: Daybook, currency: str, end: int | None = None) -> Summary:
    """As it stood after `end` entries, or all."""
    end = len(book) if end is None else end
    standing = book.standing(end)
    bets, returns = standing[standing.decided], returns_of(standing)
    others = np.ones(len(bets), bool)
    if bets.profit.max(initial=0) > 0:
        others[bets.profit.argmax()] = False
    won, lost, cashed, void = (
        int(standing.are(verdict).sum()) for verdict in (Verdict.WON, Verdict.LOST, Verdict.CASHED, Verdict.VOID)
    )
    opening, (verdict, luck) = int(book.totals[min(end, book.opening)]), judge(bets)
    return Summary(
        **structs.asdict(returns),
        currency=currency,
        won=won,
        lost=lost,
        cashed=cashed,
        void=void,
        open=int(np.count_nonzero(standing.stake)) - len(bets) - void,
        roi_without_best=roi_of(bets[others]),
        expected_roi=float(np.average(bets.edge, weights=bets.stake)) if len(bets) else None,
        drawdown=worst_drawdown(book.growth(end)),
        opening_bankroll=opening / MINOR,
        deposits=(int(book.rows.paid_in[:end].sum()) - opening) / MINOR,
        bankroll=int(book.totals[end]) / MINOR,
        verdict=verdict,
        luck=luck,
        refusals={},
    )


def summarise(record: "Statement") -> Summary:
    return structs.replace(summary_of(record.daybook, record.currency), refusals=dict(record.refusals.most_common()))


def running_clv(closed: Rows) -> tuple[Floats, Floats]:
    """The CLV after each bet, and half the width of its 95% interval."""
    stakes, values = closed.stake.astype(float), closed.clv
    turnover = np.cumsum(stakes)
    mean = np.cumsum(stakes * values) / turnover
    plain, once, twice = (np.cumsum(stakes**2 * values**power) for power in range(3))
    return mean, Z95 * np.sqrt(np.maximum(twice - 2 * mean * once + mean**2 * plain, 0)) / turnover


def _season(sport: str, month: int) -> str:
    first_month = _first_month(sport)
    year = (month + 1 - first_month) // 12
    return str(year) if first_month == 1 else f"{year}/{(year + 1) % 100:02}"


@cache
def _first_month(sport: str) -> int:
    return find_sport(sport).first_month


def grouped(book: Daybook, bets: Rows, by: str) -> dict[str, Rows]:
    """By odds, by season, or by a field of `Label`."""
    if by == "odds":
        names, codes = list(ODDS_BANDS), np.searchsorted(ODDS_STEPS, bets.odds, "right")
    else:
        if by == "season":
            pairs, kinds = np.unique(bets.month.astype(int) * len(book.labels) + bets.label, return_inverse=True)
            own = [
                _season(book.labels[pair % len(book.labels)].sport, pair // len(book.labels)) for pair in pairs.tolist()
            ]
        else:
            own, kinds = [getattr(label, by) for label in book.labels], bets.label
        names = sorted(set(own))
        codes = np.array([names.index(name) for name in own], int)[kinds]
    return {names[code]: bets[codes == code] for code in np.flatnonzero(np.bincount(codes))}


def breakdowns(record: "Statement") -> dict[str, dict[str, Returns]]:
    book = record.daybook
    bets = (standing := book.standing(len(book)))[standing.decided]
    return {
        by: {name: returns_of(own) for name, own in grouped(book, bets, by).items()}
        for by in ("season", "league", "book", "odds")
    }
