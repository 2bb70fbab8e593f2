"""`fairline dashboard`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.terminal import err, out
from bot.home import find_home

if TYPE_CHECKING:
    from bot.config import Config


def command(
    renew: Annotated[bool, typer.Option("--new-token", help="Make a new token, and shut out the old one.")] = False,
) -> None:
    """Print the link to the running bot's dashboard. With no bot running, serve it until Ctrl-C."""
    import asyncio

    from bot.control.control import at_terminal
    from bot.web.token import ADDRESS_FILE, link, new_token

    control = at_terminal(home := find_home())
    if renew:
        new_token(home)
    if control.health().data.pulse and control.config.dashboard.enabled:
        with suppress(FileNotFoundError):
            return out.print(link(home, (home / ADDRESS_FILE).read_text("ascii")))
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(home, control.config))
    return None


async def _serve(home: Path, config: "Config") -> None:
    import asyncio

    from bot.modes.signals import on_interrupt
    from bot.web.server import listening
    from bot.web.site import Site
    from bot.web.token import link

    stopped = asyncio.Event()
    with on_interrupt(stopped.set):
        async with listening(Site(home, config), config.dashboard) as address:
            err.print("No running bot has a dashboard, so this one shows what is on disk. Ctrl-C stops it.")
            out.print(link(home, address))
            await stopped.wait()
