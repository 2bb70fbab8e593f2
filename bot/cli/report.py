"""`fairline report`."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli import accounts
from bot.cli.options import Json, day_option, output_option
from bot.cli.terminal import out, say, show_json, show_table
from bot.home import find_home
from bot.reports import words
from models.errors import UserError

if TYPE_CHECKING:
    from bot.reports.report import Report

BETS_IN_A_RANGE = 10  # on the terminal, where more would push the totals out of sight


def command(
    day: Annotated[date | None, day_option("--day", "One day. By default, the last with any betting.")] = None,
    first: Annotated[date | None, day_option("--from", "The first day of a range.")] = None,
    last: Annotated[date | None, day_option("--to", "Its last day.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every day so far.")] = False,
    all_bets: Annotated[bool, typer.Option("--all-bets", help="List every bet, not only the latest.")] = False,
    backtested: accounts.Backtested = False,
    html: Annotated[Path | None, output_option("--html", "Write it as one page, with charts.")] = None,
    csv: Annotated[Path | None, output_option("--csv", "Write it as CSV.")] = None,
    slack: Annotated[bool, typer.Option("--slack", help="Print it as Slack messages, in JSON.")] = False,
    as_json: Json = False,
) -> None:
    """Profit and loss for a day or a range, and whether the record can be told from luck."""
    import asyncio

    from bot.config import load_config
    from bot.reports.report import MOST_BETS, load_report

    if sum(map(bool, (day, first or last, everything))) > 1:
        raise UserError("Give one of --day, --all, or a range with --from and --to.")
    if slack and as_json:
        raise UserError("Give --slack or --json, not both.")
    config, ranged = load_config(home := find_home()), bool(first or last or everything)
    most = None if all_bets else BETS_IN_A_RANGE if ranged and not (html or csv or as_json) else MOST_BETS
    mode = "backtest" if backtested else config.mode
    report = asyncio.run(load_report(home, config, day or first, day or last, most, mode, everything))
    if backtested and report.empty:
        raise UserError("There is no backtest with a bet yet. Run `fairline backtest` first.")
    _write(report, html, csv)
    if slack:
        from bot.reports.slack import blocks
        from bot.slack.messages import split

        show_json(split(words.headline(report), blocks(report)))
    elif as_json:
        show_json(report)
    elif html or csv:
        say(words.headline(report))
        out.print(f"Wrote {' and '.join(str(path) for path in (html, csv) if path)}")
    else:
        _show(report)


def _write(report: "Report", html: Path | None, csv: Path | None) -> None:
    from bot.reports.csv_files import write_report

    if csv:
        write_report(csv, report)
    if html:
        from bot.reports.page import write_page

        write_page(html, report)


def _show(report: "Report") -> None:
    if report.empty:
        out.print(words.NO_BETS)
        return
    title = f"{words.title(report)} ({report.timezone}), in {report.currency}"
    show_table(title, ("", ""), words.period_figures(report), labels=2)
    for table in words.tables(report):
        show_table(*table)
    for note in words.notes(report):
        say(f"{note}\n")
    show_table(f"From the start to {report.last}", ("", ""), words.summary_figures(report.so_far), labels=2)
    say(report.so_far.luck, "bold")
    for warning in report.warnings:
        say(f"Warning: {warning}", "yellow")
