"""What a soccer or hockey fixture and result say beyond the common fields.

`a` is the home side. A pair holds its value, then `b`'s, and NaN stands for unknown. `History.matches` has a column
for each field of `Billing` and `Play`, and two for a pair: `goals_a` and `goals_b`. Its `result` counts overtime.
"""

from math import nan

from msgspec import Struct

from models.events import UNKNOWN, Fixture, Market, Pair, Result

NINETY_MINUTES = Market("90 minutes", ("a", "draw", "b"))
MONEYLINE = Market("moneyline", ("a", "b"))  # with overtime and the shootout
REGULATION = Market("regulation", ("a", "draw", "b"))

MARKETS = {"soccer": (NINETY_MINUTES,), "hockey": (MONEYLINE, REGULATION)}
ZONES = {"soccer": "Europe/London", "hockey": "America/New_York"}  # where the files' days begin


class Billing(Struct, frozen=True, kw_only=True):
    """What is known before play."""

    division: str = ""  # the same whichever file the match came from, which `league` need not be
    country: str = ""  # shared by the divisions that teams move between
    tier: int = 1
    neutral: bool = False
    # From the schedule, which is known before last night's result is.
    rest: Pair = UNKNOWN  # days since each side's previous match
    travelled: Pair = UNKNOWN  # 1 if that was away, else 0


class Play(Struct, frozen=True, kw_only=True):
    """What is known afterwards. Probabilities are the market's, de-vigged, and its last unless named otherwise."""

    goals: Pair = UNKNOWN  # in 90 minutes or regulation
    half_time: Pair = UNKNOWN
    shots: Pair = UNKNOWN
    on_target: Pair = UNKNOWN
    corners: Pair = UNKNOWN
    red_cards: Pair = UNKNOWN
    opening: Pair = UNKNOWN  # as `close`, from the sharp book's earlier price
    close: Pair = UNKNOWN  # that each side wins; what they leave is the draw's
    close_is_sharp: bool = False  # Pinnacle's at the start of play, rather than an earlier or a softer price
    goal_line: float = nan
    over: float = nan  # that there are more goals than `goal_line`
    handicap: float = nan  # added to `a`'s goals
    cover: float = nan  # that `a` then wins


class TeamFixture(Fixture, frozen=True, kw_only=True):
    billing: Billing = Billing()


class TeamResult(Result, frozen=True, kw_only=True):
    billing: Billing = Billing()
    play: Play = Play()
