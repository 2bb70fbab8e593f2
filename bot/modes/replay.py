"""Journals, or Betfair's stream files, on the simulated clock and into a throwaway ledger."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from operator import attrgetter
from pathlib import Path

import structlog

from bot.alerts.logs import log_fault
from bot.betfair.listings import BETFAIR
from bot.betfair.playback import StreamPlayback
from bot.betfair.recordings import Shelf, in_time_order
from bot.clock import SimulatedClock
from bot.config import Config, load_config, with_options
from bot.core.commands import BetCommand
from bot.core.wiring import Core
from bot.engine import Engine
from bot.events import Fault, Pause
from bot.feeds.playback import Feed
from bot.journal import is_journal, read_marked
from bot.ledger.ledger import throwaway_ledger
from bot.ledger.statement import Statement, statement
from bot.modes.backtest import backtest
from bot.venues.paper import PaperVenue
from bot.venues.recorded import RecordedVenue
from models.errors import UserError
from models.events import Event
from strategies.events import Fill, Intent, Settlement
from strategies.quotes import Coupon, Quotes

TERMS = attrgetter("market", "pick_id", "side", "book", "odds", "stake")

log = structlog.get_logger()


class Replay:
    """As recorded, the core decides again and the fills are the journal's. Another `strategy` gets paper fills."""

    def __init__(self, paths: Sequence[Path], strategy: str | None = None) -> None:
        self.updates = 0
        files = sorted({path.resolve() for path in paths})
        self._journals = sorted(map(read_marked, files), key=lambda journal: (journal[0].known_at, journal[0].booked))
        self._strategy = strategy
        self._recorded: dict[str, object] = {}  # the terms of each order, by its ref

    async def play(self) -> Statement:
        try:
            return await self._play()
        except* OverflowError as errors:
            raise UserError(f"A journal holds an impossible date or amount ({errors.exceptions[0]}).") from None

    async def _play(self) -> Statement:
        currencies = sorted({opening.config.currency for opening, _ in self._journals})
        if len(currencies) > 1:
            raise UserError(f"These journals are in {' and '.join(currencies)}. Replay one ledger's at a time.")
        if len(modes := sorted({opening.config.mode for opening, _ in self._journals})) > 1:
            raise UserError(f"These journals are of {' and '.join(modes)} runs. Replay one ledger's at a time.")
        async with throwaway_ledger(currencies[0]) as ledger:
            for opening, events in self._journals:
                config = with_options(opening.config, strategy=self._strategy)
                past, clock = [entry.cause for entry in await ledger.entries()], SimulatedClock(opening.known_at)
                booked = [event for event, _ in islice(events, opening.booked)]
                core = Core(config.betting, config.zone, past, opening.known_at)
                core.bus.subscribe(Fault, log_fault)
                venue = PaperVenue(core, config.paper) if self._strategy else RecordedVenue()
                engine = Engine(core, ledger, venue, clock)
                # What a later file opens with is old news, unless a crash cut the end off the one before.
                if not (past and self._strategy):
                    engine.carry_over(booked)
                await engine.run(self._feed(events))
                await ledger.commit(engine.reached or opening.known_at)
            placed = {ref: TERMS(bet.intent) for ref, bet in core.bankroll.bets.items()}
            if not self._strategy and (lost := self._recorded.items() - placed.items()):
                log.warning("The strategy or Fairline has changed, so recorded bets are missing", bets=len(lost))
            return await statement(ledger)

    async def _feed(self, events: Iterator[tuple[Event, bool]]) -> Feed:
        for event, booked in events:
            if booked:
                if isinstance(event, Intent):
                    self._recorded[event.ref] = TERMS(event)
                continue
            self.updates += len(event.quotes) if isinstance(event, Coupon) else isinstance(event, Quotes)
            if not (self._strategy and isinstance(event, Fill | Settlement | Pause | BetCommand)):
                yield event


class StreamReplay:
    """Paper bets at Betfair alone, in pounds as the files' sizes are. A model may know the result, so none is asked."""

    def __init__(self, paths: Sequence[Path], config: Config) -> None:
        self.updates = 0
        self._paths = paths
        self._config = with_options(config, books=[BETFAIR], currency="GBP")

    async def play(self) -> Statement:
        with ExitStack() as stack:
            playback = StreamPlayback(in_time_order(Shelf(self._paths, stack).recordings))
            record = await backtest(self._config, playback)
        self.updates = playback.updates
        if playback.repeats:
            log.warning("Changes that another file also has were left out", changes=playback.repeats)
        if not playback.markets:
            log.warning("These files have no match-odds market in tennis, soccer or hockey, so nothing was traded")
        elif unpriced := playback.markets - playback.offered:
            log.warning("Markets with no offers before play, as in BASIC files, were not traded", markets=len(unpriced))
        return record


def open_replay(paths: Sequence[Path], strategy: str | None, home: Path) -> Replay | StreamReplay:
    """By the files' content. A journal has its own settings, and a stream is traded by the home's."""
    files = [file for path in paths for file in sorted(path.glob("*.journal")) or [path]]
    if len(journals := list(filter(is_journal, files))) == len(files):
        return Replay(files, strategy)
    if journals:
        other = next(file for file in files if file not in journals)
        other.stat()
        raise UserError(f"{journals[0]} is a journal and {other} is not. Replay journals and streams apart.")
    return StreamReplay(files, with_options(load_config(home), strategy=strategy))
