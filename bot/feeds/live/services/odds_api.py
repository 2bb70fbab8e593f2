"""The Odds API: bookmakers' prices, and soccer and hockey scores."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from math import ceil, inf
from pathlib import Path
from statistics import median
from typing import Any

from msgspec import Struct

from bot.clock import utc_now
from bot.feeds.live.adapter import FeedError, Line
from bot.feeds.live.http import LONG_WAIT, Poller, Reply, each, number
from bot.feeds.live.leagues import LEAGUES, division_of, keys_at
from bot.feeds.live.matches import DAY, HOUR, is_tennis
from bot.feeds.live.reports import DRAW, Listing, Prices, Score
from bot.feeds.live.services.credits import Budget, calls_a_day, polls_apart
from bot.feeds.live.settings import OddsApi
from strategies.prices import is_price, proportional
from strategies.quotes import Depth

# In polls: between looks at the free lists, from a start to the first look for its score, and between those.
LISTS, FULL_TIME, SCORES = 10, 110, 30
SCORES_COST, SCORES_DAYS = 2, 3
JUMP = 0.12  # in a player's chance. A lost set moves it twice as far, and news before play seldom as much
JUMP_WITHIN, JUMP_BEFORE = 1.5 * HOUR, 6 * HOUR
SPENT = "The Odds API's credits for this month are spent"
LOW = "The Odds API has under a tenth of this month's credits left, so its prices come less often"

_BOOKS = {"onexbet": "1xbet", "betfair_sb": "betfairsportsbook", "betfair_ex": "betfair", "betfair_ex_au": "betfair"}


class Sport(Struct):
    key: str
    title: str = ""
    has_outrights: bool = False


class Outcome(Struct):
    name: str
    price: Any = None


class Market(Struct):
    key: str
    last_update: datetime
    outcomes: list[Outcome]


class Bookmaker(Struct):
    key: str
    markets: list[Any]


class Goals(Struct):
    name: str
    score: int


class Game(Struct):
    id: str
    commence_time: datetime
    home_team: str
    away_team: str
    bookmakers: list[Any] = []
    completed: bool = False
    scores: list[Goals] | None = None


@dataclass
class League:
    key: str
    sport: str
    name: str
    starts: list[datetime] = field(default_factory=list)
    asked: dict[str, datetime] = field(default_factory=dict)  # when each route was last called
    quoted: dict[str, dict[str, datetime]] = field(default_factory=dict)  # by game and book
    chances: dict[str, list[tuple[datetime, float]]] = field(default_factory=dict)  # of one player, by game

    def listing(self, game: Game) -> Listing:
        home, away = game.home_team, game.away_team
        return Listing(
            sport=self.sport, home=home, away=away, starts_at=game.commence_time, key=game.id, league=self.name
        )


class Feed(Poller[OddsApi]):
    name, secret, key_parameter, calls_a_second = "odds-api", "ODDS_API_KEY", "apiKey", 20.0

    def __init__(self, settings: OddsApi, home: Path) -> None:
        super().__init__(settings, home)
        self._budget = Budget(home, settings.monthly_credits)
        self._url = f"{settings.url.rstrip('/')}/v4/sports"
        self._cost = ceil(len(settings.bookmakers) / 10) or len(settings.regions)
        own = tuple(league for league in settings.leagues if not league.startswith("soccer_"))
        self._soccer = {f"soccer_{key}": division for key, division in keys_at("odds_api", own).items()}
        self._soccer |= {league: league for league in settings.leagues if league not in own}
        self._leagues: dict[str, League] = {}
        self._listed_at: datetime | None = None
        self._charged: float | None = None
        self._warning = ""

    async def probe(self) -> str:
        await self.fetch(self._url, list)
        if (left := self._budget.left(utc_now())) < self._cost:
            raise FeedError(f"{SPENT}. They return on the 1st")
        return f"{left:,.0f} credits left this month"

    def inspect(self, reply: Reply) -> None:
        self._charged = number(reply.headers, "x-requests-last") if reply.status == 200 else 0
        if (offered := number(reply.headers, "x-requests-remaining")) is not None:
            self._budget.offered = offered
        if isinstance(reply.body, dict) and reply.body.get("error_code") == "OUT_OF_USAGE_CREDITS":
            self._budget.offered = 0
            raise FeedError(SPENT, LONG_WAIT)

    async def poll(self, line: Line) -> None:
        now, settings, budget = line.now(), self.settings, self._budget
        if self._is_due(self._listed_at, LISTS, now):
            await self._list(line)
            self._listed_at = now
        wanted = self._cost * calls_a_day((own.starts for own in self._leagues.values()), settings.poll_seconds, now)
        stretch = budget.stretch(wanted, now)
        for league in self._leagues.values():  # results first, since open bets wait on them
            due = self._is_due(league.asked.get("scores"), SCORES * min(stretch, 12), now)
            if settings.scores and due and self._is_awaited(league, line) and budget.allows(SCORES_COST, now):
                games = await self._buy(league, "scores", SCORES_COST, line, daysFrom=SCORES_DAYS)
                await line.send(*(score for game in games if (score := _score(game, league))))
        where = "bookmakers" if settings.bookmakers else "regions"
        for league in sorted(self._leagues.values(), key=lambda own: polls_apart(own.starts, now)):
            due = self._is_due(league.asked.get("odds"), polls_apart(league.starts, now) * stretch, now)
            if due and budget.allows(self._cost, now):
                query = {where: ",".join(getattr(settings, where)), "markets": "h2h", "oddsFormat": "decimal"}
                await line.send(*_prices(await self._buy(league, "odds", self._cost, line, **query), league, line))
        left, warned = budget.left(now), self._warning
        line.health.note = f"{left:,.0f} credits left"
        self._warning = (
            f"{SPENT}, so it gives no prices until the 1st"
            if left < self._cost
            else LOW * (left < settings.monthly_credits / 10)
        )
        if self._warning not in ("", warned):
            line.alert(self._warning)

    def _is_due(self, last: datetime | None, polls: float, now: datetime) -> bool:
        return polls < inf and (
            last is None or abs(now - last).total_seconds() >= (polls - 0.5) * self.settings.poll_seconds
        )

    def _is_awaited(self, league: League, line: Line) -> bool:
        """Its scores do not mark a retirement, so they settle no tennis."""
        now = line.now()
        return not is_tennis(league.sport) and any(
            listing.sport == league.sport
            and (league.sport == "hockey" or division_of(listing.league) == division_of(league.name))
            and FULL_TIME * self.settings.poll_seconds <= (now - listing.starts_at).total_seconds()
            and now - listing.starts_at < SCORES_DAYS * DAY
            for listing in line.awaited()
        )

    async def _list(self, line: Line) -> None:
        """What is in season and when it starts, which costs nothing. Tennis has a key for each tournament."""
        found = {}
        for own in each(await self.fetch(self._url, list), Sport, line):
            tour = re.fullmatch(r"tennis_(atp|wta)_\w+", own.key)
            sport = (
                tour[1] if tour else "soccer" if own.key in self._soccer else "hockey" * (own.key == "icehockey_nhl")
            )
            if sport in line.sports and not own.has_outrights:
                found[own.key] = self._leagues.get(own.key) or League(
                    own.key, sport, self._soccer.get(own.key, own.title)
                )
        self._leagues = found
        for league in found.values():
            games = list(each(await self.fetch(f"{self._url}/{league.key}/events", list), Game, line))
            league.starts = sorted(game.commence_time for game in games if game.commence_time.tzinfo)
            await line.send(*map(league.listing, games))

    async def _buy(self, league: League, route: str, cost: int, line: Line, **query: Any) -> list[Game]:
        now, self._charged = line.now(), None
        self._budget.charge(cost, now)
        try:
            games = await self.fetch(f"{self._url}/{league.key}/{route}", list, **query)
        finally:
            if self._charged not in (None, cost):
                self._budget.charge((self._charged or 0) - cost, now)
            if self._charged != 0:  # one that may have been paid for is not repeated early
                league.asked[route] = now
        league.asked[route] = now
        return [game for game in each(games, Game, line) if game.commence_time.tzinfo]


def _prices(games: list[Game], league: League, line: Line) -> Iterator[Prices]:
    """One for each book, since each has its own time."""
    now, before, league.quoted = line.now(), league.quoted, {}
    league.chances = {game.id: league.chances.get(game.id, []) for game in games}
    for game in games:
        listing, offers = league.listing(game), _offers(game, line)
        books = {book: _odds(markets["h2h"]) for book, markets in offers.items()}
        if game.commence_time <= now:
            # A tennis match may only be late, and come back with a new start.
            books, in_play = {}, not is_tennis(league.sport)
        else:
            in_play = is_tennis(league.sport) and _has_jumped(game, books, league.chances[game.id], now)
        if in_play:
            yield Prices(listing=listing, confirmed_at=now, books={}, in_play=True)
            continue
        quoted = league.quoted[game.id] = {
            book: min(own.last_update for own in offers[book].values()) for book in books
        }
        for book, odds in books.items():
            lays = _odds(offers[book]["h2h_lay"]) if "h2h_lay" in offers[book] else {}
            depth = {book: Depth({name: price for name, price in lays.items() if is_price(price)})} if lays else {}
            yield Prices(listing=listing, confirmed_at=quoted[book], books={book: odds}, depth=depth)
        for book, moment in before.get(game.id, {}).items():
            if book not in quoted:
                yield Prices(listing=listing, confirmed_at=moment, books={}, suspended=(book,))


def _offers(game: Game, line: Line) -> dict[str, dict[str, Market]]:
    offers: dict[str, dict[str, Market]] = {}
    for own in sorted(each(game.bookmakers, Bookmaker, line), key=lambda own: own.key):
        markets = {market.key: market for market in each(own.markets, Market, line) if market.last_update.tzinfo}
        short = re.sub(r"_(eu|uk)$", "", own.key)
        book = _BOOKS.get(short, short)
        if "h2h" in markets and not (book == "betfair" and book in offers):  # one exchange in every region
            offers[own.key if book in offers else book] = markets
    return offers


def _odds(market: Market) -> dict[str, float]:
    return {DRAW if own.name == "Draw" else own.name: own.price for own in market.outcomes}


def _has_jumped(
    game: Game, books: dict[str, dict[str, float]], past: list[tuple[datetime, float]], now: datetime
) -> bool:
    """A tennis match can start early, which the service does not flag. Only its prices show it."""
    sound = [
        odds
        for odds in books.values()
        if odds.keys() == {game.home_team, game.away_team} and all(map(is_price, odds.values()))
    ]
    if not sound:
        return False
    chance = median(proportional(odds)[min(odds)] for odds in sound)
    past[:] = [reading for reading in past[:-1] if now - reading[0] <= JUMP_WITHIN] + past[-1:]
    jumped = any(abs(chance - earlier) >= JUMP for _, earlier in past)
    past.append((now, chance))
    return jumped and game.commence_time - now <= JUMP_BEFORE


def _score(game: Game, league: League) -> Score | None:
    """A score here includes any extra time, and does not say so."""
    if not (game.completed and game.scores):
        return None
    listing, goals = league.listing(game), {own.name: own.score for own in game.scores}
    if league.sport == "soccer":
        known = LEAGUES.get(division_of(league.name))
        return (
            Score(listing=listing, goals=goals) if known and game.commence_time.month not in known.play_offs else None
        )
    if not (margin := max(goals.values()) - min(goals.values())):
        return None
    # Overtime is won by one goal, so only a wider margin tells who led after regulation.
    return Score(listing=listing, winner=max(goals, key=goals.__getitem__), goals=goals if margin > 1 else {})
