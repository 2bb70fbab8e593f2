"""Runs a job's tasks on Dask. Everything travels as data, since a worker may be on another machine."""

import asyncio
import gc
import logging
import os
import pickle
import platform
import signal
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, lru_cache, partial
from importlib.metadata import version
from multiprocessing import resource_tracker
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from uuid import uuid4

import dask.config
import psutil
import pyarrow as pa
import structlog
from dask.system import CPU_COUNT
from distributed import Client, Future, KilledWorker, LocalCluster, Nanny, Security
from distributed.client import ClosedClientError
from distributed.comm.core import connect
from distributed.exceptions import WorkerStartTimeoutError
from distributed.system import MEMORY_LIMIT
from structlog.testing import LogCapture
from structlog.typing import EventDict

from bot.edition import code_digest
from bot.workers import Done, Each, Task, one_thread
from models.errors import UserError

CONNECT_WITHIN, FIRST_WORKER_WITHIN, REPLACE_WITHIN = 4, 10, 60  # seconds
LIBRARIES = ("numpy", "scipy", "pandas", "pyarrow", "numba", "torch")
LOST = "The connection to the Dask scheduler was lost."
SAME_INSTALL = "Install the same Fairline and requirements.lock on the scheduler and every worker, and restart them."
CHATTERS = ("distributed", "distributed.client", "distributed.gc", "tornado", "tornado.application")
SETTINGS = {
    "distributed.admin.large-graph-warning-threshold": "10GB",  # the job is a task, so that it outlives any worker
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    "distributed.nanny.pre-spawn-environ": {},
}
VARIABLES = {
    "PYTHONSAFEPATH": "1",  # nothing is imported from the working folder
    "PYTHONHASHSEED": "6640",  # which Dask would set in any case
    "PYTHONWARNINGS": "ignore:resource_tracker",  # which tidies up after a kill
    "PYTHONUNBUFFERED": "1",  # for what a user's strategy prints
    **dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
}

log = structlog.get_logger()
_turn = threading.Lock()  # a job is not made for a worker's threads to share


class _Habits(NamedTuple):
    """Of the command's process, for a worker to take on."""

    collecting: tuple[int, ...]  # the garbage collector's thresholds
    logger: Any  # its class, which has the level


def machine() -> tuple[int, int]:
    """Its cores and free bytes, within a container's limits."""
    return CPU_COUNT, min(MEMORY_LIMIT, psutil.virtual_memory().available)


@contextmanager
def on_dask(job: Callable[[Task], Done], address: str | None, count: int) -> Iterator[Each[Task, Done]]:
    for chatter in map(logging.getLogger, CHATTERS):  # whatever matters comes back as an exception
        chatter.handlers, chatter.propagate = [logging.NullHandler()], False
    # Ctrl-C can cancel a call to Dask before it has begun.
    warnings.filterwarnings("ignore", r"coroutine '(Future\.|Client\.|wait_for').*never awaited", RuntimeWarning)
    with dask.config.set(SETTINGS), ExitStack() as stack:
        with ThreadPoolExecutor(1) as starter:  # so that Ctrl-C finds Dask started, or not at all
            client = starter.submit(
                stack.enter_context, _local(count) if address is None else _remote(address)
            ).result()
        habits = _Habits(gc.get_threshold(), structlog.get_config()["wrapper_class"])
        parcel = client.submit(bytes, _packed((job, habits)), key=f"job-{uuid4().hex}")

        def submit(place: int, task: Task) -> "Future[Any]":
            key = f"task-{uuid4().hex}"
            return client.submit(_work, _edition(), parcel, pickle.dumps(task), key=key, priority=-place)

        def each(tasks: Iterable[Task]) -> Iterator[Done]:
            try:
                return map(partial(_result, client), [submit(*numbered) for numbered in enumerate(tasks)])
            except (ClosedClientError, CancelledError) as error:
                raise UserError(LOST) from error

        yield each


@contextmanager
def _remote(address: str) -> Iterator[Client]:
    try:
        asyncio.run(asyncio.wait_for(_greet(address), CONNECT_WITHIN))
        client = Client(address, timeout=CONNECT_WITHIN, set_as_default=False)
    except Exception as error:
        hint = ", and Dask's own settings for TLS" * address.startswith("tls")
        raise UserError(f"No Dask scheduler answers at {address}. Check the address{hint}.") from error
    with client:
        _require_a_worker(client, FIRST_WORKER_WITHIN)
        try:
            client.run_on_scheduler(_edition)
            client.run(_edition)
        except Exception as error:
            raise UserError(f"The cluster cannot run Fairline: {error}. {SAME_INSTALL}") from error
        try:
            yield client
        finally:
            with suppress(Exception):  # it only frees their memory
                client.run(_forget, wait=False, on_error="ignore", callback_timeout=CONNECT_WITHIN)


