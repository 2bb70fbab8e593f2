"""`fairline ledger`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.accounts import Note, order, read
from bot.cli.options import Json
from bot.cli.terminal import err, out, show_json, show_table
from bot.home import find_home
from models.errors import UserError

if TYPE_CHECKING:
    from bot.config import Config
    from bot.ledger.places import Place
    from bot.ledger.statement import Statement

command = typer.Typer()

Amount = Annotated[str, typer.Argument(metavar="AMOUNT", help="Such as 250 or 12.50.")]
Book = Annotated[str, typer.Option("--book", metavar="BOOK", help="The account: a book, or the pool.")]


@command.callback(invoke_without_command=True)
def ledger(context: typer.Context, as_json: Json = False) -> None:
    """Show balances, move money, and verify, back up, restore or export the ledger."""
    if context.invoked_subcommand is None:
        balances(as_json)


@command.command()
def balances(as_json: Json = False) -> None:
    """The cash, open liability and profit of each account."""
    from bot.config import load_config

    home = find_home()
    _show(read(home, load_config(home)), as_json)


@command.command()
def deposit(amount: Amount, book: Book = "pool", note: Note = "", as_json: Json = False) -> None:
    """Pay money in. A book that is paid into has its own account from then on."""
    _move(amount, None, book, note, as_json)


@command.command()
def withdraw(amount: Amount, book: Book = "pool", note: Note = "", as_json: Json = False) -> None:
    """Take money out."""
    _move(amount, book, None, note, as_json)


@command.command()
def transfer(
    amount: Amount,
    source: Annotated[str, typer.Option("--from", metavar="BOOK", help="A book, or the pool.")] = "pool",
    target: Annotated[str, typer.Option("--to", metavar="BOOK", help="A book, or the pool.")] = "pool",
    note: Note = "",
    as_json: Json = False,
) -> None:
    """Move money between your accounts."""
    _move(amount, source, target, note, as_json)


@command.command("reset-drawdown")
def reset_drawdown(note: Note = "", as_json: Json = False) -> None:
    """Accept the losses so far, and measure drawdown from today's bankroll. This ends a drawdown halt."""
    from bot.config import load_config
    from bot.core.commands import ResetDrawdown
    from strategies.money import MINOR, pretty

    _ledger()
    home = find_home()
    config = load_config(home)
    order(home, config, ResetDrawdown, note)
    total = read(home, config).bankroll.total
    said = f"Drawdown is now measured from {pretty(total)} {config.currency}"
    _tell({"peak": total / MINOR}, f"{said}, of which the bot may lose {config.betting.max_drawdown:.0%}.", as_json)


@command.command()
def verify(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="A backup, in place of the ledger.")] = None,
    as_json: Json = False,
) -> None:
    """Check that no entry was altered or lost, and that each balances."""
    import asyncio

    from bot.ledger import upkeep

    place = file or _ledger()
    audit = asyncio.run(upkeep.verify(place))
    if as_json:
        show_json(audit)
    else:
        out.print("\n".join(audit.problems[:20]) or f"All {audit.entries:,} entries are unaltered, and each balances.")
    if audit.problems:
        raise UserError(f"{place} is damaged. `fairline ledger restore FILE` puts a backup in the ledger's place.")


@command.command()
def backup(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="By default, in the home's backups/.")] = None,
    as_json: Json = False,
) -> None:
    """Write a verified copy of the ledger. A bot may be running."""
    import asyncio

    from bot.config import load_config
    from bot.ledger import upkeep

    _ledger()
    home = find_home()
    path, audit = asyncio.run(upkeep.back_up(home, file, load_config(home).mode))
    _tell(
        {"file": str(path), "entries": audit.entries},
        f"The ledger, up to entry {audit.entries:,}, is backed up to {path}",
        as_json,
    )


@command.command()
def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A backup, a journal or the journals' folder.")],
    as_json: Json = False,
) -> None:
    """Put a backup, or the entries in a journal, in the ledger's place. The ledger that it replaces is kept."""
    import asyncio

    from bot.config import load_config
    from bot.ledger import upkeep

    home = find_home()
    config = load_config(home)
    kept, audit = asyncio.run(upkeep.restore(home, file, config.currency, config.mode))
    said = f"Restored, up to entry {audit.entries:,}." + (
        f" The ledger that was replaced is now {kept}" if kept else ""
    )
    _tell({"entries": audit.entries, "replaced": kept and str(kept)}, said, as_json)


@command.command()
def export(
    file: Annotated[Path, typer.Argument(metavar="OUT", help="The CSV file to write.")],
    as_json: Json = False,
) -> None:
    """Write every posting as CSV. `fairline bets --csv` writes the bets."""
    from bot.config import load_config
    from bot.reports.csv_files import write_postings

    _ledger()
    home = find_home()
    write_postings(file, entries := read(home, load_config(home)).entries)
    _tell({"file": str(file), "entries": len(entries)}, f"Wrote {len(entries):,} entries to {file}", as_json)


def _ledger() -> "Place":
    import asyncio

    from bot.config import load_config
    from bot.ledger.database import exists
    from bot.ledger.ledger import find_ledger

    home = find_home()
    if not asyncio.run(exists(place := find_ledger(home, load_config(home).mode))):
        raise UserError("There is no ledger yet. `fairline run` or `fairline ledger deposit` starts one.")
    return place


def _tell(facts: dict[str, object], sentence: str, as_json: bool) -> None:
    return show_json(facts) if as_json else out.print(sentence)


def _move(amount: str, source: str | None, target: str | None, note: str, as_json: bool) -> None:
    from bot.config import load_config
    from bot.core.commands import MoveCash
    from strategies.money import read_amount

    home = find_home()
    config, minor = load_config(home), read_amount(amount)
    if source is not None:
        _ledger()
    source, target = (None if typed is None else _account(typed, home, config) for typed in (source, target))
    order(home, config, MoveCash, note, amount=minor, source=source, target=target)
    _show(record := read(home, config), as_json)
    if len(record.entries) == 1:
        err.print("This opens the ledger, so `fairline run` will not add the `bankroll` setting.")


def _account(typed: str, home: Path, config: "Config") -> str:
    """A misspelt book would open an account that no bet could use."""
    from strategies.books import BOOKS, book_name
    from strategies.events import POOL

    if (book := book_name(typed)) == "pool":
        return POOL
    known = BOOKS | {*config.betting.books, *config.betting.terms}
    if book not in known and book not in read(home, config).bankroll.accounts:
        raise UserError(f"There is no book {typed!r}. Choose from: {', '.join(sorted(known))}, or add it to `books`.")
    return book


def _show(record: "Statement", as_json: bool) -> None:
    from bot.reports.balances import balances_of

    found = balances_of(record)
    if as_json:
        return show_json(found)
    if not record.entries:
        return out.print("The ledger is empty. `fairline run` opens it, or `fairline ledger deposit AMOUNT` does.")
    lines = found.accounts | ({"total": found.total} if len(found.accounts) > 1 else {})
    rows = [
        (name, f"{own.paid_in:,.2f}", f"{own.profit:+,.2f}", f"{own.open_liability:,.2f}", f"{own.cash:,.2f}")
        for name, own in lines.items()
    ]
    return show_table(f"Accounts, in {found.currency}", ("Account", "Paid in", "Profit", "In open bets", "Free"), rows)
