"""All that past results say about the teams of one sport."""

from datetime import datetime
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from msgspec import Struct, structs

from models.events import Result, Status
from models.gnn import Graph
from models.learner import Learner, Records, grown
from models.saved import Saved
from models.teams import country, graph, records
from models.teams.country import Country
from models.teams.events import Billing, TeamResult
from models.teams.features import Features, blank, sweep
from models.teams.recipe import Constants, Ratings
from models.teams.records import RECORD, Roster

if TYPE_CHECKING:
    import pandas as pd

CONSTANTS = np.dtype([(name, "f8") for name in Constants.__struct_fields__])

_NOTHING, _NO_FEATURES = np.zeros(0, RECORD), blank(0)


class Tables(NamedTuple):
    log: Records
    notes: None
    countries: list[Country]


class Card(Struct, kw_only=True):
    format: Literal[1]
    ratings: Ratings
    roster: dict[str, dict[str, int]]
    match_ids: list[str]  # one for each row of the log
    revisions: dict[str, int]  # of the results that were corrected


def as_records(*ratings: Constants) -> Records:
    return np.array([structs.astuple(constants) for constants in ratings], CONSTANTS)


def rated(matches: "pd.DataFrame") -> "pd.Series[bool]":
    return (matches["status"] == Status.COMPLETED) & (matches["result"] != "")


class TeamState(Learner[Features]):
    tables: Tables
    refreshed = staticmethod(graph.refreshed)

    def __init__(self, ratings: Ratings) -> None:
        super().__init__()
        self.ratings = ratings
        self.roster = Roster()
        self._constants = as_records(*ratings)

    def pass_through(self, matches: "pd.DataFrame", asked: "pd.DataFrame") -> Features:
        matches = matches[rated(matches) & self._unlearnt(matches)]
        results = records.from_table(matches, self.roster)
        return self._append(matches["match_id"].tolist(), results, records.from_table(asked, self.roster, asked=True))

    def describe(self, a: str, b: str, billing: Billing, at: datetime) -> tuple[Records, Features]:
        """The fixture's record, and its features."""
        question = records.question(at, a, b, billing, self.roster)
        return question, self._describe(question)

    def save(self) -> Saved:
        arrays = {"log": self.log} | {
            f"{number}.{name}": table
            for number, own in enumerate(self.tables.countries)
            for name, table in own._asdict().items()
        }
        roster = dict(self.roster)
        card = Card(format=1, ratings=self.ratings, roster=roster, match_ids=self._match_ids, revisions=self._revisions)
        return Saved.pack(card, {name: table.reshape(-1).view(np.uint8) for name, table in arrays.items()})

    @classmethod
    def load(cls, saved: Saved) -> "TeamState":
        card, arrays = saved.unpack(Card)
        state, countries = cls(card.ratings), []
        for number in range(len(card.roster)):
            like = country.empty(len(arrays[f"{number}.places"]) // country.PLACE.itemsize)._asdict().items()
            countries.append(Country(*(arrays[f"{number}.{name}"].view(t.dtype).reshape(t.shape) for name, t in like)))
        state._restore(Tables(arrays["log"].view(RECORD), None, countries), card.match_ids, card.revisions)
        state.roster = Roster(card.roster)
        return state

    def _empty(self) -> Tables:
        return Tables(_NOTHING, None, [])

    def _record(self, result: Result) -> Records:
        assert isinstance(result, TeamResult)
        played = result.status is Status.COMPLETED and result.winners
        return records.from_result(result, self.roster) if played else _NOTHING

    def _make_room(self, rows: int) -> None:
        countries = self.tables.countries
        countries += (country.empty() for _ in range(len(self.roster) - len(countries)))
        for number, places in enumerate(self.roster.values()):
            if len(places) > len(countries[number].places):
                countries[number] = country.with_room(countries[number], len(places))
        if rows > len(self.tables.log):
            self.tables = self.tables._replace(log=grown(self.tables.log, rows))

    def _sweep(self, first: int, end: int, asked: Records) -> Features:
        """A country at a time, since none bears on another."""
        log, features = self.tables.log[first:end], blank(len(asked)) if len(asked) else _NO_FEATURES
        numbers = {*log["country"].tolist(), *asked["country"].tolist()}
        for number in numbers:
            own = self.tables.countries[number] if number >= 0 else country.empty(1)
            if len(numbers) == 1:
                sweep(own, log, self._constants, asked, features)
            else:
                rows = np.flatnonzero(asked["country"] == number)
                found = blank(len(rows))
                sweep(own, log[log["country"] == number], self._constants, asked[rows], found)
                features.profiles[rows], features.settings[rows] = found
        return features

    def _match_graph(self, day: float) -> Graph:
        return graph.match_graph(self.log, day)
