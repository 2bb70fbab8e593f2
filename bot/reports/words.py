"""A report's figures as people read them, for the terminal, the page and Slack alike. Nothing here is escaped."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from bot.reports.report import Day, Report
    from bot.reports.summary import Returns, Summary
    from strategies.returns import Roi

NO_BETS = "There are no bets yet. `fairline run` starts trading."
QUIET = "No bet was placed or settled."
MOST_ROWS = 62  # of days, or else months, before they are taken together
UNITS = {"day": 10, "month": 7, "year": 4}  # how much of a date names each

Figures = list[tuple[str, str]]


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1  # how many columns are text, before the figures


def one_line(name: str) -> str:
    """A name cannot start a row of its own, or turn the text after it round."""
    return name if name.isprintable() else "".join(mark if mark.isprintable() else " " for mark in name)


def title(report: "Report") -> str:
    days = str(report.last) if report.first == report.last else f"{report.first} to {report.last}"
    return f"{report.mode.title()} P&L for {days}"


def headline(report: "Report") -> str:
    if report.empty:
        return f"{title(report)}: there are no bets yet."
    count = report.period.bets
    return (
        f"{title(report)}: {report.period.profit:+,.2f} {report.currency}"
        + f" on {count:,} bet{'s' * (count > 1)}" * (count > 0)
        + f", leaving {report.closing_bankroll:,.2f}."
    )


def period_figures(report: "Report") -> Figures:
    own = report.period
    corrected = f", of which {report.corrections:+,.2f} corrects earlier results" * bool(report.corrections)
    net = ", net of corrections" * bool(report.corrections)
    figures = [
        ("Opening bankroll", f"{report.opening_bankroll:,.2f}"),
        *([("Net deposits", f"{report.deposits:+,.2f}")] if report.deposits else []),
        ("Profit", f"{own.profit:+,.2f}{corrected}"),
        ("Closing bankroll", f"{report.closing_bankroll:,.2f}"),
        ("Open liability", f"{report.open_liability:,.2f}"),
        ("Bets", f"{report.placed:,} placed, {own.bets:,} decided{net}"),
        ("Turnover", f"{own.turnover:,.2f}{net}"),
        ("Commission", f"{own.commission:,.2f}"),
    ]
    if own.roi:
        figures += [
            (roi_name(report), str(own.roi)),
            *_value_figures(own),
            ("Worst drawdown", f"{report.drawdown:.1%}"),
        ]
    return figures


def roi_name(report: "Report") -> str:
    """It can be a gain on a day that lost."""
    return "ROI without corrections" if report.corrections else "ROI"


def summary_figures(summary: "Summary") -> Figures:
    money = f"{{:{{}},.2f}} {summary.currency}".format
    counts = f"{summary.won:,} won, {summary.lost:,} lost" + f", {summary.cashed:,} cashed out" * bool(summary.cashed)
    others = ", ".join(f"{count:,} {kind}" for kind, count in (("void", summary.void), ("open", summary.open)) if count)
    paid = f", after {summary.commission:,.2f} commission" if summary.commission else ""
    figures = [
        ("Bets", f"{summary.bets:,} ({counts})"),
        *([("Not counted", others)] if others else []),
        ("Turnover", money(summary.turnover, "-")),
        ("Profit", money(summary.profit, "+") + paid),
    ]
    if summary.roi:
        figures += [
            ("ROI", str(summary.roi)),
            ("ROI without the largest win", str(summary.roi_without_best or "none")),
            ("ROI expected when betting", f"{summary.expected_roi:+.2%}"),
            *_value_figures(summary),
        ]
    return [
        *figures,
        ("Worst drawdown", f"{summary.drawdown:.1%}"),
        *([("Net deposits since", money(summary.deposits, "+"))] if summary.deposits else []),
        ("Bankroll", f"{summary.opening_bankroll:,.2f} to {money(summary.bankroll, '-')}"),
    ]


def _value_figures(own: "Returns") -> Figures:
    made = f"{own.profit + own.commission:+,.2f} " + ("before commission" if own.commission else "made")
    expected = ("Expected profit", f"{own.expected_profit:+,.2f}, against {made}")
    if own.clv is None:
        return [expected, ("Closing line value", "none: no bet has a later price")]
    share = f" ({own.with_close / own.bets:.0%})" if 0 <= own.with_close <= own.bets > 0 else ""
    return [
        expected,
        ("Closing line value", str(own.clv_interval or f"{own.clv:+.2%}")),
        ("Closing value", f"{own.closing_value:+,.2f} on {own.with_close:,} of {own.bets:,} bets{share}"),
    ]


def rates(own: "Returns") -> tuple[str, str]:
    clv = _with_margin(own.clv_interval) if own.clv_interval else "" if own.clv is None else f"{own.clv:+.1%}"
    return _with_margin(own.roi) if own.roi else "", clv


def _with_margin(rate: "Roi") -> str:
    return f"{rate.value:+.1%} ± {100 * (rate.high - rate.value):4.1f}"


def group_tables(found: Mapping[str, Mapping[str, "Returns"]]) -> list[Table]:
    """One group alone would only repeat the totals."""
    return [
        Table(
            f"By {by}",
            (by.title(), "Bets", "Turnover", "Profit", "ROI ± 95%", "CLV ± 95%"),
            [
                (one_line(name), f"{own.bets:,}", f"{own.turnover:,.0f}", f"{own.profit:+,.2f}", *rates(own))
                for name, own in groups.items()
            ],
        )
        for by, groups in found.items()
        if len(groups) > 1
    ]


def tables(report: "Report") -> list[Table]:
    days = [_calendar(report)] if report.first < report.last and report.days else []
    return [*days, *group_tables(report.breakdowns), *([_bets(report)] if report.bets else [])]


def notes(report: "Report") -> list[str]:
    """What the tables leave unsaid."""
    if not report.bets and not report.unlisted:
        return [QUIET]
    alone = [f"{by} {one_line(*groups)}" for by, groups in report.breakdowns.items() if len(groups) == 1]
    return [f"Every decided bet had {', '.join(alone)}."] if alone else []


def _calendar(report: "Report") -> Table:
    for unit in UNITS:
        spans: dict[str, list[Day]] = {}
        for day in report.days:
            spans.setdefault(str(day.day)[: UNITS[unit]], []).append(day)
        if len(spans) <= MOST_ROWS:
            break
    rows = []
    for name, days in spans.items():
        # In minor units, since a sum of floats can end as -0.00.
        turnover, expected, profit = (
            sum(round(100 * getattr(day, figure)) for day in days) / 100
            for figure in ("turnover", "expected_profit", "profit")
        )
        figures = f"{turnover:,.2f}", f"{expected:+,.2f}", f"{profit:+,.2f}", f"{days[-1].closing_bankroll:,.2f}"
        rows.append((name, f"{sum(day.bets for day in days):,}", *figures))
    return Table(f"By {unit}", (unit.title(), "Bets", "Turnover", "Expected", "Profit", "Bankroll"), rows)


def _bets(report: "Report") -> Table:
    from strategies.odds import show_odds  # the commands import this module even for --help

    rows = [
        (
            f"{one_line(bet.pick)}\n{one_line(bet.match)}",
            *(one_line(bet.book), bet.status, show_odds(bet.odds, report.odds_format)),
            *(f"{bet.stake:,.2f}", f"{bet.profit:+,.2f}"),
        )
        for bet in report.bets
    ]
    if report.unlisted:
        rows.insert(0, (f"{report.unlisted:,} earlier", "", "", "", "", f"{report.unlisted_profit:+,.2f}"))
    name = "The day's bets" if report.first == report.last else "The bets"
    return Table(name, ("Pick\nMatch", "Book", "Status", "Odds", "Stake", "Profit"), rows, labels=3)
