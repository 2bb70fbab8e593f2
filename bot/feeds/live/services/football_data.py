"""football-data.org: soccer's schedule, and its results after 90 minutes."""

from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import Struct

from bot.feeds.live.adapter import FeedError, Line
from bot.feeds.live.http import LONG_WAIT, Diary, Poller, Reply, each, number
from bot.feeds.live.leagues import keys_at
from bot.feeds.live.matches import DAY
from bot.feeds.live.reports import Listing, Prices, Report, Score
from bot.feeds.live.settings import FootballData
from models.events import Status

_VOID = {"CANCELLED": Status.ABANDONED, "AWARDED": Status.WALKOVER}


class Team(Struct):
    name: str | None = None  # until a cup's earlier round is played


class Goals(Struct, frozen=True):
    home: int | None = None
    away: int | None = None


class Scoreline(Struct, frozen=True, rename="camel"):
    duration: str | None = None
    full_time: Goals = Goals()  # with extra time and any shootout
    regular_time: Goals = Goals()
    half_time: Goals = Goals()


class Game(Struct, rename="camel"):
    id: int
    utc_date: datetime
    status: str
    home_team: Team
    away_team: Team
    score: Scoreline = Scoreline()


class Games(Struct):
    matches: list[Any]


class Feed(Poller[FootballData]):
    name, secret, key_header = "football-data", "FOOTBALL_DATA_KEY", "X-Auth-Token"

    def __init__(self, settings: FootballData, home: Path) -> None:
        super().__init__(settings, home)
        self.calls_a_second = settings.calls_a_minute / 60
        self._url, self._diary = f"{settings.url.rstrip('/')}/competitions", Diary(ahead=8, span=60)
        self._leagues = keys_at("football_data", settings.leagues)

    async def probe(self) -> str:
        for code in list(self._leagues)[:1]:
            await self.fetch(f"{self._url}/{code}", dict)
        return "the key is accepted"

    def inspect(self, reply: Reply) -> None:
        if reply.status == 429 or number(reply.headers, "X-Requests-Available-Minute") == 0:
            self.pause(min(number(reply.headers, "X-RequestCounter-Reset") or 60, 60))

    async def poll(self, line: Line) -> None:
        now, refusal = line.now(), None
        for code, division in self._leagues.items() if "soccer" in line.sports else ():
            try:
                for first, last in self._diary.ranges(line, ["soccer"]):
                    found = await self.fetch(
                        f"{self._url}/{code}/matches", Games, dateFrom=str(first), dateTo=str(last + DAY)
                    )
                    games = each(found.matches, Game, line)
                    await line.send(*(report for game in games if (report := _report(game, division, line))))
            except FeedError as error:  # a league outside the user's plan must not cost the others
                if error.wait < LONG_WAIT:
                    raise
                refusal = FeedError(f"{division}: {error}", error.wait)
        if refusal:
            raise refusal
        self._diary.polled(now)


def _report(game: Game, division: str, line: Line) -> Report | None:
    home, away, score = game.home_team.name, game.away_team.name, game.score
    if not (home and away):
        return None
    rough = game.status in ("SCHEDULED", "POSTPONED", *_VOID)
    listing = Listing(
        sport="soccer", home=home, away=away, starts_at=game.utc_date, key=str(game.id), league=division, rough=rough
    )
    if game.status in _VOID:
        return Score(listing=listing, status=_VOID[game.status])
    if game.status in ("IN_PLAY", "PAUSED", "EXTRA_TIME", "PENALTY_SHOOTOUT", "SUSPENDED"):
        return Prices(listing=listing, confirmed_at=line.now(), books={}, in_play=True)
    if game.status != "FINISHED":
        return listing
    goals, half = score.full_time if score.duration == "REGULAR" else score.regular_time, score.half_time
    if goals.home is None or goals.away is None:
        line.reject("no score after 90 minutes", game)
        return None
    play = (
        {}
        if half.home is None or half.away is None
        else {"half_time": {home: float(half.home), away: float(half.away)}}
    )
    return Score(listing=listing, goals={home: goals.home, away: goals.away}, play=play)
