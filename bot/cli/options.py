"""Options that several commands share."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from bot.period import parse_day
from models.errors import UserError

PICTURES = (".png", ".svg", ".pdf")


def day_option(flag: str, help: str) -> object:
    return typer.Option(flag, parser=parse_day, metavar="DATE", help=help, show_default=False)


def _share(typed: str | float) -> float:
    from strategies.money import read_number

    return read_number(str(typed))


def share_option(help: str) -> object:
    return typer.Option(parser=_share, metavar="SHARE", help=help)


def _writable(path: Path | None) -> Path | None:
    """Checked before the work, rather than found out after it."""
    if path and (path.is_dir() or not path.parent.is_dir()):
        raise UserError(
            f"Cannot write {path}: " + ("it is a folder." if path.is_dir() else "its folder does not exist.")
        )
    return path


def output_option(flag: str, help: str) -> object:
    return typer.Option(flag, callback=_writable, metavar="OUT", help=help)


def _drawable(path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in PICTURES:
        raise UserError(f"--plot takes a file name that ends in {', '.join(PICTURES)}.")
    return _writable(path)


def given(**options: object) -> dict[str, str]:
    return {name: str(value) for name, value in options.items() if value is not None and value is not False}


def only(options: dict[str, str], allowed: tuple[str, ...], sport: str) -> None:
    if stray := [name for name in options if name not in allowed]:
        raise UserError(f"--{stray[0].replace('_', '-')} does not apply to {sport}.")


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
Plot = Annotated[
    Path | None, typer.Option("--plot", callback=_drawable, metavar="OUT", help="Draw it in this PNG, SVG or PDF file.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
WorkerCount = Annotated[
    int | None,
    typer.Option("--workers", min=0, metavar="N", help="Local processes, or 0 for none. By default, as many as fit."),
]
Cluster = Annotated[
    str | None, typer.Option("--cluster", metavar="ADDRESS", help="A Dask scheduler that you trust, to do the work.")
]
