"""Forecasts a user's file of fixtures."""

import re
from collections.abc import Callable
from contextlib import suppress
from math import isnan
from pathlib import Path

from bot.forecasting.predictor import Predictor
from bot.tables import Table, read_table
from models.errors import UnknownMatch, UserError
from models.events import Market

_OURS = {"league": "league", "a": "a", "b": "b"}
_FOOTBALL_DATAS = {"league": "Div", "a": "HomeTeam", "b": "AwayTeam"}


def forecast_file(
    predictor: Predictor, path: Path, market: Market, warn: Callable[[str], None]
) -> list[dict[str, object]]:
    """Rows of the forecast CSV, in the file's order. A row that the history cannot place is skipped."""
    (table, headings), sport = _read(path), predictor.past.sport
    columns = {name: (table.texts if name == "league" else table.names)(own) for name, own in headings.items()}
    columns |= {name: _details(table, name) for name in sport.details}
    days = table.dates("date", day_first=headings is _FOOTBALL_DATAS)
    for row in (row for row, day in enumerate(days) if day is None):
        if columns["a"][row] and columns["b"][row]:
            raise UserError(f"{table.where(row)}: {table.texts('date')[row]!r} is not a date.")
        warn(f"Skipped {table.where(row)}: it is not a match.")  # such as a note or a total
    lines, cautions = dict[int, dict[str, object]](), dict[str, tuple[str, list[int]]]()
    # In order of time, since each match is part of the next one's schedule.
    for day, row in sorted((day, row) for row, day in enumerate(days) if day):
        cells = {name: texts[row] for name, texts in columns.items()}
        try:
            fixture = predictor.fixture(cells["a"], cells["b"], day, cells)
        except UnknownMatch as error:
            warn(f"Skipped {table.where(row)}: {error}")
            continue
        except UserError as error:
            raise UserError(f"{table.where(row)}: {error}") from error
        for team, away in ((fixture.a, False), (fixture.b, True)):
            predictor.listed.setdefault(team, []).append((day, away))
        forecast = predictor.forecast(fixture, market)
        about = {"date": day, "league": cells["league"] or fixture.league, "a": cells["a"], "b": cells["b"]}
        chances = {f"p_{outcome}": p for outcome, p in forecast.probabilities.items()}
        lines[row] = {**about, "model": "ensemble", "p_draw": 0, **chances}
        for caution in predictor.cautions(fixture, forecast.doubt):
            cautions.setdefault(re.sub(r"[\d,]+", "", caution), (caution, []))[1].append(row)
    for caution, rows in cautions.values():
        warn(f"{table.where(rows[0])}{f' and {len(rows) - 1:,} more' if rows[1:] else ''}: {caution}")
    return [lines[row] for row in sorted(lines)]


def _details(table: Table, column: str) -> list[str]:
    cells = zip(table.texts(column), table.numbers(column), table.filled(column), strict=True)
    return [f"{number:g}" if not isnan(number) else text if filled else "" for text, number, filled in cells]


def _read(path: Path) -> tuple[Table, dict[str, str]]:
    try:
        return read_table(path, required=("date", "a", "b")), _OURS
    except UserError:
        with suppress(UserError):
            return read_table(path, required=("Date", "HomeTeam", "AwayTeam")), _FOOTBALL_DATAS
        raise
