"""What a tennis fixture and result say beyond the common fields.

A pair holds `a`'s value, then `b`'s, and NaN stands for unknown. `History.matches` has a column for each field of
`Billing` and `Play`, and two for a pair: `rank_a` and `rank_b`.
"""

from enum import IntEnum
from math import nan

from msgspec import Struct, structs

from models.errors import UserError
from models.events import UNKNOWN, Fixture, Pair, Result


class Surface(IntEnum):
    HARD = 0
    CLAY = 1
    GRASS = 2
    CARPET = 3

    @classmethod
    def named(cls, text: str) -> "Surface":
        if text.strip().upper() not in cls.__members__:
            raise UserError(f"{text!r} is not a surface. Choose from: {', '.join(cls.__members__).lower()}.")
        return cls[text.strip().upper()]


class Level(IntEnum):
    ITF = 0  # Futures and the women's ITF circuit
    CHALLENGER = 1  # and WTA 125
    TEAM = 2  # Davis Cup and Billie Jean King Cup
    TOUR = 3
    MASTERS = 4  # and the top WTA tiers, season finals and the Olympics
    SLAM = 5


class Entry(IntEnum):
    DIRECT = 0  # or unknown
    QUALIFIER = 1
    LUCKY_LOSER = 2
    WILD_CARD = 3
    PROTECTED = 4


class Billing(Struct, frozen=True, kw_only=True):
    """What is known before play."""

    tournament: str = ""  # its place or name, the same from year to year
    surface: Surface = Surface.HARD
    indoor: float = nan  # 1 or 0
    level: Level = Level.TOUR
    qualifying: bool = False
    round: int = 0  # main draw: players left (2 is the final, 0 a round robin or unknown); qualifying: 1, 2, 3
    best_of: int = 3
    entry: tuple[Entry, Entry] = (Entry.DIRECT, Entry.DIRECT)
    country: tuple[str, str] = ("", "")
    rank: Pair = UNKNOWN
    rank_points: Pair = UNKNOWN
    age: Pair = UNKNOWN
    height: Pair = UNKNOWN  # cm
    left_handed: Pair = UNKNOWN  # 1 or 0


class Play(Struct, frozen=True, kw_only=True):
    """What is known afterwards. Counts are those of the player's own serve or strokes."""

    close: float = nan  # the market's last probability that `a` wins
    minutes: float = nan
    sets: Pair = UNKNOWN  # completed sets won
    games: Pair = UNKNOWN  # a match tiebreak counts as one game
    aces: Pair = UNKNOWN
    double_faults: Pair = UNKNOWN
    serve_points: Pair = UNKNOWN
    first_in: Pair = UNKNOWN
    first_won: Pair = UNKNOWN
    second_won: Pair = UNKNOWN
    serve_games: Pair = UNKNOWN
    breaks_saved: Pair = UNKNOWN
    breaks_faced: Pair = UNKNOWN
    # The public files lack the rest.
    unforced_errors: Pair = UNKNOWN
    winners: Pair = UNKNOWN
    net_approaches: Pair = UNKNOWN
    net_won: Pair = UNKNOWN
    first_speed: Pair = UNKNOWN  # mean km/h
    second_speed: Pair = UNKNOWN


class TennisFixture(Fixture, frozen=True, kw_only=True):
    billing: Billing = Billing()

    def swapped(self) -> "TennisFixture":
        pairs = {name: value[::-1] for name, value in structs.asdict(self.billing).items() if isinstance(value, tuple)}
        sides = {"a": self.b, "b": self.a, "a_name": self.b_name, "b_name": self.a_name}
        return structs.replace(self, **sides, billing=structs.replace(self.billing, **pairs))


class TennisResult(Result, frozen=True, kw_only=True):
    billing: Billing = Billing()
    play: Play = Play()
