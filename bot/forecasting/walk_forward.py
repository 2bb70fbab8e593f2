"""One model a season, each fitted on earlier matches only. Workers make them, and the home keeps them."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import pandas as pd

from bot.edition import code_digest
from bot.events import ModelSwap
from bot.forecasting.trained import fetch_model, keep_model
from bot.forecasting.trainer import Trainer, fitting, require_history
from bot.workers import LOCAL, Workers
from models.errors import UserError
from models.history import History
from models.sport import Sport

Step = Callable[[str], None]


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

    def keep(self, trained: ModelSwap) -> ModelSwap:
        keep_model(self._path(trained.happened_at), trained, self._origins[trained.happened_at])
        return trained

    def models(self, step: Step, workers: Workers = LOCAL, apart: bool = False) -> list[ModelSwap]:
        ready = {cutoff: self.cached(cutoff) for cutoff in self.cutoffs}
        missing = [cutoff for cutoff, trained in ready.items() if trained is None]
        with self._training(missing, workers, apart) as fresh:
            for cutoff in missing:
                step(self._waiting(cutoff))
                ready[cutoff] = next(fresh)
        return list(filter(None, ready.values()))

    @asynccontextmanager
    async def in_background(self, step: Step, workers: Workers = LOCAL) -> AsyncIterator[AsyncIterator[ModelSwap]]:
        """Each model in turn, as soon as it is ready. Later ones train while earlier ones are in use."""
        ready = {cutoff: self.cached(cutoff) for cutoff in self.cutoffs}
        missing = [cutoff for cutoff, trained in ready.items() if trained is None]
        arrivals = asyncio.Queue[ModelSwap | Exception]()

        async def train() -> None:
            try:
                with self._training(missing, workers, apart=True) as fresh:
                    for _ in missing:
                        arrivals.put_nowait(await asyncio.to_thread(next, fresh))
            except Exception as error:
                arrivals.put_nowait(error)

        async def each() -> AsyncIterator[ModelSwap]:
            for cutoff, cached in ready.items():
                if cached is None and arrivals.empty():
                    step(self._waiting(cutoff))
                if isinstance(trained := cached or await arrivals.get(), Exception):
                    raise trained
                yield trained

        training = asyncio.create_task(train())
        try:
            await asyncio.sleep(0)  # so that the workers start before the caller's own work does
            yield each()
        finally:
            training.cancel()
            await asyncio.wait([training])

    @contextmanager
    def _training(self, cutoffs: list[datetime], workers: Workers, apart: bool) -> Iterator[Iterator[ModelSwap]]:
        size = fitting(self.trainer.history, len(cutoffs), len(cutoffs))
        with workers.doing(self.trainer.train, size, apart) as each:
            yield map(self.keep, each(cutoffs))

    def _waiting(self, cutoff: datetime) -> str:
        return f"Waiting for the {self.trainer.sport.name} model for {cutoff.year}"

    def _path(self, cutoff: datetime) -> Path:
        return self._folder / f"{self.trainer.sport.name}-{cutoff:%Y%m%d}.json"

    def _digests(self, sport: Sport, history: History) -> dict[datetime, str]:
        """Of all that goes into each model, so that importing later matches keeps the earlier models."""
        tables = ((history.matches, "known_at"), (history.prices, "at"))
        hashes = [(pd.util.hash_pandas_object(table, index=False), table[time]) for table, time in tables]
        recipe = code_digest("models", "strategies", "bot.forecasting").encode() + msgspec.json.encode(sport.recipe)
        return {
            cutoff: hashlib.sha256(
                b"".join(
                    [recipe, str(cutoff).encode(), *(rows[when < cutoff].to_numpy().tobytes() for rows, when in hashes)]
                )
            ).hexdigest()
            for cutoff in self.cutoffs
        }
