"""`fairline report`."""

from datetime import date, datetime
from typing import TYPE_CHECKING, Annotated

from bot.cli.accounts import read
from bot.cli.options import BetsCsv, Json, day_option
from bot.cli.results import show_summary
from bot.cli.terminal import out, show_json, show_table
from bot.home import find_home

if TYPE_CHECKING:
    from bot.config import Config
    from bot.reports.daily import Day


def command(
    day: Annotated[date | None, day_option("--day", "By default, the last day with any betting.")] = None,
    csv: BetsCsv = None,
    as_json: Json = False,
) -> None:
    """The paper ledger's profit and loss for one day, and its record up to then."""
    from bot.config import load_config
    from bot.reports.csv_files import write_bets
    from bot.reports.daily import daily_report, days_of

    home = find_home()
    config = load_config(home)
    record = read(home, config)
    if csv:
        write_bets(csv, record.bets)
    latest = max(days_of(record, config.zone), default=datetime.now(config.zone).date())
    report = daily_report(record, day or latest, config.zone)
    if as_json:
        show_json(report)
    elif record.bets:
        _show(report, config)
    else:
        out.print("There are no bets yet. `fairline run` starts paper trading.")


def _show(report: "Day", config: "Config") -> None:
    from strategies.odds import show_odds

    rows = [
        ("Opening bankroll", f"{report.opening_bankroll:,.2f}"),
        *([("Net deposits", f"{report.deposits:+,.2f}")] if report.deposits else []),
        ("Profit", f"{report.profit:+,.2f}"),
        ("Closing bankroll", f"{report.closing_bankroll:,.2f}"),
        ("Open liability", f"{report.open_liability:,.2f}"),
        ("Commission paid", f"{report.commission:,.2f}"),
        ("Bets placed", f"{report.placed:,}"),
        ("Turnover settled", f"{report.turnover:,.2f}"),
    ]
    show_table(f"Paper P&L for {report.day} ({report.timezone}), in {report.so_far.currency}", ("", ""), rows)
    if report.roi:
        out.print(f"ROI on the day: {report.roi}\n")
    if report.bets:
        lines = [
            (
                f"{bet.pick}\n{bet.match}",
                *(bet.book, bet.status, show_odds(bet.odds, config.odds_format)),
                *(f"{bet.stake:,.2f}", f"{bet.profit:+,.2f}"),
            )
            for bet in report.bets
        ]
        show_table("The day's bets", ("Pick\nMatch", "Book", "Status", "Odds", "Stake", "Profit"), lines, labels=3)
    else:
        out.print("No bet was placed or settled on this day.\n")
    show_summary("From the start to this day", report.so_far)
