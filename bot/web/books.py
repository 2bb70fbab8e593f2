"""A ledger as the dashboard draws it. This runs in a child process."""

from datetime import UTC, date, datetime
from pathlib import Path

from msgspec import Struct

from bot.config import Config
from bot.control.bets import Slip, latest_slips
from bot.ledger.index import open_daybook
from bot.ledger.ledger import find_ledger
from bot.reports.report import MOST_BETS, Point, day_of, report_of
from bot.reports.summary import Returns, Summary


class Today(Struct):
    day: date
    profit: float


class Books(Struct, kw_only=True):
    """Amounts are in currency."""

    funded: bool
    so_far: Summary
    warnings: list[str]
    trend: list[Point]
    breakdowns: dict[str, dict[str, Returns]]
    today: Today
    open_liability: float
    open_bets: int
    count: int
    bets: list[Slip]  # every open one and the latest of the rest, newest first


async def books(home: Path, config: Config, mode: str, now: datetime | None = None) -> Books:
    """`now` is the bot's own time."""
    today = (now or datetime.now(UTC)).astimezone(config.zone).date()
    async with open_daybook(find_ledger(home, mode), config.currency) as reading:
        book = reading.book
        report = await report_of(reading, config, mode, None, day_of(book.times[-1], config.zone) if book else None, 0)
        slips, bets = await latest_slips(reading, config, MOST_BETS), book.standing(len(book))
    return Books(
        funded=bool(book),
        so_far=report.so_far,
        warnings=report.warnings,
        trend=report.trend,
        breakdowns={by: groups for by, groups in report.breakdowns.items() if len(groups) > 1},
        today=Today(today, sum(day.profit for day in report.days if day.day == today)),
        open_liability=report.open_liability,
        open_bets=int((bets.reserved > 0).sum()),
        count=int(((bets.stake > 0) | (bets.reserved > 0)).sum()),
        bets=slips[::-1],
    )
