"""`fairline resume`."""

from bot.cli.terminal import out
from bot.home import find_home
from bot.kill_switch import is_halted, resume


def command() -> None:
    """Turn the kill switch off. The other risk controls still apply."""
    was_halted = is_halted(home := find_home())
    resume(home)
    out.print(f"Betting may resume in {home}." if was_halted else f"The kill switch was not on in {home}.")
