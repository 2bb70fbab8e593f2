"""`fairline demo`."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.results import show_summary
from bot.cli.terminal import err, out

if TYPE_CHECKING:
    from bot.modes.services import Bot, Service


def command(
    seed: Annotated[int, typer.Option(min=0, help="Another seed simulates another tour.")] = 0,
    dashboard: Annotated[bool, typer.Option("--dashboard", help="Watch it in a browser, until Ctrl-C.")] = False,
) -> None:
    """Paper-trade a simulated season, with no files, keys or network."""
    import asyncio

    from bot.modes.demo import demo
    from bot.modes.roster import alerts
    from bot.reports.summary import summarise

    services = [alerts, _dashboard] if dashboard else [alerts]
    record = asyncio.run(demo(seed, services, err.print, watched=dashboard))
    out.print()
    show_summary("Demo: a simulated season", summarise(record))
    out.print(
        "The players, matches and prices were all simulated, with errors put into the prices for the bot to find.\n"
        "The result says nothing about real markets. Your own history and ledger were not touched."
    )


def _dashboard(bot: "Bot") -> "Service":
    import webbrowser
    from threading import Thread

    from bot.web.server import Server
    from bot.web.token import link

    def opened(address: str) -> None:
        url = link(bot.home, address)  # its token goes with the demo's home
        err.print(f"The dashboard is at {url}\nCtrl-C stops the demo.")
        Thread(target=webbrowser.open, args=[url], daemon=True).start()

    return Server(bot, opened, simulated=True)
