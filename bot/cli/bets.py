"""`fairline bets`."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.accounts import Backtested, Note, order, tell
from bot.cli.options import Json, output_option
from bot.cli.terminal import out, show_json, show_table
from bot.home import find_home
from models.errors import UserError

if TYPE_CHECKING:
    from bot.config import Config
    from bot.core.commands import BetCommand
    from strategies.bets import Bet

command = typer.Typer()

USUAL_ROWS = 20

Which = Annotated[str, typer.Argument(metavar="BET", help="Its number in `fairline bets`, or its reference.")]


@command.command("list", hidden=True)
@command.callback(invoke_without_command=True)
def bets(
    context: typer.Context,
    only_open: Annotated[bool, typer.Option("--open", help="Only bets that are not settled.")] = False,
    last: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the last N. A table shows 20.")] = None,
    backtested: Backtested = False,
    csv: Annotated[Path | None, output_option("--csv", "Write the matched ones to this file.")] = None,
    as_json: Json = False,
) -> None:
    """List bets, or confirm, decline, settle, void, amend or cash out one. Each change is a new entry."""
    if context.invoked_subcommand:
        return
    import asyncio

    from bot.config import load_config
    from bot.control.bets import last_bets
    from bot.ledger.ledger import find_ledger, ledger_path
    from bot.reports.csv_files import write_bets

    home = find_home()
    config = load_config(home)
    most = last or (None if csv or as_json or only_open else USUAL_ROWS)
    if backtested and not ledger_path(home, "backtest").exists():
        raise UserError("There is no backtest yet. Run `fairline backtest` first.")
    shown, found = asyncio.run(last_bets(find_ledger(home, "backtest" if backtested else config.mode), only_open, most))
    kind = "open bets" if only_open else "bets"
    if csv:
        write_bets(csv, matched := [bet for _, bet in shown if bet.stake])
    if as_json:
        show_json([_facts(*pair) for pair in shown])
    elif csv:
        out.print(f"Wrote {len(matched):,} {kind} to {csv}")
    elif not found:
        out.print(f"There are no {kind}.")
    else:
        title = f"The last {len(shown):,} of {found:,} {kind}" if len(shown) < found else kind.capitalize()
        _show(title, shown, config)


@command.command()
def confirm(
    bet: Which,
    stake: Annotated[str | None, typer.Option(metavar="AMOUNT", help="If it is not the one suggested.")] = None,
    odds: Annotated[str | None, typer.Option(metavar="PRICE", help="Such as 2.5, +150, 6/4 or 40c.")] = None,
    note: Note = "",
    as_json: Json = False,
) -> None:
    """Say that you placed a suggested bet. It is never too late."""
    tell(lambda control: control.confirm(bet, stake, odds, note), as_json, manual=True)


@command.command()
def decline(bet: Which, note: Note = "", as_json: Json = False) -> None:
    """Say that you did not place a suggested bet, which frees its stake."""
    tell(lambda control: control.decline(bet, note), as_json, manual=True)


@command.command()
def settle(
    bet: Which,
    verdict: Annotated[str, typer.Argument(metavar="VERDICT", help="won, lost or void.")],
    note: Note = "",
    as_json: Json = False,
) -> None:
    """Settle a bet yourself. No result overrules you."""
    from bot.core.commands import Settle
    from strategies.events import Verdict

    if (word := verdict.strip().casefold()) not in (Verdict.WON, Verdict.LOST, Verdict.VOID):
        raise UserError(f"{verdict!r} is not a verdict. Choose from: won, lost, void.")
    _change(bet, Settle, note, as_json, verdict=Verdict(word))


@command.command()
def void(bet: Which, note: Note = "", as_json: Json = False) -> None:
    """Return a bet's stake."""
    settle(bet, "void", note, as_json)


@command.command()
def amend(
    bet: Which,
    stake: Annotated[str | None, typer.Option(metavar="AMOUNT", help="What was matched; 0 if nothing.")] = None,
    odds: Annotated[str | None, typer.Option(metavar="PRICE", help="Such as 2.5, +150, 6/4 or 40c.")] = None,
    note: Note = "",
    as_json: Json = False,
) -> None:
    """Correct a bet's stake or odds. A settled bet is paid again at the new figures."""
    from bot.config import load_config
    from bot.core.commands import Amend
    from strategies.money import read_amount
    from strategies.odds import read_odds

    if stake is None and odds is None:
        raise UserError("Give --stake, --odds or both.")
    price = None if odds is None else read_odds(odds, load_config(find_home()).odds_format)
    _change(bet, Amend, note, as_json, stake=None if stake is None else read_amount(stake), odds=price)


@command.command("cash-out")
def cash_out(
    bet: Which,
    amount: Annotated[str, typer.Argument(metavar="AMOUNT", help="All that came back, the stake included.")],
    note: Note = "",
    as_json: Json = False,
) -> None:
    """Close a bet at the amount that the book paid."""
    from bot.core.commands import Settle
    from strategies.events import Verdict
    from strategies.money import read_amount

    _change(bet, Settle, note, as_json, verdict=Verdict.CASHED, returned=read_amount(amount))


def _change(typed: str, kind: type["BetCommand"], note: str, as_json: bool, **details: Any) -> None:
    import asyncio

    from bot.config import load_config
    from bot.control.bets import find_bet
    from strategies.money import pretty

    home = find_home()
    config = load_config(home)
    number, before, _ = asyncio.run(find_bet(home, config, typed))
    if config.mode == "live" and before.pending and datetime.now(UTC) < before.intent.starts_at:
        raise UserError(f"Bet {number} may still be matched. `fairline run --live` asks the venue what became of it.")
    order(home, config, kind, note, ref=before.intent.ref, **details)
    _, after, bankroll = asyncio.run(find_bet(home, config, str(number)))
    if as_json:
        return show_json(_facts(number, after))
    _show("Before and after", [(number, before), (number, after)], config)
    return out.print(f"The bankroll is {pretty(bankroll)} {config.currency}.")


def _facts(number: int, bet: "Bet") -> dict[str, object]:
    from bot.reports.csv_files import bet_row
    from strategies.money import MINOR

    more = {"open_liability": bet.reserved / MINOR, "commission": bet.commission / MINOR, "market": bet.intent.market}
    return {"number": number, "ref": bet.intent.ref} | bet_row(bet) | more


def _show(title: str, numbered: Iterable[tuple[int, "Bet"]], config: "Config") -> None:
    from bot.control.bets import status_of
    from strategies.events import backing
    from strategies.money import pretty
    from strategies.odds import show_odds

    rows = [
        (
            number,
            f"{backing(bet.intent)}\n{bet.intent.title}",
            f"{bet.intent.book}\n{bet.intent.starts_at.astimezone(config.zone):%Y-%m-%d}",
            show_odds(bet.odds, config.odds_format)
            + (f"\n{show_odds(1 / bet.close_p, config.odds_format)}" if bet.close_p else ""),
            pretty(bet.stake + bet.unmatched),
            status_of(bet, config) + (f"\n{pretty(bet.profit, '+')}" if bet.settled else ""),
        )
        for number, bet in numbered
    ]
    show_table(title, ("#", "Pick\nMatch", "Book\nDay", "Odds\nClose", "Stake", "Status\nProfit"), rows, labels=3)
