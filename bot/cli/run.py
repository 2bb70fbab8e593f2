"""`fairline run`."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import StrategyName, day_option, listed
from bot.home import find_home
from models.errors import UserError

DAY_A_SECOND = 86_400.0


def command(
    sport: Annotated[str | None, typer.Option(metavar="S,S", help="By default, those of the last run, or all.")] = None,
    live: Annotated[bool, typer.Option("--live", help="Bet real money. The config's mode must be live too.")] = False,
    fixtures: Annotated[bool, typer.Option("--fixtures", help="Bet on imported fixtures, and settle.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="As --fixtures, and again after each import.")] = False,
    first: Annotated[date | None, day_option("--from", "By default, where it stopped, or the last year.")] = None,
    last: Annotated[date | None, day_option("--to", "By default, the end of the history.")] = None,
    journal: Annotated[Path | None, typer.Option(metavar="FILE", help="Play this journal instead of history.")] = None,
    speed: Annotated[float, typer.Option(help="Times real time. The default is a day a second.")] = DAY_A_SECOND,
    strategy: StrategyName = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Put the paper ledger aside, and start a new one.")] = False,
) -> None:
    """Trade on the live feeds, or else on imported fixtures, history or a journal. On paper, unless told otherwise."""
    from bot.cli import trading
    from bot.config import load_config, with_options
    from bot.modes.profiles import for_trading

    fixtures |= watch
    if not 0 < speed < float("inf"):
        raise UserError("--speed must be a number above 0.")
    if journal and (sport or first or last or fixtures):
        raise UserError("--journal plays the whole journal, so it takes no --sport, --from, --to or --fixtures.")
    if fixtures and (first or last):
        raise UserError("Fixtures are traded as they stand now, so they take no --from or --to.")
    home, sports = find_home(), listed((sport or "").casefold())
    config = for_trading(with_options(load_config(home, as_written=True), strategy=strategy), live)
    if config.mode != "paper" and (journal or first or last or fresh or (fixtures and live)):
        raise UserError(f"That option is for paper trading, and this home's mode is {config.mode}.")

    if journal:
        trading.on_journal(home, config, journal, speed, fresh)
    elif config.has_feeds and not (fixtures or first or last):
        trading.on_feeds(home, config, sports, fresh)
    else:
        trading.on_files(home, config, sports, (first, last), speed, fixtures, watch, fresh)
