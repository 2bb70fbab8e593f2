"""The status and a day's P&L, in a few lines each."""

from datetime import date, datetime
from pathlib import Path

from msgspec import Struct

from bot.config import Config
from bot.control.health import Health
from bot.control.reply import Reply, counted
from bot.ledger.statement import read_ledger
from bot.reports.daily import Day, daily_report
from bot.reports.summary import Summary, summarise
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
    record = await read_ledger(home, config.currency, config.mode)
    bankroll, so_far = record.bankroll, summarise(record)
    pending = sum(bet.pending for bet in bankroll.open.values()) if config.mode == "manual" else 0
    lines = [
        health.summary,
        f"The {config.mode} bankroll is {so_far.bankroll:,.2f} {so_far.currency}, with {pretty(bankroll.liability)} "
        f"at risk in {counted(len(bankroll.open), 'open bet')}" + (f", {pending} to confirm." if pending else "."),
        *([f"{so_far.profit:+,.2f} from {counted(so_far.bets, 'bet')}: ROI {so_far.roi}."] if so_far.roi else []),
    ]
    found = Status(
        health=health,
        mode=config.mode,
        open_bets=len(bankroll.open),
        to_confirm=pending,
        open_liability=bankroll.liability / MINOR,
        so_far=so_far,
    )
    return Reply(found, "\n".join(lines))


async def pnl(home: Path, config: Config, day: date | None) -> Reply[Day]:
    record = await read_ledger(home, config.currency, config.mode)
    day = day or (record.reached or datetime.now(config.zone)).astimezone(config.zone).date()
    report = daily_report(record, day, config.zone)
    text = f"{day}: {report.profit:+,.2f} {record.currency}, leaving {report.closing_bankroll:,.2f}."
    return Reply(report, text)
