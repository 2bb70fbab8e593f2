"""The commands, and the one place where a user's mistake becomes a message."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from bot.cli.terminal import err
from models.errors import UserError

COMMANDS = {"import": "importing", "reproduce": "reproduce"}

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def fairline() -> None:
    """An event-driven betting bot that is honest about its edge."""


for name, module in COMMANDS.items():
    if find_spec(f"bot.cli.{module}"):
        app.command(name)(import_module(f"bot.cli.{module}").command)


def main() -> None:
    try:
        app()
    except (UserError, OSError) as error:
        err.print(f"Error: {error}", style="red")
        sys.exit(1)
