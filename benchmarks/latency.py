"""Times the way from a quote's arrival to the decision on it, in a whole paper run. Prints Markdown.

python benchmarks/latency.py [SECONDS] [QUOTES_A_SECOND]

Another process writes simulated prices to a socket at random moments. Each is read, resolved to its match, queued and
weighed, while the run also journals, commits, fills bets and serves its services.
"""

import asyncio
import multiprocessing
import os
import random
import socket
import sys
from contextlib import redirect_stdout
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import quantiles
from string import ascii_lowercase
from tempfile import TemporaryDirectory
from time import monotonic, sleep, thread_time

import msgspec
import structlog
from measure import hardware

from bot.config import Config
from bot.core.wiring import Core
from bot.events import at
from bot.feeds.live.adapter import Line
from bot.feeds.live.hub import LiveFeeds
from bot.feeds.live.reports import DRAW, Listing, Prices
from bot.feeds.playback import Feed
from bot.modes.live import LiveRun, Sources
from bot.modes.roster import SERVICES
from models.events import Fixture, Forecast
from strategies.blend import Blend, Weights, blend_key
from strategies.events import Intent
from strategies.quotes import Quotes

MATCHES, WARM_UP = 200, 2.0  # seconds
BOOKS = {"pinnacle": 1.025, **dict.fromkeys(("bet365", "betvictor", "bwin", "coral", "unibet", "williamhill"), 1.06)}
CHANCES = (0.45, 0.27, 0.28)
BLENDS = {blend_key("90 minutes", "pinnacle"): Blend((Weights(model=0.01, books=dict.fromkeys(BOOKS, 0.02)),))}

Message = tuple[float, Prices]  # with the time that it was sent


def send(wire: socket.socket, seconds: float, rate: float) -> None:
    """Every match's whole board, then one book's prices at a time. About one quote in 400 is worth a bet."""
    luck, starts_at = random.Random(0), datetime.now(UTC) + timedelta(hours=6)
    names = ["".join(luck.choices(ascii_lowercase, k=9)).title() for _ in range(2 * MATCHES)]
    listings = [
        Listing(sport="soccer", home=a, away=b, starts_at=starts_at)
        for a, b in zip(names[::2], names[1::2], strict=True)
    ]

    def quote(listing: Listing, books: list[str]) -> None:
        outcomes = dict(zip((listing.home, DRAW, listing.away), CHANCES, strict=True))
        board = {
            book: {name: round(luck.gauss(1, 0.01) / p / BOOKS[book], 2) for name, p in outcomes.items()}
            for book in books
        }
        if len(books) == 1 and books != ["pinnacle"] and luck.random() < 0.003:
            board[books[0]][listing.home] = 2.36
        prices = Prices(listing=listing, confirmed_at=datetime.now(UTC), books=board)
        wire.sendall(msgspec.json.encode((monotonic(), prices)) + b"\n")

    wire.recv(1)
    for listing in listings:
        quote(listing, list(BOOKS))
    wire.recv(1)
    end = monotonic() + WARM_UP + seconds
    while monotonic() < end:
        sleep(luck.expovariate(rate))
        quote(luck.choice(listings), [luck.choice(list(BOOKS))])


class Stopwatch:
    """A feed, which also notes when each of its quotes has been decided."""

    name, patience = "socket", 600.0

    def __init__(self, wire: socket.socket) -> None:
        self.wire, self.ended = wire, asyncio.Event()
        self.waiting: dict[datetime, tuple[float, float, float]] = {}
        self.from_sending: list[float] = []
        self.from_reading: list[float] = []
        self.working: list[float] = []  # CPU time, which other programs disturb less

    async def run(self, line: Line) -> None:
        (reader, writer), decode = await asyncio.open_connection(sock=self.wire), msgspec.json.Decoder(Message).decode
        writer.write(b"!")
        for _ in range(MATCHES):
            await line.send(decode(await reader.readline())[1])
        writer.write(b"!")
        warm = monotonic() + WARM_UP
        async for text in reader:
            read, worked = monotonic(), thread_time()
            sent, prices = decode(text)
            if sent > warm:
                self.waiting[prices.confirmed_at] = sent, read, worked
            await line.send(prices)
        self.ended.set()
        await line.rest(self.patience)

    async def check(self) -> str:
        return ""

    def follow(self, core: Core) -> None:
        core.trader.blends["soccer"] = BLENDS
        core.bus.subscribe(Quotes, self._decided)  # after the trader, and so after any intent or refusal

    def _decided(self, quotes: Quotes) -> None:
        if times := self.waiting.pop(quotes.happened_at, None):
            self.from_sending.append((now := monotonic()) - times[0])
            self.from_reading.append(now - times[1])
            self.working.append(thread_time() - times[2])


async def trade(home: Path, watch: Stopwatch) -> int:
    feeds = LiveFeeds(home, ["soccer"], [watch], rated=False)

    async def events(awaited: list[Intent]) -> Feed:
        """With a forecast for each match, so that every decision includes the blend."""
        async for event in feeds.events(awaited):
            yield event
            if isinstance(event, Fixture):
                [market] = event.markets
                chances = dict(zip(market.outcomes, CHANCES, strict=True))
                yield Forecast(
                    **at(event.known_at),
                    match_id=event.match_id,
                    market=market.name,
                    probabilities=chances,
                    uncertainty=0.3,
                )

    sources = Sources(("soccer",), events, feeds.committed, health=feeds.health)
    run = LiveRun(home, Config(), sources, SERVICES, watch=watch.follow)
    asyncio.ensure_future(watch.ended.wait()).add_done_callback(lambda _: run.stop())
    return len((await run.trade()).bankroll.bets)


def main(seconds: float = 60, rate: float = 200) -> None:
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("error"))
    ours, theirs = socket.socketpair()
    multiprocessing.get_context("spawn").Process(target=send, args=(theirs, seconds, rate), daemon=True).start()
    theirs.close()
    with TemporaryDirectory() as home, Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
        orders = asyncio.run(trade(Path(home), watch := Stopwatch(ours)))
    print(f"{hardware()}.\n")
    print(
        f"{len(watch.from_reading):,} simulated quotes in {seconds:g} s, on {MATCHES} matches at {len(BOOKS)} books, "
        f"led to {orders} orders. Another {len(watch.waiting)} gave way to newer ones in the queue.\n"
    )
    print("| To the decision, in ms | Median | p90 | p99 | p99.9 | Worst |\n|---|--:|--:|--:|--:|--:|")
    rows = {"From being read": watch.from_reading, "The same in CPU time": watch.working}
    for name, times in (*rows.items(), ("From being sent", watch.from_sending)):
        cuts = quantiles(times, n=1000, method="inclusive")
        figures = (cuts[499], cuts[899], cuts[989], cuts[998], max(times))
        print(f"| {name} | {' | '.join(f'{1000 * own:.2f}' for own in figures)} |")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
