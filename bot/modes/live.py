"""Trading on live feeds, in any mode. The core, the feeds and the venue stay up while one journal follows another."""

import asyncio
import gc
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, aclosing
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from bot.clock import Clock, WallClock
from bot.config import Config
from bot.core.inbox import INSTANT, LiveInbox
from bot.core.wiring import Core
from bot.engine import Engine, short_pauses
from bot.events import Entry, Gap, ModelSwap, Pause, Snapshot, Tick, at
from bot.feeds.live.adapter import Health
from bot.feeds.playback import Feed
from bot.journal import Journal, Opening, journal_folder, new_journal, write_whole
from bot.kill_switch import stop_in_force
from bot.ledger.ledger import Ledger, find_ledger, open_ledger
from bot.ledger.statement import Statement, statement
from bot.ledger.teller import only_bot, taking_commands
from bot.modes import recap
from bot.modes.downtime import Downtime
from bot.modes.models import Models
from bot.modes.services import Bot, Builder, Staff
from bot.modes.signals import on_interrupt
from bot.tasks import cancel_all
from bot.venues.dealer import STOPPING, Dealer
from bot.venues.exchange import Exchange
from bot.venues.manual import ManualVenue
from bot.venues.paper import LivePaperVenue
from bot.venues.venue import Venue
from models.errors import UserError
from models.events import Event, Result
from strategies.events import Fill, Intent, MoneyEvent

TICK = 1.0  # seconds
KEEP_EVERY = 60.0  # seconds between savings of the open bets' last prices, which may be their closing ones
CLOCK_SLACK = timedelta(minutes=5)


@dataclass
class Sources:
    sports: tuple[str, ...]
    events: Callable[[list[Intent]], Feed]  # given the open bets
    committed: Callable[[Event], object] = lambda _: None
    exchange: Exchange | None = None  # only in live mode
    health: Mapping[str, Health] = field(default_factory=dict)


