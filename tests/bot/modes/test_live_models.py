"""Ratings and models in a live run on the real feeds' hub: training, imports, new journals and repeated results."""

import asyncio
import shutil
from contextlib import asynccontextmanager
from datetime import date

import pytest
from msgspec import json, structs

from bot.clock import SimulatedClock
from bot.events import Fault, ModelSwap
from bot.feeds.live.hub import LiveFeeds
from bot.feeds.live.reports import DRAW, Listing, Prices, Score
from bot.forecasting.trained import keep_model, model_path
from bot.forecasting.trainer import Trainer
from bot.history import store
from bot.history.importer import import_paths
from bot.modes import live
from bot.modes.live import LiveRun, Sources
from models.bag import BagSettings
from models.events import Event, Forecast, Result
from models.gnn import GnnSettings
from models.sport import find_sport
from tests.bot.history.teams.files import Game, football_data, season
from tests.builders import hour, settings
from tests.rig import until

FIRST, SECOND = (
    Listing(sport="soccer", league="E0", home="Aton", away=away, starts_at=hour(starts))
    for away, starts in (("Bton", 2), ("Cton", 200))
)


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    """A home with history, and a model that is not yet in it."""
    folder, towns = tmp_path_factory.mktemp("league"), [f"{letter}ton" for letter in "ABCDEFGHIJ"]
    games = [game for year in range(2016, 2021) for game in season(year, towns) if game.day < date(2021, 6, 20)]
    import_paths(folder / "home", [football_data(folder / "a.csv", games)])
    small = {"bag": BagSettings(nets=2, hidden=4, epochs=1), "gnn": GnnSettings(layers=2, width=4, epochs=1)}
    sport = find_sport("soccer", json.encode(structs.replace(find_sport("soccer").recipe, **small)))
    return folder / "home", Trainer(sport, store.load(folder / "home", "soccer")).train(hour(0))


class Bot:
    """It is its own feed, too."""

    name, patience = "test", 600.0

    def __init__(self, home, **options):
        self.home, self.config, self.clock = home, settings(**options), SimulatedClock(hour(1))

    @asynccontextmanager
    async def running(self, killed=False):
        self.heard, self.line = [], None
        feeds = LiveFeeds(self.home, ["soccer"], [self], now=self.clock.now, look_seconds=0.01)
        sources = Sources(("soccer",), feeds.events, (lambda _: None) if killed else feeds.committed)
        run = LiveRun(self.home, self.config, sources, clock=self.clock, watch=self._watch)
        task = asyncio.create_task(run.trade())
        try:
            await until(lambda: self.line or (task.done() and task.result()))
            yield self
        finally:
            task.cancel() if killed else run.stop()
            await asyncio.gather(task, return_exceptions=killed)

    async def run(self, line):
        self.line = line
        await line.rest(self.patience)

    async def quote(self, listing):
        odds = {listing.home: 2.0, DRAW: 3.8, listing.away: 3.8}
        books = {"pinnacle": odds, "unibet": dict.fromkeys(odds, 3.3) | {listing.home: 2.2}}
        await self.line.send(Prices(listing=listing, confirmed_at=self.clock.now(), books=books))

    async def finish(self, listing):
        await self.clock.sleep_until(hour(5))
        await self.line.send(Score(listing=listing, goals={listing.home: 0, listing.away: 6}))
        await until(lambda: self.said(Result))

    def said(self, kind):
        return [event for event in self.heard if isinstance(event, kind)]

    def _watch(self, core):
        self.core = core
        core.bus.subscribe(Event, self.heard.append)


async def test_a_running_bot_takes_up_a_new_model_and_a_new_import_and_outlives_a_damaged_model(
    league, home, tmp_path, monkeypatch
):
    monkeypatch.setattr(live, "TICK", 0.01)
    shutil.copytree(league[0], home)
    async with Bot(home).running() as bot:
        await bot.quote(SECOND)
        assert "There is no soccer model" in (await until(lambda: bot.said(Fault)))[0].message
        keep_model(model_path(home, "soccer"), league[1])
        [before] = await until(lambda: bot.said(Forecast))
        rated = len(bot.core.scorer.states["soccer"].log)

        routs = [Game(date(2021, 6, day), "Aton", away, (0, 7)) for day, away in ((22, "Dton"), (26, "Eton"))]
        import_paths(home, [football_data(tmp_path / "b.csv", routs)])
        await until(lambda: len(bot.said(ModelSwap)) == 2)
        assert bot.said(Forecast)[-1].probabilities != before.probabilities
        assert len(bot.core.scorer.states["soccer"].log) == rated + 2

        model_path(home, "soccer").write_text("{")
        await until(lambda: "model cannot be used" in bot.said(Fault)[-1].message)


async def test_repeated_results_a_crash_and_new_journals_leave_the_ratings_and_ledger_of_a_clean_run(league, tmp_path):
    endings = []
    for name, options in (("clean", {}), ("rough", {"journal_megabytes": 0.02})):
        keep_model(model_path(home := shutil.copytree(league[0], tmp_path / name), "soccer"), league[1])
        bot = Bot(home, bet_delay_seconds=0, staking="flat", **options)
        async with bot.running(killed=name == "rough"):
            await bot.quote(FIRST)
            await until(lambda bot=bot: any(bet.stake for bet in bot.core.bankroll.bets.values()))
            await bot.finish(FIRST)
            if name == "clean":
                await bot.quote(SECOND)
                await until(lambda bot=bot: len(bot.core.bankroll.bets) == 2)
        if name == "rough":
            async with bot.running():
                await bot.finish(FIRST)
                await bot.quote(SECOND)
                await until(lambda bot=bot: len(bot.core.bankroll.bets) == 2)
        bets = [(bet.intent.ref, bet.stake, bet.profit, bet.intent.model_p) for bet in bot.core.bankroll.bets.values()]
        endings.append((bets, bot.core.scorer.states["soccer"].log.tobytes()))
    assert endings[0] == endings[1]
    assert (bets[0][2], None in [own[3] for own in bets]) == (-5_00, False)
    assert int(max(home.glob("journal/*.journal")).stem) > 3
