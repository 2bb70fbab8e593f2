"""The NHL's own API: the schedule, and results for both regulation and the moneyline."""

from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from bot.clock import utc_now
from bot.feeds.live.adapter import Line
from bot.feeds.live.http import Diary, Poller, each
from bot.feeds.live.reports import Listing, Prices, Report, Score
from bot.feeds.live.settings import Nhl
from models.events import Status

COUNTED = (2, 3)  # the regular season and the play-offs

# A town is not enough for New York, and older replies have no other name.
_TEAMS = """
ANA Anaheim Ducks, ARI Arizona Coyotes, BOS Boston Bruins, BUF Buffalo Sabres, CAR Carolina Hurricanes,
CBJ Columbus Blue Jackets, CGY Calgary Flames, CHI Chicago Blackhawks, COL Colorado Avalanche, DAL Dallas Stars,
DET Detroit Red Wings, EDM Edmonton Oilers, FLA Florida Panthers, LAK Los Angeles Kings, MIN Minnesota Wild,
MTL Montreal Canadiens, NJD New Jersey Devils, NSH Nashville Predators, NYI New York Islanders, NYR New York Rangers,
OTT Ottawa Senators, PHI Philadelphia Flyers, PIT Pittsburgh Penguins, SEA Seattle Kraken, SJS San Jose Sharks,
STL St. Louis Blues, TBL Tampa Bay Lightning, TOR Toronto Maple Leafs, UTA Utah Mammoth, VAN Vancouver Canucks,
VGK Vegas Golden Knights, WPG Winnipeg Jets, WSH Washington Capitals
"""
TEAMS = dict(team.strip().split(" ", 1) for team in _TEAMS.split(","))


class Text(Struct, frozen=True):
    default: str = ""


class Team(Struct, rename="camel"):
    abbrev: str
    place_name: Text = Text()
    common_name: Text = Text()
    score: int | None = None

    @property
    def name(self) -> str:
        return TEAMS.get(self.abbrev) or f"{self.place_name.default} {self.common_name.default}".strip()


class Outcome(Struct, frozen=True, rename="camel"):
    last_period_type: str = ""


class Game(Struct, rename="camel"):
    id: int
    game_type: int
    game_state: str
    home_team: Team
    away_team: Team
    start: datetime = field(name="startTimeUTC")
    game_schedule_state: str = "OK"
    neutral_site: bool = False
    game_outcome: Outcome = Outcome()


class Day(Struct):
    games: list[Any]


class Week(Struct, rename="camel"):
    game_week: list[Day]


class Feed(Poller[Nhl]):
    name = "nhl"

    def __init__(self, settings: Nhl, home: Path) -> None:
        super().__init__(settings, home)
        self._url, self._diary = f"{settings.url.rstrip('/')}/schedule", Diary(ahead=3, span=7)

    async def probe(self) -> str:
        week = await self.fetch(f"{self._url}/{utc_now():%Y-%m-%d}", Week)
        return f"{sum(len(day.games) for day in week.game_week)} games this week"

    async def poll(self, line: Line) -> None:
        now = line.now()
        for first, _ in self._diary.ranges(line, ["hockey"]) if "hockey" in line.sports else ():
            week = await self.fetch(f"{self._url}/{first}", Week)
            games = each((game for day in week.game_week for game in day.games), Game, line)
            await line.send(*(report for game in games if (report := _report(game, line))))
        self._diary.polled(now)


def _report(game: Game, line: Line) -> Report | None:
    home, away, plan = game.home_team, game.away_team, game.game_schedule_state
    if game.game_type not in COUNTED:
        return None
    listing = Listing(
        sport="hockey",
        home=home.name,
        away=away.name,
        starts_at=game.start,
        key=str(game.id),
        league="NHL",
        rough=plan != "OK",
        details={"neutral": "yes"} if game.neutral_site else {},
    )
    if plan == "CNCL":
        return Score(listing=listing, status=Status.ABANDONED)
    if game.game_state in ("LIVE", "CRIT", "OVER"):
        return Prices(listing=listing, confirmed_at=line.now(), books={}, in_play=True)
    if game.game_state not in ("FINAL", "OFF"):
        return listing
    ending = game.game_outcome.last_period_type
    if home.score is None or away.score is None or home.score == away.score or ending not in ("REG", "OT", "SO"):
        line.reject("impossible score", game)
        return None
    # The winner of overtime or a shootout is given one more goal, so the loser's are both sides' in regulation.
    final = {home.name: home.score, away.name: away.score}
    goals = final if ending == "REG" else dict.fromkeys(final, min(final.values()))
    return Score(listing=listing, winner=max(final, key=final.__getitem__), goals=goals)
