"""`fairline replay`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import BetsCsv, Json, StrategyName
from bot.cli.results import show_summary
from bot.cli.terminal import progress, show_json


def command(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Journals, or Betfair stream files, archives or folders.")
    ],
    strategy: StrategyName = None,
    csv: BetsCsv = None,
    as_json: Json = False,
) -> None:
    """Pass journals or Betfair's recorded streams through the bot. Your ledger is not touched."""
    import asyncio

    from msgspec import structs

    from bot.home import find_home
    from bot.modes.replay import open_replay
    from bot.reports.csv_files import write_bets
    from bot.reports.summary import summarise

    replay = open_replay(files, strategy, find_home())
    with progress(quiet=True) as step:
        step("Replaying")
        record = asyncio.run(replay.play())
    if csv:
        write_bets(csv, record.bets)
    if as_json:
        counts = {"updates": replay.updates, "orders": len(record.bankroll.bets), "bets": len(record.bets)}
        return show_json(counts | {"summary": structs.asdict(summarise(record))})
    return show_summary(f"Replay of {replay.updates:,} price updates", summarise(record))
