"""Plays imported history: each fixture, price and result at the moment that it became known."""

import heapq
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Set
from contextlib import AsyncExitStack
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import structs

from bot.core.scorer import Scorer
from bot.events import ModelSwap, Snapshot, at
from bot.feeds.playback import Feed
from bot.forecasting.snapshots import Snapshots
from bot.history.closing import boards
from bot.period import Period
from bot.workers import LOCAL, SERIAL, Workers
from models.errors import UserError
from models.events import Event, Market, Result
from models.history import History
from models.rows import result_fields
from models.saved import Saved
from models.scoring import Ints
from models.sport import Sport
from strategies.books import is_known
from strategies.catalogue import find_strategy
from strategies.quotes import Coupon, Quotes
from strategies.reference import CLOSING_SOURCES, CONSENSUS, SHARP_BOOKS, USUAL_SOURCES, books_behind
from strategies.rules import Rules

if TYPE_CHECKING:
    from bot.forecasting.walk_forward import WalkForward

CHUNK = 5000  # rows turned into events at a time, to keep memory flat

known_at = attrgetter("known_at")


class Outset(NamedTuple):
    """All that a playback from its start takes from the home. One that is given it needs no home."""

    state: Saved
    models: list[ModelSwap]


class HistoryPlayback:
    def __init__(
        self,
        home: Path,
        sport: Sport,
        history: History,
        period: Period,
        rules: Rules,
        step: Callable[[str], None],
        workers: Workers = LOCAL,
        outset: Outset | None = None,
    ) -> None:
        matches = period.of(history.matches)
        places = _places(history.prices["match_id"], matches["match_id"])
        self._offered = matches[np.bincount(places + 1, minlength=len(matches) + 1)[1:] > 0]
        if self._offered.empty:
            priced = _places(history.matches["match_id"], history.prices["match_id"]) >= 0
            raise period.nothing(f"{sport.name} matches with odds", history.matches[priced])
        self._prices = _playable(history.prices, matches, places)
        _check_books(rules, set(self._prices["book"].unique()), set(history.prices["book"].unique()))
        self.sports: tuple[str, ...] = (sport.name,)
        self.start: datetime = self._offered["opens_at"].min().to_pydatetime()
        self.end: datetime = self._offered["known_at"].max().to_pydatetime()
        self._home, self._sport, self._history, self._step = home, sport, history, step
        self.uses_model = find_strategy(rules.strategy).uses_model
        self._workers, self._outset = workers, outset
        if outset is None:
            self._snapshots = Snapshots(home, sport)

    def outset(self) -> Outset:
        # Apart, so that the memory of training is given back before the runs need it.
        models = self._walk(self.start).models(self._step, self._workers, apart=self._workers != SERIAL)
        return Outset(self._state(self.start), models)

    async def events(self, since: datetime, awaited: Set[str]) -> Feed:
        async with AsyncExitStack() as stack:
            due: list[datetime] = []
            if self.uses_model:
                if self._outset:
                    state, models = self._outset.state, _in_turn(self._outset.models)
                    due = [trained.happened_at for trained in self._outset.models[1:]]
                else:
                    walk = self._walk(since)
                    models = await stack.enter_async_context(walk.in_background(self._step, self._workers))
                    state, due = self._state(since), walk.cutoffs[1:]
                first = await anext(models)
                yield Snapshot(**at(since), sport=self._sport.name, state=state)
                yield structs.replace(first, known_at=since)
                del state
            for event in self._play(since, awaited):
                while due and due[0] <= event.known_at:
                    yield await anext(models)
                    del due[0]
                yield event

    def stopped(self, scorer: Scorer, reached: datetime) -> None:
        if state := scorer.states.get(self._sport.name):
            self._snapshots.keep_run(state, reached)

    def _state(self, since: datetime) -> Saved:
        return self._snapshots.before(self._history, since).save()

    def _walk(self, since: datetime) -> "WalkForward":
        from bot.forecasting.walk_forward import WalkForward, season_of  # slow to import

        last = max(self._offered["opens_at"].max().to_pydatetime(), since)
        # In the history's first season the model is fitted up to the start, which a restart must not move.
        start = self.start if season_of(self._sport, self.start) == season_of(self._sport, since) else since
        return WalkForward(self._home, self._sport, self._history, start, last)

    def _play(self, since: datetime, awaited: Set[str]) -> Iterator[Event]:
        matches = self._offered[self._offered["known_at"] >= since]
        prices = self._prices
        if len(matches) < len(self._offered):
            prices = prices[_places(prices["match_id"], matches["match_id"]) >= 0]
        opened, quoted = matches["opens_at"] < since, prices["at"] < since
        yield from self._fixtures(matches[opened], since)
        yield from self._quotes(prices[quoted])
        # At one moment results come first, then fixtures, then prices: `merge` keeps that order.
        streams = (
            self._results(since, awaited),
            self._fixtures(matches[~opened], since),
            self._quotes(prices[~quoted] if quoted.any() else prices),
        )
        yield from heapq.merge(*streams, key=known_at)

    def _results(self, since: datetime, awaited: Set[str]) -> Iterator[Event]:
        matches = self._history.matches
        wanted = (matches["known_at"] >= since) & (matches["known_at"] <= self.end)
        if not self.uses_model:
            wanted &= _places(matches["match_id"], self._offered["match_id"]) >= 0
        overdue = matches["match_id"].isin(awaited) & (matches["known_at"] <= self.end)
        for chunk in _chunks(matches[wanted | overdue]):
            results = self._sport.results(chunk) if self.uses_model else _bare_results(self._sport, chunk)
            yield from _no_sooner(results, since)

    def _fixtures(self, matches: pd.DataFrame, since: datetime) -> Iterator[Event]:
        for chunk in _chunks(matches.sort_values(["opens_at", "match_id"])):
            yield from _no_sooner(self._sport.fixtures(self._history, chunk), since)

    def _quotes(self, prices: pd.DataFrame) -> Iterator[Event]:
        markets = (self._market(prices, market) for market in self._sport.markets)
        for moment, together in groupby(heapq.merge(*markets, key=known_at), known_at):
            yield Coupon(happened_at=moment, known_at=moment, quotes=tuple(together))

    def _market(self, prices: pd.DataFrame, market: Market) -> Iterator[Quotes]:
        for match_id, moment, board in boards(prices, market):
            yield Quotes(
                happened_at=moment,
                known_at=moment,
                source="history",
                match_id=match_id,
                market=market.name,
                books=board,
                standing=True,
            )


