"""Results go to stdout, progress and logs to stderr. Markup is off, so a name such as `[red]` stays text."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

# Control characters in a name could move the cursor or recolour the screen.
_INERT = dict.fromkeys({*range(0x20), *range(0x7F, 0xA0)} - {ord("\n")}, " ")


def inert(text: object) -> str:
    return str(text).translate(_INERT)


class _Console(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(inert(text), **options)


out = _Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = _Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

PIPE_WIDTH = 240  # a pipe has no width, and a figure must never be cut to fit one


def show_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]], labels: int = 1) -> None:
    """The first `labels` columns are text, and the rest are figures."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(columns))
    for place, column in enumerate(columns):
        table.add_column(Text(column), justify="left" if place < labels else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(inert(cell)) for cell in row))
    if not out.is_terminal:
        out.width = PIPE_WIDTH
    out.print(title, style="bold")
    out.print(table, soft_wrap=False)
    out.print()


def say(sentence: str, style: str = "") -> None:
    """Broken between words on a terminal, and left as one line for a pipe."""
    out.print(sentence, style=style, soft_wrap=not out.is_terminal)


def show_json(data: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(data) + b"\n")  # UTF-8, whatever the locale


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yields a function that names the step in hand: beside a spinner on a terminal, else a line each."""
    if not err.is_terminal:
        yield err.print
        return
    with err.status("") as status:
        yield lambda step: status.update(Text(inert(step)))
