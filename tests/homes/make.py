"""Writes a small home with every stored format in it, by running the bot on simulated leagues and a simulated feed."""

import asyncio
import random
import shutil
import sys
from contextlib import chdir
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from msgspec import structs

from bot.alerts.alert import warning
from bot.alerts.outbox import Outbox
from bot.clock import SimulatedClock
from bot.config import load_config
from bot.control.control import Control
from bot.core.commands import MoveCash, Settle
from bot.feeds.live.aliases import add_alias
from bot.feeds.live.hub import LiveFeeds
from bot.feeds.live.reports import DRAW, Listing, Prices, Score
from bot.feeds.live.services.credits import Budget
from bot.forecasting.recipes import keep_recipe, recipe_path, sport_at_home
from bot.forecasting.trained import keep_model, model_path
from bot.forecasting.trainer import Trainer
from bot.history import store
from bot.history.importer import import_paths
from bot.history.sources import Source
from bot.jobs.scheduler import Scheduler
from bot.ledger.index import refresh_index
from bot.ledger.ledger import ledger_path
from bot.modes.live import LiveRun, Sources
from bot.modes.plans import Plan
from models.bag import BagSettings
from models.gnn import GnnSettings
from models.sport import find_sport
from strategies.events import Verdict
from tests import leagues
from tests.bot.history import files
from tests.rig import until

NOW = datetime(2022, 1, 3, 12, tzinfo=UTC)
SPORTS = ("atp", "soccer")
# Each table is there, so that the journal holds every setting. The edges are so plain that any release would bet.
CONFIG = """# Simulated: nothing in this home is real.
version = 1
sports = ["atp", "soccer"]
currency = "EUR"
bankroll = 2000
timezone = "Europe/Paris"

[betting]
strategy = "price-only"
staking = "flat"
flat_stake = 0.005

[betting.terms.unibet]
commission = 0.02

[paper]
slippage = 0
bet_delay_seconds = 0
""" + "".join(
    f"\n[{table}]\n"
    for table in (
        *("slack", "mqtt", "betfair"),
        *(f"feeds.{name}" for name in ("odds_api", "kalshi", "polymarket", "api_tennis", "football_data", "nhl")),
        "feeds.folder",
    )
)


class Feed:
    name, patience, line = "simulated", 600.0, None

    async def run(self, line):
        self.line = line
        await asyncio.Future()


def add_history(home):
    luck, tennis = random.Random(0), []
    for week in range(22):
        order = sorted(files.PLAYERS, key=lambda name: files.PLAYERS.index(name) + luck.gauss(0, 4))
        tennis += files.knockout(order, start=date(2021, 5, 31) + timedelta(weeks=week), tournament=f"{week} Simville")
    paths = [files.write_results(Path("results.csv"), tennis), files.write_odds(Path("odds.csv"), tennis)]
    with patch.multiple(leagues, YEARS=range(2019, 2022), SIZE=4, TEAMS=leagues.TEAMS[:8]):
        paths.append(leagues.write_soccer(Path("soccer.csv")))
    with patch("bot.history.sources.Source", lambda name, data: Source(f"simulated/{Path(name).name}", data)):
        import_paths(home, paths)  # under names that say nothing of this machine
    add_alias(home, "The Millers", "Ashby")


def train(home):
    for name in SPORTS:
        small = {"bag": BagSettings(nets=2, hidden=2), "gnn": GnnSettings(layers=1, width=2)}
        keep_recipe(home, name, structs.replace(find_sport(name).recipe, **small))
        trainer = Trainer(sport_at_home(home, name), store.load(home, name))
        with patch("models.stacking.FEWEST_LESSONS", 50), patch("bot.forecasting.blending.FEWEST_MATCHES", 20):
            keep_model(model_path(home, name), trainer.train(NOW))
    recipe_path(home, "atp").unlink()  # as most homes are: its model must go on fitting the built-in constants


async def trade(home):
    config, clock, feed = load_config(home), SimulatedClock(NOW), Feed()
    feeds = LiveFeeds(home, SPORTS, [feed], now=clock.now)
    sources = Sources(SPORTS, feeds.events, feeds.committed)
    run = LiveRun(home, config, sources, clock=clock, watch=lambda core: Plan(SPORTS, True).follow(home, core))
    trading, control = asyncio.create_task(run.trade()), Control(home, "the simulation")
    await until(lambda: feed.line or (trading.done() and trading.result()))

    async def offer(sport, home, away, price=2.2):
        listing = Listing(sport=sport, home=home, away=away, starts_at=NOW + timedelta(hours=1), league=league[sport])
        rest = {away: 3.9, DRAW: 3.9} if sport == "soccer" else {away: 1.95}
        books = {
            "pinnacle": {home: 1.95} | rest,
            "unibet": {home: price} | {key: 0.85 * own for key, own in rest.items()},
        }
        await clock.sleep_until(clock.now() + timedelta(seconds=1))
        await feed.line.send(Prices(listing=listing, confirmed_at=clock.now(), books=books))
        await asyncio.sleep(2)
        return listing

    league = {"soccer": "E0", "atp": "Simville"}
    won, lost = await offer("soccer", "The Millers", "Ashley"), await offer("atp", "Abe Alpha", "Ben Bravo")
    await offer("soccer", "Ashton", "Ashwick")
    await offer("soccer", "Brimby", "Nowhere Rovers")
    await offer("atp", "Cal Charlie", "Dan Delta", price=1.9)
    await offer("soccer", "The Millers", "Ashley", price=1.9)
    await control.order(MoveCash, amount=150_00, source="", target="unibet")
    await control.order(Settle, ref=list(run.bot.core.bankroll.bets)[2], verdict=Verdict.VOID)
    await clock.sleep_until(NOW + timedelta(hours=3))
    await feed.line.send(Score(listing=won, goals={won.home: 2, won.away: 0}), Score(listing=lost, winner=lost.away))
    await until(lambda: len(run.bot.core.bankroll.open) == 1)
    await control.halt()
    await asyncio.sleep(2)
    await Scheduler(run.bot, print, None, clock.now).look("reconciliation")
    run.stop()
    await trading
    Budget(home, 500).charge(7, NOW)
    (outbox := Outbox(home, config)).put(warning(NOW, "A simulated alert"), NOW)
    await outbox.save()
    with patch("bot.ledger.index.WORTH_AN_INDEX", 1):
        await refresh_index(ledger_path(home))


if __name__ == "__main__":
    target = Path(__file__).parent / sys.argv[1]
    with TemporaryDirectory() as folder, chdir(folder):
        (home := Path(folder, "home")).mkdir()
        (home / "fairline.toml").write_text(CONFIG)
        add_history(home)
        train(home)
        asyncio.run(trade(home))
        # The journal has the tennis state too, whose snapshot is large.
        shutil.copytree(home, target, ignore=shutil.ignore_patterns("*.lock", "commands", "atp-latest.*"))
