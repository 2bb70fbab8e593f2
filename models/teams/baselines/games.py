"""A history as arrays, and the order in which its fixtures opened and its results came in."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from models.scoring import Ints

Records = NDArray[Any]

GAME = np.dtype(
    [(name, np.int64) for name in ("a", "b", "division", "country", "tier", "won")]
    + [(name, np.float64) for name in ("at_home", "goals_a", "goals_b", "opens", "starts", "known")]
)
UNPLAYED = -1  # in `won`, which is otherwise the column of (a, draw, b) that happened in regulation


@dataclass(frozen=True)
class Games:
    """`rows` are in the order of their results. Moments are days since 1970."""

    rows: Records

    @classmethod
    def of(cls, matches: pd.DataFrame, asked: pd.DataFrame) -> tuple[Self, Ints]:
        """Also gives the places of `asked`."""
        matches = matches[matches["opens_at"] <= asked["opens_at"].max()].sort_values("known_at", kind="stable")
        rows = np.zeros(len(matches), GAME)
        rows["a"], rows["b"] = pd.factorize(pd.concat([matches["a"], matches["b"]]), sort=True)[0].reshape(2, -1)
        for name in ("division", "country"):
            rows[name] = pd.factorize(matches[name].where(matches[name] != "", matches["league"]))[0]
        for name in ("tier", "goals_a", "goals_b"):
            rows[name] = matches[name]
        for name in ("opens", "starts", "known"):
            rows[name] = (matches[f"{name}_at"] - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
        rows["at_home"] = ~matches["neutral"]
        lead = rows["goals_a"] - rows["goals_b"]
        rows["won"] = np.where(np.isnan(lead) | (matches["status"] != "completed"), UNPLAYED, 1 - np.sign(lead))
        return cls(rows), np.asarray(pd.Index(matches["match_id"]).get_indexer(pd.Index(asked["match_id"])), np.int64)

    @cached_property
    def played(self) -> Ints:
        return np.flatnonzero(self.rows["won"] != UNPLAYED)

    @cached_property
    def teams(self) -> int:
        return int(max(self.rows["a"].max(), self.rows["b"].max())) + 1

    @cached_property
    def divisions(self) -> int:
        return int(self.rows["division"].max()) + 1

    @cached_property
    def steps(self) -> Ints:
        """Pairs of a place and whether its result comes in (1) or its fixture opens (0), in the order of time."""
        places = np.concatenate([self.played, np.arange(len(self.rows))])
        order = np.concatenate([self.rows["known"][self.played], self.rows["opens"]]).argsort(kind="stable")
        return np.stack([places[order], order < len(self.played)], axis=1)

    def within(self, places: Ints) -> Self:
        """With the teams numbered afresh."""
        rows = self.rows[places]
        rows["a"], rows["b"] = np.unique([rows["a"], rows["b"]], return_inverse=True)[1].reshape(2, -1)
        return type(self)(rows)
