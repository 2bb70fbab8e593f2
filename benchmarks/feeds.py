"""Times one poll of each HTTP feed, from request to the core's events, against the tests' fakes. Prints Markdown.

    python benchmarks/feeds.py [HOME]

The matches are simulated. Given a HOME with history, their names are looked for there in vain, which is the slow case.
"""

import asyncio
import os
import random
import shutil
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory
from threading import Thread
from time import thread_time

import structlog
from measure import hardware

sys.path.append(str(Path(__file__).parents[1]))

from bot.feeds.live.hub import LiveFeeds
from bot.history import store
from models.events import Result
from strategies.quotes import Coupon, Quotes
from tests.fakes.services import KEYS, Services

SIZES, BOOKS = (10, 200), 25
PRICES = {"odds_api": "atp", "kalshi": "atp", "polymarket": "atp"}
RESULTS = {"api_tennis": "atp", "football_data": "soccer", "nhl": "hockey"}


async def poll(fake: Services, home: Path, service: str, sport: str) -> tuple[float, int]:
    """CPU time on this thread, which leaves out the fakes' own, and how many matches it told of."""
    feeds = LiveFeeds(home, [sport], fake.feeds(service).adapters(home), rated=False, now=fake.now)
    start, told = thread_time(), set()
    async for event in feeds.events(once=True):
        feeds.committed(event)
        news = event.quotes if isinstance(event, Coupon) else [event]
        told.update(own.match_id for own in news if isinstance(own, Quotes | Result))
    return thread_time() - start, len(told)


async def race(fake: Services, home: Path, service: str, sport: str, size: int) -> list[float]:
    """The first poll to tell of the matches, and the same again after a restart."""
    luck, fake.games, fake.now = random.Random(0), [], lambda: datetime.now(UTC)
    odds = (2.0, 3.5, 4.0) if sport == "soccer" else (1.9, 1.95)
    for _ in range(size):
        names = (" ".join("".join(luck.choices(ascii_lowercase, k=7)).title() for _ in "ab") for _ in "ab")
        game = fake.add(sport, *names, **{f"book{number}": odds for number in range(BOOKS)})
        game.contracts = (0.49, 0.5), (0.5, 0.51)
    if service != "odds_api":  # the others add to matches that a book has offered
        await poll(fake, home, "odds_api", sport)
    if service in RESULTS:
        fake.now = lambda: datetime.now(UTC) + timedelta(hours=5)
        for game in fake.games:
            game.finish(*([(6, 4), (6, 3)] if sport == "atp" else [2, 1]))
    (first, told), (again, _) = [await poll(fake, home, service, sport) for _ in range(2)]
    if told != size:
        sys.exit(f"{service} told of {told} of {size} matches.")
    return [first, again]


async def main(history: str = "") -> None:
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("error"))
    os.environ.update(KEYS)
    Thread(target=(loop := asyncio.new_event_loop()).run_forever, daemon=True).start()
    fake = await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(Services().__aenter__(), loop))
    fake.kalshi_page = 200
    print(f"CPU ms for a poll of simulated matches, with {BOOKS} books at The Odds API. {hardware()}.\n")
    print(f"| Feed | {' | '.join(f'{size} new matches | Again' for size in SIZES)} |\n|---{'|--:' * 2 * len(SIZES)}|")
    for service, sport in (PRICES | RESULTS).items():
        times = []
        for size in SIZES:
            with TemporaryDirectory(prefix="fairline-benchmark-") as home:
                if history and store.sports(Path(history)):
                    shutil.copytree(Path(history, "history"), Path(home, "history"))
                times += await race(fake, Path(home), service, sport, size)
        print(f"| `{service}` | {' | '.join(f'{1000 * own:,.0f}' for own in times)} |", flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
