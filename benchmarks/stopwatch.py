"""What `latency.py` and `soak.py` share: simulated matches, a whole paper run on them, and its decisions' times.

Both processes note their times in files, which are matched up afterwards, so nothing grows in the one that is measured.
"""

import asyncio
import os
import random
import struct
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from string import ascii_lowercase
from time import monotonic, thread_time
from typing import Any, NamedTuple

import numpy as np
import structlog
from msgspec import structs

from bot.config import Config
from bot.core.wiring import Core
from bot.events import at
from bot.feeds.live.hub import LiveFeeds
from bot.ledger.statement import Statement
from bot.modes.live import LiveRun, Sources
from bot.modes.roster import SERVICES
from bot.web.settings import Dashboard
from models.events import Fixture, Forecast
from strategies.blend import Blend, blend_key
from strategies.quotes import Coupon, Quotes

CHANCES = (0.45, 0.27, 0.28)  # of every match: home, draw, away
NOTE = struct.Struct("<iqdd")  # the match, the source's time for its prices in microseconds, the time now, CPU time
NOTES = np.dtype([("match", "<i4"), ("stamp", "<i8"), ("at", "<f8"), ("cpu", "<f8")])


def made_up_teams(matches: int) -> list[tuple[str, str]]:
    """The same in every process."""
    luck = random.Random(0)
    names = ["".join(luck.choices(ascii_lowercase, k=9)).title() for _ in range(2 * matches)]
    return list(zip(names[::2], names[1::2], strict=True))


@lru_cache(maxsize=1)  # a message has one for all its markets
def stamp_of(moment: datetime) -> int:
    return round(moment.timestamp() * 1e6)


@contextmanager
def noting(path: Path) -> Iterator[Callable[[Sequence[int], int], None]]:
    """Gives a function that notes the time against some matches' prices of one stamp."""
    with path.open("wb") as file:

        def note(matches: Sequence[int], stamp: int) -> None:
            now, cpu = monotonic(), thread_time()
            file.write(b"".join([NOTE.pack(match, stamp, now, cpu) for match in matches]))

        yield note


async def trade(
    home: Path,
    config: Config,
    feeds: LiveFeeds,
    teams: list[tuple[str, str]],
    blend: Blend,
    until: Coroutine[Any, Any, object],
    watch: Callable[[Core], object] = lambda _: None,
) -> Statement:
    """With a stand-in forecast for each match, so that every decision includes the blend."""
    numbers = {names[0]: number for number, names in enumerate(teams)}
    by_id: dict[str, int] = {}

    def follow(core: Core) -> None:
        def forecast(fixture: Fixture) -> None:
            [market], by_id[fixture.match_id] = fixture.markets, numbers[fixture.a_name]
            chances = dict(zip(market.outcomes, CHANCES, strict=True))
            about = {"match_id": fixture.match_id, "market": market.name}
            core.bus.publish(Forecast(**at(fixture.known_at), **about, probabilities=chances, uncertainty=0.3))

        def decided(together: Sequence[Quotes]) -> None:
            now, cpu = monotonic(), thread_time()
            for quotes in together:
                file.write(NOTE.pack(by_id[quotes.match_id], stamp_of(quotes.happened_at), now, cpu))

        core.trader.blends["soccer"] = {blend_key("90 minutes", "pinnacle"): blend}
        core.bus.subscribe(Fixture, forecast)
        core.bus.subscribe(Quotes, lambda quotes: decided((quotes,)))  # after the trader's intent or refusal
        core.bus.subscribe(Coupon, lambda coupon: decided(coupon.quotes))
        watch(core)

    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("error"))
    config = structs.replace(config, dashboard=Dashboard(port=0))
    sources = Sources(("soccer",), feeds.events, feeds.committed, health=feeds.health)
    with (home / "decided").open("wb") as file, _silenced():
        run = LiveRun(home, config, sources, SERVICES, watch=follow)
        (ending := asyncio.create_task(until)).add_done_callback(lambda _: run.stop())
        record = await run.trade()
    ending.result()
    return record


@contextmanager
def _silenced() -> Iterator[None]:
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        yield


class Waits(NamedTuple):
    """In seconds, for each update. One that gave way to a newer one waited for that one's decision."""

    from_sending: np.ndarray
    from_reading: np.ndarray
    working: np.ndarray  # the same in CPU time, which other programs disturb less
    gave_way: int
    undecided: int  # whose wait counts as endless

    def table(self) -> str:
        rows = {"From being sent": self.from_sending, "From being read": self.from_reading}
        lines = ["| To the decision, in ms | Median | p90 | p99 | p99.9 | Worst |", "|---|--:|--:|--:|--:|--:|"]
        for name, times in (rows | {"The same in CPU time": self.working}).items():
            figures = np.quantile(times, (0.5, 0.9, 0.99, 0.999, 1), method="higher")
            lines.append(f"| {name} | {' | '.join(f'{1000 * own:.2f}' for own in figures)} |")
        return "\n".join(lines)


def waits(home: Path) -> Waits:
    """From the notes in `sent`, `read` (one for each stamp) and `decided`."""
    sent, read, decided = (np.fromfile(home / name, NOTES) for name in ("sent", "read", "decided"))
    first = min(sent["stamp"].min(), decided["stamp"].min())
    wanted, keys = ((own["match"].astype(np.int64) << 40) + own["stamp"] - first for own in (sent, decided))
    order = np.argsort(keys, kind="stable")
    answers = order[np.searchsorted(keys[order], wanted).clip(max=len(keys) - 1)]
    answered = (decided["match"][answers] == sent["match"]) & (keys[answers] >= wanted)
    at, cpu = (np.where(answered, decided[name][answers], np.inf) for name in ("at", "cpu"))
    readings = np.searchsorted(read["stamp"], sent["stamp"]).clip(max=len(read) - 1)
    gave_way = int((answered & (keys[answers] > wanted)).sum())
    return Waits(
        at - sent["at"], at - read["at"][readings], cpu - read["cpu"][readings], gave_way, int((~answered).sum())
    )