async def _in_turn(models: list[ModelSwap]) -> AsyncIterator[ModelSwap]:
    for trained in models:
        yield trained


def _places(ids: "pd.Series[str]", among: "pd.Series[str]") -> Ints:
    """Each id's first place, or -1. pandas would make a Python string of every one."""
    found: Ints = pc.index_in(pa.array(ids), value_set=pa.array(among)).fill_null(-1).to_numpy()
    return found


def _playable(prices: pd.DataFrame, matches: pd.DataFrame, places: Ints) -> pd.DataFrame:
    """Nothing is bet once play starts, so most books' closing prices do not matter."""
    early = prices["at"].array < matches["starts_at"].array[places]
    closers = [book for source in CLOSING_SOURCES for book in books_behind(source)]
    playable: pd.DataFrame = prices[(places >= 0) & (early | prices["book"].isin(closers))]
    return playable


def _bare_results(sport: Sport, matches: pd.DataFrame) -> Iterator[Result]:
    """With no model to learn from the play, a result is only what settles bets."""
    names = [market.name for market in sport.markets]
    winners = zip(*(sport.winners(matches, market) for market in sport.markets), strict=True)
    for fields, own in zip(result_fields(sport.name, matches), winners, strict=True):
        yield Result(**fields, winners={name: winner for name, winner in zip(names, own, strict=True) if winner})


def _no_sooner(events: Iterable[Event], since: datetime) -> Iterator[Event]:
    return (event if event.known_at >= since else structs.replace(event, known_at=since) for event in events)


def _chunks(rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    return (rows[first : first + CHUNK] for first in range(0, len(rows), CHUNK))


def _check_books(rules: Rules, in_period: set[str], ever: set[str]) -> None:
    """A misspelt book would otherwise look like a strategy that found nothing."""
    have = f"The files have: {', '.join(sorted(in_period))}."
    for book in (*rules.books, *rules.terms, *(source for source in rules.references if source not in USUAL_SOURCES)):
        if book not in ever and not is_known(book):
            raise UserError(f"There is no book {book!r}. {have}")
    if rules.books and not in_period & set(rules.books):
        raise UserError(f"None of your books has odds in that period. {have}")
    speakers = (in_period - {*SHARP_BOOKS} if name == CONSENSUS else books_behind(name) for name in rules.references)
    if not any(in_period.intersection(books) for books in speakers):
        raise UserError(f"None of your references has odds in that period. {have}")
