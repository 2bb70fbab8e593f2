"""Published results, rerun on the imported history.

Each module here is a thesis, and has a function `reproduce(home, search, step) -> Report`.
"""

from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from math import isnan
from pathlib import Path
from pkgutil import iter_modules

from msgspec import Struct

from models.errors import UserError

Step = Callable[[str], None]  # is told of each stage as it begins


class Interval(Struct, frozen=True):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return "" if isnan(self.value) else f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


class Measured(Struct, frozen=True):
    """A mean with its standard errors over matches and, for a network, over seeds."""

    value: float
    over_matches: float
    over_seeds: float | None

    def __format__(self, spec: str) -> str:
        errors = (error for error in (self.over_matches, self.over_seeds) if error is not None)
        return " ± ".join([format(self.value, spec), *(format(error, spec.lstrip("+")) for error in errors)])


Cell = str | int | float | Interval | Measured | None


class Table(Struct, frozen=True):
    title: str
    columns: dict[str, str]  # heading -> the format of its figures; columns of text come first and have none
    rows: Sequence[Sequence[Cell]]

    def as_text(self) -> Iterator[list[str]]:
        for row in self.rows:
            cells = zip(row, self.columns.values(), strict=True)
            yield ["" if cell is None else format(cell, spec) for cell, spec in cells]

    def as_data(self) -> dict[str, object]:
        return {"title": self.title, "rows": [dict(zip(self.columns, row, strict=True)) for row in self.rows]}


class Report(Struct, frozen=True):
    tables: dict[str, Table]
    notes: list[str]


def run(thesis: str, home: Path, search: bool, step: Step) -> Report:
    theses = [module.name for module in iter_modules(__path__)]
    if thesis.casefold() not in theses:
        raise UserError(f'There is no thesis called "{thesis}". Choose from: {", ".join(theses)}.')
    report: Report = import_module(f"{__name__}.{thesis.casefold()}").reproduce(home, search, step)
    return report
