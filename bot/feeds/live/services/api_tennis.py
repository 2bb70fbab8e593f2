"""api-tennis.com: the order of play, who is on court, and results with their serve statistics."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any

from msgspec import Struct

from bot.feeds.live.adapter import FeedError, Line
from bot.feeds.live.http import LONG_WAIT, Diary, Poller, Reply, each
from bot.feeds.live.reports import Listing, Prices, Report, Score
from bot.feeds.live.settings import ApiTennis
from models.events import Status

_TOURS = {
    "atp singles": "atp",
    "challenger men singles": "atp",
    "wta singles": "wta",
    "challenger women singles": "wta",
}
_ENDINGS = {"finished": Status.COMPLETED, "retired": Status.RETIRED, "walkover": Status.WALKOVER}
_ENDINGS |= {"cancelled": Status.ABANDONED}
_ROUNDS = {"final": "2", "semi-finals": "4", "quarter-finals": "8"} | {
    f"1/{n}-finals": str(2 * n) for n in (8, 16, 32, 64)
}
# The fields of `Play` that a statistic's value, its count won and its total give.
_STATISTICS = {
    "aces": ("aces", "", ""),
    "double faults": ("double_faults", "", ""),
    "1st serve points won": ("", "first_won", "first_in"),
    "2nd serve points won": ("", "second_won", "second_points"),
    "break points saved": ("", "breaks_saved", "breaks_faced"),
    "service games won": ("", "", "serve_games"),
}


class Answer(Struct):
    success: int
    result: list[Any] | None = None  # left out when there are none


class Kind(Struct):
    event_type_key: int
    event_type_type: str


class Set(Struct):
    score_first: str | float
    score_second: str | float


class Statistic(Struct):
    player_key: int
    stat_period: str
    stat_name: str
    stat_value: Any = None
    stat_won: Any = None
    stat_total: Any = None


class Game(Struct):
    event_key: int
    event_date: date
    event_first_player: str
    event_second_player: str
    event_time: str | None = None
    first_player_key: int | None = None
    second_player_key: int | None = None
    event_status: str | None = None
    event_winner: str | None = None
    event_live: Any = None
    event_qualification: Any = None
    tournament_name: str | None = None
    tournament_round: str | None = None
    scores: list[Any] | None = None
    statistics: list[Any] | None = None

    @property
    def ending(self) -> Status | None:
        return _ENDINGS.get((self.event_status or "").casefold().replace(" ", ""))

    @property
    def players(self) -> tuple[str, str]:
        return self.event_first_player, self.event_second_player


class Feed(Poller[ApiTennis]):
    name, secret, key_parameter, calls_a_second = "api-tennis", "API_TENNIS_KEY", "APIkey", 20.0

    def __init__(self, settings: ApiTennis, home: Path) -> None:
        super().__init__(settings, home)
        self._url, self._diary = f"{settings.url.rstrip('/')}/", Diary(ahead=1, span=6)
        self._kinds: list[Kind] = []

    async def probe(self) -> str:
        await self.fetch(self._url, Answer, method="get_events")
        return "the key is accepted"

    def inspect(self, reply: Reply) -> None:
        """Its errors come with HTTP 200."""
        if isinstance(reply.body, dict) and str(reply.body.get("error")) == "1":
            with suppress(LookupError, TypeError):
                first = reply.body["result"][0]
                raise FeedError(f"error {first['cod']}: {first['msg']}. Check {self.secret} and your plan.", LONG_WAIT)
            raise FeedError("it answered with an error")

    async def poll(self, line: Line) -> None:
        now = line.now()
        if not self._kinds:
            kinds = each((await self.fetch(self._url, Answer, method="get_events")).result or (), Kind, line)
            self._kinds = [kind for kind in kinds if _TOURS.get(kind.event_type_type.casefold()) in line.sports]
        for first, last in self._diary.ranges(line, _TOURS.values()):
            reports = []
            for kind in self._kinds:
                query: dict[str, Any] = {"date_start": str(first), "date_stop": str(last), "timezone": "UTC"}
                answer = await self.fetch(
                    self._url, Answer, method="get_fixtures", event_type_key=kind.event_type_key, **query
                )
                games = list(each(answer.result or (), Game, line))
                meetings = Counter(frozenset(game.players) for game in games)
                # One that was cancelled and listed anew has only been moved.
                games = [
                    own for own in games if own.ending is not Status.ABANDONED or meetings[frozenset(own.players)] == 1
                ]
                reports += [report_of(game, kind.event_type_type.casefold(), line) for game in games]
            await line.send(*reports)
        self._diary.polled(now)


def report_of(game: Game, kind: str, line: Line) -> Report:
    (first, second), clock = game.players, re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", game.event_time or "")
    stage = _ROUNDS.get((game.tournament_round or "").rpartition(" - ")[2].casefold())
    listing = Listing(
        sport=_TOURS[kind],
        home=first,
        away=second,
        starts_at=datetime.combine(game.event_date, time(int(clock[1]), int(clock[2])) if clock else time(12), UTC),
        key=str(game.event_key),
        league=f"{game.tournament_name or ''}{' Challenger' * ('challenger' in kind)}",
        rough=not clock or game.ending is Status.ABANDONED,
        details={"qualifying": "yes"} if str(game.event_qualification) == "True" else {"round": stage} if stage else {},
    )
    if game.ending is None:
        playing = str(game.event_live) == "1" or (game.event_status or "").startswith(("Set", "Interrupted"))
        return Prices(listing=listing, confirmed_at=line.now(), books={}, in_play=True) if playing else listing
    winner = {"First Player": first, "Second Player": second}.get(game.event_winner or "", "")
    sets = [games for own in each(game.scores or (), Set, line) if (games := _games(own))]
    whole = [own for own in sets if max(own) >= 6 and (abs(own[0] - own[1]) >= 2 or {*own} == {6, 7})]
    play = _statistics(game, line)
    if sets:
        # A match tiebreak counts as one game.
        counted = [(int(a > b), int(b > a)) if max(a, b) >= 10 else (a, b) for a, b in sets]
        play["games"] = {name: sum(own[side] for own in counted) for side, name in enumerate(game.players)}
        play["sets"] = {name: sum(own[side] == max(own) for own in whole) for side, name in enumerate(game.players)}
    elif game.ending is Status.RETIRED:  # whether bets stand depends on the sets played
        line.reject("a retirement with no score", game.event_key)
        return listing
    return Score(listing=listing, status=game.ending, winner=winner, periods=len(whole), play=play)


def _games(score: Set) -> tuple[int, int] | None:
    """Tiebreak points follow a dot."""
    first, second = (str(own).partition(".")[0] for own in (score.score_first, score.score_second))
    return (int(first), int(second)) if re.fullmatch(r"\d\d? \d\d?", f"{first} {second}") else None


def _statistics(game: Game, line: Line) -> dict[str, dict[str, float]]:
    names = {game.first_player_key: game.event_first_player, game.second_player_key: game.event_second_player}
    play: dict[str, dict[str, float]] = defaultdict(dict)
    for own in each(game.statistics or (), Statistic, line):
        if own.stat_period == "match" and own.player_key in names:
            figures = (own.stat_value, own.stat_won, own.stat_total)
            for field, figure in zip(_STATISTICS.get(own.stat_name.casefold(), ()), figures, strict=False):
                if field and str(figure).isdecimal():
                    play[field][names[own.player_key]] = float(figure)
    second, first = play.pop("second_points", {}), play.get("first_in", {})
    return {**play, "serve_points": {name: first[name] + second[name] for name in first.keys() & second.keys()}}
