"""The ways that `run` and `picks` trade, each from its first line on the terminal to its last."""

import asyncio
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path

from bot.cli.results import show_summary
from bot.cli.terminal import err, out
from bot.clock import WallClock
from bot.config import Config
from bot.core.wiring import Core
from bot.feeds.playback import Playback
from bot.ledger.statement import Statement
from bot.modes.roster import SERVICES
from bot.reports.summary import summarise

STOPPED = "Stopped. The same command resumes."
CARRIES_ON = "This ledger has played history, and its bankroll carries on. --fresh would start a new one."
OPENINGS = {
    "paper": "Paper-trading {}. No real money is at stake.",
    "manual": "Suggesting bets on {}. You place them, and answer with `fairline bets confirm` or `decline`.",
    "live": "Betting REAL MONEY on {}. `fairline halt` stops new bets.",
}


def on_feeds(home: Path, config: Config, typed: tuple[str, ...], fresh: bool) -> None:
    from bot.modes.live import LiveRun
    from bot.modes.plans import Plan, played_history
    from bot.modes.sources import chosen_sports, connected

    async def trade() -> Statement:
        async with connected(home, config, sports) as sources:
            return await LiveRun(home, config, sources, SERVICES, watch=follow).trade()

    def follow(core: Core) -> None:
        if config.mode == "paper":
            Plan(typed, fixtures=True).follow(home, core)

    sports = chosen_sports(home, config, typed)
    if config.mode == "paper" and not fresh and played_history(home):
        err.print(CARRIES_ON)
    _begin(home, config, f"live {', '.join(sports)}", fresh)
    _show(config, asyncio.run(trade()))
    err.print(STOPPED)


def on_journal(home: Path, config: Config, path: Path, speed: float, fresh: bool) -> None:
    from bot.feeds.journal import JournalPlayback

    _play(home, config, (), JournalPlayback(path), speed, fresh)


def on_files(
    home: Path,
    config: Config,
    typed: tuple[str, ...],
    days: tuple[date | None, date | None],
    speed: float,
    fixtures: bool,
    watch: bool,
    fresh: bool,
) -> None:
    """Imported fixtures or history. With no word from the user, a ledger goes on as it began."""
    from bot.feeds.fixtures import upcoming
    from bot.ledger.statement import read_ledger
    from bot.modes.plans import Plan, history_playback, last_plan

    earlier = Plan() if fresh else last_plan(home)
    record = Statement(config.currency, []) if fresh else asyncio.run(read_ledger(home, config.currency, config.mode))
    sports = typed or earlier.sports or config.sports
    histories = Plan(sports).histories(home)
    waiting = sum(len(upcoming(history, WallClock().now())) for history in histories.values())
    nothing_else = all(one.prices.empty for one in histories.values()) and any(
        len(one.fixtures) for one in histories.values()
    )
    usual = earlier.fixtures if record.reached else bool(waiting or nothing_else)
    if fixtures or config.mode == "manual" or (usual and not any(days)):
        if record.bets and not earlier.fixtures and config.mode == "paper":
            err.print(CARRIES_ON)
        return _trade_fixtures(home, config, sports, watch, fresh)
    playback = history_playback(home, histories, days, config.betting, record, err.print, bool(sports))
    if waiting and not any(days):
        err.print(f"{waiting:,} imported fixtures have yet to start. To bet on them: fairline run --fixtures --fresh")
    return _play(home, config, sports, playback, speed, fresh)


def _play(home: Path, config: Config, sports: tuple[str, ...], playback: Playback, speed: float, fresh: bool) -> None:
    from bot.modes.paper import PaperRun
    from bot.modes.plans import Plan

    _begin(home, config, ", ".join(playback.sports), fresh)
    run = PaperRun(home, config, playback, speed, partial(Plan(sports).follow, home), SERVICES)
    _show(config, asyncio.run(run.trade()))
    err.print(STOPPED if run.interrupted else "There is nothing more to play.")


def _trade_fixtures(home: Path, config: Config, sports: tuple[str, ...], watch: bool, fresh: bool) -> None:
    from bot.history import store
    from bot.modes.plans import Plan
    from bot.modes.weekend import trade_fixtures, wait_for_import

    _begin(home, config, "real fixtures", fresh)
    with suppress(KeyboardInterrupt):
        while True:
            imports, plan, now = store.read_manifest(home).imports, Plan(sports, fixtures=True), WallClock().now()
            record, interrupted = asyncio.run(
                trade_fixtures(home, config, plan, now, lambda _: None, out.print, SERVICES)
            )
            _show(config, record)
            if interrupted:
                break
            if not watch:
                return
            err.print("Waiting for the next import.")
            wait_for_import(home, imports)
    err.print(STOPPED)


def _begin(home: Path, config: Config, what: str, fresh: bool) -> None:
    if fresh:
        from bot.modes.plans import retire_ledger

        if folder := retire_ledger(home):
            err.print(f"The old ledger and its journals are now in {folder}.")
    err.print(f"{OPENINGS[config.mode].format(what)} Ctrl-C stops.")


def _show(config: Config, record: Statement) -> None:
    out.print()
    show_summary(f"{config.mode.capitalize()} ledger so far", summarise(record))
