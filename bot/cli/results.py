"""How the commands that bet show their results."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from bot.cli.terminal import out, show_table

if TYPE_CHECKING:
    from bot.reports.summary import Returns, Summary
    from strategies.returns import Roi


def show_summary(title: str, summary: "Summary") -> None:
    money = f"{{:{{}},.2f}} {summary.currency}".format
    counts = f"{summary.won:,} won, {summary.lost:,} lost" + f", {summary.cashed:,} cashed out" * bool(summary.cashed)
    others = ", ".join(f"{count:,} {kind}" for kind, count in (("void", summary.void), ("open", summary.open)) if count)
    paid = f", after {summary.commission:,.2f} commission" if summary.commission else ""
    rows = [
        ("Bets", f"{summary.bets:,} ({counts})"),
        *([("Not counted", others)] if others else []),
        ("Turnover", money(summary.turnover, "-")),
        ("Profit", money(summary.profit, "+") + paid),
    ]
    if summary.roi:
        rows += [
            ("ROI", str(summary.roi)),
            ("ROI without the largest win", str(summary.roi_without_best or "none")),
            ("ROI expected when betting", f"{summary.expected_roi:+.2%}"),
        ]
        if summary.clv is None:
            rows += [("Closing line value", "none: no bet has a later price")]
        else:
            closed = f"on {summary.with_close:,} of {summary.bets:,} bets"
            rows += [
                ("Closing line value", str(summary.clv_interval or f"{summary.clv:+.2%}")),
                ("Closing value", f"{money(summary.closing_value, '+')} {closed}"),
            ]
    rows += [
        ("Worst drawdown", f"{summary.drawdown:.1%}"),
        *([("Net deposits since", money(summary.deposits, "+"))] if summary.deposits else []),
        ("Bankroll", f"{summary.opening_bankroll:,.2f} to {money(summary.bankroll, '-')}"),
    ]
    if summary.refusals:
        refusals = [(reason, f"{count:,}") for reason, count in summary.refusals.items()]
        show_table("Refusals", ("Reason", "Markets"), refusals)
    show_table(title, ("", ""), rows, labels=2)
    if summary.roi and summary.roi.low <= 0 <= summary.roi.high:
        out.print("The ROI's interval includes zero, so the result cannot be told from luck.")


def show_breakdowns(found: Mapping[str, Mapping[str, "Returns"]]) -> None:
    for by, groups in found.items():
        if len(groups) > 1:
            rows = [
                (group, f"{own.bets:,}", f"{own.turnover:,.0f}", f"{own.profit:+,.0f}", *_rates(own))
                for group, own in groups.items()
            ]
            show_table(f"By {by}", (by.title(), "Bets", "Turnover", "Profit", "ROI ± 95%", "CLV ± 95%"), rows)


def show_comparison(title: str, summaries: Mapping[str, "Summary"]) -> None:
    rows = [
        (name, f"{own.bets:,}", *_rates(own), f"{own.closing_value:+,.0f}", f"{own.drawdown:.0%}")
        for name, own in summaries.items()
    ]
    show_table(title, ("Run", "Bets", "ROI ± 95%", "CLV ± 95%", "Closing\nvalue", "Draw-\ndown"), rows)
    out.print("The best of several runs owes part of its lead to luck. Check it on other dates.")


def _rates(own: "Returns") -> tuple[str, str]:
    clv = _with_margin(own.clv_interval) if own.clv_interval else "" if own.clv is None else f"{own.clv:+.1%}"
    return _with_margin(own.roi) if own.roi else "", clv


def _with_margin(rate: "Roi") -> str:
    return f"{rate.value:+.1%} ± {100 * (rate.high - rate.value):4.1f}"
