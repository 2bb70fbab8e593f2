"""The CSV files that commands write."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from bot.events import Entry
from models.errors import UserError
from strategies.bets import Bet
from strategies.events import Intent
from strategies.money import MINOR

if TYPE_CHECKING:
    from bot.reports.report import Report
    from bot.reports.summary import Returns

BET_COLUMNS = (
    *("placed_at", "date", "match_id", "league", "a", "b", "selection", "side"),
    *("book", "odds", "stake", "p", "close_p", "status", "profit"),
)
FORECAST_COLUMNS = (
    "date",
    "league",
    "a",
    "b",
    "result",
    "model",
    "p_a",
    "p_draw",
    "p_b",
    "odds_a",
    "odds_draw",
    "odds_b",
)
POSTING_COLUMNS = ("entry", "known_at", "kind", "ref", "account", "amount", "note")
REPORT_COLUMNS = (
    *("section", "name", "opening_bankroll", "deposits", "profit", "closing_bankroll", "open_liability", "placed"),
    *("bets", "turnover", "commission", "expected_profit", "roi", "roi_low", "roi_high", "with_close"),
    *("closing_value", "clv", "clv_low", "clv_high", "drawdown"),
    *("day", "league", "pick", "book", "odds", "stake", "status", "note"),
)
MONEY = (
    *("stake", "profit", "amount", "opening_bankroll", "deposits", "closing_bankroll", "open_liability"),
    *("turnover", "commission", "expected_profit", "closing_value"),
)
FORMULA = ("=", "+", "-", "@", "\t", "\r")


def spare_records(path: Path) -> None:
    if path.is_file() and path.name.endswith((".sqlite", ".journal")):
        raise UserError(f"{path} holds Fairline's records, and is not to be written over.")


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    spare_records(path)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([_cell(column, row.get(column)) for column in columns] for row in rows)


def _cell(column: str, value: object) -> object:
    if isinstance(value, float):
        return "" if isnan(value) else f"{value:.2f}" if column in MONEY else f"{value:.10g}"
    # A spreadsheet would run it as a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA) else value


def write_bets(path: Path, bets: Iterable[Bet]) -> None:
    write_csv(path, BET_COLUMNS, map(bet_row, bets))


def bet_row(bet: Bet) -> dict[str, object]:
    intent = bet.intent
    return {name: getattr(intent, name) for name in ("match_id", "league", "selection", "side", "book", "p")} | {
        "placed_at": intent.known_at.isoformat(),
        "date": intent.starts_at.date(),
        "a": intent.a_name,
        "b": intent.b_name,
        "odds": bet.odds,
        "stake": bet.stake / MINOR,
        "close_p": bet.close_p,
        "status": bet.status,
        "profit": bet.profit / MINOR,
    }


def write_report(path: Path, report: "Report") -> None:
    """One table. Within each `section` but `so far` and `warning`, the profits add up to the total's."""
    total = {
        "section": "total",
        "name": f"{report.first}/{report.last}",
        "note": f"{report.currency}, {report.timezone}",
    }
    so_far = {"section": "so far", "closing_bankroll": report.so_far.bankroll, "note": report.so_far.luck}
    rows: list[Mapping[str, object]] = [
        structs.asdict(report) | _returns_row(report.period) | total,
        _returns_row(report.so_far) | so_far,
        *({"section": "warning", "note": warning} for warning in report.warnings),
        *(structs.asdict(day) | {"section": "day", "name": day.day} for day in report.days),
    ]
    for by, groups in report.breakdowns.items():
        rows += [_returns_row(own) | {"section": by, "name": name} for name, own in groups.items()]
    if report.unlisted:
        rows.append({"section": "bet", "name": f"{report.unlisted} earlier", "profit": report.unlisted_profit})
    rows += [structs.asdict(bet) | {"section": "bet", "name": bet.match, "note": bet.reason} for bet in report.bets]
    write_csv(path, REPORT_COLUMNS, rows)


def _returns_row(own: "Returns") -> dict[str, object]:
    row = structs.asdict(own) | {"roi": own.roi.value if own.roi else None}
    for name, rate in (("roi", own.roi), ("clv", own.clv_interval)):
        row |= {f"{name}_low": rate.low, f"{name}_high": rate.high} if rate else {}
    return row


def write_postings(path: Path, entries: Iterable[Entry]) -> None:
    """An entry that moved no money, such as a fill as ordered, has one row with no account."""
    write_csv(path, POSTING_COLUMNS, (row for numbered in enumerate(entries, 1) for row in _posting_rows(*numbered)))


def _posting_rows(number: int, entry: Entry) -> list[dict[str, object]]:
    cause = entry.cause
    note = cause.reason if isinstance(cause, Intent) else cause.note
    head = {"entry": number, "known_at": entry.known_at.isoformat(), "kind": type(cause).__name__.lower()}
    lines = entry.postings.items() or [("", 0)]
    return [
        head | {"ref": cause.ref, "note": note, "account": name, "amount": amount / MINOR} for name, amount in lines
    ]
