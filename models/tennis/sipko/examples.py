"""Past matches as labelled examples, each described from only the results known when its betting opened."""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from models.days import days_of
from models.kernel import Record
from models.learner import Records
from models.scoring import Floats, Ints
from models.tennis.records import NO_MATCH, RATED, from_table, new_roster
from models.tennis.sipko.features import WIDTH, Rows, link, profile
from models.tennis.sipko.settings import Settings

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Examples:
    rows: Ints  # in `Archive.matches`
    players: Floats  # by match, side and feature
    uncertainty: Floats
    won: Ints  # 0 for a, 1 for b

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, chosen: Mask | Ints) -> "Examples":
        return Examples(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def among(self, matches: Mask) -> "Examples":
        """`matches` has a flag for every row of the archive."""
        return self.where(matches[self.rows])

    def most_certain(self, share: float) -> "Examples":
        return self.where(np.sort(np.argsort(self.uncertainty, kind="stable")[: round(share * len(self))]))


class Archive:
    """The rated results of a history, ready to be replayed."""

    def __init__(self, matches: pd.DataFrame) -> None:
        self.matches = matches[matches["status"].isin(RATED)].reset_index(drop=True)
        self.log = from_table(self.matches, new_roster())
        self.opens = days_of(self.matches["opens_at"])
        self._years = self.matches["day"].dt.year.to_numpy()

    def completed(self, first_year: int, last_year: int) -> Mask:
        return np.asarray((first_year <= self._years) & (self._years <= last_year) & (self.log["retired"] == 0))

    def replay(self, rows: Ints) -> Iterator[tuple[int, Records, Rows, Record]]:
        """For each of `rows`: its place among them, then the log, `last` and match as they stood when it opened."""
        last, linked = np.full(self.log["player"].max() + 1, NO_MATCH, np.int32), 0
        fixtures = self.log[rows]
        fixtures["day"] = self.opens[rows]
        known = np.searchsorted(self.log["day"], fixtures["day"], side="right").tolist()
        for place in np.argsort(fixtures["day"], kind="stable").tolist():
            for row in range(linked, known[place]):
                link(self.log, last, row)
            linked = known[place]
            yield place, self.log, last, fixtures[place]

    def examples(self, matches: Mask, settings: Settings) -> Examples:
        rows = np.flatnonzero(matches)
        players, uncertainty = np.empty((len(rows), 2, WIDTH)), np.empty(len(rows))
        for place, log, last, match in self.replay(rows):
            uncertainty[place] = profile(log, last, match, settings, players[place])
        return Examples(rows, players, uncertainty, self.log["winner"][rows].astype(np.int64))
