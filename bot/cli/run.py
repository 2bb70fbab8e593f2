"""`fairline run`."""

from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import StrategyName, day_option
from bot.cli.results import show_summary
from bot.cli.terminal import err, out
from bot.home import find_home
from models.errors import UserError

if TYPE_CHECKING:
    from bot.config import Config
    from bot.feeds.playback import Playback

DAY_A_SECOND = 86_400.0


def command(
    sport: Annotated[str | None, typer.Option(help="atp or wta. By default, that of the last bet.")] = None,
    first: Annotated[date | None, day_option("--from", "By default, where it stopped, or the last season.")] = None,
    last: Annotated[date | None, day_option("--to", "By default, the end of the history.")] = None,
    journal: Annotated[Path | None, typer.Option(metavar="FILE", help="Play this journal instead of history.")] = None,
    speed: Annotated[float, typer.Option(help="Times real time. The default is a day a second.")] = DAY_A_SECOND,
    strategy: StrategyName = None,
) -> None:
    """Paper-trade history or a journal on the wall clock. Ctrl-C stops it, and the next run resumes."""
    import asyncio

    from bot.alerts.terminal import TerminalAlerts
    from bot.config import load_config, with_options
    from bot.feeds.journal import JournalPlayback
    from bot.modes.paper import PaperRun
    from bot.reports.summary import summarise

    if not 0 < speed < float("inf"):
        raise UserError("--speed must be a number above 0.")
    if journal and (sport or first or last):
        raise UserError("--journal plays the whole journal, so it takes no --sport, --from or --to.")
    home = find_home()
    config = with_options(load_config(home), strategy=strategy)
    playback = JournalPlayback(journal) if journal else _history(home, config, sport, first, last)
    err.print(f"Paper-trading {', '.join(playback.sports)}. No real money is at stake. Ctrl-C stops.")
    run = PaperRun(home, config, playback, speed, partial(TerminalAlerts, out))
    record = asyncio.run(run.trade())
    out.print()
    show_summary("Paper ledger so far", summarise(record))
    err.print("Stopped. The same command resumes." if run.interrupted else "There is nothing more to play.")


def _history(home: Path, config: "Config", sport: str | None, first: date | None, last: date | None) -> "Playback":
    import asyncio

    from bot.feeds.history import HistoryPlayback
    from bot.forecasting.recipes import sport_at_home
    from bot.history import store
    from bot.ledger.statement import read_ledger
    from bot.period import Period
    from models.sport import find_sport

    record = asyncio.run(read_ledger(home, config.currency))
    reached, last_sport = record.reached, record.bets[-1].intent.sport if record.bets else None
    name = (sport or last_sport or next(iter(store.sports(home)), "")).casefold()
    if not name:
        raise UserError("There is no history to play. Run `fairline import PATH` first, or try `fairline demo`.")
    history = store.load(home, find_sport(name).name)
    if history.prices.empty:
        raise UserError(f"The {name} history has no odds to bet at. Import its odds files.")
    latest = min(history.prices["at"].max().date(), last or date.max)
    first = first or (min(reached.date(), latest) if reached else date(latest.year, 1, 1))
    period = Period(first, last or date.max)
    return HistoryPlayback(home, sport_at_home(home, name, first), history, period, config.betting, err.print)