async def _greet(address: str) -> None:
    """A client would wait for ever on another kind of server, such as the dashboard."""
    line = await connect(address, **Security().get_connection_args("client"))
    line.abort()


@contextmanager
def _local(count: int) -> Iterator[Client]:
    """Under a throwaway certificate, or any other user of this machine could have the workers run their code."""
    with ExitStack() as stack:
        stack.callback(_restore, {name: os.environ.get(name) for name in VARIABLES})
        os.environ.update(VARIABLES)  # for the workers to inherit
        if hasattr(signal, "pthread_sigmask"):  # Ctrl-C is the command's to act on, and workers inherit this
            resource_tracker.ensure_running()  # first, since starting it unblocks the signal
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        cluster = LocalCluster(
            n_workers=count,
            threads_per_worker=1,
            worker_class=_Nanny,
            host="127.0.0.1",
            security=True,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # it serves nothing, but would take port 8787
            memory_limit=0,
            local_directory=stack.enter_context(TemporaryDirectory(prefix="fairline-workers-")),
            silence_logs=logging.CRITICAL + 1,
        )
        stack.enter_context(cluster)
        yield stack.enter_context(Client(cluster, set_as_default=False))


def _restore(variables: dict[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


class _Nanny(Nanny):
    """Stops its worker at once, without waiting for the task in hand."""

    async def kill(self, *_: object, **__: object) -> None:
        if (worker := self.process) and worker.process:
            await worker.process.kill()
            await worker.stopped.wait()


def _require_a_worker(client: Client, seconds: float) -> None:
    try:
        client.wait_for_workers(1, seconds)
    except WorkerStartTimeoutError as error:
        raise UserError("The Dask scheduler has no workers.") from error


def _result(client: Client, future: "Future[Any]") -> Any:
    """Dask gives a dead worker's tasks to the others."""
    try:
        while not future.done():
            with suppress(TimeoutError):
                future.exception(CONNECT_WITHIN)
                break
            _require_a_worker(client, REPLACE_WITHIN)
        done, logged = pickle.loads(future.result())
    except KilledWorker as error:
        raise UserError("Each worker that took one of the tasks died. They may have too little memory.") from error
    except (ClosedClientError, CancelledError, OSError) as error:
        raise UserError(LOST) from error
    for line in logged:
        getattr(log, line.pop("log_level"))(**line)
    if isinstance(done, UserError):
        raise done
    return done


def _packed(job: object) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.CompressedOutputStream(sink, "zstd") as stream:
        pickle.dump(job, stream, pickle.HIGHEST_PROTOCOL)  # to our own workers; nothing pickled is ever stored
    return bytes(sink.getvalue())


@cache
def _edition() -> dict[str, str]:
    """All that a result depends on, but for the processor."""
    own = {"Fairline": code_digest("bot", "strategies", "models")[:12], "Python": platform.python_version()[:4]}
    return own | {name: version(name).partition("+")[0] for name in LIBRARIES}


@lru_cache(2)
def _unpacked(parcel: bytes) -> Any:
    return pickle.load(pa.CompressedInputStream(pa.BufferReader(parcel), "zstd"))


def _forget() -> None:
    _unpacked.cache_clear()


def _work(wanted: dict[str, str], parcel: bytes, task: bytes) -> bytes:
    """In a worker. Dask's own packing can leave an array unaligned, and numpy then sums it in another order."""
    return pickle.dumps(_outcome(wanted, parcel, task))


def _outcome(wanted: dict[str, str], parcel: bytes, task: bytes) -> tuple[object, list[EventDict]]:
    """And what was logged. An error goes back bare, since its cause may be of a class that only a worker has."""
    for name, own in _edition().items():
        if own != wanted.get(name):
            return UserError(f"A worker has {name} {own}, and this machine {wanted.get(name)}. {SAME_INSTALL}"), []
    with _turn, one_thread():
        (job, habits), logged = _unpacked(parcel), LogCapture()
        gc.set_threshold(*habits.collecting)
        structlog.configure([structlog.processors.format_exc_info, logged], habits.logger)
        try:
            return job(pickle.loads(task)), logged.entries
        except UserError as error:
            return UserError(str(error)), logged.entries
        except OSError as error:
            return UserError(f"A worker failed: {error}."), logged.entries
