"""The CSV files that commands write."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from math import isnan
from pathlib import Path

from bot.events import Entry
from models.errors import UserError
from strategies.bets import Bet
from strategies.events import Intent
from strategies.money import MINOR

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
MONEY = ("stake", "profit", "amount")
FORMULA = ("=", "+", "-", "@", "\t", "\r")


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    if path.is_file() and path.name.endswith((".sqlite", ".journal")):
        raise UserError(f"{path} holds Fairline's records, and is not to be written over.")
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
