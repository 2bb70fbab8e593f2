"""From the config to the feeds, models and venue of a live run."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from pathlib import Path

from bot.config import Config
from bot.events import at
from bot.feeds.live.hub import LiveFeeds
from bot.feeds.playback import Feed
from bot.history import store
from bot.modes.live import Sources
from models.errors import UserError
from models.sport import SPORTS, family
from strategies.catalogue import find_strategy
from strategies.events import Intent
from strategies.quotes import Coupon, Quotes


def chosen_sports(home: Path, config: Config, typed: Sequence[str]) -> tuple[str, ...]:
    sports = tuple(typed or config.sports or store.sports(home) or SPORTS)
    for sport in sports:
        family(sport)  # which refuses a name that it does not know
    return sports


@asynccontextmanager
async def connected(home: Path, config: Config, sports: tuple[str, ...], once: bool = False) -> AsyncIterator[Sources]:
    """With `once`, the feeds end when they have caught up, and all their prices are weighed together."""
    adapters, rated = config.feeds.adapters(home), find_strategy(config.betting.strategy).uses_model
    async with AsyncExitStack() as stack:
        if config.mqtt and config.mqtt.listen:
            from bot.feeds.mqtt.feed import MqttFeed

            adapters.append(MqttFeed(config.mqtt, home))
        if config.betfair:
            from bot.betfair.exchange import BetfairExchange
            from bot.betfair.feed import MarketFeed
            from bot.betfair.session import Session

            session = await stack.enter_async_context(Session(config.betfair, home))
            adapters.append(stream := MarketFeed(session, config.currency))
        if not adapters:
            raise UserError("No feed is set up. `fairline init` adds some.")
        feeds = LiveFeeds(home, sports, adapters, rated)

        def events(awaited: list[Intent]) -> Feed:
            return _together(feeds.events(awaited, once=True)) if once else feeds.events(awaited)

        exchange = BetfairExchange(session, stream, feeds.locate) if config.mode == "live" else None
        yield Sources(sports, events, feeds.committed, exchange, feeds.health)


async def _together(feed: Feed) -> Feed:
    """Or the first feed to answer would be bet on before a better price, or the reference, was in."""
    prices: list[Quotes] = []
    async with aclosing(feed):
        async for event in feed:
            if isinstance(event, Quotes | Coupon):
                prices += event.quotes if isinstance(event, Coupon) else [event]
            else:
                yield event
    if prices:
        yield Coupon(**at(prices[-1].known_at), quotes=tuple(prices))
