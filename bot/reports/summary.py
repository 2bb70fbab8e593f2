"""What a set of bets adds up to."""

from collections.abc import Sequence

from msgspec import Struct

from bot.ledger.statement import Statement
from strategies.bets import Bet
from strategies.events import Verdict
from strategies.money import MINOR
from strategies.returns import Roi, roi_interval, worst_drawdown


class Summary(Struct):
    """Amounts are in currency. `bets`, turnover and ROI count won and lost bets, not void or open ones."""

    currency: str
    bets: int
    won: int
    void: int
    open: int
    turnover: float
    profit: float
    roi: Roi | None
    roi_without_best: Roi | None
    expected_roi: float | None  # by the probabilities staked on, at the prices matched, before commission
    with_close: int
    clv: float | None
    drawdown: float
    opening_bankroll: float
    bankroll: float
    refusals: dict[str, int]


def decided(bets: Sequence[Bet]) -> list[Bet]:
    return [bet for bet in bets if bet.settlement and bet.settlement.verdict is not Verdict.VOID]


def roi_of(bets: Sequence[Bet]) -> Roi | None:
    return roi_interval([bet.stake for bet in bets], [bet.profit for bet in bets]) if bets else None


def summarise(record: Statement) -> Summary:
    bets, bankroll = decided(record.bets), record.bankroll
    best = max(bets, key=lambda bet: bet.profit, default=None)
    closed = [(bet, bet.settlement.close_p) for bet in bets if bet.settlement and bet.settlement.close_p]
    unsettled = sum(bet.settlement is None for bet in record.bets)
    return Summary(
        currency=record.currency,
        bets=len(bets),
        won=sum(bet.status == Verdict.WON for bet in bets),
        void=len(record.bets) - len(bets) - unsettled,
        open=unsettled,
        turnover=sum(bet.stake for bet in bets) / MINOR,
        profit=sum(bet.profit for bet in bets) / MINOR,
        roi=roi_of(bets),
        roi_without_best=roi_of([bet for bet in bets if bet is not best or bet.profit <= 0]),
        expected_roi=_value([(bet, bet.intent.p) for bet in bets]),
        with_close=len(closed),
        clv=_value(closed),
        drawdown=worst_drawdown(total for _, total in bankroll.curve),
        opening_bankroll=bankroll.capital / MINOR,
        bankroll=bankroll.total / MINOR,
        refusals=dict(record.refusals.most_common()),
    )


def _value(bets: list[tuple[Bet, float]]) -> float | None:
    """The edge of each bet at the given probability, weighted by stake."""
    return sum(bet.stake * (bet.odds * p - 1) for bet, p in bets) / sum(bet.stake for bet, _ in bets) if bets else None
