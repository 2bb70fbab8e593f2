"""How the commands that bet show their results."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from bot.cli.terminal import out, say, show_table
from bot.reports import words

if TYPE_CHECKING:
    from bot.reports.summary import Returns, Summary


def show_summary(title: str, summary: "Summary") -> None:
    if summary.refusals:
        refusals = [(reason, f"{count:,}") for reason, count in summary.refusals.items()]
        show_table("Refusals", ("Reason", "Markets"), refusals)
    show_table(title, ("", ""), words.summary_figures(summary), labels=2)
    if summary.roi:
        say(summary.luck)


def show_breakdowns(found: Mapping[str, Mapping[str, "Returns"]]) -> None:
    for table in words.group_tables(found):
        show_table(*table)


def show_comparison(title: str, summaries: Mapping[str, "Summary"]) -> None:
    rows = [
        (name, f"{own.bets:,}", *words.rates(own), f"{own.closing_value:+,.0f}", f"{own.drawdown:.0%}")
        for name, own in summaries.items()
    ]
    show_table(title, ("Run", "Bets", "ROI ± 95%", "CLV ± 95%", "Closing\nvalue", "Draw-\ndown"), rows)
    out.print("The best of several runs owes part of its lead to luck. Check it on other dates.")
