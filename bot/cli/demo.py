"""`fairline demo`."""

from typing import Annotated

import typer

from bot.cli.results import show_summary
from bot.cli.terminal import err, out


def command(seed: Annotated[int, typer.Option(min=0, help="Another seed simulates another tour.")] = 0) -> None:
    """Paper-trade a simulated season, with no files, keys or network."""
    import asyncio

    from bot.modes.demo import demo
    from bot.modes.roster import alerts
    from bot.reports.summary import summarise

    record = asyncio.run(demo(seed, [alerts], err.print))
    out.print()
    show_summary("Demo: a simulated season", summarise(record))
    out.print(
        "The players, matches and prices were all simulated, with errors put into the prices for the bot to find.\n"
        "The result says nothing about real markets. Your own history and ledger were not touched."
    )
