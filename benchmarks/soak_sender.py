"""The soak test's other process: a simulated Betfair on loopback, and a source of results."""

import asyncio
import gc
import json
import random
import socket
import sys
from bisect import bisect_right
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from multiprocessing.connection import Connection
from pathlib import Path
from time import monotonic, time
from typing import NamedTuple

import msgspec
from stopwatch import CHANCES, made_up_teams, noting

from bot.betfair.ladder import PRICES
from bot.feeds.live.reports import Listing, Score

sys.path.append(str(Path(__file__).parents[1]))

from tests.fakes.betfair import SECRETS, FakeBetfair
from tests.fakes.betfair.matching import Market

__all__ = ["SECRETS", "Plan", "send"]

PRICE_SHARE = 0.2  # of updates. The rest move a size
BET_EVERY = 4  # of the matches, one drifts from its forecast before the start
DRIFTED = (0.33, 0.31, 0.36)
DRIFT, PLAY, SET_UP = 15, 5, 15  # seconds: from the drift to the start, from there to the result, before any start
SIDES = {"BACK": "bdatb", "LAY": "bdatl"}
SEGMENT = 100  # markets in each part of an image


class Plan(NamedTuple):
    seconds: float
    markets: int
    rate: float  # updates a second
    catalogue_seconds: float

    @property
    def listed(self) -> int:
        """One match starts each second, and its place is only taken at the next reading of the catalogue."""
        return self.markets + int(min(self.catalogue_seconds * 1.1, self.seconds)) + SET_UP

    @property
    def matches(self) -> int:
        return self.listed + int(self.seconds) + 1


