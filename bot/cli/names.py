"""`fairline names`."""

import shlex
from typing import Annotated

import typer

from bot.cli.options import Json
from bot.cli.terminal import out, show_json, show_table
from bot.home import find_home

command = typer.Typer(help="List the names that the feeds could not place, or add an alias.")


@command.callback(invoke_without_command=True)
def held(context: typer.Context, as_json: Json = False) -> None:
    """List the names that the feeds could not place, with suggestions."""
    if context.invoked_subcommand:
        return
    from msgspec import structs

    from bot.feeds.live.aliases import queries

    found = queries(find_home())
    if as_json:
        show_json(
            [structs.asdict(own.held) | {"ambiguous": own.ambiguous, "candidates": own.candidates} for own in found]
        )
        return
    kinds = (
        (True, "Ambiguous: their matches get no bet", "Could be"),
        (False, "Unknown: bet on prices alone", "Nearest"),
    )
    for ambiguous, title, last in kinds:
        if rows := [
            (own.name, own.sport, own.source, f"{own.opponent}, {own.starts_at:%Y-%m-%d}", "; ".join(candidates[:4]))
            for own, kind, candidates in found
            if kind == ambiguous
        ]:
            show_table(title, ("Name", "Sport", "Feed", "Against", last), rows, labels=5)
    if first := next((own for own in found if own.candidates), None):
        example = shlex.join([first.held.name, first.candidates[0]])
        out.print(f"To settle one, check who is meant and run, for example: fairline names add {example}")
    if not found:
        out.print("No name is held.")


@command.command()
def add(
    alias: Annotated[str, typer.Argument(help="The spelling that a feed or file uses.")],
    name: Annotated[str, typer.Argument(help="The name in the history.")],
) -> None:
    """Say who a spelling means. A running bot takes it up within seconds."""
    from bot.feeds.live.aliases import add_alias

    out.print(f"{alias} now means {add_alias(find_home(), alias, name)}.")
