"""A report as Slack's blocks, totals first. They are plain text in short lines, which a phone can show."""

from collections.abc import Iterable, Sequence

from bot.reports import words
from bot.reports.report import Report
from bot.slack.messages import Block, plain, section


def blocks(report: Report) -> list[Block]:
    """Of any length. `bot.slack.messages.split` fits them into messages."""
    if report.empty:
        return [section(words.headline(report))]
    found = [
        *_part(words.title(report), [f"In {report.currency}, by {report.timezone} time"], words.period_figures(report)),
        section("\n".join([f"So far: {report.so_far.luck}", *(f"Warning: {warning}" for warning in report.warnings)])),
        *_part("From the start", [], words.summary_figures(report.so_far)),
    ]
    for table in words.tables(report):
        found += _part(table.title, [_row(table, row) for row in table.rows])
    return found + [section(note) for note in words.notes(report)]


def _part(heading: str, lines: list[str], figures: Iterable[tuple[str, str]] = ()) -> list[Block]:
    body = [*lines, *(f"{name}: {value}" for name, value in figures)]
    return [{"type": "header", "text": plain(heading)}, section("\n".join(body))]


def _row(table: words.Table, row: Sequence[str]) -> str:
    name, _, match = row[0].partition("\n")
    cells = {
        column.removesuffix(" ± 95%"): " ".join(cell.split()) for column, cell in zip(table.columns, row, strict=True)
    }
    profit = cells.pop("Profit")
    rest = [
        cell if place < table.labels else f"{column if column.isupper() else column.lower()} {cell}"
        for place, (column, cell) in enumerate(cells.items())
        if place and cell
    ]
    return " · ".join([name + f" ({match})" * bool(match) + f": {profit}", *rest])
