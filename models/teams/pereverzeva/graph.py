"""Her match graph. A pair's latest meeting is an edge from its loser to its winner, or one each way after a draw."""

from typing import NamedTuple

import numpy as np
import torch

from models.scoring import Ints
from models.teams.pereverzeva.settings import Weighting


class Edges(NamedTuple):
    ends: torch.Tensor  # sources, then targets
    weights: torch.Tensor


class MatchGraph:
    def __init__(self, teams: int, weighting: Weighting, span: int) -> None:
        """Time counts matches, and a linear weight falls to nothing over `span` of them."""
        self._teams, self._weighting, self._span, self._now = teams, weighting, span, 0
        self._latest = np.empty((4, 0), np.int64)  # for each pair: a, b, who won, and when

    def add(self, a: Ints, b: Ints, won: Ints) -> None:
        """Results that came in together are equally fresh."""
        self._now += len(a)
        meetings = np.hstack([np.stack([a, b, won, np.full(len(a), self._now)])[:, ::-1], self._latest])
        pairs = meetings[:2].min(axis=0) * self._teams + meetings[:2].max(axis=0)
        self._latest = meetings[:, np.unique(pairs, return_index=True)[1]]

    def edges(self) -> Edges:
        a, b, won, then = self._latest
        source, target, then = np.hstack([np.stack([b, a, then])[:, won <= 1], np.stack([a, b, then])[:, won >= 1]])
        age = self._now - then
        weights = 1 - age / self._span if self._weighting is Weighting.LINEAR else np.exp(-age)
        kept = weights > 1e-6  # smaller ones add nothing, and are slow to multiply
        return Edges(torch.from_numpy(np.stack([source[kept], target[kept]])), torch.from_numpy(weights[kept]).float())
