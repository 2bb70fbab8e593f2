"""`fairline halt`."""

from bot.cli.accounts import tell
from bot.cli.options import Json


def command(as_json: Json = False) -> None:
    """The kill switch: place no new bet until you resume, even after a restart. Open bets still settle."""
    tell(lambda control: control.halt(), as_json)
