"""Several backtests of one period. Those in the same process share one set of forecasts."""

import asyncio
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from bot.config import Config
from bot.core.bus import Bus
from bot.core.scorer import Scorer
from bot.events import ModelSwap, Snapshot
from bot.feeds.history import HistoryPlayback, Outset
from bot.ledger.statement import Statement
from bot.modes.backtest import backtest
from bot.period import Period
from bot.workers import Size, Workers
from models.events import Fixture, Forecast, Result
from models.history import History
from models.sport import Sport
from strategies.catalogue import STRATEGIES
from strategies.own import brought


def sweep(
    home: Path,
    sport: Sport,
    history: History,
    period: Period,
    runs: Mapping[str, Config],
    step: Callable[[str], None],
    workers: Workers,
) -> dict[str, Statement]:
    outset = None
    playbacks = [HistoryPlayback(home, sport, history, period, run.betting, step, workers) for run in runs.values()]
    if with_model := next((playback for playback in playbacks if playback.uses_model), None):
        outset = with_model.outset()
    del playbacks, with_model  # they have checked every run's books
    files = {run.betting.strategy for run in runs.values()} - STRATEGIES.keys()
    job = _Runner(sport, history, period, outset, {file: Path(file).read_bytes() for file in files})
    seconds = (len(runs) - 1) * period.of(history.matches)["headline"].sum() / 3000  # every worker has a first run
    records = {}
    with workers.doing(job, Size(len(runs), seconds, 5e8 + 2000 * len(history.matches))) as each:
        done = each(map(_without_accounts, runs.values()))
        for number, name in enumerate(runs, 1):
            step(f"Replaying history: {name} ({number} of {len(runs)})")
            records[name] = next(done)
    return records


def _without_accounts(config: Config) -> Config:
    """All that a backtest reads. The rest names the user's database and accounts, which are no cluster's business."""
    read = ("currency", "bankroll", "timezone", "betting", "paper")
    return Config(**{name: getattr(config, name) for name in read})


@dataclass
class _Runner:
    """It holds all that a run would read from the user's disk."""

    sport: Sport
    history: History
    period: Period
    outset: Outset | None
    files: dict[str, bytes]  # of strategies
    shared: "SharedForecasts" = field(default_factory=lambda: SharedForecasts())

    def __call__(self, config: Config) -> Statement:
        name = config.betting.strategy
        shared, self.shared = self.shared, SharedForecasts()  # a run that fails must not leave half its forecasts
        with brought(Path(name), self.files[name]) if name in self.files else nullcontext():
            playback = HistoryPlayback(
                Path(), self.sport, self.history, self.period, config.betting, print, outset=self.outset
            )
            scorer = shared if playback.uses_model else Scorer
            record = asyncio.run(backtest(config, playback, scorer=scorer))
        self.shared = shared
        return record


class SharedForecasts:
    """Makes each run's scorer. The first forecasts, and the later ones repeat what it said on the same events."""

    def __init__(self) -> None:
        self._said: list[tuple[Forecast, ...]] = []  # for each event

    def __call__(self, bus: Bus) -> Scorer:
        return _Echo(bus, self._said) if self._said else _Recorder(bus, self._said)


class _Recorder(Scorer):
    def __init__(self, bus: Bus, said: list[tuple[Forecast, ...]]) -> None:
        super().__init__(bus)
        self._said = said
        self._fresh: list[Forecast] = []
        bus.subscribe(Forecast, self._fresh.append)

    def on_model_swap(self, swap: ModelSwap) -> None:
        self._note(lambda: Scorer.on_model_swap(self, swap))

    def on_fixture(self, fixture: Fixture) -> None:
        self._note(lambda: Scorer.on_fixture(self, fixture))

    def on_result(self, result: Result) -> None:
        self._note(lambda: Scorer.on_result(self, result))

    def _note(self, score: Callable[[], None]) -> None:
        score()
        self._said.append(tuple(self._fresh))
        self._fresh.clear()


class _Echo(Scorer):
    def __init__(self, bus: Bus, said: list[tuple[Forecast, ...]]) -> None:
        super().__init__(bus)
        self._said = deque(said)

    def on_snapshot(self, snapshot: Snapshot) -> None:
        """It needs no state."""

    def on_model_swap(self, swap: ModelSwap) -> None:
        self._repeat()

    def on_fixture(self, fixture: Fixture) -> None:
        self._repeat()

    def on_result(self, result: Result) -> None:
        self._repeat()

    def _repeat(self) -> None:
        for forecast in self._said.popleft():
            self._bus.publish(forecast)
