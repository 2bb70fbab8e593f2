"""The commands, and the one place where a user's mistake becomes a message."""

import atexit
import gc
import io
import logging
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from bot.cli.catalogue import MODULES, PANELS, epilog
from bot.cli.terminal import err, out
from bot.outage import as_outage
from models.errors import UserError

YOUNG_OBJECTS = 50_000  # before a collection. At Python's 700, collecting takes a fifth of a short command


def load(name: str) -> Any:
    command, holder = import_module(f"bot.cli.{MODULES.get(name, name)}").command, typer.Typer()
    if isinstance(command, typer.Typer):
        holder.add_typer(command, name=name)
    else:
        holder.command(name)(command)
    return typer.main.get_group(holder).commands[name]


def _dress(context: Any, command: Any, *path: str) -> None:
    command.epilog = epilog(*path)
    for option in command.get_params(context):
        if getattr(option, "is_flag", False):
            option.metavar = ""  # Typer would show <bool>, as if it took a value
    for name, own in getattr(command, "commands", {}).items():
        _dress(context, own, *path, name)


class _Commands(TyperGroup):
    """Lists them all from the catalogue, and loads only the one that is asked for."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for panel, summaries in PANELS.items():
            for name, summary in summaries.items():
                self.add_command(TyperCommand(name, help=summary, rich_help_panel=panel))

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _dress(ctx, self)
        super().format_help(ctx, formatter)

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        if name is None:
            return None, None, rest
        _dress(ctx, command := load(name), name)
        if rest in ([flag] for flag in ctx.help_option_names):
            command.make_context(name, rest, ctx)  # which shows it and exits, without waiting for logging to be set up
        return name, command, rest


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        out.print(f"fairline {version('fairline')}")
        raise typer.Exit


@app.callback()
def fairline(
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log every order and refusal.")] = False,
    json_logs: Annotated[bool, typer.Option("--json-logs", help="Log as JSON lines.")] = False,
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """An event-driven betting bot that is honest about its edge."""
    import structlog

    from bot.secrets import redacting

    class Logger(structlog.PrintLogger):
        def msg(self, message: str) -> None:
            with suppress(OSError):  # a log on a full disk must not break the very code that deals with one
                super().msg(message)

        debug = info = warning = error = exception = critical = msg

    as_json = [structlog.processors.TimeStamper("iso", utc=True), structlog.processors.JSONRenderer(default=str)]
    as_text = [
        structlog.dev.ConsoleRenderer(
            exception_formatter=structlog.dev.plain_traceback,
            colors=err.is_terminal and not err.no_color,
            pad_event_to=0,
        )
    ]
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.format_exc_info,
            redacting,
            *(as_json if json_logs else as_text),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.DEBUG if verbose else logging.INFO),
        logger_factory=lambda *_: Logger(sys.stderr),
    )


def main() -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own keeps 100 MB that training could use
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on matrices this small, a second thread only spins
    atexit.register(gc.freeze)  # or Python would go through every object once more, just before dropping them all
    with suppress(ValueError):  # off the main thread
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that any command tidies up, as after Ctrl-C
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name that the locale cannot spell is no reason to stop
    try:
        app()
    except UserError as error:
        _fail(str(error))
    except OSError as error:
        _fail(str(as_outage(error) or (f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")))


def _fail(message: str) -> None:
    from bot.secrets import redact

    err.print(f"Error: {redact(message)}", style="red")
    sys.exit(1)
