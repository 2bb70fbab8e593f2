"""Options that several commands share."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from models.errors import UserError

EARLIEST, LATEST = date(1900, 1, 1), date(2999, 12, 31)


def parse_day(text: str) -> date:
    try:
        day = date.fromisoformat(text.strip())
    except ValueError:
        raise UserError(f"{text!r} is not a date. Write it as 2022-12-31.") from None
    return min(max(day, EARLIEST), LATEST)  # 9999-12-31 is a fair way to say "to the end", but has no day after


def day_option(flag: str, help: str) -> object:
    return typer.Option(flag, parser=parse_day, metavar="DATE", help=help, show_default=False)


def _writable(path: Path | None) -> Path | None:
    """Checked before the work, rather than found out after it."""
    if path and (path.is_dir() or not path.parent.is_dir()):
        raise UserError(
            f"Cannot write {path}: " + ("it is a folder." if path.is_dir() else "its folder does not exist.")
        )
    return path


def output_option(flag: str, help: str) -> object:
    return typer.Option(flag, callback=_writable, metavar="OUT", help=help)


def listed(text: str | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, (text or "").split(",")))))


SportName = Annotated[
    str, typer.Option("--sport", parser=str.casefold, metavar="SPORT", help="atp, wta, soccer or hockey.")
]
First = Annotated[date, day_option("--from", "The first day.")]
Last = Annotated[date, day_option("--to", "The last day.")]
Leagues = Annotated[str | None, typer.Option("--league", metavar="L,L", help="Only these leagues.")]
StrategyName = Annotated[
    str | None, typer.Option("--strategy", metavar="S", help="value, price-only, another built-in, or a .py file.")
]
BetsCsv = Annotated[Path | None, output_option("--csv", "Write every matched bet to this file.")]
ForecastCsv = Annotated[Path | None, output_option("--csv", "Write every forecast to this file.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
