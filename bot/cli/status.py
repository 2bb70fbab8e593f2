"""`fairline status`."""

from bot.cli.accounts import tell
from bot.cli.options import Json


def command(as_json: Json = False) -> None:
    """Whether the bot is working, and whether it has an edge."""
    tell(lambda control: control.status(), as_json)
