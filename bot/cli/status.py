"""`fairline status`."""

from typing import Annotated

import typer

from bot.cli.accounts import tell
from bot.cli.options import Json
from bot.cli.terminal import out, show_json
from bot.home import find_home


def command(
    check: Annotated[bool, typer.Option("--check", help="Read no ledger, and fail unless a bot answers.")] = False,
    as_json: Json = False,
) -> None:
    """Whether the bot is working, and whether it has an edge."""
    from bot.control.control import at_terminal

    if not check:
        return tell(lambda control: control.status(), as_json)
    reply = at_terminal(find_home()).health()
    show_json(reply.data) if as_json else out.print(reply.text)
    raise typer.Exit(not reply.data.alive)
