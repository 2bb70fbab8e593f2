"""The status and a day's P&L, in a few lines each."""

from datetime import date, datetime
from pathlib import Path

from msgspec import Struct

from bot.config import Config
from bot.control.health import Health
from bot.control.reply import Reply, counted
from bot.ledger.index import open_daybook
from bot.ledger.ledger import find_ledger
from bot.reports.report import MOST_BETS, Report, day_of, report_of
from bot.reports.summary import Summary, summary_of
from bot.reports.words import headline
from strategies.money import MINOR, pretty


class Status(Struct, kw_only=True):
    """Amounts are in currency."""

    health: Health
    mode: str
    open_bets: int
    to_confirm: int
    open_liability: float
    so_far: Summary


async def status(home: Path, config: Config, health: Health) -> Reply[Status]:
    async with open_daybook(find_ledger(home, config.mode), config.currency) as reading:
        book = reading.book
    bets, so_far = book.standing(len(book)), summary_of(book, reading.currency)
    unsettled, liability = bets[bets.reserved > 0], int(bets.reserved.sum())
    pending = int(unsettled.pending.sum()) if config.mode == "manual" else 0
    lines = [
        health.summary,
        f"The {config.mode} bankroll is {so_far.bankroll:,.2f} {so_far.currency}, with {pretty(liability)} "
        f"at risk in {counted(len(unsettled), 'open bet')}" + (f", {pending} to confirm." if pending else "."),
        *([f"{so_far.profit:+,.2f} from {counted(so_far.bets, 'bet')}: ROI {so_far.roi}."] if so_far.roi else []),
        so_far.luck,
    ]
    found = Status(
        health=health,
        mode=config.mode,
        open_bets=len(unsettled),
        to_confirm=pending,
        open_liability=liability / MINOR,
        so_far=so_far,
    )
    return Reply(found, "\n".join(lines))


async def pnl(home: Path, config: Config, day: date | None) -> Reply[Report]:
    async with open_daybook(find_ledger(home, config.mode), config.currency) as reading:
        day = day or (day_of(reading.reached, config.zone) if reading.reached else datetime.now(config.zone).date())
        report = await report_of(reading, config, config.mode, day, day, MOST_BETS)
    return Reply(report, headline(report))
