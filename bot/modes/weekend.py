"""Paper trading on real matches from downloaded files: settle what has a result, then bet on what is to come."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from bot.config import Config
from bot.core.bookkeeper import OVERDUE_HOURS
from bot.core.wiring import Core
from bot.feeds.fixtures import FixturesFeed
from bot.feeds.merged import MergedPlayback
from bot.forecasting.recipes import sport_at_home
from bot.history import store
from bot.ledger.statement import Statement, read_ledger
from bot.modes.paper import PaperRun
from bot.modes.plans import Plan
from bot.modes.services import Builder
from models.events import Forecast
from models.history import History

POLL = 2.0  # seconds between looks for a new import

Say = Callable[[str], None]


async def trade_fixtures(
    home: Path,
    config: Config,
    plan: Plan,
    now: datetime,
    watch: Callable[[Core], object],
    say: Say,
    services: Sequence[Builder] = (),
) -> tuple[Statement, bool]:
    """One pass over the files as they stand. Gives the ledger, and whether Ctrl-C cut it short."""
    before = await read_ledger(home, config.currency, config.mode)
    histories = plan.histories(home)
    owed = {bet.intent.sport for bet in before.bets if bet.reserved}.intersection(store.sports(home)) - set(histories)
    histories |= {name: replace(history := store.load(home, name), fixtures=history.fixtures[:0]) for name in owed}
    feeds = [
        FixturesFeed(home, sport_at_home(home, name), history, config.betting, before.bets, now, say)
        for name, history in histories.items()
    ]
    doubts: dict[str, str] = {}

    def watch_too(core: Core) -> None:
        watch(core)
        if config.mode == "paper":
            plan.follow(home, core)
        core.bus.subscribe(Forecast, lambda forecast: doubts.update({forecast.match_id: forecast.doubt}))

    run = PaperRun(home, config, MergedPlayback(feeds), 1.0, watch_too, services, real_time=True)
    after = await run.trade()
    if not run.interrupted:
        for doubt, count in Counter(filter(None, doubts.values())).most_common(3):
            say(f"Prices alone decided {_counted(count, 'fixture')}, because {doubt}.")
        outcome = f"placed {_counted(len(after.bets) - len(before.bets), 'bet')}"
        if config.mode == "manual":
            outcome = f"suggested {_counted(len(after.bankroll.bets) - len(before.bankroll.bets), 'bet')}"
        for line in (*_bet(feeds, list(histories.values()), outcome), *_settled(before, after, now)):
            say(line)
    return after, run.interrupted


def wait_for_import(home: Path, seen: int) -> None:
    while store.read_manifest(home).imports == seen:
        time.sleep(POLL)


def _bet(feeds: list[FixturesFeed], histories: list[History], outcome: str) -> Iterator[str]:
    listed, offered = (sum(len(getattr(feed, table)) for feed in feeds) for table in ("listed", "offered"))
    if listed:
        held = f", besides {listed - offered:,} already bet on" if listed > offered else ""
        yield f"Weighed {_counted(offered, 'fixture')}{held}, and {outcome}."
    elif starts := [history.fixture_prices["at"].max() for history in histories if len(history.fixture_prices)]:
        yield f"Every fixture has started: the newest odds are from {max(starts):%Y-%m-%d}. Import newer fixtures."
    else:
        yield "No fixture with odds is waiting. Import football-data's fixtures.csv on a Friday or Tuesday evening."


def _settled(before: Statement, after: Statement, now: datetime) -> Iterator[str]:
    if settled := sum(bet.settled for bet in after.bets) - sum(bet.settled for bet in before.bets):
        yield f"Settled {_counted(settled, 'bet')}."
    if still_open := [bet.intent for bet in after.bets if bet.reserved]:
        late = [intent.league for intent in still_open if now - intent.starts_at > timedelta(hours=OVERDUE_HOURS)]
        leagues = ", ".join(sorted({intent.league for intent in still_open}))
        overdue = f", {len(late):,} of them over {OVERDUE_HOURS} hours after the start" if late else ""
        yield f"{_counted(len(still_open), 'bet')} open{overdue}. To settle, import results ({leagues}) and run again."


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"
