"""A paper run on a simulated tour, in a home of its own that is then thrown away."""

from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.config import Config
from bot.feeds.history import HistoryPlayback
from bot.ledger.statement import Statement
from bot.modes.paper import PaperRun
from bot.modes.services import Builder
from bot.period import Period
from models.sport import find_sport
from models.tennis.simulation import simulate_tour

SEASON = 2025
YEARS_OF_HISTORY = 2
SPEED = 30 * 86_400  # a month a second


async def demo(seed: int, services: Sequence[Builder], step: Callable[[str], None]) -> Statement:
    step("Simulating a tour")
    history, config = simulate_tour(range(SEASON - YEARS_OF_HISTORY, SEASON + 1), seed), Config()
    with TemporaryDirectory(prefix="fairline-demo-") as folder:
        period, sport = Period(date(SEASON, 1, 1)), find_sport(history.sport)
        playback = HistoryPlayback(Path(folder), sport, history, period, config.betting, step)
        return await PaperRun(Path(folder), config, playback, SPEED, lambda _: None, services).trade()
