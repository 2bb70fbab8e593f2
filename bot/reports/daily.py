"""The P&L of one day, from the ledger's own postings."""

from collections import Counter
from datetime import date, tzinfo

from msgspec import Struct

from bot.ledger.statement import Statement
from bot.reports.summary import Summary, decided, roi_of, summarise
from strategies.bankroll import CAPITAL, COMMISSION, WINNINGS, Postings
from strategies.bets import Bet
from strategies.events import Intent, backing
from strategies.money import MINOR
from strategies.returns import Roi


class Line(Struct):
    """A bet placed or settled on the day, as it stood at the day's end."""

    match: str
    pick: str
    book: str
    odds: float
    stake: float
    status: str
    profit: float  # booked on this day; for a corrected result, the change
    reason: str


class Day(Struct):
    """Amounts are in currency. `roi` is that of the bets decided on the day. A correction counts as its change."""

    day: date
    timezone: str
    opening_bankroll: float
    deposits: float
    profit: float
    commission: float
    closing_bankroll: float
    open_liability: float
    placed: int
    turnover: float
    roi: Roi | None
    bets: list[Line]
    so_far: Summary


def days_of(record: Statement, zone: tzinfo) -> list[date]:
    """Each entry's. Money paid in before a paper run went back in time counts from the run's first day."""
    days = [entry.known_at.astimezone(zone).date() for entry in record.entries]
    first = next((place for place, entry in enumerate(record.entries) if isinstance(entry.cause, Intent)), 0)
    return [min(day, days[first]) for day in days[:first]] + days[first:]


def daily_report(record: Statement, day: date, zone: tzinfo) -> Day:
    dated = list(zip(days_of(record, zone), record.entries, strict=True))
    so_far = Statement(record.currency, [entry for own, entry in dated if own <= day])
    today = [entry for own, entry in dated if own == day]
    moved: Counter[str] = Counter()
    profits: Counter[str] = Counter()
    for entry in today:
        moved.update(entry.postings)
        profits[entry.cause.ref] += _profit(entry.postings)
    bankroll, bets = so_far.bankroll, [bet for bet in so_far.bets if bet.intent.ref in profits]
    placed_refs = {entry.cause.ref for entry in today if isinstance(entry.cause, Intent)}
    eve = Statement(record.currency, [entry for own, entry in dated if own < day and entry.cause.ref in profits])
    counted = {bet.intent.ref: bet.stake for bet in decided(eve.bets)}
    return Day(
        day=day,
        timezone=str(zone),
        opening_bankroll=(bankroll.total - _profit(moved) + moved[CAPITAL]) / MINOR,
        deposits=-moved[CAPITAL] / MINOR,
        profit=profits.total() / MINOR,
        commission=moved[COMMISSION] / MINOR,
        closing_bankroll=bankroll.total / MINOR,
        open_liability=bankroll.liability / MINOR,
        placed=sum(bet.intent.ref in placed_refs for bet in bets),
        turnover=(sum(bet.stake for bet in decided(bets)) - sum(counted.values())) / MINOR,
        roi=roi_of([bet for bet in decided(bets) if bet.intent.ref not in counted]),
        bets=[_line(bet, profits[bet.intent.ref]) for bet in bets],
        so_far=summarise(so_far),
    )


def _profit(postings: Postings) -> int:
    return -postings.get(WINNINGS, 0) - postings.get(COMMISSION, 0)


def _line(bet: Bet, profit: int) -> Line:
    intent = bet.intent
    return Line(
        intent.title,
        backing(intent),
        intent.book,
        bet.odds,
        bet.stake / MINOR,
        bet.status,
        profit / MINOR,
        intent.reason,
    )
