"""`fairline halt`."""

from bot.cli.terminal import out
from bot.home import find_home
from bot.kill_switch import halt


def command() -> None:
    """The kill switch: place no new bet, now or after a restart. Open bets still settle."""
    halt(home := find_home())
    out.print(f"Betting is halted in {home}. Open bets still settle. `fairline resume` lifts the halt.")
