"""What a set of bets adds up to."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache

from msgspec import Struct, structs

from bot.ledger.statement import Statement
from models.sport import find_sport
from strategies.bets import Bet
from strategies.events import Verdict
from strategies.money import MINOR
from strategies.returns import Roi, roi_interval, weighted_mean, worst_drawdown

ODDS_STEPS = (1.5, 2.0, 3.0, 5.0)
ODDS_BANDS = ("under 1.5", "1.5 to 2", "2 to 3", "3 to 5", "5 and over")


class Returns(Struct, kw_only=True):
    """Of bets that were won, lost or cashed out. Amounts are in currency."""

    bets: int
    turnover: float
    profit: float
    roi: Roi | None
    with_close: int
    clv: float | None  # the edge at the closing probability, weighted by stake, before commission
    clv_interval: Roi | None
    closing_value: float  # the sum of stake x CLV


class Summary(Returns, kw_only=True):
    currency: str
    won: int
    lost: int
    cashed: int
    void: int
    open: int
    commission: float
    roi_without_best: Roi | None
    expected_roi: float | None  # by the probabilities staked on, at the prices matched, before commission
    drawdown: float
    opening_bankroll: float
    deposits: float  # later ones, less withdrawals
    bankroll: float
    refusals: dict[str, int]


def decided(bets: Sequence[Bet]) -> list[Bet]:
    return [bet for bet in bets if bet.settlement and bet.settlement.verdict not in (Verdict.VOID, Verdict.DISPUTED)]


def roi_of(bets: Sequence[Bet]) -> Roi | None:
    if not bets:
        return None
    stakes = [bet.stake for bet in bets]
    return roi_interval(stakes, [bet.profit for bet in bets], -sum(bet.risked for bet in bets) / sum(stakes))


def returns_of(bets: Sequence[Bet]) -> Returns:
    closed = [(bet.stake, bet.value_at(p)) for bet in bets if (p := bet.close_p)]
    clv, interval = weighted_mean(*zip(*closed, strict=True)) if closed else (None, None)
    return Returns(
        bets=len(bets),
        turnover=sum(bet.stake for bet in bets) / MINOR,
        profit=sum(bet.profit for bet in bets) / MINOR,
        roi=roi_of(bets),
        with_close=len(closed),
        clv=clv,
        clv_interval=interval,
        closing_value=round(sum(stake * value for stake, value in closed)) / MINOR,
    )


def summarise(record: Statement) -> Summary:
    bets, bankroll = decided(record.bets), record.bankroll
    best, returns = max(bets, key=lambda bet: bet.profit, default=None), returns_of(bets)
    statuses, opening = [bet.status for bet in record.bets], bankroll.curve[0][1] if bankroll.curve else 0
    expected = sum(bet.stake * bet.value_at(bet.intent.p) for bet in bets) / MINOR
    return Summary(
        **structs.asdict(returns),
        currency=record.currency,
        won=statuses.count(Verdict.WON),
        lost=statuses.count(Verdict.LOST),
        cashed=statuses.count(Verdict.CASHED),
        void=statuses.count(Verdict.VOID),
        open=len(statuses) - len(bets) - statuses.count(Verdict.VOID),
        commission=sum(bet.commission for bet in bets) / MINOR,
        roi_without_best=roi_of([bet for bet in bets if bet is not best or bet.profit <= 0]),
        expected_roi=expected / returns.turnover if bets else None,
        drawdown=worst_drawdown(total for _, total in bankroll.curve),
        opening_bankroll=opening / MINOR,
        deposits=(bankroll.capital - opening) / MINOR,
        bankroll=bankroll.total / MINOR,
        refusals=dict(record.refusals.most_common()),
    )


def _season(bet: Bet) -> str:
    start, first_month = bet.intent.starts_at, _first_month(bet.intent.sport)
    year = start.year - (start.month < first_month)
    return str(year) if first_month == 1 else f"{year}/{(year + 1) % 100:02}"


@cache
def _first_month(sport: str) -> int:
    return find_sport(sport).first_month


GROUPINGS: dict[str, Callable[[Bet], str]] = {
    "season": _season,
    "league": lambda bet: bet.intent.league,
    "book": lambda bet: bet.intent.book,
    "odds": lambda bet: ODDS_BANDS[bisect_right(ODDS_STEPS, bet.odds)],
}


def breakdowns(record: Statement) -> dict[str, dict[str, Returns]]:
    found, bets = {}, decided(record.bets)
    for by, group_of in GROUPINGS.items():
        groups = defaultdict(list)
        for bet in bets:
            groups[group_of(bet)].append(bet)
        order = sorted(groups, key=ODDS_BANDS.index) if by == "odds" else sorted(groups)
        found[by] = {group: returns_of(groups[group]) for group in order}
    return found
