"""Results go to stdout, progress and logs to stderr. Markup is off, so a name such as `[red]` stays text."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any, NoReturn

import msgspec
from rich import box
from rich.console import Console
from rich.text import Text

if TYPE_CHECKING:
    from models.events import Event

# Control characters in a name could move the cursor or recolour the screen.
_INERT = dict.fromkeys({*range(0x20), *range(0x7F, 0xA0)} - {ord("\n")}, " ")
PIPE_CLOSED = 141  # what a shell reports of any tool whose reader has left
_COUNT = re.compile(r"([\d,]*\d) of ([\d,]*\d)")


def inert(text: object) -> str:
    return str(text).translate(_INERT)


class _Console(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(inert(text), **options)

    def on_broken_pipe(self) -> NoReturn:
        with suppress(SystemExit):
            super().on_broken_pipe()
        raise SystemExit(PIPE_CLOSED)


out = _Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = _Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

PIPE_WIDTH = 240  # a pipe has no width, and a figure must never be cut to fit one


def show_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]], labels: int = 1) -> None:
    """The first `labels` columns are text, and the rest are figures."""
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(columns))
    for place, column in enumerate(columns):
        table.add_column(Text(column), justify="left" if place < labels else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(inert(cell)) for cell in row))
    out.print(title, style="bold")
    if out.is_terminal:
        out.print(table, "", soft_wrap=False)
    else:
        lines = out.render_lines(table, out.options.update(width=PIPE_WIDTH), pad=False)
        out.out(*("".join(part.text for part in line).rstrip() for line in lines), "", sep="\n")


def say(sentence: str, style: str = "") -> None:
    """Broken between words on a terminal, and left as one line for a pipe."""
    out.print(sentence, style=style, soft_wrap=not out.is_terminal)


def show_json(data: object) -> None:
    try:
        sys.stdout.buffer.write(msgspec.json.encode(data) + b"\n")  # UTF-8, whatever the locale
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        out.on_broken_pipe()


class Steps:
    """Call it with the step in hand. One that counts, such as "Trial 3 of 20", fills the bar that far."""

    def __init__(self, say: Callable[[str], None], fill: Callable[[float | None], None] | None = None) -> None:
        self._say = say
        self._fill = fill  # takes the share that is done. None where no bar is shown

    def __call__(self, step: str) -> None:
        self._say(step)
        if self._fill:
            count = _COUNT.search(step)
            begun, total = (int(number.replace(",", "")) for number in count.groups()) if count else (0, 0)
            self._fill((begun - 1) / total if 0 < begun <= total else None)

    def through(self, start: datetime, end: datetime, name: str) -> Callable[["Event"], None] | None:
        """A handler that moves the bar along with a playback's events, if there is a bar."""
        if not (fill := self._fill) or end <= start:
            return None

        def follow(event: "Event") -> None:
            self._say(f"{event.known_at:%Y-%m-%d} {name}")
            fill((event.known_at - start) / (end - start))

        return follow


@contextmanager
def progress(quiet: bool = False) -> Iterator[Steps]:
    """A bar on a terminal, which pulses while the end is not known. Elsewhere a line a step, unless `quiet`."""
    if not err.is_terminal:
        yield Steps((lambda _: None) if quiet else err.print)
        return
    from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), BarColumn(20), TaskProgressColumn(), TimeElapsedColumn()
    words = TextColumn("{task.description}", markup=False)
    with Progress(*columns, words, console=err, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)

        def fill(share: float | None) -> None:
            own.total, own.completed = (None, 0) if share is None else (1, min(max(share, 0), 1))

        [own] = bar.tasks
        yield Steps(lambda step: bar.update(task, description=inert(step)), fill)
