"""`fairline resume`."""

from bot.cli.accounts import tell
from bot.cli.options import Json


def command(as_json: Json = False) -> None:
    """End a pause, and turn the kill switch off. The other risk controls still apply."""
    tell(lambda control: control.resume(), as_json)
