"""The P&L of a day or a range of days, in the user's time zone."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from pathlib import Path

import numpy as np
from msgspec import Struct

from bot.config import Config
from bot.ledger.daybook import STATUSES, Daybook, Rows
from bot.ledger.index import Reading, open_daybook
from bot.ledger.ledger import find_ledger
from bot.period import Period
from bot.reports.luck import decay
from bot.reports.summary import (
    WARM_UP,
    Returns,
    Summary,
    Sums,
    grouped,
    in_currency,
    returns_of,
    running_clv,
    shares,
    summary_of,
)
from models.scoring import Ints
from strategies.events import Intent, backing
from strategies.money import MINOR
from strategies.odds import OddsFormat
from strategies.returns import worst_drawdown

GROUPINGS = ("sport", "league", "book", "strategy")
MOST_BETS = 200
MOST_POINTS = 400


class Line(Struct):
    """A bet placed or settled in the period, as it stood at the end."""

    ref: str
    day: date  # of its last news
    match: str
    pick: str
    sport: str
    league: str
    book: str
    strategy: str
    odds: float
    stake: float
    status: str
    profit: float  # booked in the period; for a corrected result, the change
    clv: float | None
    reason: str


class Day(Sums, kw_only=True):
    day: date
    opening_bankroll: float
    deposits: float
    closing_bankroll: float
    open_liability: float
    placed: int


class Point(Struct):
    """The record from the start to the end of a day."""

    day: date
    bankroll: float
    profit: float
    expected_profit: float  # like the next, less the commission paid, so that it compares with `profit`
    closing_value: float
    clv: float | None
    clv_low: float | None
    clv_high: float | None


class Report(Struct, kw_only=True):
    """Amounts are in currency. A correction counts on the day when it was made, as the change that it made."""

    mode: str
    currency: str
    timezone: str
    odds_format: OddsFormat
    first: date
    last: date
    empty: bool  # the ledger has no matched bet, on any day
    opening_bankroll: float
    deposits: float
    closing_bankroll: float
    open_liability: float
    placed: int
    period: Returns
    corrections: float  # the part of the profit that changed earlier results, and that the rates leave out
    drawdown: float
    warnings: list[str]
    so_far: Summary
    breakdowns: dict[str, dict[str, Returns]]
    days: list[Day]  # those with any entry
    bets: list[Line]  # the latest
    unlisted: int
    unlisted_profit: float
    trend: list[Point]


async def load_report(
    home: Path,
    config: Config,
    first: date | None = None,
    last: date | None = None,
    most_bets: int | None = MOST_BETS,
    mode: str | None = None,
    whole: bool = False,
) -> Report:
    """With no dates, of the last day with any entry, or the `whole`. With one, the other end is the ledger's."""
    mode = mode or config.mode
    async with open_daybook(find_ledger(home, mode), config.currency) as reading:
        if whole and len(reading.book):
            last = day_of(reading.book.times[-1], config.zone)
        return await report_of(reading, config, mode, first, last, most_bets)


async def report_of(
    reading: Reading, config: Config, mode: str, first: date | None, last: date | None, most_bets: int | None
) -> Report:
    book, zone = reading.book, config.zone
    days, ends = _calendar(book, zone)
    first, last = _span(days or [datetime.now(zone).date()], first, last)
    before, through = sum(day < first for day in days), sum(day <= last for day in days)
    since, end = int(ends[before]), int(ends[through])
    now, eve, standing = book.standing(end, since), book.superseded(end, since), book.standing(end)
    decided = standing[standing.decided]
    running = {name: book.running(share, ends) for name, share in shares(book.rows).items()}
    listed = _days(book, days, ends, running, range(before, through))
    changes = now.profit - _earlier(now, eve, eve.profit)
    touched = np.flatnonzero((now.stake > 0) | (_earlier(now, eve, eve.stake) > 0))
    unlisted = 0 if most_bets is None else max(len(touched) - most_bets, 0)
    shown = touched[unlisted:][np.argsort(now.bet[touched[unlisted:]])]
    return Report(
        mode=mode,
        currency=reading.currency,
        timezone=config.timezone,
        odds_format=config.odds_format,
        first=first,
        last=last,
        empty=not book.rows.stake.any(),
        opening_bankroll=int(book.totals[since]) / MINOR,
        deposits=int(book.rows.paid_in[since:end].sum()) / MINOR,
        closing_bankroll=int(book.totals[end]) / MINOR,
        open_liability=int(standing.reserved.sum()) / MINOR,
        placed=sum(day.placed for day in listed),
        period=returns_of(now, eve),
        corrections=int(changes[_earlier(now, eve, eve.decided.astype(int)) > 0].sum()) / MINOR,
        drawdown=worst_drawdown(book.growth(end, since)),
        warnings=decay(decided, grouped(book, decided, "sport")),
        so_far=summary_of(book, reading.currency, end),
        breakdowns={by: _breakdown(book, now, eve, by) for by in GROUPINGS},
        days=listed,
        bets=await _lines(reading, now[shown], changes[shown], zone, last),
        unlisted=unlisted,
        unlisted_profit=int(changes[touched[:unlisted]].sum()) / MINOR,
        trend=_trend(book, standing[standing.closed], days[:through], ends, running, zone),
    )


