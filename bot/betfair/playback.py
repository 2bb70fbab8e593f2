"""Recorded streams as the core's events. Each match-odds market is a match of its own, under Betfair's names."""

from collections.abc import Iterator, Set
from datetime import UTC, datetime
from itertools import chain

from msgspec import Struct

from bot.betfair.books import Book, Books
from bot.betfair.listings import BETFAIR, MARKETS, SPORTS, offers, sides
from bot.betfair.messages import Definition, Message, moment
from bot.betfair.recordings import Recording
from bot.core.scorer import Scorer
from bot.events import at
from bot.feeds.playback import Feed
from models.events import Event, Fixture, Result, Status
from strategies.quotes import Quotes

YEARS = range(1970, 3000)  # any other start is a placeholder


class _Followed(Struct, gc=False):
    recording: Recording
    reached: int  # the time of its last change
    selections: dict[str, int] = {}  # by outcome
    fixture: Fixture | None = None
    trading: bool = False  # until play starts, after which the core neither bets nor notes a price
    result: Result | None = None


class StreamPlayback:
    """Every change goes into the books, and each one before play goes on to the core."""

    sports: tuple[str, ...] = ()  # that have a model

    def __init__(self, messages: Iterator[tuple[Message, Recording]]) -> None:
        first = next(messages)
        self.start = self.end = moment(first[0].pt or 0)  # the end is not known until it comes
        self._messages = chain([first], messages)
        self.updates = self.repeats = 0
        self.books = Books(recorded=True)
        self.markets: set[str] = set()  # those that we trade
        self.offered: set[str] = set()  # those of them that ever had a price on every outcome
        self._followed: dict[str, _Followed] = {}

    async def events(self, since: datetime, awaited: Set[str]) -> Feed:
        now, find, change_book = 0, self._followed.get, self.books.change
        for message, recording in self._messages:
            published = message.pt or 0
            if published > now:  # a recorder's clock can step back, and the core's must not
                now = published
            for change in message.mc or ():
                if (market := find(change.id)) is None:
                    market = self._followed[change.id] = _Followed(recording, published)
                elif market.recording is not recording:
                    # Downloads hold each market twice: in its own file, and in its event's.
                    if not market.recording.ended or published <= market.reached:
                        self.repeats += 1
                        continue
                    market.recording = recording
                market.reached = published
                self.updates += 1
                book = change_book(change, message.ct == "SUB_IMAGE")
                if change.market_definition:
                    for event in self._redefine(market, book, moment(now)):
                        yield event
                elif market.trading:
                    yield self._quote(market, book, moment(now))

    def stopped(self, scorer: Scorer, reached: datetime) -> None:
        """A replay is never restarted."""

    def _quote(self, market: _Followed, book: Book, now: datetime) -> Event:
        assert market.fixture
        if found := offers(book, market.selections):
            self.offered.add(book.id)
        market.trading = not book.in_play
        return Quotes(
            happened_at=now,
            known_at=now,
            source=BETFAIR,
            match_id=market.fixture.match_id,
            market=market.fixture.markets[0].name,
            books={BETFAIR: found[0]} if found else {},
            depth={BETFAIR: found[1]} if found else {},
            suspended=() if found else (BETFAIR,),
            in_play=not market.trading,
        )

    def _redefine(self, market: _Followed, book: Book, now: datetime) -> Iterator[Event]:
        definition = book.definition
        assert definition
        if not market.result and (found := _fixture(book.id, definition, now)):
            last, (selections, fixture) = market.fixture, found
            if not last or (last.starts_at, last.a, last.b) != (fixture.starts_at, fixture.a, fixture.b):
                market.selections, market.fixture = selections, fixture
                market.trading |= last is None
                self.markets.add(book.id)
                yield fixture
        if market.trading:
            yield self._quote(market, book, now)
        if definition.status == "CLOSED":
            book.runners.clear()
            market.trading = False
            if result := _result(market, definition, now):
                market.result = result
                yield result


def _fixture(market_id: str, definition: Definition, now: datetime) -> tuple[dict[str, int], Fixture] | None:
    market = MARKETS.get((definition.event_type_id, definition.market_type))
    runners = market and sides(market, definition.runners, definition.event_name)
    if not (market and runners and definition.market_time and definition.market_time.year in YEARS):
        return None
    a, b = runners["a"], runners["b"]
    return {outcome: runner.id for outcome, runner in runners.items()}, Fixture(
        **at(now),
        match_id=f"{BETFAIR}:{market_id}",
        sport=SPORTS[definition.event_type_id],
        league="Betfair",
        starts_at=definition.market_time.astimezone(UTC),
        a=str(a.id),
        b=str(b.id),
        a_name=a.name or str(a.id),  # a recording of the live stream has no names
        b_name=b.name or str(b.id),
        markets=(market,),
    )


def _result(market: _Followed, closed: Definition, now: datetime) -> Result | None:
    """Betfair has applied its rules: a winner is paid and a market without one is void. None if that is no news."""
    fixture, last = market.fixture, market.result
    if not fixture:
        return None
    statuses = {runner.id: runner.status for runner in closed.runners}
    won = [outcome for outcome, selection in market.selections.items() if statuses.get(selection) == "WINNER"]
    winners = {fixture.markets[0].name: won[0]} if won else {}
    if len(won) > 1 or not statuses or "ACTIVE" in statuses.values() or (last and last.winners == winners):
        return None
    return Result(
        **at(now),
        match_id=fixture.match_id,
        sport=fixture.sport,
        a=fixture.a,
        b=fixture.b,
        status=Status.COMPLETED if won else Status.ABANDONED,
        winners=winners,
        revision=last.revision + 1 if last else 0,
    )
