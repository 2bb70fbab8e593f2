"""Forecasts, bets and settlements out. The core only adds to a queue, so the broker cannot delay a bet."""

import asyncio
from collections import deque
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import aiomqtt
import structlog

from bot.config import Config
from bot.core.wiring import Core
from bot.events import Entry
from bot.failures import Backoff, describe
from bot.feeds.live.adapter import FeedError
from bot.feeds.mqtt import messages
from bot.feeds.mqtt.broker import BACKLOG, Broker, connected
from bot.feeds.mqtt.settings import Mqtt
from models.errors import UserError
from models.events import Event, Fixture, Forecast
from strategies.bets import Bet
from strategies.events import Fill, Intent, Settlement
from strategies.money import MINOR

FAREWELL = 1.0  # seconds to send what is left when the bot stops
BACKOFF = Backoff(longest=60)

News = tuple[Forecast, Fixture] | tuple[Intent | Fill | Settlement, Bet]


class Publisher:
    """When a queue is full its oldest gives way. Forecasts have their own, so they never push out a bet."""

    def __init__(self, config: Config, home: Path, backlog: int = BACKLOG, backoff: Backoff = BACKOFF) -> None:
        self.dropped = 0
        self._config = config
        self._settings = config.mqtt or Mqtt()
        self._home = home
        self._backlog = backlog
        self._backoff = backoff
        self._failures = 0  # in a row
        self._uncommitted: list[News] = []
        self._money: deque[News] = deque()
        self._forecasts: deque[News] = deque()
        self._in_hand: News | None = None  # until the broker has it
        self._has_news = asyncio.Event()

    def follow(self, core: Core) -> None:
        def on_forecast(forecast: Forecast) -> None:
            if market := core.markets.find(forecast.match_id, forecast.market):
                self._queue(self._forecasts, (forecast, market.fixture))

        def on_entry(entry: Entry) -> None:
            if isinstance(cause := entry.cause, Intent | Fill | Settlement):
                self._uncommitted.append((cause, core.bankroll.bets[cause.ref]))

        self._uncommitted.clear()
        core.bus.subscribe(Forecast, on_forecast)
        core.bus.subscribe(Entry, on_entry)

    def committed(self, _: Event) -> None:
        for news in self._uncommitted:
            self._queue(self._money, news)
        self._uncommitted.clear()

    async def run(self) -> None:
        """Until it is cancelled, whatever the broker does."""
        while True:
            try:
                await self._connect_and_send()
            except (FeedError, UserError) as error:
                self._failures += 1
                if self._failures == self._backoff.alert_after:
                    structlog.get_logger().warning("Nothing can be published over MQTT", reason=describe(error))
            await asyncio.sleep(self._backoff.pause(self._failures))

    async def _connect_and_send(self) -> None:
        status = f"{self._config.mode}/status"
        async with connected(self._settings, self._home, will=(status, messages.Presence(False))) as broker:
            try:
                while True:  # the status is also a heartbeat, which finds a lost connection while there is no news
                    await broker.publish(status, messages.Presence(True, self.dropped), retain=True)
                    await self._send_all(broker)
                    beat = asyncio.get_running_loop().time() + self._settings.timeout_seconds
                    while await self._news_before(beat):
                        await self._send_all(broker)
                    self._failures = 0
            except asyncio.CancelledError:
                with suppress(TimeoutError, aiomqtt.MqttError):
                    async with asyncio.timeout(FAREWELL):
                        await self._send_all(broker)
                        await broker.publish(status, messages.Presence(False, self.dropped), retain=True)
                raise

    async def _news_before(self, deadline: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout_at(deadline):
                return await self._has_news.wait()
        return False

    async def _send_all(self, broker: Broker) -> None:
        while self._in_hand or self._money or self._forecasts:
            self._in_hand = self._in_hand or (self._money or self._forecasts).popleft()
            topic, message = _written(self._in_hand, self._config.currency)
            await broker.publish(f"{self._config.mode}/{topic}", message)
            self._in_hand = None
        self._has_news.clear()

    def _queue(self, queue: deque[News], news: News) -> None:
        if len(queue) >= self._backlog:
            queue.popleft()
            self.dropped += 1
        queue.append(news)
        self._has_news.set()


def _written(news: News, currency: str) -> tuple[str, messages.Outgoing]:
    event, about = news
    if isinstance(event, Forecast):
        assert isinstance(about, Fixture)
        facts = _match(about, event.known_at, event.market)
        return "forecasts", messages.Forecast(**facts, probabilities=event.probabilities, doubt=event.doubt)
    assert isinstance(about, Bet)
    bet, intent = about, about.intent
    facts = _match(intent, event.known_at, intent.market)
    facts |= {name: getattr(intent, name) for name in ("ref", "selection", "side", "book", "p")}
    facts |= {"currency": currency, "asked_odds": intent.odds, "asked_stake": intent.stake / MINOR}
    facts |= {"odds": bet.odds if bet.stake else None, "stake": bet.stake / MINOR, "done": not bet.pending}
    if not isinstance(event, Settlement):
        return "bets", messages.Bet(**facts)
    facts |= {"profit": bet.profit / MINOR, "commission": bet.commission / MINOR, "close_p": bet.close_p}
    return "settlements", messages.Settlement(**facts, verdict=event.verdict)


def _match(about: Fixture | Intent, moment: datetime, market: str) -> dict[str, Any]:
    facts = {name: getattr(about, name) for name in ("match_id", "sport", "league", "starts_at")}
    return facts | {"at": moment, "a": about.a_name, "b": about.b_name, "market": market}
