"""A paper run on a simulated tour, in a home of its own that is then thrown away."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.config import Config
from bot.core.wiring import Core
from bot.feeds.history import HistoryPlayback
from bot.history import store
from bot.ledger.statement import Statement
from bot.modes.paper import PaperRun
from bot.modes.services import Builder
from bot.period import Period
from bot.web.settings import Dashboard
from models.events import Fixture
from models.sport import find_sport
from models.tennis.simulation import simulate_tour

SEASON = 2025
YEARS_OF_HISTORY = 2
SPEED = 30 * 86_400  # a month a second
SLOWS_AT = datetime(SEASON, 9, 1, tzinfo=UTC)
WATCHING_SPEED = 86_400 / 10  # a day in ten seconds


async def demo(seed: int, services: Sequence[Builder], step: Callable[[str], None], watched: bool = False) -> Statement:
    """If it is `watched`, most of the season is played at once, and the services join the rest at a pace to watch."""
    step("Simulating a tour")
    history = simulate_tour(range(SEASON - YEARS_OF_HISTORY, SEASON + 1), seed, closes=True)
    config = Config(dashboard=Dashboard(port=0))  # a browser keeps one token for each port, and the usual one's is real
    with TemporaryDirectory(prefix="fairline-demo-") as folder:
        home, period, sport = Path(folder), Period(date(SEASON, 1, 1)), find_sport(history.sport)
        if not watched:
            playback = HistoryPlayback(home, sport, history, period, config.betting, step)
            return await PaperRun(home, config, playback, SPEED, lambda _: None, services).trade()

        tables = store.write_tables(home, {table: getattr(history, table) for table in store.TABLES})
        store.switch(home, store.Manifest(sports={history.sport: store.Shelf(tables)}))  # for the ratings
        playback = HistoryPlayback(home, sport, history, period, config.betting, step)

        def stop_in_time(core: Core) -> None:
            core.bus.subscribe(Fixture, lambda fixture: hurried.stop() if fixture.known_at >= SLOWS_AT else None)

        hurried = PaperRun(home, config, playback, 100 * SPEED, stop_in_time)
        record = await hurried.trade()
        if record.reached is None or record.reached < SLOWS_AT:  # Ctrl-C
            return record
        return await PaperRun(home, config, playback, WATCHING_SPEED, lambda _: None, services).trade()
