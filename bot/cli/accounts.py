"""What the commands that read or change a ledger share."""

from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.terminal import say, show_json
from bot.home import find_home

if TYPE_CHECKING:
    from bot.config import Config
    from bot.control.control import Control
    from bot.control.reply import Reply
    from bot.core.commands import Command
    from bot.ledger.statement import Statement

Backtested = Annotated[bool, typer.Option("--backtest", help="Read the last backtest, not the ledger.")]
Note = Annotated[str, typer.Option(metavar="TEXT", help="Kept with the entry.", show_default=False)]


def read(home: Path, config: "Config", backtested: bool = False) -> "Statement":
    import asyncio

    from bot.ledger.statement import read_ledger

    return asyncio.run(read_ledger(home, config.currency, "backtest" if backtested else config.mode))


def order(home: Path, config: "Config", kind: type["Command"], note: str, **details: Any) -> None:
    import asyncio

    from bot.control.control import at_terminal

    asyncio.run(at_terminal(home, config).order(kind, note, **details))


def tell(
    command: Callable[["Control"], Coroutine[Any, Any, "Reply[object]"]], as_json: bool, manual: bool = False
) -> None:
    """Gives a command, and shows its reply. Picks are in the `manual` ledger, whatever the home's mode."""
    import asyncio

    from bot.control.control import at_terminal

    home, config = find_home(), None
    if manual:
        from bot.config import load_config, with_options

        config = with_options(load_config(home), mode="manual")
    reply = asyncio.run(command(at_terminal(home, config)))
    return show_json(reply.data) if as_json else say(reply.text)
