"""One model a season, each fitted on earlier matches only. They are cached, and made in another process."""

import asyncio
import hashlib
import pickle
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import msgspec
import pandas as pd

import models
import strategies
from bot.events import ModelSwap
from bot.forecasting.trained import fetch_model, keep_model
from bot.forecasting.trainer import Trainer, require_history
from models.errors import UserError
from models.history import History
from models.sport import Sport


@cache
def _code_digest() -> bytes:
    folders = (Path(models.__file__).parent, Path(strategies.__file__).parent, Path(__file__).parent)
    return hashlib.sha256(b"".join(path.read_bytes() for top in folders for path in sorted(top.rglob("*.py")))).digest()


def season_of(sport: Sport, moment: datetime) -> int:
    """The year in which it began."""
    return moment.year - (moment.month < sport.first_month)


class WalkForward:
    """The models for matches that open from `start` to `end`."""

    def __init__(self, home: Path, sport: Sport, history: History, start: datetime, end: datetime) -> None:
        self.trainer = Trainer(sport, history)
        years = range(season_of(sport, start), season_of(sport, end) + 1)
        self.cutoffs = [datetime(year, sport.first_month, 1, tzinfo=UTC) for year in years]
        if not sport.can_fit(history, self.cutoffs[0]):  # the history begins in the very season under test
            self.cutoffs[0] = start
        for cutoff in self.cutoffs:
            require_history(sport, history, cutoff)
        self._folder = home / "models" / "walk-forward"
        self._origins = self._digests(sport, history)

    def cached(self, cutoff: datetime) -> ModelSwap | None:
        with suppress(UserError):
            trained, origin = fetch_model(self._path(cutoff))
            return trained if origin == self._origins[cutoff] else None
        return None

    def model(self, cutoff: datetime) -> ModelSwap:
        if (trained := self.cached(cutoff)) is None:
            trained = self.trainer.train(cutoff)
            keep_model(self._path(cutoff), trained, self._origins[cutoff])
        return trained

    @asynccontextmanager
    async def in_background(self, step: Callable[[str], None]) -> AsyncIterator[AsyncIterator[ModelSwap]]:
        """Each model in turn, as soon as it is ready. Later ones train while earlier ones are in use."""
        ready = [self.cached(cutoff) for cutoff in self.cutoffs]
        worker = None if all(ready) else await _start_worker(self)

        async def each() -> AsyncIterator[ModelSwap]:
            for cutoff, trained in zip(self.cutoffs, ready, strict=True):
                if trained is None:
                    step(f"Waiting for the {self.trainer.sport.name} model for {cutoff.year}")
                while worker and trained is None:
                    trained = await self._await(worker, cutoff)
                assert trained
                yield trained

        try:
            yield each()
        finally:
            if worker:
                with suppress(ProcessLookupError):
                    worker.kill()
                await worker.wait()

    async def _await(self, worker: asyncio.subprocess.Process, cutoff: datetime) -> ModelSwap | None:
        assert worker.stdout
        said = (await worker.stdout.readline()).decode().strip()
        if (trained := self.cached(cutoff)) is None and said != "trained":
            raise UserError(f"Training the model for {cutoff.year} failed: {said or 'its process ended early'}.")
        return trained

    def _path(self, cutoff: datetime) -> Path:
        return self._folder / f"{self.trainer.sport.name}-{cutoff:%Y%m%d}.json"

    def _digests(self, sport: Sport, history: History) -> dict[datetime, str]:
        """Of all that goes into each model, so that importing later matches keeps the earlier models."""
        tables = ((history.matches, "known_at"), (history.prices, "at"))
        hashes = [(pd.util.hash_pandas_object(table, index=False), table[time]) for table, time in tables]
        recipe = _code_digest() + msgspec.json.encode(sport.recipe)
        return {
            cutoff: hashlib.sha256(
                b"".join(
                    [recipe, str(cutoff).encode(), *(rows[when < cutoff].to_numpy().tobytes() for rows, when in hashes)]
                )
            ).hexdigest()
            for cutoff in self.cutoffs
        }


async def _start_worker(job: WalkForward) -> asyncio.subprocess.Process:
    # -P keeps the working folder's own `models` from shadowing ours. A session of its own keeps Ctrl-C from it.
    worker = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "bot.forecasting.worker"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        start_new_session=True,
    )
    assert worker.stdin
    worker.stdin.write(pickle.dumps(job))  # down a pipe to our own child; nothing pickled is ever stored
    worker.stdin.close()
    return worker
