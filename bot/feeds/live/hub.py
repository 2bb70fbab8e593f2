"""The one entry point: every configured feed, merged into a stream of the core's events."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from bot.clock import utc_now
from bot.events import Fault, Snapshot, at
from bot.failures import Backoff, describe
from bot.feeds.live.adapter import Adapter, Health, Line, Receipt
from bot.feeds.live.known import Known
from bot.feeds.live.matches import DAY, Match
from bot.feeds.live.prices import place_key
from bot.feeds.live.reports import Listing, Place, Report, Score
from bot.feeds.live.resolver import KEPT, Resolver
from bot.feeds.live.supervisor import supervise
from bot.feeds.live.translator import Translator
from bot.feeds.playback import Feed
from bot.forecasting.recipes import sport_at_home
from bot.forecasting.snapshots import Snapshots
from bot.history import store
from bot.history.names import ALIAS_FILE, load_aliases
from bot.secrets import redact
from bot.tasks import cancel_all
from models.errors import UserError
from models.events import Event, Result
from models.sport import State
from strategies.events import Intent

BACKLOG = 1000  # events, beyond which the feeds wait
MOST_HELD = 2000  # scores kept until an alias places them
CHASED = 3 * DAY  # how long a result is asked for when no bet from an earlier run needs it

Stamp = tuple[object, ...]


@dataclass
class _Promise:
    left: list[tuple[str, int]]  # the results still to be committed
    receipt: Receipt


class LiveFeeds:
    """With `rated`, it sends each sport's player state: the history's, and every live result since.

    It looks for a new import or alias every `look_seconds`.
    """

    def __init__(
        self,
        home: Path,
        sports: Sequence[str],
        adapters: Sequence[Adapter],
        rated: bool = True,
        now: Callable[[], datetime] = utc_now,
        backoff: Backoff | None = None,
        look_seconds: float = 2.0,
    ) -> None:
        self._home, self._sports, self._adapters, self._rated = home, tuple(sports), adapters, rated
        self._clock, self._backoff, self._look_seconds = now, backoff or Backoff(), look_seconds
        self._lines = {
            own.name: Line(sports, partial(self._deliver, own.name), self._awaited, now, self._alert)
            for own in adapters
        }
        self._resolver = Resolver(home, {})
        self._latest = now()
        self._held: dict[tuple[str, str, str, datetime], Score] = {}
        self._read_stamp: dict[str, Stamp] = {}
        self._begin(())

    @property
    def health(self) -> dict[str, Health]:
        return {name: line.health for name, line in self._lines.items()}

    def locate(self, source: str, match_id: str, market: str, outcome: str) -> Place | None:
        """`outcome` is "a", "draw", "b" or a competitor's id."""
        if (match := self._resolver.matches.get(match_id)) is None:
            return None
        return match.places.get(place_key(source, market, {match.a: "a", match.b: "b"}.get(outcome, outcome)))

    def committed(self, event: Event) -> None:
        """Call it after each event's commit. A result that it never hears of is sent again after a restart."""
        if not isinstance(event, Result) or (key := (event.match_id, event.revision)) not in self._in_flight:
            return
        self._in_flight.remove(key)
        match = self._resolver.matches.get(event.match_id)
        if match and match.revision == event.revision and key not in self._in_flight and not match.delivered:
            match.delivered = True
            self._delivered.append(match)
        for promise in list(self._promises):
            if not any(own in self._in_flight for own in promise.left):
                self._promises.remove(promise)
                promise.receipt()

    async def events(self, awaited: Iterable[Intent] = (), once: bool = False) -> Feed:
        """`awaited` are the open bets. With `once`, it ends when each feed has caught up or is down."""
        self._begin(awaited)
        stamp = self._stamp()
        await self._reread(self._sports, first=True)
        tasks = [asyncio.create_task(self._look(stamp))]
        for adapter in self._adapters:
            self._lines[adapter.name].caught_up.clear()
            tasks.append(asyncio.create_task(supervise(adapter, self._lines[adapter.name], self._backoff)))
        if once:
            tasks.append(asyncio.create_task(self._all_caught_up()))
        for task in tasks:
            task.add_done_callback(lambda _: self._news.set())
        try:
            while True:
                while self._queue:
                    self._room.set()
                    yield self._queue.popleft()
                if self._broken:
                    raise self._broken
                for task in filter(asyncio.Task.done, tasks):
                    task.result()
                    return
                self._news.clear()
                await self._news.wait()
        finally:
            await cancel_all(*tasks)
            self._note_deliveries()
            self._resolver.close()

    def _begin(self, awaited: Iterable[Intent]) -> None:
        """Each stream feeds a new core, which has seen no fixture."""
        self._bets = {intent.match_id: intent for intent in awaited if intent.sport in self._sports}
        self._translator = Translator(self._resolver, frozenset(self._lines), self._rated)
        self._queue: deque[Event] = deque()
        self._news, self._room = asyncio.Event(), asyncio.Event()
        self._in_flight: list[tuple[str, int]] = []
        self._promises: list[_Promise] = []
        self._delivered: list[Match] = []
        self._broken: Exception | None = None

    def _now(self) -> datetime:
        self._latest = max(self._latest, self._clock())
        return self._latest

    def _put(self, events: Sequence[Event]) -> None:
        self._in_flight += [(own.match_id, own.revision) for own in events if isinstance(own, Result)]
        self._queue.extend(events)
        self._news.set()

    def _alert(self, message: str) -> None:
        self._put([Fault(**at(self._now()), message=redact(message))])

    async def _deliver(self, source: str, reports: Sequence[Report], receipt: Receipt | None) -> None:
        while len(self._queue) >= BACKLOG:
            self._room.clear()
            await self._room.wait()
        self._take(source, reports, receipt)

    def _take(self, source: str, reports: Sequence[Report], receipt: Receipt | None = None) -> None:
        try:
            events, untaken = self._translator.translate(
                source, reports, self._now(), self._lines[source].reject, again=receipt is not None
            )
        except UserError as error:  # the notebook has failed, which no feed can go on without
            self._broken = error
            self._news.set()
            return
        self._put(events)
        for score in untaken:
            self._held[source, score.listing.home, score.listing.away, score.listing.starts_at] = score
        while len(self._held) > MOST_HELD:
            del self._held[next(iter(self._held))]
        if receipt and not untaken:
            if results := [(own.match_id, own.revision) for own in events if isinstance(own, Result)]:
                self._promises.append(_Promise(results, receipt))
            else:
                receipt()

    def _awaited(self) -> list[Listing]:
        now = self._now()
        return [
            match.listing
            for match in self._resolver.matches.values()
            if match.offered and match.sport in self._sports and match.starts_at <= now and not match.decided
            if match.id in self._bets or match.starts_at > now - CHASED
        ]

    async def _all_caught_up(self) -> None:
        for line in self._lines.values():
            await line.caught_up.wait()
        if (stamp := self._stamp()) != self._read_stamp:  # the watched folder has imported something
            await self._reread(self._changed(stamp))

    def _stamp(self) -> dict[str, Stamp]:
        path, shelves = self._home / ALIAS_FILE, store.read_manifest(self._home).sports
        aliases = path.read_bytes() if path.is_file() else b""
        return {sport: (aliases, sport in shelves and shelves[sport].tables) for sport in self._sports}

    def _changed(self, stamp: dict[str, Stamp]) -> list[str]:
        return [sport for sport in self._sports if stamp[sport] != self._read_stamp[sport]]

    async def _look(self, tried: dict[str, Stamp]) -> None:
        day = self._now().date()
        while True:
            await asyncio.sleep(self._look_seconds)
            self._note_deliveries()
            if (stamp := self._stamp()) != tried:
                tried = stamp
                try:
                    await self._reread(self._changed(stamp))
                except UserError as error:
                    self._alert(f"The names and history in use are kept, because of this: {describe(error)}")
            if (now := self._now()).date() != day:
                day = now.date()
                self._resolver.forget(now, self._bets)
                self._put(self._translator.fixtures(now))

    def _note_deliveries(self) -> None:
        while self._delivered:
            self._resolver.touch(self._delivered.pop())
        self._resolver.save()

    async def _reread(self, sports: Sequence[str], first: bool = False) -> None:
        """The slow part runs in a thread, and all that follows is one step, so no report sees half of it."""
        resolver, stamp = self._resolver, self._stamp()
        known, states = await asyncio.to_thread(self._load, sports, first)
        now, self._read_stamp = self._now(), stamp
        resolver.reread({**resolver.known, **known})
        for intent in self._bets.values():
            resolver.adopt(intent)
        resolver.forget(now, self._bets)
        news = {match.id for match in self._translator.read_files(now)}
        ended = [match for match in resolver.matches.values() if match.stories and match.sport in self._sports]
        if first:
            news |= {match.id for match in ended if match.id in self._bets or (match.offered and not match.delivered)}
        results = self._translator.results(
            [own for own in ended if own.id in news or not resolver.is_imported(own)], now
        )
        for result in results:
            if result.rated and result.sport in states:
                states[result.sport].learn(result)
        self._put([Snapshot(**at(now), sport=sport, state=state.save()) for sport, state in states.items()])
        self._put(self._translator.fixtures(now, again=bool(states)))
        self._put([result for result in results if result.match_id in news])
        held, self._held = self._held, {}
        for (source, *_), score in held.items():
            self._take(source, [score])

    def _load(self, sports: Sequence[str], first: bool) -> tuple[dict[str, Known], dict[str, State]]:
        since = min([self._clock() - KEPT, *(intent.starts_at for intent in self._bets.values())]) - 14 * DAY
        aliases = load_aliases(self._home)
        known = {sport: Known(self._home, sport, aliases, since) for sport in sports}
        return known, {
            sport: Snapshots(self._home, sport_at_home(self._home, sport)).latest()[0]
            for sport, own in known.items()
            if self._rated and own.reached and (first or own.edition != self._resolver.known[sport].edition)
        }
