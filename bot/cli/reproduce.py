"""`fairline reproduce`."""

from typing import Annotated

import typer

from bot.cli.options import Json
from bot.cli.terminal import out, progress, show_json, show_table
from bot.home import find_home
from bot.reproduce import run


def command(
    thesis: Annotated[str, typer.Argument(help="Whose results to rerun: sipko or pereverzeva.")],
    search: Annotated[bool, typer.Option(help="Search for hyper-parameters, or take fixed ones.")] = True,
    as_json: Json = False,
) -> None:
    """Rerun a thesis on the imported history, and print its figures beside ours."""
    with progress() as step:
        report = run(thesis, find_home(), search, step)
    if as_json:
        tables = {name: table.as_data() for name, table in report.tables.items()}
        show_json({"tables": tables, "notes": report.notes})
        return
    for table in report.tables.values():
        show_table(table.title, list(table.columns), table.as_text(), labels=list(table.columns.values()).count(""))
    for note in report.notes:
        out.print(f"- {note}")