class LiveRun:
    def __init__(
        self,
        home: Path,
        config: Config,
        sources: Sources,
        services: Sequence[Builder] = (),
        clock: Clock | None = None,
        watch: Callable[[Core], object] = lambda _: None,
    ) -> None:
        if (config.mode == "live") != (sources.exchange is not None):
            raise ValueError("real money needs the live ledger, and the live ledger a real venue")
        self._home, self._config, self._sources, self._watch = home, config, sources, watch
        self._clock = clock or WallClock()
        self._core = Core(config.betting, config.zone)
        self._results: dict[str, Result] = {}  # of the matches with bets, for one that is confirmed late
        self._stop = asyncio.Event()
        self._kept = journal_folder(home, config.mode) / "markets"
        self.bot = Bot(home, config, sources.sports, real_time=True, health=sources.health)
        self._staff = Staff(self.bot, services)
        self._downtime = Downtime(self.bot, self._stop)

    async def trade(self) -> Statement:
        """Until it is stopped, or the feed ends. While storage is out, only the services go on."""
        with only_bot(self._home, self._config.mode), on_interrupt(self.stop):
            async with self._staff.at_work():
                return await self._downtime.outlast(self._shift)

    async def _shift(self) -> Statement:
        """Each starts from the ledger, as after a crash, so it reconciles and asks for the results that it missed."""
        config, exchange = self._config, self._sources.exchange
        self._inbox = LiveInbox(self._clock, self._clock.now())
        self._dealer = exchange and Dealer(exchange, config, self._clock, self._inbox.put_first)
        self._shelf = Models(self._home)
        self._models: dict[str, ModelSwap] = {}
        async with open_ledger(find_ledger(self._home, config.mode), config.currency, config.mode) as ledger:
            await self._open(ledger)
            work = asyncio.create_task(self._work(ledger))
            try:
                await self._serve(work)
            finally:
                self._inbox.close()
                await work
            return await statement(ledger)

    def stop(self) -> None:
        self._stop.set()

    async def _open(self, ledger: Ledger) -> None:
        now = self._clock.now()
        if ledger.reached and ledger.reached > now + CLOCK_SLACK:
            raise UserError(
                f"The ledger has reached {ledger.reached:%Y-%m-%d %H:%M} UTC, and it is only {now:%Y-%m-%d %H:%M}. "
                "Check this machine's clock."
            )
        self._core = Core(self._config.betting, self._config.zone, await ledger.events())
        if self._dealer:
            await self._dealer.open(self._core.bankroll)
            self._inbox.on_gap, self.bot.reconcile = self._dealer.doubt, self._dealer.read_again
        self._inbox.reached = max(self._clock.now(), ledger.reached or now)

    async def _serve(self, work: "asyncio.Task[None]") -> None:
        """All that feeds the inbox. Whatever ends first, or fails, ends the rest in good order."""
        jobs: list[Coroutine[Any, Any, object]] = [self._pump(), self._stop.wait(), self._tick(), self._keep_saving()]
        jobs += [self._watch_models(), *([self._dealer.run()] if self._dealer else [])]
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            done, _ = await asyncio.wait([work, *tasks], return_when=asyncio.FIRST_COMPLETED)
            tasks[0].cancel()
            if self._dealer:
                await self._dealer.close()
            elif self._stop.is_set():
                self._inbox.put_first(Pause(**at(self._clock.now()), reason=STOPPING))
            for task in done:
                task.result()
        finally:
            await cancel_all(*tasks)

    async def _pump(self) -> None:
        async with aclosing(self._sources.events(self._open_bets)) as feed:
            async for event in feed:
                await self._inbox.put(event)
                if isinstance(event, Snapshot):
                    await self._load_model(event.sport, again=True)

    async def _load_model(self, sport: str, again: bool = False) -> None:
        if news := await self._shelf.news(sport, self._clock.now(), again):
            await self._inbox.put(news)

    async def _watch_models(self) -> None:
        while True:
            await asyncio.sleep(TICK)
            for sport in self._shelf.sports:
                await self._load_model(sport)

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(TICK)
            self._inbox.put_first(Tick(**at(self._clock.now())))

    async def _keep_saving(self) -> None:
        while True:
            await asyncio.sleep(KEEP_EVERY)
            await self._save()

    async def _save(self) -> None:
        events = recap.markets(self._core, {intent.match_id for intent in self._open_bets})
        await asyncio.to_thread(write_whole, self._kept, self._opening(0), events)

    @property
    def _open_bets(self) -> list[Intent]:
        return [bet.intent for bet in self._core.bankroll.open.values()]

    def _opening(self, booked: int) -> Opening:
        return Opening(**at(self._inbox.reached), config=self._config, sports=self._sources.sports, booked=booked)

    async def _work(self, ledger: Ledger) -> None:
        config, past, halted = self._config, await ledger.events(), partial(stop_in_force, self._home)
        self._inbox.reached = since = self._inbox.reached + INSTANT
        core = Core(config.betting, config.zone, past, since)
        with short_pauses(), ExitStack() as file:
            journal = file.enter_context(self._new_journal(past))
            engine = Engine(core, ledger, self._venue(core), self._clock, journal, halted, self._inbox)
            await self._start(core, engine, ledger)
            async with taking_commands(self._home, core.bus, engine, ledger):
                while not await engine.work(config.opening_deposit(since)):  # the journal is full
                    await engine.commit()
                    file.close()
                    past = await ledger.events()
                    self._inbox.reached = now = self._inbox.reached + INSTANT
                    known = recap.whole(core, self._models.values(), now)
                    await engine.turn_page(file.enter_context(self._new_journal(past, known)), now)
            if config.mode == "paper":  # nobody will see whether their prices last
                for intent in [bet.intent for bet in core.bankroll.open.values() if bet.pending]:
                    last = at(self._inbox.reached)
                    await engine.see(Fill(**last, ref=intent.ref, matched=0, odds=intent.odds, note=STOPPING))
            await engine.commit()
        await self._save()

    def _new_journal(self, past: list[MoneyEvent], known: Iterable[Event] = ()) -> AbstractContextManager[Journal]:
        folder = journal_folder(self._home, self._config.mode)
        return new_journal(folder, self._config.journal_bytes, self._opening(len(past)), chain(past, known))

    async def _start(self, core: Core, engine: Engine, ledger: Ledger) -> None:
        since = self._inbox.reached
        self._follow(core)
        self._watch(core)
        self._staff.follow(core, engine, ledger)
        pause = Pause(**at(since), reason=self._dealer.pause if self._dealer else "")
        for event in (pause, *recap.dated(recap.fetch(self._kept), since), Gap(**at(since))):
            await engine.see(event)
        self._core = core
        engine.committed.append(self._sources.committed)
        await engine.reconcile()
        await self._downtime.end(engine)
        gc.collect()  # any old core, at a moment when nothing is waiting on a decision

    def _venue(self, core: Core) -> Venue:
        if self._dealer:
            self._dealer.follow(core)
            return self._dealer
        return ManualVenue() if self._config.mode == "manual" else LivePaperVenue(core, self._config.paper)

    def _follow(self, core: Core) -> None:
        def on_result(result: Result) -> None:
            if any(not bet.settled for bet in core.bankroll.on_match(result.match_id)):
                self._results[result.match_id] = result

        def on_entry(entry: Entry) -> None:
            if isinstance(fill := entry.cause, Fill) and fill.revision:
                match_id = core.bankroll.bets[fill.ref].intent.match_id
                if match_id in self._results:
                    self._inbox.put_first(self._results[match_id])

        core.bus.subscribe(ModelSwap, lambda swap: self._models.update({swap.sport: swap}))
        core.bus.subscribe(Result, on_result)
        core.bus.subscribe(Entry, on_entry)
