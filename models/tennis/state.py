"""All that past results say about the players of one tour, kept up one result at a time."""

from bisect import bisect
from collections.abc import Sequence
from copy import deepcopy
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from models.events import MATCH, Result
from models.saved import Saved
from models.tennis import records
from models.tennis.events import Billing, TennisFixture, TennisResult
from models.tennis.features import Features, blank, sweep
from models.tennis.graph import Graph, match_graph, refreshed
from models.tennis.kalman import BELIEF, Constants
from models.tennis.records import NO_MATCH, RATED, RECORD, Records, Roster
from models.tennis.sipko.settings import DEFAULT
from models.tennis.tables import NOTE, PLAYER, TOUR, VENUE, Tables

if TYPE_CHECKING:
    import pandas as pd

CHECKPOINT_EVERY = 2000  # results; about two months of a tour
CONSTANTS = np.dtype([(name, "f8") for name in Constants.__struct_fields__])
Ratings = tuple[Constants, Constants]  # for PLAY, then PRICE

_NOTHING, _NO_FEATURES = np.zeros(0, RECORD), blank(0)


class Card(Struct, kw_only=True):
    format: Literal[1]
    ratings: Ratings
    roster: Roster
    match_ids: list[str]  # one for each row of the log
    revisions: dict[str, int]  # of the results that were corrected


def _empty() -> Tables:
    players, beliefs = np.zeros(0, PLAYER), np.zeros((0, 2), BELIEF)
    return Tables(
        _NOTHING, np.zeros(0, NOTE), np.zeros(0, np.int32), players, beliefs, np.zeros(0, VENUE), np.zeros(1, TOUR)
    )


