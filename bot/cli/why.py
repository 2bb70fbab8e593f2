"""`fairline why`."""

from datetime import date
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.accounts import Backtested
from bot.cli.options import Json, day_option
from bot.cli.terminal import out, show_json, show_table
from bot.home import find_home

if TYPE_CHECKING:
    from bot.config import Config
    from bot.reports.decisions import Decision

REFUSALS_SHOWN = 3
OTHERS_SHOWN = 5


def command(
    match: Annotated[list[str], typer.Argument(metavar="MATCH...", help="A name or two, or an id.")],
    day: Annotated[date | None, day_option("--day", "The match's day. By default, the latest that fits.")] = None,
    backtested: Backtested = False,
    as_json: Json = False,
) -> None:
    """Why there was a bet on a match, or was none: forecast, reference, blend, edge and stake."""
    import asyncio

    from bot.control.control import at_terminal
    from bot.control.why import SOURCES

    control = at_terminal(find_home())
    why = asyncio.run(control.why(" ".join(match), day, backtested)).data
    if as_json:
        return show_json(why)
    config, found, decisions, others = control.config, why.match, why.decisions, why.others
    start = f"{found.starts_at.astimezone(config.zone):%Y-%m-%d %H:%M %Z}"
    out.print(f"{found.title}, {found.league}, {start}", style="bold")
    out.print(f"{found.match_id}, from {SOURCES[why.ledger]}\n")
    if hidden := [own for own in decisions if own.refused][:-REFUSALS_SHOWN]:
        out.print(f"--json also has {len(hidden):,} earlier refusals.\n")
    for own in (own for own in decisions if own not in hidden):
        _show(own, config)
    if others:
        rows = [(f"{own.starts_at.astimezone(config.zone):%Y-%m-%d}", own.title) for own in others[:OTHERS_SHOWN]]
        show_table(f"Other matches that fit: {len(others):,}. Choose one with --day.", ("", ""), rows, labels=2)
    return None


def _show(own: "Decision", config: "Config") -> None:
    from strategies.odds import show_odds

    def price(odds: float) -> str:
        return show_odds(odds, config.odds_format)

    def chance(p: float | None) -> str:
        return f"{p:.1%}, or {price(1 / p)}" if p and p < 1 else "none" if p is None else f"{p:.0%}"

    rows = []
    if own.odds:
        rows += [
            (
                "Best offer" if own.refused else "Offer",
                f"{own.pick} at {price(own.odds)} with {own.book} ({own.market})",
            ),
            ("Forecast", chance(own.model_p)),
            ("Reference", chance(own.reference_p) + (f", from {own.reference}" if own.reference else "")),
            ("Blend", chance(own.p)),
            *([("Edge", f"{own.edge:+.1%} after commission")] if own.edge is not None else []),
        ]
    if own.refused:
        rows += [*([("Stake wanted", f"{own.wanted:,.2f}")] if own.wanted else []), ("Refused", own.refused)]
    else:
        cut = f", cut from {own.wanted:,.2f}: {own.cut_by}" if own.cut_by and own.wanted else ""
        rows += [("Strategy", f"{own.strategy}: {own.reason}"), ("Stake", f"{own.stake:,.2f}{cut}")]
        if own.matched and own.matched_odds:
            rows += [("Matched", f"{own.matched:,.2f} at {price(own.matched_odds)}")]
        if own.clv is not None:
            rows += [("Close", f"{chance(own.close_p)}, a CLV of {own.clv:+.1%}")]
        paid = "" if own.profit is None else f" {own.profit:+,.2f}"
        rows += [("Outcome", own.status + paid + (f" ({own.note})" if own.note else ""))]
    heading = "No bet" if own.refused else f"Bet {own.ref}"
    show_table(f"{own.at.astimezone(config.zone):%Y-%m-%d %H:%M}  {heading}", ("", ""), rows, labels=2)
