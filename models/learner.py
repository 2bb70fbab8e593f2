"""A state that is kept up one result at a time, however late or often each one comes."""

from abc import ABC, abstractmethod
from bisect import bisect
from copy import deepcopy
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from models.events import Result
from models.gnn import Graph

if TYPE_CHECKING:
    import pandas as pd

CHECKPOINT_EVERY = 2000  # results; about two months of a tour

Records = NDArray[np.void]  # matches as rows of a structured array, which is all that the kernels read
Features = TypeVar("Features")


class Learner(ABC, Generic[Features]):
    """`tables` is a named tuple. Its `log` and `notes` have a row for each result, and the rest follows from them."""

    def __init__(self) -> None:
        self.tables = self._empty()
        self._nothing: Records = self.tables.log
        self._graph: tuple[float, Graph] | None = None
        self._match_ids: list[str] = []
        self._rated: set[str] = set()
        self._revisions: dict[str, int] = {}
        self._checkpoints: list[tuple[int, Any]] = []

    @staticmethod
    @abstractmethod
    def refreshed(day: Any) -> Any:
        """When the graph was last rebuilt. A fixed time, so that training and live forecasts see the same one."""

    @abstractmethod
    def pass_through(self, matches: "pd.DataFrame", asked: "pd.DataFrame") -> Features:
        """Catches up on `matches`, and on the way describes each of `asked`, in order of opening, as it then stood."""

    @abstractmethod
    def _empty(self) -> Any: ...

    @abstractmethod
    def _record(self, result: Result) -> Records:
        """No row if the result says nothing about who is better."""

    @abstractmethod
    def _make_room(self, rows: int) -> None: ...

    @abstractmethod
    def _sweep(self, first: int, end: int, asked: Records) -> Features:
        """Learns those rows of the log, and describes each of `asked` when its day comes."""

    @abstractmethod
    def _match_graph(self, day: float) -> Graph: ...

    @property
    def log(self) -> Records:
        log: Records = self.tables.log[: len(self._match_ids)]
        return log

    def learn(self, result: Result) -> bool:
        match_id, size = result.match_id, len(self._match_ids)
        if result.revision <= self._revisions.get(match_id, 0 if match_id in self._rated else -1):
            return False
        if result.revision:
            self._revisions[match_id] = result.revision
        new = self._record(result)
        # Results of one moment go by id, so that the order in which they arrive makes no difference.
        late = len(new) and size and (new["day"][0], match_id) < (self.log["day"][-1], self._match_ids[-1])
        if late or match_id in self._rated:
            self._rewrite(match_id, new)
            return True
        if len(new):
            if size % CHECKPOINT_EVERY == 0:
                self._checkpoint()
            self._append([match_id], new, self._nothing)
        return False

    def catch_up(self, matches: "pd.DataFrame") -> None:
        self.pass_through(matches, matches[:0])

    def graph(self, day: float) -> Graph:
        """As at its last refresh on or before `day`."""
        refresh = self.refreshed(day)
        if self._graph is None or self._graph[0] != refresh:
            self._graph = refresh, self._match_graph(refresh)
        return self._graph[1]

    def _unlearnt(self, matches: "pd.DataFrame") -> NDArray[np.bool_]:
        return np.array([match_id not in self._rated for match_id in matches["match_id"].tolist()], bool)

    def _describe(self, asked: Records) -> Features:
        return self._append([], self._nothing, asked)

    def _restore(self, tables: Any, match_ids: list[str], revisions: dict[str, int]) -> None:
        self.tables, self._match_ids, self._rated, self._revisions = tables, match_ids, set(match_ids), revisions

    def _append(self, match_ids: list[str], new: Records, asked: Records) -> Features:
        first, end = len(self._match_ids), len(self._match_ids) + len(new)
        self._make_room(end)
        self.tables.log[first:end] = new
        self._match_ids += match_ids
        self._rated.update(match_ids)
        if self._graph and len(new) and new["day"][0] < self._graph[0]:
            self._graph = None
        return self._sweep(first, end, asked)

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
        size, tables = self._checkpoints.pop() if self._checkpoints else (0, self._empty())
        self.tables, self._match_ids = tables._replace(log=self.tables.log, notes=self.tables.notes), match_ids[:size]
        # Corrections come in runs, so leave a checkpoint a little before this one.
        safe = max(size, min(changed, place) - CHECKPOINT_EVERY)
        self._append(match_ids[size:safe], log[size:safe], self._nothing)
        self._checkpoint()
        self._append(match_ids[safe:], log[safe:], self._nothing)

    def _checkpoint(self) -> None:
        copy = deepcopy(self.tables._replace(log=None, notes=None))
        self._checkpoints = [*self._checkpoints[-1:], (len(self._match_ids), copy)]


def grown(table: NDArray[Any], size: int, fill: int = 0) -> NDArray[Any]:
    """With room for `size` rows, and some to spare."""
    if size <= len(table):
        return table
    larger = np.zeros((size + size // 8 + 64, *table.shape[1:]), table.dtype)
    if fill:
        larger[:] = fill
    larger[: len(table)] = table
    return larger
