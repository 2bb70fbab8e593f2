"""`fairline replay`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import BetsCsv, Json, StrategyName
from bot.cli.results import show_summary
from bot.cli.terminal import show_json


def command(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Journals, from the home's journal folder.")],
    strategy: StrategyName = None,
    csv: BetsCsv = None,
    as_json: Json = False,
) -> None:
    """Pass journals through the core again, as recorded or with another strategy. Your ledger is not touched."""
    import asyncio

    from msgspec import structs

    from bot.modes.replay import Replay
    from bot.reports.csv_files import write_bets
    from bot.reports.summary import summarise

    replay = Replay(files, strategy)
    record = asyncio.run(replay.play())
    if csv:
        write_bets(csv, record.bets)
    if as_json:
        return show_json(
            {"updates": replay.updates, "bets": len(record.bets), "summary": structs.asdict(summarise(record))}
        )
    return show_summary(f"Replay of {replay.updates:,} price updates", summarise(record))
