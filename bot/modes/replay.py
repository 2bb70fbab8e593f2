"""Journals on the simulated clock, into a throwaway ledger."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from bot.alerts.logs import log_fault
from bot.clock import SimulatedClock
from bot.config import with_options
from bot.core.commands import BetCommand
from bot.core.wiring import Core
from bot.engine import Engine
from bot.events import Fault
from bot.feeds.playback import Feed
from bot.journal import read_journal
from bot.ledger.ledger import throwaway_ledger
from bot.ledger.statement import Statement, statement
from bot.venues.paper import PaperVenue
from bot.venues.recorded import RecordedVenue
from models.errors import UserError
from models.events import Event
from strategies.events import Fill
from strategies.quotes import Coupon, Quotes


class Replay:
    """As recorded, the core decides again and the fills are the journal's. Another `strategy` gets paper fills."""

    def __init__(self, paths: Sequence[Path], strategy: str | None = None) -> None:
        self.updates = 0
        files = sorted({path.resolve() for path in paths})
        self._journals = sorted(map(read_journal, files), key=lambda journal: (journal[0].known_at, journal[0].booked))
        self._strategy = strategy

    async def play(self) -> Statement:
        currencies = sorted({opening.config.currency for opening, _ in self._journals})
        if len(currencies) > 1:
            raise UserError(f"These journals are in {' and '.join(currencies)}. Replay one ledger's at a time.")
        async with throwaway_ledger(currencies[0]) as ledger:
            for opening, events in self._journals:
                config = with_options(opening.config, strategy=self._strategy)
                past, clock = [entry.cause for entry in await ledger.entries()], SimulatedClock(opening.known_at)
                booked = list(islice(events, opening.booked))
                core = Core(config.betting, config.zone, past, opening.known_at)
                core.bus.subscribe(Fault, log_fault)
                venue = PaperVenue(core, config.paper) if self._strategy else RecordedVenue()
                engine = Engine(core, ledger, venue, clock)
                # What a later file opens with is old news, unless a crash cut the end off the one before.
                if not (past and self._strategy):
                    engine.carry_over(booked)
                await engine.run(self._feed(events))
            return await statement(ledger)

    async def _feed(self, events: Iterator[Event]) -> Feed:
        for event in events:
            self.updates += len(event.quotes) if isinstance(event, Coupon) else isinstance(event, Quotes)
            if not (self._strategy and isinstance(event, Fill | BetCommand)):
                yield event
