"""Where a job's tasks run: in this process, in local Dask workers, or on a cluster. The results are the same."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import NamedTuple, TypeVar

from models.errors import UserError

Task = TypeVar("Task")
Done = TypeVar("Done")
Each = Callable[[Iterable[Task]], Iterator[Done]]

MEMORY_A_CORE = 1e9  # bytes
WORTH_A_WORKER = 10  # seconds of work, since one takes about five to start

_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[\da-f:]+\]):[0-6]?\d{1,4}")


class Size(NamedTuple):
    """A rough guess at a job, which decides only how many local workers it gets."""

    at_once: int  # the most tasks that can run side by side
    seconds: float  # for all its tasks
    memory: float  # bytes, in each worker


@dataclass(frozen=True)
class Workers:
    """A cluster's `address`, or a `count` of local ones, which by default suits the job and the machine."""

    address: str | None = None
    count: int | None = None

    def __post_init__(self) -> None:
        if self.address is not None and self.count is not None:
            raise UserError("--workers starts local processes, so it does not go with --cluster.")
        if self.address is not None and not _ADDRESS.fullmatch(self.address):
            raise UserError(f"{self.address!r} is not a Dask scheduler's address. Write it as tcp://HOST:8786.")

    @contextmanager
    def doing(self, job: Callable[[Task], Done], size: Size, apart: bool = False) -> Iterator[Each[Task, Done]]:
        """A `map` of `job`, in order. Each worker gets one copy of `job`, and so keeps whatever that caches.

        `apart` is for a job that must stay out of this process, however small.
        """
        count = self.local_count(size) if self.address is None else 0
        if size.at_once and (self.address is not None or count or apart):
            from bot.cluster import on_dask  # slow to import

            with on_dask(job, self.address, count or 1) as each:
                yield each
        else:
            with one_thread():
                yield partial(map, job)

    def local_count(self, size: Size) -> int:
        if self.count is not None:
            return min(self.count, size.at_once)
        count = min(size.at_once, int(size.seconds / WORTH_A_WORKER), _room(os.cpu_count() or 1, inf, size))
        if count > 1:  # only then is Dask worth loading, to ask about a container's limits
            from bot.cluster import machine

            count = min(count, _room(*machine(), size))
        return count if count > 1 else 0  # a lone worker is no faster than this process


SERIAL, LOCAL = Workers(count=0), Workers()


def _room(cores: int, free: float, size: Size) -> int:
    return min(cores, int(min(cores * MEMORY_A_CORE, free) / size.memory))


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums come out differently when they are split among threads."""
    import scipy.linalg  # noqa: F401  (its BLAS can be limited only once it is loaded)
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        yield
