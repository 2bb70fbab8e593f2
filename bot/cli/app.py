"""The commands, and the one place where a user's mistake becomes a message."""

import io
import logging
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated

import typer

from bot.cli.terminal import err
from models.errors import UserError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)

# Each is a module here, whose `command` is a function, or a Typer if it has commands of its own.
COMMANDS = (
    *("demo", "importing", "train", "tune", "predict", "ratings", "evaluate", "backtest", "simulate"),
    *("init", "doctor", "alerts", "run", "picks", "status", "dashboard", "pause", "halt", "resume", "names", "replay"),
    *("report", "why", "bets", "ledger", "reproduce"),
)
for module in filter(lambda name: find_spec(f"bot.cli.{name}"), COMMANDS):
    command, name = import_module(f"bot.cli.{module}").command, module.replace("importing", "import")
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name)
    else:
        app.command(name)(command)


@app.callback()
def fairline(
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log every order and refusal.")] = False,
    json_logs: Annotated[bool, typer.Option("--json-logs", help="Log as JSON lines.")] = False,
) -> None:
    """An event-driven betting bot that is honest about its edge."""
    import structlog

    as_json = [structlog.processors.TimeStamper("iso", utc=True), structlog.processors.JSONRenderer(default=str)]
    as_text = [structlog.dev.ConsoleRenderer(colors=err.is_terminal and not err.no_color, pad_event_to=0)]
    structlog.configure(
        processors=[structlog.processors.add_log_level, *(as_json if json_logs else as_text)],
        wrapper_class=structlog.make_filtering_bound_logger(logging.DEBUG if verbose else logging.INFO),
        logger_factory=lambda *_: structlog.PrintLogger(sys.stderr),
    )


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name that the locale cannot spell is no reason to stop
    try:
        app()
    except UserError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")


def _fail(message: str) -> None:
    err.print(f"Error: {message}", style="red")
    sys.exit(1)
