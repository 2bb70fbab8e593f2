"""History on the simulated clock, with the paper venue and a throwaway ledger."""

from collections.abc import Callable
from pathlib import Path

from bot.alerts.logs import log_fault
from bot.clock import SimulatedClock
from bot.config import Config
from bot.core.bus import Bus
from bot.core.scorer import Scorer
from bot.core.wiring import Core
from bot.engine import Engine
from bot.events import Entry, Fault
from bot.feeds.playback import Playback
from bot.ledger.ledger import throwaway_ledger
from bot.ledger.statement import Statement
from bot.venues.paper import PaperVenue
from models.events import Result


async def backtest(
    config: Config,
    playback: Playback,
    keep: Path | None = None,
    scorer: Callable[[Bus], Scorer] = Scorer,
    follow: Callable[[Result], None] | None = None,
) -> Statement:
    """`keep` is where to leave the ledger."""
    async with throwaway_ledger(config.currency, keep) as ledger:
        core = Core(config.betting, config.zone, scoring=scorer)
        entries: list[Entry] = []
        core.bus.subscribe(Entry, entries.append)
        core.bus.subscribe(Fault, log_fault)
        if follow:
            core.bus.subscribe(Result, follow)
        engine = Engine(core, ledger, PaperVenue(core, config.paper), SimulatedClock(playback.start))
        await engine.run(playback.events(playback.start, frozenset()), config.opening_deposit(playback.start))
        return Statement(ledger.currency, entries, await ledger.refusals(), ledger.reached)
