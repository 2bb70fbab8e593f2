"""`fairline pause`."""

from typing import Annotated

import typer

from bot.cli.accounts import tell
from bot.cli.options import Json


def command(
    length: Annotated[str, typer.Argument(help="Such as 30m, 2h or 1d.")] = "1h", as_json: Json = False
) -> None:
    """Place no new bet for a while. Open bets still settle."""
    from bot.control.typed import read_length

    tell(lambda control: control.pause(read_length(length)), as_json)