class Exchange(FakeBetfair):
    """The tests' fake answers logins and the catalogue. Its stream is replaced by one that is fast enough."""

    def __init__(self, home: Path, plan: Plan, results: socket.socket) -> None:
        super().__init__(home)
        self.plan, self.results, self.luck = plan, results, random.Random(0)
        self.teams, self.origin = made_up_teams(plan.matches), int(time()) + SET_UP
        self.all: list[Market] = []
        self.followed: list[int] = []  # the matches that are subscribed to and have not started
        self.subscribed = asyncio.Event()
        self.request = self.published = 0
        self.winners: dict[str, str] = {}  # by home team
        self.fewest_open, self.logins = plan.listed, 0
        for _ in range(plan.listed):
            self.add_match()

    def add_match(self) -> None:
        """Those that the run will not reach are spread over the next day, on the quarter hours."""
        start = self.origin + (number := len(self.all))
        if number > self.plan.seconds:
            start = (self.origin + self.plan.seconds) // 900 * 900 + 900 * (2 + number % 96)
        market = self.list_market(*self.teams[number], datetime.fromtimestamp(start, UTC), "soccer")
        self.all.append(market)
        self.price(market, CHANCES)

    def price(self, market: Market, chances: Sequence[float]) -> None:
        """Each offer has its price and size, and a price one tick worse that it moves to and from."""
        market.other_prices = {}
        for runner, p in zip(market.runners.values(), (chances[0], chances[2], chances[1]), strict=True):
            tick = bisect_right(PRICES, 1 / p)
            for side, best, worse in (("BACK", tick - 1, tick - 2), ("LAY", tick, tick + 1)):
                market.offers[runner, side], market.other_prices[runner, side] = [PRICES[best], 100.0], PRICES[worse]

    def update(self, market: Market) -> dict[str, object]:
        key, offer = self.luck.choice(list(market.offers.items()))
        if self.luck.random() < PRICE_SHARE:
            offer[0], market.other_prices[key] = market.other_prices[key], offer[0]
        offer[1] = int(2000 + 98_000 * self.luck.random()) / 100
        return {"id": market.id, "rc": [{"id": key[0], SIDES[key[1]]: [[0, *offer]]}]}

    def write(self, changes: list[dict[str, object]], **fields: object) -> None:
        """It never waits for the reader, so a slow bot gets a backlog and not a slower stream."""
        message = {"op": "mcm", "id": self.request, "pt": self.published, "clk": str(self.published), "mc": changes}
        self.writer.write(msgspec.json.encode(message | fields) + b"\r\n")

    async def stream(self, note: Callable[[Sequence[int], int], None]) -> None:
        """A message each millisecond, with the updates that are due, on markets drawn at random."""
        began, sent, second = monotonic(), 0, int(time()) - self.origin
        while (elapsed := monotonic() - began) < self.plan.seconds:
            await asyncio.sleep(0.0005)
            if (now := self.now_ms()) <= self.published:
                continue
            changes = {}
            if second < now // 1000 - self.origin:
                changes = self.turn_over(second := second + 1)
            due = min(int(elapsed * self.plan.rate) - sent, len(self.followed))
            for match in self.luck.sample(self.followed, max(due, 0)):
                changes[match] = changes.get(match) or self.update(self.all[match])
            self.published, sent = now, sent + len(changes)
            note(list(changes), now * 1000)
            self.write(list(changes.values()))

    def turn_over(self, second: int) -> dict[int, dict[str, object]]:
        """Match n starts at second n."""
        changes = {}
        if second in self.followed:
            self.followed.remove(second)
            self.fewest_open = min(self.fewest_open, len(self.followed))
            self.all[second].in_play = True
            changes[second] = {"id": self.all[second].id, "marketDefinition": self.all[second].definition()}
            self.add_match()
        if (soon := second + DRIFT) % BET_EVERY == 0 and soon + PLAY < self.plan.seconds - SET_UP:
            self.price(market := self.all[soon], DRIFTED)
            changes[soon] = {"id": market.id, "rc": market.prices()}
        if (ended := second - PLAY) >= 0 and self.all[ended].in_play:
            self.end_match(ended)
        return changes

    def end_match(self, number: int) -> None:
        (home, away), market = self.teams[number], self.markets.pop(self.all[number].id)
        [(self.winners[home], goals)] = self.luck.choices([("a", (2, 0)), ("draw", (1, 1)), ("b", (0, 1))], CHANCES)
        listing = Listing(sport="soccer", home=home, away=away, starts_at=market.starts_at)
        score = Score(listing=listing, goals=dict(zip((home, away), goals, strict=True)))
        self.results.sendall(msgspec.json.encode(score) + b"\n")

    async def _connect(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.logins += 1
        pieces = b""
        while data := await reader.read(2**20):
            *lines, pieces = (pieces + data).split(b"\n")
            for request in map(json.loads, lines):
                if request["op"] == "marketSubscription":
                    self.writer, self.request = writer, request["id"]
                    self.send_image({*request["marketFilter"]["marketIds"]})

    def send_image(self, wanted: set[str]) -> None:
        self.published = max(self.now_ms(), self.published)
        chosen = {number: market for number, market in enumerate(self.all) if market.id in wanted}
        self.followed = [number for number, market in chosen.items() if not market.in_play]
        images = [market.image() for market in chosen.values()]
        parts = [[], *(images[first : first + SEGMENT] for first in range(0, len(images), SEGMENT)), []]
        for part, kind in zip(parts, ["SEG_START", *["SEG"] * (len(parts) - 2), "SEG_END"], strict=True):
            self.write(part, ct="SUB_IMAGE", segmentType=kind, initialClk="first")
        self.subscribed.set()


def send(home: Path, plan: Plan, results: socket.socket, bot: Connection) -> None:
    """Tells the bot its settings, starts when the bot is ready, and at the end says what it sent."""

    async def serve() -> None:
        async with Exchange(home, plan, results) as exchange:
            bot.send(exchange.settings(max_markets=plan.listed, catalogue_seconds=plan.catalogue_seconds))
            await asyncio.to_thread(bot.recv)
            with noting(home / "sent") as note:
                await exchange.stream(note)
            bot.send((exchange.winners, exchange.fewest_open, exchange.logins))
            await asyncio.to_thread(bot.recv)

    gc.disable()  # its own pauses would come out as bursts
    asyncio.run(serve())
