"""`fairline import`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import Json
from bot.cli.terminal import out, progress, show_json, show_table
from bot.home import find_home

if TYPE_CHECKING:
    from bot.history.reading import Tally


def command(
    paths: Annotated[list[Path], typer.Argument(help="Files, folders or zips.", metavar="PATH...")],
    as_json: Json = False,
) -> None:
    """Load history from results and odds files. Importing a file again is safe.

    Tennis: Sackmann, TennisMyLife and tennis-data.co.uk. Soccer: football-data.co.uk results and fixtures,
    openfootball and the Soccer Prediction Challenge. Hockey: the NHL workbooks of sportsbookreviewsonline.com.
    Any other soccer or hockey league: a CSV with date, league, home, away, home_goals and away_goals.
    """
    from bot.history.importer import import_paths
    from bot.history.names import ALIAS_FILE

    home = find_home()
    with progress() as step:
        report = import_paths(home, paths, step)
    if as_json:
        show_json(report)
        return
    for cause in report.skipped:
        out.print(f"Skipped {cause}")
    _show("This import", report.files)
    for sport, tally in report.sports.items():
        _show(f"All {sport} history", tally)
        for name, fits in sorted(tally.held.items()):
            out.print(f"Held: {name} could be {' or '.join(fits)}")
        if tally.held:
            name, fits = min(tally.held.items())
            out.print(
                f"To settle a name, add a line such as `{name},{fits[0]}` to {home / ALIAS_FILE}, "
                "under the header `alias,name`, and import again.\n"
            )
    if not report.sports:
        out.print("Nothing has changed.")


def _show(title: str, tally: "Tally") -> None:
    rows = [(what, Path(tally.examples[what]).name, f"{count:,}") for what, count in sorted(tally.counts.items())]
    show_table(title, ("", "First at", "Count"), rows, labels=2)
