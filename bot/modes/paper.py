"""Recorded or downloaded events on the wall clock, with the home's ledger and journal. It resumes where it stopped."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from bot.clock import WallClock
from bot.config import Config
from bot.core.wiring import Core
from bot.engine import Engine
from bot.events import at
from bot.feeds.playback import Playback
from bot.journal import Opening, journal_folder, new_journal
from bot.kill_switch import stop_in_force
from bot.ledger.ledger import Ledger, find_ledger, open_ledger
from bot.ledger.statement import Statement, statement
from bot.ledger.teller import only_bot, taking_commands
from bot.modes.services import Bot, Builder, Staff
from bot.modes.signals import on_interrupt
from bot.venues.manual import ManualVenue
from bot.venues.paper import PaperVenue
from models.errors import UserError


class PaperRun:
    """`watch` is given each new core, to subscribe alerts to its bus."""

    def __init__(
        self,
        home: Path,
        config: Config,
        playback: Playback,
        speed: float,
        watch: Callable[[Core], object],
        services: Sequence[Builder] = (),
        real_time: bool = False,
    ) -> None:
        if config.mode == "live":
            raise ValueError("the live ledger needs a real venue")
        self.interrupted = False
        self._home = home
        self._config = config
        self._playback = playback
        self._speed = speed
        self._watch = watch
        self._staff = Staff(Bot(home, config, playback.sports, real_time), services)
        self._engine: Engine | None = None

    async def trade(self) -> Statement:
        home, mode = self._home, self._config.mode
        with only_bot(home, mode), on_interrupt(self.stop):
            async with (
                open_ledger(find_ledger(home, mode), self._config.currency, mode) as ledger,
                self._staff.at_work(),
            ):
                if ledger.reached and ledger.reached > self._playback.end:
                    raise UserError(
                        f"The {mode} ledger has already reached {ledger.reached:%Y-%m-%d}, and time does not run back. "
                        "Use `fairline backtest`, or add --fresh to start a new ledger."
                    )
                while not (self.interrupted or await self._fill_a_journal(ledger)):
                    pass
                return await statement(ledger)

    def stop(self) -> None:
        self.interrupted = True
        if self._engine:
            self._engine.stop()

    async def _fill_a_journal(self, ledger: Ledger) -> bool:
        """True if the playback ended. A full journal is followed by a restart, which opens the next one."""
        config, playback = self._config, self._playback
        since = max(playback.start, ledger.reached or playback.start)
        past = await ledger.events()
        core = Core(config.betting, config.zone, past, since)
        awaited = {bet.intent.match_id for bet in core.bankroll.bets.values() if bet.reserved}
        opening = Opening(**at(since), config=config, sports=playback.sports, booked=len(past))
        with new_journal(journal_folder(self._home, config.mode), config.journal_bytes, opening, past) as journal:
            venue = PaperVenue(core, config.paper) if config.mode == "paper" else ManualVenue()
            clock = WallClock(since, self._speed)
            halted = partial(stop_in_force, self._home)
            self._engine = engine = Engine(core, ledger, venue, clock, journal, halted)
            self._watch(core)
            self._staff.follow(core, engine, ledger)
            if self.interrupted:
                return False
            async with taking_commands(self._home, core.bus, engine, ledger):
                ended = await engine.run(playback.events(since, awaited), config.opening_deposit(since))
        if ledger.reached:
            playback.stopped(core.scorer, ledger.reached)
        return ended
