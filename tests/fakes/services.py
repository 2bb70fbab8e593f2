"""The HTTP services, faked on one loopback port. They all report on the same games, each in its own words.

async with Services() as fake:
    game = fake.add("soccer", "Ashby", "Corfe", pinnacle=(2.0, 3.5, 4.0))
    ...  # run with fake.feeds("odds_api", "football_data") or fake.toml(...), and KEYS in the environment
    game.finish(2, 1)
"""

import asyncio
import json
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import msgspec
from aiohttp import web

from bot.feeds.live.settings import Feeds
from tests.fakes import replies

KEYS = {"ODDS_API_KEY": "odds-k3y/+9", "API_TENNIS_KEY": "tennis-k3y", "FOOTBALL_DATA_KEY": "football-k3y"}
HANG = "hang"


@dataclass
class Game:
    """Prices are home, draw if there is one, then away. Hockey teams must be in the NHL or have two words."""

    number: int
    sport: str
    home: str
    away: str
    starts_at: datetime
    books: dict
    tournament: str = "Testville"
    lays: dict = field(default_factory=dict)
    frozen: dict = field(default_factory=dict)  # by book: the time at which its quote stopped
    contracts: tuple = ()  # each outcome's bid and ask, at the prediction markets
    spellings: dict = field(default_factory=dict)  # by service: its names for home and away
    state: str = "listed"  # or playing, finished, retired, walkover, cancelled, postponed
    score: tuple = ()  # in goals, or each set's games
    extra: tuple = ()  # goals in extra time or overtime
    shootout: tuple = ()
    winner: int = 0  # in tennis, 0 for home

    def finish(self, *score, state="finished", **more):
        """`finish(2, 1)`, `finish(2, 2, extra=(1, 0))` or `finish((6, 4), (6, 3))`."""
        if self.sport in ("atp", "wta") and score:
            self.winner = int(score[-1][1] > score[-1][0])
        vars(self).update(score=score, state=state, **more)

    def names(self, service):
        return self.spellings.get(service, (self.home, self.away))


class Services:
    """`limits` are calls and seconds, by service. `faults[service]` are statuses, bodies or HANG for its next calls."""

    def __init__(self, now=lambda: datetime.now(UTC), credits=10**9):
        self.now, self.credits, self.used = now, credits, 0
        self.games, self.calls, self.faults = [], defaultdict(list), defaultdict(deque)
        self.limits = {"odds_api": (30, 1.0), "kalshi": (20, 1.0), "football_data": (60, 1.0)}
        self.refused = 0  # calls over a limit
        self.reverse = False  # whether outcomes are listed away first
        self.kalshi_page = 2  # so short that one match's markets fall on two
        self._times = defaultdict(deque)

    async def __aenter__(self):
        app = web.Application()
        app.router.add_route("*", "/{service}/{path:.*}", self._answer)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def add(self, sport, home, away, starts_at=None, tournament="Testville", **books):
        starts_at = starts_at or (self.now() + timedelta(minutes=50)).replace(second=0, microsecond=0)
        self.games.append(Game(len(self.games) + 1, sport, home, away, starts_at, books, tournament))
        return self.games[-1]

    def tables(self, *services, poll_seconds=0.02, **more):
        own = {
            "odds_api": {"monthly_credits": 10**9},
            "football_data": {"calls_a_minute": 3000},
            "polymarket": {"books_url": f"{self.url}/polymarket"},
        }
        return {
            service: {"url": f"{self.url}/{service}", "poll_seconds": poll_seconds} | own.get(service, {}) | more
            for service in services
        }

    def feeds(self, *services, **settings):
        return msgspec.convert(self.tables(*services, **settings), Feeds)

    def toml(self, *services, **settings):
        return "".join(
            f"\n[feeds.{service}]\n" + "".join(f"{name} = {json.dumps(value)}\n" for name, value in table.items())
            for service, table in self.tables(*services, **settings).items()
        )

    async def _answer(self, request):
        service, path = request.match_info["service"], request.match_info["path"]
        self.calls[service].append((path, dict(request.query)))
        if self.faults[service]:
            if (fault := self.faults[service].popleft()) == HANG:
                await asyncio.Event().wait()
            if isinstance(fault, int):  # as careless services do, it repeats what it was sent
                return web.json_response({"message": f"failed: {request.url}"}, status=fault)
            return fault if isinstance(fault, web.Response) else web.Response(body=fault)
        (most, seconds), times = self.limits.get(service, (10**6, 1.0)), self._times[service]
        while times and times[0] <= time.monotonic() - seconds:
            times.popleft()
        if len(times) >= most:
            self.refused += 1
            response = web.json_response({"error_code": "EXCEEDED_FREQ_LIMIT"}, status=429)
        else:
            times.append(time.monotonic())
            response = await getattr(replies, service)(self, request, path.split("/"), KEYS)
        if service == "football_data":
            response.headers["X-Requests-Available-Minute"] = str(most - len(times))
            response.headers["X-RequestCounter-Reset"] = f"{times[-1] + seconds - time.monotonic() + 0.01:.3f}"
        return response
