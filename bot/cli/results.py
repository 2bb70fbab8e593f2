"""How the commands that bet show their results."""

from typing import TYPE_CHECKING

from bot.cli.terminal import out, show_table

if TYPE_CHECKING:
    from bot.reports.summary import Summary


def show_summary(title: str, summary: "Summary") -> None:
    money = f"{{:{{}},.2f}} {summary.currency}".format
    others = f"; also {summary.void:,} void" + (f" and {summary.open:,} open" if summary.open else "")
    rows = [
        ("Bets", f"{summary.bets:,} ({summary.won:,} won, {summary.bets - summary.won:,} lost{others})"),
        ("Turnover", money(summary.turnover, "-")),
        ("Profit", money(summary.profit, "+")),
    ]
    if summary.roi:
        clv = (
            "none: no bet has a later price"
            if summary.clv is None
            else f"{summary.clv:+.2%} on {summary.with_close:,} of {summary.bets:,} bets"
        )
        rows += [
            ("ROI", str(summary.roi)),
            ("ROI without the largest win", str(summary.roi_without_best or "none")),
            ("ROI expected when betting", f"{summary.expected_roi:+.2%}"),
            ("Closing line value", clv),
        ]
    rows += [
        ("Worst drawdown", f"{summary.drawdown:.1%}"),
        ("Bankroll", f"{summary.opening_bankroll:,.2f} to {money(summary.bankroll, '-')}"),
        *((f"Refused: {reason}", f"{count:,}") for reason, count in summary.refusals.items()),
    ]
    show_table(title, ("", ""), rows, labels=2)
    if summary.roi and summary.roi.low <= 0 <= summary.roi.high:
        out.print("The interval includes zero, so this result cannot be told from luck.")
