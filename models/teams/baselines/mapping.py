"""From ratings to chances, with a map that is refitted on earlier matches as time goes by."""

from collections.abc import Iterator

import numpy as np

from models.kernel import kernel
from models.logistic import chances, fit_logistic
from models.scoring import Floats, Ints
from models.teams.baselines.constants import Constants
from models.teams.baselines.games import Games, Records

LESSONS = 50_000  # a map is fitted on at most this many of the latest results
RIDGE = 10.0
DRAW_PRIOR = (1.0, 0.1, -0.15)  # for the division's log-odds of a draw, a constant, and the edge squared
YEAR, FIRST_JULY = 365.25, 181.0  # days
USUAL_WEIGHT, MEMORY = 300.0, 1500.0  # matches behind a division's first shares, and over which they fade


def refits(games: Games, asked: Ints) -> Iterator[tuple[Ints, Ints]]:
    """The places to fit on, and which of `asked` that fit serves. Each July, and whenever a short history doubles."""
    known, opens = games.rows["known"][games.played], games.rows["opens"][asked]
    by_july = known.searchsorted((opens - FIRST_JULY) // YEAR * YEAR + FIRST_JULY, side="right")
    by_now = known.searchsorted(opens, side="right").clip(max=LESSONS)
    doubled = np.where(by_now > 0, 2 ** np.log2(by_now.clip(1)).astype(int), 0)
    counts = np.maximum(by_july, doubled)
    for count in np.unique(counts):
        yield games.played[max(0, count - LESSONS) : count], np.flatnonzero(counts == count)


def shares(games: Games, constants: Constants) -> Floats:
    """How (a, draw, b) had lately been shared in each match's division."""
    return _shares(games.rows, games.steps, np.tile(np.array(constants.usual) * USUAL_WEIGHT, (games.divisions, 1)))


def to_chances(games: Games, asked: Ints, edges: Floats, constants: Constants, slope: float = 0.9) -> Floats:
    """Two logistic regressions: who wins if anyone does, and how likely a draw is between sides that far apart.

    `edges` has a row per game, with columns that favour `a`. Until there are results, each counts `slope` in log-odds.
    """
    usual, won, at_home = shares(games, constants), games.rows["won"], games.rows["at_home"]
    x = np.column_stack([at_home * np.log(usual[:, 0] / usual[:, 2]), at_home, edges])
    drawn, prior = np.log(usual[:, 1] / (1 - usual[:, 1])), np.array([1, 0] + [slope] * (x.shape[1] - 2))

    def closeness(places: Ints, weights: Floats) -> Floats:
        return np.column_stack([drawn[places], np.ones(len(places)), (x[places] @ weights) ** 2])

    found = np.empty((len(asked), 3))
    for lessons, served in refits(games, asked):
        decided, places = lessons[won[lessons] != 1], asked[served]
        weights = _fit(x[decided], won[decided] == 0, prior)
        draw_weights = _fit(closeness(lessons, weights), won[lessons] == 1, np.array(DRAW_PRIOR))
        a, draw = chances(x[places] @ weights), chances(closeness(places, weights) @ draw_weights)
        found[served] = np.column_stack([a * (1 - draw), draw, (1 - a) * (1 - draw)])
    return found


def _fit(x: Floats, happened: Records, prior: Floats) -> Floats:
    return fit_logistic(x, happened.astype(float), np.ones(len(x)), prior, RIDGE) if len(x) else prior


@kernel
def _shares(rows: Records, steps: Ints, counts: Floats) -> Floats:
    found = np.empty((len(rows), 3))
    for place, is_result in steps:
        own = counts[rows[place].division]
        total = own[0] + own[1] + own[2]
        for outcome in range(3):
            if is_result:
                own[outcome] += (outcome == rows[place].won) - own[outcome] / MEMORY
            else:
                found[place, outcome] = own[outcome] / total
    return found
