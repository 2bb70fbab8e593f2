"""All that past results say about the players of one tour, kept up one result at a time."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Literal

import numpy as np
from msgspec import Struct, structs

from models.days import days, monday
from models.events import MATCH, Result
from models.gnn import Graph
from models.learner import Learner, Records, grown
from models.saved import Saved
from models.tennis import records
from models.tennis.events import Billing, TennisFixture, TennisResult
from models.tennis.features import Features, blank, sweep
from models.tennis.graph import match_graph
from models.tennis.kalman import BELIEF, Constants
from models.tennis.records import NO_MATCH, RATED, RECORD, Roster
from models.tennis.sipko.settings import DEFAULT
from models.tennis.tables import NOTE, PLAYER, TOUR, VENUE, Tables

if TYPE_CHECKING:
    import pandas as pd

CONSTANTS = np.dtype([(name, "f8") for name in Constants.__struct_fields__])
Ratings = tuple[Constants, Constants]  # for PLAY, then PRICE

_NOTHING, _NO_FEATURES = np.zeros(0, RECORD), blank(0)


class Card(Struct, kw_only=True):
    format: Literal[1]
    ratings: Ratings
    roster: Roster
    match_ids: list[str]  # one for each row of the log
    revisions: dict[str, int]  # of the results that were corrected


class TennisState(Learner[Features]):
    tables: Tables
    refreshed = staticmethod(monday)

    def __init__(self, ratings: Ratings) -> None:
        super().__init__()
        self.ratings = ratings
        self.roster = records.new_roster()
        self._constants = np.array([structs.astuple(constants) for constants in ratings], CONSTANTS)

    def pass_through(self, matches: "pd.DataFrame", asked: "pd.DataFrame") -> Features:
        matches = matches[matches["status"].isin(RATED) & (matches["result"] != "") & self._unlearnt(matches)]
        # Results first: players are then numbered, and floats summed, in an order that no later match can change.
        results = records.from_table(matches, self.roster)
        return self._append(matches["match_id"].tolist(), results, records.questions(asked, self.roster))

    def describe(self, fixture: TennisFixture, at: datetime) -> tuple[Records, Features]:
        """The fixture's record, and its features."""
        question = records.question(at, (fixture.a, fixture.b), fixture.billing, self.roster)
        return question, self._describe(question)

    def survey(self, players: Sequence[str], billing: Billing, at: datetime) -> Records:
        """Each player's profile, were they to play now."""
        questions = np.concatenate(
            [_NOTHING, *(records.question(at, (one, ""), billing, self.roster) for one in players)]
        )
        return self._describe(questions).profiles[:, 0]

    def active(self, since: datetime) -> list[str]:
        last = self.tables.players["day"]
        return [player for player, number in self.roster["player"].items() if number and last[number] >= days(since)]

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
        empty = state.tables._asdict().items()
        shaped = (arrays[name].view(like.dtype).reshape(-1, *like.shape[1:]) for name, like in empty)
        state._restore(Tables(*shaped), card.match_ids, card.revisions)
        state.roster = card.roster
        return state

    def _empty(self) -> Tables:
        players, beliefs = np.zeros(0, PLAYER), np.zeros((0, 2), BELIEF)
        return Tables(
            _NOTHING, np.zeros(0, NOTE), np.zeros(0, np.int32), players, beliefs, np.zeros(0, VENUE), np.zeros(1, TOUR)
        )

    def _record(self, result: Result) -> Records:
        assert isinstance(result, TennisResult)
        rated = result.status in RATED and MATCH.name in result.winners
        return records.from_result(result, self.roster) if rated else _NOTHING

    def _sweep(self, first: int, end: int, asked: Records) -> Features:
        features = blank(len(asked)) if len(asked) else _NO_FEATURES
        sweep(self.tables, first, end, self._constants, DEFAULT, asked, features)
        return features

    def _match_graph(self, day: float) -> Graph:
        return match_graph(self.log, self.tables.notes, day)

    def _make_room(self, rows: int) -> None:
        players, venues = len(self.roster["player"]), len(self.roster["tournament"])
        old = self.tables
        if rows > len(old.log) or players > len(old.players) or venues > len(old.venues):
            self.tables = Tables(
                grown(old.log, rows),
                grown(old.notes, rows),
                grown(old.last, players, NO_MATCH),
                grown(old.players, players),
                grown(old.beliefs, players),
                grown(old.venues, venues),
                old.tour,
            )