def day_of(seconds: float, zone: tzinfo) -> date:
    return (datetime.fromtimestamp(0, UTC) + timedelta(seconds=seconds)).astimezone(zone).date()


def _end_of(day: date, zone: tzinfo) -> float:
    return datetime.combine(day + timedelta(1), time(), zone).timestamp()


def _calendar(book: Daybook, zone: tzinfo) -> tuple[list[date], Ints]:
    """The days with any entry, and how many entries there were at first and by the end of each."""
    days, ends, times = [], [0], book.times
    while ends[-1] < len(times):
        day = day_of(moment := times[ends[-1]], zone)
        if _end_of(day, zone) <= moment:  # the clocks went back over midnight, but a day once over stays over
            day += timedelta(1)
        days.append(day)
        ends.append(int(times.searchsorted(_end_of(day, zone))))
    return days, np.array(ends)


def _span(days: list[date], first: date | None, last: date | None) -> tuple[date, date]:
    last_day = last or max(days[-1], first or date.min)
    period = Period(first or (min(days[0], last) if last else last_day), last_day)
    return period.first, period.last


def _earlier(now: Rows, eve: Rows, values: Ints) -> Ints:
    """`values` of the bets in `eve`, set against the same bets in `now`. A new bet has 0."""
    by_bet = np.zeros(now.bet.max(initial=0) + 1, int)
    by_bet[eve.bet] = values
    return by_bet[now.bet]


def _breakdown(book: Daybook, now: Rows, eve: Rows, by: str) -> dict[str, Returns]:
    before = grouped(book, eve, by)
    found = {name: returns_of(own, before.get(name)) for name, own in grouped(book, now, by).items()}
    return {name: own for name, own in found.items() if own.roi or any(getattr(own, f) for f in Sums.__struct_fields__)}


def _days(book: Daybook, days: list[date], ends: Ints, running: dict[str, Ints], places: range) -> list[Day]:
    changes = {name: np.diff(totals).tolist() for name, totals in running.items()}
    totals, reserved = book.totals[ends].tolist(), book.running(book.rows.reserved, ends).tolist()
    placed = np.diff(book.running(book.rows.stake > 0, ends)).tolist()
    return [
        Day(
            **in_currency({name: own[place] for name, own in changes.items()}),
            day=days[place],
            opening_bankroll=totals[place] / MINOR,
            deposits=(totals[place + 1] - totals[place] - changes["profit"][place]) / MINOR,
            closing_bankroll=totals[place + 1] / MINOR,
            open_liability=reserved[place + 1] / MINOR,
            placed=placed[place],
        )
        for place in places
    ]


async def _lines(reading: Reading, bets: Rows, changes: Ints, zone: tzinfo, last: date) -> list[Line]:
    return [
        Line(
            *(intent.ref, min(day_of(bets.at[place], zone), last), intent.title, backing(intent)),
            *(intent.sport, intent.league, intent.book, intent.strategy),
            *(float(bets.odds[place]), int(bets.stake[place]) / MINOR, STATUSES[bets.status[place]]),
            *(int(changes[place]) / MINOR, None if np.isnan(clv := bets.clv[place]) else float(clv), intent.reason),
        )
        for place, intent in enumerate(await reading.events(bets.bet.tolist()))
        if isinstance(intent, Intent)
    ]


def _trend(
    book: Daybook, closed: Rows, days: list[date], ends: Ints, running: dict[str, Ints], zone: tzinfo
) -> list[Point]:
    (means, margins), times, points = running_clv(closed), np.maximum.accumulate(closed.at), []
    for place in np.linspace(0, len(days) - 1, min(len(days), MOST_POINTS)).round().astype(int):
        sums = {name: int(totals[place + 1]) for name, totals in running.items()}
        profits = sums["profit"], *(sums[name] - sums["commission"] for name in ("expected_profit", "closing_value"))
        bankroll, profit, expected, value = (amount / MINOR for amount in (int(book.totals[ends[place + 1]]), *profits))
        point = Point(days[place], bankroll, profit, expected, value, None, None, None)
        if (count := times.searchsorted(_end_of(days[place], zone))) >= WARM_UP:
            mean, margin = float(means[count - 1]), float(margins[count - 1])
            point.clv, point.clv_low, point.clv_high = mean, mean - margin, mean + margin
        points.append(point)
    return points
