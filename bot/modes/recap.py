"""What a new core must be told to carry on from an old one, in the replay of a later journal or after a restart."""

from collections.abc import Container, Iterable, Iterator
from datetime import datetime
from pathlib import Path

import structlog
from msgspec import structs

from bot.core.wiring import Core
from bot.events import ModelSwap, Pause, Recap, Snapshot, at
from bot.journal import read_journal
from models.errors import UserError
from models.events import Event, Fixture
from strategies.quotes import Quotes

log = structlog.get_logger()


def whole(core: Core, models: Iterable[ModelSwap], since: datetime) -> Iterator[Event]:
    """Prices come after the forecasts and keep their old times, so none of this is bet on a second time."""
    yield Pause(**at(since), reason=core.trader.pause)
    yield from (Snapshot(**at(since), sport=sport, state=state.save()) for sport, state in core.scorer.states.items())
    yield from (structs.replace(event, known_at=since) for event in (*models, *core.bookkeeper.held))
    yield Recap(**at(since), finished=dict(core.markets.finished), closes=core.bookkeeper.closes)
    yield from dated(markets(core, forecasts=True), since)


def markets(core: Core, matches: Container[str] | None = None, forecasts: bool = False) -> list[Event]:
    chosen = [market for market in core.markets if matches is None or market.fixture.match_id in matches]
    fixtures = {market.fixture.match_id: market.fixture for market in chosen}
    made = [market.forecast for market in chosen if forecasts and market.forecast]
    prices = [quotes for market in chosen for quotes in market.recap()]
    # A word from after the start is ignored, but the start may have moved since, and may move back.
    later: dict[str, Fixture] = {}
    for quotes in prices:
        fixture = later.get(quotes.match_id) or fixtures[quotes.match_id]
        if (quotes.books or quotes.suspended) and quotes.happened_at > fixture.starts_at:
            later[quotes.match_id] = structs.replace(fixture, starts_at=quotes.happened_at)
    return [*(fixtures | later).values(), *made, *prices, *map(fixtures.__getitem__, later)]


def dated(events: Iterable[Event], since: datetime) -> Iterator[Event]:
    return (event if isinstance(event, Quotes) else structs.replace(event, known_at=since) for event in events)


def fetch(path: Path) -> list[Event]:
    """Only closing prices depend on it, so a bot starts without one that it cannot read."""
    try:
        return list(read_journal(path)[1]) if path.exists() else []
    except UserError as error:
        log.warning("The last prices of the open bets are lost", reason=str(error))
        return []
