"""Results go to stdout, progress and logs to stderr. Markup is off, so a name such as `[red]` stays text."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import msgspec
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

PIPE_WIDTH = 240  # a pipe has no width, and a figure must never be cut to fit one


def show_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]], labels: int = 1) -> None:
    """The first `labels` columns are text, and the rest are figures."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(columns))
    for place, column in enumerate(columns):
        table.add_column(Text(column), justify="left" if place < labels else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    if not out.is_terminal:
        out.width = PIPE_WIDTH
    out.print(title, style="bold")
    out.print(table, soft_wrap=False)
    out.print()


def show_json(data: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(data) + b"\n")  # UTF-8, whatever the locale


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yields a function that names the step in hand: beside a spinner on a terminal, else a line each."""
    if not err.is_terminal:
        yield err.print
        return
    with err.status("") as status:
        yield lambda step: status.update(Text(step))
