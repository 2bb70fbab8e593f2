"""When each match opens, starts and is known. Only who played, where and in which round is used, never who won."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bot.history.tennis.players import appearances
from bot.history.tennis.rounds import ROUND_ROBIN, usual_days

SECONDS = 86_400

Numbers = NDArray[np.int64]
Steps = tuple[Numbers, Numbers]  # rows of earlier matches, and of the later ones that must follow them


def moments(matches: pd.DataFrame) -> pd.DataFrame:
    """`day`, `opens_at`, `starts_at` and `known_at` for rows numbered from 0, whose own `day` may be unknown."""
    matches = matches.assign(usual=usual_days(matches))
    rounds, tournaments = _steps(matches)
    day = _days(matches, rounds, tournaments)
    opens, known = _hours(day, rounds)

    def moment(seconds: Numbers) -> "pd.Series[pd.Timestamp]":
        return pd.Series((day * SECONDS + seconds).astype("datetime64[s]").astype("datetime64[us]"))

    times = {"opens_at": opens, "starts_at": (opens + known + 1) // 2, "known_at": known}
    return pd.DataFrame(
        {"day": moment(0 * day), **{name: moment(at).dt.tz_localize("UTC") for name, at in times.items()}}
    )


def _steps(matches: pd.DataFrame) -> tuple[Steps, Steps]:
    """From a player's round to their later ones, and from each of their matches to the next in any tournament."""
    seen = appearances(matches, ["player"], ["event", "start", "usual", "stage"])
    seen = seen.assign(**{column: pd.factorize(seen[column], sort=True)[0] for column in ("player", "event")})
    runs = seen[["player", "event", "stage", "row"]]
    both = runs.merge(runs, on=["player", "event"], suffixes=("", "_later")).query("stage < stage_later")
    career = seen.sort_values(["player", "start", "usual", "stage", "event", "row"])
    rows, same_player = career["row"].to_numpy(), np.diff(career["player"]) == 0
    return (both["row"].to_numpy(), both["row_later"].to_numpy()), (rows[:-1][same_player], rows[1:][same_player])


def _days(matches: pd.DataFrame, rounds: Steps, tournaments: Steps) -> Numbers:
    guessed = matches["day"].isna().to_numpy()
    day = matches["day"].fillna(matches["usual"]).to_numpy("datetime64[D]").astype(np.int64)
    # Round-robin matches of unknown order share a day, so that none sees another.
    robin = np.flatnonzero(matches["stage"] == ROUND_ROBIN)
    pool = matches.iloc[robin].groupby(["start", "usual"]).ngroup().to_numpy()
    loose = guessed[robin]

    def delay(rest: int) -> None:
        for (earlier, later), gap in ((rounds, rest), (tournaments, 0)):
            np.maximum.at(day, later[guessed[later]], day[earlier[guessed[later]]] + gap)
        day[robin[loose]] = pd.Series(day[robin]).groupby(pool).transform("max")[loose]

    def advance(rest: int) -> None:
        earlier, later = rounds
        np.minimum.at(day, earlier[guessed[earlier]], day[later[guessed[earlier]]] - rest)
        day[robin[loose]] = pd.Series(day[robin[loose]]).groupby(pool[loose]).transform("min")

    # First a day's rest between rounds, then the order alone where there is no room for that.
    for rest in (1, 0):
        _settle(day, partial(delay, rest))
        _settle(day, partial(advance, rest))
    # Where a file's own days contradict the rounds, waiting is the safe way out.
    _settle(day, lambda: np.maximum.at(day, rounds[1], day[rounds[0]]))
    return day


def _hours(day: Numbers, rounds: Steps) -> tuple[Numbers, Numbers]:
    """Seconds into the day. A round that is followed by another that day takes half of what is left of it."""
    earlier, later = (rows[day[rounds[0]] == day[rounds[1]]] for rows in rounds)
    turn = np.zeros_like(day)
    _settle(turn, lambda: np.maximum.at(turn, later, turn[earlier] + 1))
    known = np.full_like(day, SECONDS - 1)
    known[earlier] -= SECONDS >> (turn[earlier] + 1)
    return SECONDS - (SECONDS >> turn), known


def _settle(values: Numbers, adjust: Callable[[], object]) -> None:
    """Adjusts until nothing moves. Every step leads to a later round or tournament, so that must come."""
    before = values - 1
    while (before != values).any():
        before = values.copy()
        adjust()
