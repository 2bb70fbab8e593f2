"""`fairline run`."""

from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import StrategyName, day_option, listed
from bot.cli.results import show_summary
from bot.cli.terminal import err, out
from bot.home import find_home
from models.errors import UserError

if TYPE_CHECKING:
    from bot.config import Config
    from bot.feeds.playback import Playback
    from bot.ledger.statement import Statement
    from bot.modes.plans import Plan

DAY_A_SECOND = 86_400.0
STOPPED = "Stopped. The same command resumes."


def command(
    sport: Annotated[str | None, typer.Option(metavar="S,S", help="By default, those of the last run, or all.")] = None,
    fixtures: Annotated[bool, typer.Option("--fixtures", help="Bet on imported fixtures, and settle.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="As --fixtures, and again after each import.")] = False,
    first: Annotated[date | None, day_option("--from", "By default, where it stopped, or the last year.")] = None,
    last: Annotated[date | None, day_option("--to", "By default, the end of the history.")] = None,
    journal: Annotated[Path | None, typer.Option(metavar="FILE", help="Play this journal instead of history.")] = None,
    speed: Annotated[float, typer.Option(help="Times real time. The default is a day a second.")] = DAY_A_SECOND,
    strategy: StrategyName = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Put the paper ledger aside, and start a new one.")] = False,
) -> None:
    """Paper-trade this week's fixtures, history or a journal. Ctrl-C stops it, and the next run resumes."""
    import asyncio

    from bot.clock import WallClock
    from bot.config import load_config, with_options
    from bot.feeds.fixtures import upcoming
    from bot.feeds.journal import JournalPlayback
    from bot.ledger.statement import Statement, read_ledger
    from bot.modes.plans import Plan, history_playback, last_plan

    fixtures |= watch
    if not 0 < speed < float("inf"):
        raise UserError("--speed must be a number above 0.")
    if journal and (sport or first or last or fixtures):
        raise UserError("--journal plays the whole journal, so it takes no --sport, --from, --to or --fixtures.")
    if fixtures and (first or last):
        raise UserError("Fixtures are traded as they stand now, so they take no --from or --to.")
    home = find_home()
    config = with_options(load_config(home), strategy=strategy)
    if journal:
        return _play(home, config, Plan(), JournalPlayback(journal), speed, fresh)

    earlier = Plan() if fresh else last_plan(home)
    record = Statement(config.currency, []) if fresh else asyncio.run(read_ledger(home, config.currency))
    sports = listed((sport or "").casefold()) or earlier.sports
    histories = Plan(sports).histories(home)
    waiting = sum(len(upcoming(history, WallClock().now())) for history in histories.values())
    # With no word from the user a ledger goes on as it began, since one that has reached today cannot go back.
    nothing_else = all(one.prices.empty for one in histories.values()) and any(
        len(one.fixtures) for one in histories.values()
    )
    usual = earlier.fixtures if record.reached else bool(waiting or nothing_else)
    if fixtures or (usual and not (first or last)):
        if record.bets and not earlier.fixtures:
            err.print("This ledger has played history, and its bankroll carries on. --fresh would start a new one.")
        return _trade_fixtures(home, config, Plan(sports, fixtures=True), watch, fresh)
    playback = history_playback(home, histories, (first, last), config.betting, record, err.print, bool(sports))
    if waiting and not (first or last):
        err.print(f"{waiting:,} imported fixtures have yet to start. To bet on them: fairline run --fixtures --fresh")
    return _play(home, config, Plan(sports), playback, speed, fresh)


def _play(home: Path, config: "Config", plan: "Plan", playback: "Playback", speed: float, fresh: bool) -> None:
    import asyncio

    from bot.modes.paper import PaperRun
    from bot.modes.roster import SERVICES

    _begin(home, ", ".join(playback.sports), fresh)
    run = PaperRun(home, config, playback, speed, partial(plan.follow, home), SERVICES)
    _show(asyncio.run(run.trade()))
    err.print(STOPPED if run.interrupted else "There is nothing more to play.")


def _trade_fixtures(home: Path, config: "Config", plan: "Plan", watch: bool, fresh: bool) -> None:
    import asyncio

    from bot.clock import WallClock
    from bot.history import store
    from bot.modes.roster import SERVICES
    from bot.modes.weekend import trade_fixtures, wait_for_import

    _begin(home, "real fixtures", fresh)
    with suppress(KeyboardInterrupt):
        while True:
            imports = store.read_manifest(home).imports
            record, interrupted = asyncio.run(
                trade_fixtures(home, config, plan, WallClock().now(), lambda _: None, out.print, SERVICES)
            )
            _show(record)
            if interrupted:
                break
            if not watch:
                return
            err.print("Waiting for the next import.")
            wait_for_import(home, imports)
    err.print(STOPPED)


def _begin(home: Path, what: str, fresh: bool) -> None:
    from bot.modes.plans import retire_ledger

    if fresh and (folder := retire_ledger(home)):
        err.print(f"The old ledger and its journals are now in {folder}.")
    err.print(f"Paper-trading {what}. No real money is at stake. Ctrl-C stops.")


def _show(record: "Statement") -> None:
    from bot.reports.summary import summarise

    out.print()
    show_summary("Paper ledger so far", summarise(record))
