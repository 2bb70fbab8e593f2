"""Times the way from a quote's arrival to the decision on it, in a whole paper run. Prints Markdown.

python benchmarks/latency.py [SECONDS] [QUOTES_A_SECOND]

Another process writes simulated prices to a socket at random moments. Each is read, resolved to its match, queued and
weighed, while the run also journals, commits, fills bets and serves its services.
"""

import asyncio
import multiprocessing
import random
import socket
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, sleep

import msgspec
from measure import hardware
from stopwatch import CHANCES, made_up_teams, noting, stamp_of, trade, waits

from bot.config import Config
from bot.feeds.live.adapter import Line
from bot.feeds.live.hub import LiveFeeds
from bot.feeds.live.reports import DRAW, Listing, Prices
from strategies.blend import Blend, Weights

MATCHES, WARM_UP = 200, 2.0  # seconds
BOOKS = {"pinnacle": 1.025, **dict.fromkeys(("bet365", "betvictor", "bwin", "coral", "unibet", "williamhill"), 1.06)}
BLEND = Blend((Weights(model=0.01, books=dict.fromkeys(BOOKS, 0.02)),))


def send(wire: socket.socket, home: Path, seconds: float, rate: float) -> None:
    """Every match's whole board, then one book's prices at a time. About one quote in 400 is worth a bet."""
    luck, starts_at = random.Random(0), datetime.now(UTC) + timedelta(hours=6)
    listings = [Listing(sport="soccer", home=a, away=b, starts_at=starts_at) for a, b in made_up_teams(MATCHES)]

    def quote(listing: Listing, books: list[str]) -> Prices:
        outcomes = dict(zip((listing.home, DRAW, listing.away), CHANCES, strict=True))
        board = {
            book: {name: round(luck.gauss(1, 0.01) / p / BOOKS[book], 2) for name, p in outcomes.items()}
            for book in books
        }
        if len(books) == 1 and books != ["pinnacle"] and luck.random() < 0.003:
            board[books[0]][listing.home] = 2.36
        return Prices(listing=listing, confirmed_at=datetime.now(UTC), books=board)

    wire.recv(1)
    for listing in listings:
        wire.sendall(msgspec.json.encode(quote(listing, list(BOOKS))) + b"\n")
    wire.recv(1)
    warm = monotonic() + WARM_UP
    with noting(home / "sent") as note:
        while monotonic() < warm + seconds:
            sleep(luck.expovariate(rate))
            prices = quote(listings[match := luck.randrange(MATCHES)], [luck.choice(list(BOOKS))])
            if monotonic() > warm:
                note([match], stamp_of(prices.confirmed_at))
            wire.sendall(msgspec.json.encode(prices) + b"\n")
    sleep(0.5)


class SocketFeed:
    name, patience = "socket", 600.0

    def __init__(self, wire: socket.socket, home: Path) -> None:
        self.wire, self.home, self.ended = wire, home, asyncio.Event()

    async def run(self, line: Line) -> None:
        (reader, writer), decode = await asyncio.open_connection(sock=self.wire), msgspec.json.Decoder(Prices).decode
        writer.write(b"!")
        for _ in range(MATCHES):
            await line.send(decode(await reader.readline()))
        writer.write(b"!")
        with noting(self.home / "read") as note:
            async for text in reader:
                note([0], stamp_of((prices := decode(text)).confirmed_at))
                await line.send(prices)
        self.ended.set()
        await line.rest(self.patience)

    async def check(self) -> str:
        return ""


def main(seconds: float = 60, rate: float = 200) -> None:
    ours, theirs = socket.socketpair()
    with TemporaryDirectory(prefix="fairline-latency-") as folder:
        home, spawn = Path(folder), multiprocessing.get_context("spawn")
        spawn.Process(target=send, args=(theirs, home, seconds, rate), daemon=True).start()
        theirs.close()
        feeds = LiveFeeds(home, ["soccer"], [feed := SocketFeed(ours, home)], rated=False)
        record = asyncio.run(trade(home, Config(), feeds, made_up_teams(MATCHES), BLEND, feed.ended.wait()))
        times = waits(home)
    print(f"{hardware()}.\n")
    print(
        f"{len(times.working):,} simulated quotes in {seconds:g} s, on {MATCHES} matches at {len(BOOKS)} books, "
        f"led to {len(record.bankroll.bets)} orders. {times.gave_way} of them gave way to newer ones in the queue.\n"
    )
    print(times.table())


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