class TennisState:
    def __init__(self, ratings: Ratings) -> None:
        self.ratings = ratings
        self.roster = records.new_roster()
        self.tables = _empty()
        self._graph: tuple[float, Graph] | None = None
        self._constants = np.array([structs.astuple(constants) for constants in ratings], CONSTANTS)
        self._match_ids: list[str] = []
        self._rated: set[str] = set()
        self._revisions: dict[str, int] = {}
        self._checkpoints: list[tuple[int, Tables]] = []

    @property
    def log(self) -> Records:
        return self.tables.log[: len(self._match_ids)]

    def learn(self, result: Result) -> bool:
        assert isinstance(result, TennisResult)
        match_id, size = result.match_id, len(self._match_ids)
        if result.revision <= self._revisions.get(match_id, 0 if match_id in self._rated else -1):
            return False
        if result.revision:
            self._revisions[match_id] = result.revision
        rated = result.status in RATED and MATCH.name in result.winners
        new = records.from_result(result, self.roster) if rated else _NOTHING
        # Results of one moment go by id, so that the order in which they arrive makes no difference.
        late = rated and size and (new["day"][0], match_id) < (self.log["day"][-1], self._match_ids[-1])
        if late or match_id in self._rated:
            self._rewrite(match_id, new)
            return True
        if rated:
            if size % CHECKPOINT_EVERY == 0:
                self._checkpoint()
            self._append([match_id], new)
        return False

    def catch_up(self, matches: "pd.DataFrame") -> None:
        self.pass_through(matches, matches[:0])

    def pass_through(self, matches: "pd.DataFrame", asked: "pd.DataFrame") -> Features:
        """Catches up on `matches`, and on the way describes each of `asked`, in order of opening, as it then stood."""
        fresh = [match_id not in self._rated for match_id in matches["match_id"].tolist()]
        matches = matches[matches["status"].isin(RATED) & (matches["result"] != "") & np.array(fresh, bool)]
        # Results first: players are then numbered, and floats summed, in an order that no later match can change.
        results = records.from_table(matches, self.roster)
        return self._append(matches["match_id"].tolist(), results, records.questions(asked, self.roster))

    def describe(self, fixture: TennisFixture, at: datetime) -> tuple[Records, Features]:
        """The fixture's record, and its features."""
        question = records.question(at, (fixture.a, fixture.b), fixture.billing, self.roster)
        return question, self._append([], _NOTHING, question)

    def survey(self, players: Sequence[str], billing: Billing, at: datetime) -> Records:
        """Each player's profile, were they to play now."""
        questions = np.concatenate(
            [_NOTHING, *(records.question(at, (one, ""), billing, self.roster) for one in players)]
        )
        return self._append([], _NOTHING, questions).profiles[:, 0]

    def active(self, since: datetime) -> list[str]:
        days = self.tables.players["day"]
        return [
            player for player, number in self.roster["player"].items() if number and days[number] >= records.days(since)
        ]

    def graph(self, day: float) -> Graph:
        """As at its last refresh on or before `day`."""
        if self._graph is None or self._graph[0] != refreshed(day):
            self._graph = refreshed(day), match_graph(self.log, self.tables.notes, refreshed(day))
        return self._graph[1]

    def save(self) -> Saved:
        size = len(self._match_ids)
        tables = self.tables._replace(log=self.log, notes=self.tables.notes[:size])
        card = Card(
            format=1, ratings=self.ratings, roster=self.roster, match_ids=self._match_ids, revisions=self._revisions
        )
        return Saved.pack(card, {name: table.reshape(-1).view(np.uint8) for name, table in tables._asdict().items()})

    @classmethod
    def load(cls, saved: Saved) -> "TennisState":
        card, arrays = saved.unpack(Card)
        state = cls(card.ratings)
        shaped = (
            arrays[name].view(like.dtype).reshape(-1, *like.shape[1:]) for name, like in _empty()._asdict().items()
        )
        state.tables, state.roster = Tables(*shaped), card.roster
        state._match_ids, state._rated, state._revisions = card.match_ids, set(card.match_ids), card.revisions
        return state

    def _append(self, match_ids: list[str], new: Records, asked: Records = _NOTHING) -> Features:
        first, end = len(self._match_ids), len(self._match_ids) + len(new)
        self._make_room(end)
        self.tables.log[first:end] = new
        self._match_ids += match_ids
        self._rated.update(match_ids)
        if self._graph and len(new) and new["day"][0] < self._graph[0]:
            self._graph = None
        features = blank(len(asked)) if len(asked) else _NO_FEATURES
        sweep(self.tables, first, end, self._constants, DEFAULT, asked, features)
        return features

    def _rewrite(self, match_id: str, new: Records) -> None:
        """Puts a late or corrected result in its place, and learns everything again from a checkpoint before it."""
        match_ids, log, self._graph = list(self._match_ids), self.log, None
        changed = place = len(log)
        if match_id in self._rated:
            changed = match_ids.index(match_id)
            del match_ids[changed]
            self._rated.remove(match_id)
            log = np.delete(log, changed)
        if len(new):
            first, end = (int(log["day"].searchsorted(new["day"][0], side)) for side in ("left", "right"))
            place = bisect(match_ids, match_id, first, end)
            match_ids.insert(place, match_id)
            log = np.insert(log, place, new)
        self._checkpoints = [point for point in self._checkpoints if point[0] <= min(changed, place)]
        size, tables = self._checkpoints.pop() if self._checkpoints else (0, _empty())
        self.tables, self._match_ids = tables._replace(log=self.tables.log, notes=self.tables.notes), match_ids[:size]
        # Corrections come in runs, so leave a checkpoint a little before this one.
        safe = max(size, min(changed, place) - CHECKPOINT_EVERY)
        self._append(match_ids[size:safe], log[size:safe])
        self._checkpoint()
        self._append(match_ids[safe:], log[safe:])

    def _checkpoint(self) -> None:
        copy = deepcopy(self.tables._replace(log=_NOTHING, notes=_NOTHING))
        self._checkpoints = [*self._checkpoints[-1:], (len(self._match_ids), copy)]

    def _make_room(self, rows: int) -> None:
        players, venues = len(self.roster["player"]), len(self.roster["tournament"])
        old = self.tables
        if rows > len(old.log) or players > len(old.players) or venues > len(old.venues):
            self.tables = Tables(
                _grown(old.log, rows),
                _grown(old.notes, rows),
                _grown(old.last, players, NO_MATCH),
                _grown(old.players, players),
                _grown(old.beliefs, players),
                _grown(old.venues, venues),
                old.tour,
            )


def _grown(table: NDArray[Any], size: int, fill: int = 0) -> NDArray[Any]:
    if size <= len(table):
        return table
    grown = np.zeros((size + size // 8 + 64, *table.shape[1:]), table.dtype)
    if fill:
        grown[:] = fill
    grown[: len(table)] = table
    return grown
