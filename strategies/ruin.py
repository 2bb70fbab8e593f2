"""Where a run of bets can take a bankroll, by simulation."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct

from models.scoring import Floats
from strategies.bets import Bet
from strategies.books import Terms
from strategies.events import Side

DRAWS_AT_ONCE = 500_000  # which keeps memory flat


class Wagers(Struct, frozen=True):
    """Bets as even terms of risk and reward, so that a lay is a back of the other side."""

    p: Floats  # of winning, as staked on
    asked: Floats  # net decimal odds, as staked on
    paid: Floats  # net decimal odds, as matched
    close_p: Floats  # of winning, by the closing price; NaN without one

    @classmethod
    def of(cls, bets: Sequence[Bet], terms_at: Callable[[str], Terms]) -> "Wagers":
        rows = [(bet.intent.p, bet.close_p or np.nan, bet.intent.odds, bet.odds) for bet in bets]
        table, laid = np.array(rows).T, np.array([bet.intent.side is Side.LAY for bet in bets])
        kept = 1 - np.array([terms_at(bet.intent.book).commission for bet in bets])
        p, close_p = np.where(laid, 1 - table[:2], table[:2])
        asked, paid = 1 + kept * np.where(laid, 1 / (table[2:] - 1), table[2:] - 1)
        return cls(p, asked, paid, close_p)

    @classmethod
    def alike(cls, odds: float, edge: float) -> "Wagers":
        return cls(*np.array([[(1 + edge) / odds], [odds], [odds], [np.nan]]))

    @property
    def kelly(self) -> Floats:
        return np.maximum(self.p * self.asked - 1, 0) / (self.asked - 1)

    def chances(self, real: float) -> Floats:
        """Of winning, if only the share `real` of each edge is there."""
        return real * self.p + (1 - real) / self.asked

    def edge(self, truth: Floats) -> float:
        """The expected return on Kelly stakes, over the bets whose true chance is known."""
        known = ~np.isnan(truth)
        return float(np.average((truth * self.paid - 1)[known], weights=self.kelly[known] + 1e-12))


class Spread(Struct):
    """Final bankrolls as multiples of the opening one, and shares of all paths."""

    fraction: float
    low: float  # one path in twenty ends below
    median: float
    high: float  # one in twenty ends above
    ends_down: float
    halves: float  # at any time
    ruined: float


def simulate(
    wagers: Wagers,
    truth: Floats,
    fractions: Sequence[float],
    *,
    bets: int,
    paths: int,
    ruin: float,
    cap: float = 1.0,
    seed: int = 0,
) -> list[Spread]:
    """Each path draws its bets from `wagers`, and stakes on them one after another. A ruined path stops.

    Stakes follow the chances staked on, and outcomes the `truth`. Every fraction meets the same luck.
    """
    random, known = np.random.default_rng(seed), np.flatnonzero(~np.isnan(truth))
    shares = [np.minimum(fraction * wagers.kelly, min(cap, 1 - 1e-9)) for fraction in fractions]
    steps = [np.stack([np.log1p(-share), np.log1p(share * (wagers.paid - 1))], axis=1).ravel() for share in shares]
    ends, lows = np.empty((2, len(fractions), paths))
    for first in range(0, paths, at_once := max(DRAWS_AT_ONCE // bets, 1)):
        drawn = known[random.integers(len(known), size=(min(at_once, paths - first), bets))]
        outcomes = 2 * drawn + (random.random(drawn.shape) < truth[drawn])
        for place, step in enumerate(steps):
            growth = step[outcomes].cumsum(axis=1)
            lows[place, first : first + at_once] = growth.min(axis=1)
            fallen = growth <= np.log(ruin)
            last = np.where(fallen.any(axis=1), fallen.argmax(axis=1), -1)
            ends[place, first : first + at_once] = growth[np.arange(len(growth)), last]
    return [
        Spread(
            fraction,
            *np.exp(np.minimum(np.quantile(end, [0.05, 0.5, 0.95]), 700)).tolist(),
            *(float(share.mean()) for share in (end < 0, low <= np.log(0.5), low <= np.log(ruin))),
        )
        for fraction, end, low in zip(fractions, ends, lows, strict=True)
    ]
