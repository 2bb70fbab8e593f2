"""The feeds running into a real core, on a clock that tests can put forward."""

import asyncio
import time
from contextlib import aclosing, asynccontextmanager
from datetime import UTC, datetime, timedelta

from bot.failures import Backoff
from bot.feeds.live.hub import LiveFeeds
from bot.feeds.live.reports import DRAW, Listing, Prices
from models.events import Result
from strategies.events import Fill, Intent
from strategies.quotes import Coupon, Quotes
from tests.bot.history import files as tennis
from tests.bot.history.teams import files as teams
from tests.builders import Desk

NOW = datetime(2021, 7, 6, 12, tzinfo=UTC)  # a Tuesday
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
SPORTS = ("atp", "soccer", "hockey")
PLAYERS = [*tennis.PLAYERS[:6], "Karl Twin", "Kris Twin"]
CLUBS = ("Boston Bruins", "Chicago Blackhawks", "New York Rangers", "New York Islanders")
SOCCER = {"pinnacle": (2.0, 3.9, 3.9), "unibet_eu": (2.2, 3.4, 3.4)}  # value on the home side
TWO_WAY = {"pinnacle": (1.95, 1.95), "unibet_eu": (2.2, 1.7)}


def write_history(folder, until):
    def ending(games):
        return [game._replace(day=game.day + (until.date() - games[-1].day)) for game in games]

    last_year = tennis.knockout(PLAYERS, start=NOW.date() - 365 * DAY, cells={"surface": "Clay"})
    last_week = tennis.knockout(PLAYERS, start=until.date() - 6 * DAY, tournament="Otherton")
    hockey = [game._replace(goals=(game.goals[0] + 4, game.goals[1])) for game in teams.season(teams=CLUBS)]
    return [
        tennis.write_results(folder / "atp_matches.csv", last_year + last_week),
        teams.football_data(
            folder / "E0.csv", ending(teams.season(teams=(*teams.TOWNS[:4], "Epworth City", "Epworth United")))
        ),
        teams.plain(folder / "nhl.csv", ending(hockey)),
    ]


class Clock:
    def __init__(self):
        self._origin, self._began = NOW, time.monotonic()

    def __call__(self):
        return self._origin + timedelta(seconds=time.monotonic() - self._began)

    def forward(self, gap):
        self._origin += gap


class Voice:
    """An adapter that says what the test tells it to."""

    patience = 60.0

    def __init__(self, name):
        self.name, self.line = name, None

    async def run(self, line):
        self.line = line
        await line.rest(3600)


def listing(home="Ashby", away="Corfe", sport="soccer", starts_at=NOW + HOUR, **more):
    league = {"soccer": "E0", "hockey": "NHL"}.get(sport, "Testville")
    return Listing(sport=sport, home=home, away=away, starts_at=starts_at, **{"league": league} | more)


class Bot:
    """Every order is matched in full."""

    def __init__(self, feeds, clock, desk):
        self.feeds, self.clock, self.desk, self.events = feeds, clock, desk, []

    async def follow(self, once=False):
        async with aclosing(
            self.feeds.events([bet.intent for bet in self.desk.bankroll.open.values()], once)
        ) as stream:
            async for event in stream:
                placed = len(self.desk.said(Intent))
                self.events.append(event)
                self.desk.see(event)
                for own in self.desk.said(Intent)[placed:]:
                    self.desk.see(
                        Fill(
                            happened_at=own.known_at,
                            known_at=own.known_at,
                            ref=own.ref,
                            matched=own.stake,
                            odds=own.odds,
                        )
                    )
                self.feeds.committed(event)

    def said(self, kind):
        found = [own for event in self.events for own in (event.quotes if isinstance(event, Coupon) else [event])]
        return [event for event in found if isinstance(event, kind)]

    def odds(self, book):
        return [(own.market, own.books[book]) for own in self.said(Quotes) if book in own.books]

    @property
    def result(self):
        return self.said(Result)[-1]

    @property
    def verdicts(self):
        return [bet.settlement and str(bet.settlement.verdict) for bet in self.desk.bankroll.bets.values()]

    async def until(self, condition):
        async with asyncio.timeout(240):  # the ratings may have to be compiled
            while not condition():
                if self.task.done():
                    self.task.result()
                await asyncio.sleep(0.003)

    async def say(self, source, *reports, **receipt):
        await self.voices[source].line.send(*reports, **receipt)
        await asyncio.sleep(0)  # the stream is drained in its next turn

    async def quote(self, source, listed, books=None, **more):
        books = books or (SOCCER if listed.sport == "soccer" else TWO_WAY)
        names = {2: (listed.home, listed.away), 3: (listed.home, DRAW, listed.away)}
        named = {book: dict(zip(names[len(odds)], odds, strict=True)) for book, odds in books.items()}
        await self.say(source, Prices(listing=listed, books=named, **{"confirmed_at": self.clock()} | more))


@asynccontextmanager
async def running(home, clock, feeds=None, after=None, rated=False, sports=SPORTS, adapters=()):
    """With no `feeds` it has two voices. `after` is the bot before a restart, whose bets it takes over."""
    voices = {} if feeds else {name: Voice(name) for name in ("one", "two")}
    adapters = [*(feeds.adapters(home) if feeds else voices.values()), *adapters]
    booked = [own.cause for own in after.desk.heard if hasattr(own, "cause")][1:] if after else ()
    live = LiveFeeds(home, sports, adapters, rated, clock, Backoff(first=0.005, longest=5), look_seconds=0.01)
    bot = Bot(live, clock, Desk(*booked, strategy="price-only"))
    bot.voices, bot.task = voices, asyncio.create_task(bot.follow())
    try:
        await bot.until(lambda: all(voice.line for voice in voices.values()))
        yield bot
    finally:
        bot.task.cancel()
        await asyncio.gather(bot.task, return_exceptions=True)
