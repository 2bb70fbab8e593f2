"""PageRank within each division: a team links to those who took points off it."""

import numpy as np

from models.kernel import kernel
from models.scoring import Floats, Ints
from models.teams.baselines.constants import Constants
from models.teams.baselines.games import Games, Records
from models.teams.baselines.mapping import to_chances

POINTS = (3.0, 1.0, 0.0)
SHARED = 1.37  # the points that a side takes from an average match
DAMPING, ROUNDS = 0.85, 6
ABSENT_AFTER = 400.0  # days


def pagerank(games: Games, asked: Ints, constants: Constants) -> Floats:
    return to_chances(games, asked, log_ranks(games, constants) @ [10, -10], constants)


def log_ranks(games: Games, constants: Constants) -> Floats:
    """Of each side when the match opened. An average team, or one new to the division, has 0."""
    found = np.empty((len(games.rows), 2))
    for division in range(games.divisions):
        places = np.flatnonzero(games.rows["division"] == division)
        own = games.within(places)
        found[places] = _follow(own.rows, own.steps, own.teams, constants.pagerank_half_life, constants.pagerank_doubt)
    return np.log(found)


@kernel
def _follow(rows: Records, steps: Ints, teams: int, half_life: float, doubt: float) -> Floats:
    # For each pair: the weighted points that the second took off the first, and the weight of their matches.
    # Weights grow with time, which is the same as older ones fading, until `since` is moved up.
    given, weights, since = np.zeros((teams, teams)), np.zeros((teams, teams)), rows[0].opens
    last, ranks, stale = np.full(teams, -np.inf), np.ones(teams), False
    found = np.empty((len(rows), 2))
    for place, is_result in steps:
        game = rows[place]
        if is_result:
            if game.known - since > half_life:
                fade, since = 2 ** ((since - game.known) / half_life), game.known
                given *= fade
                weights *= fade
            weight = 2 ** ((game.known - since) / half_life)
            for team, other, outcome in ((game.a, game.b, game.won), (game.b, game.a, 2 - game.won)):
                given[other, team] += weight * POINTS[outcome]
                weights[other, team] += weight
                last[team] = game.known
            stale = True
            continue
        if stale:
            latest, stale = last.max(), False
            ranks = _ranks(given, weights, doubt * 2 ** ((latest - since) / half_life), last > latest - ABSENT_AFTER)
        found[place, 0], found[place, 1] = ranks[game.a], ranks[game.b]
    return found


@kernel
def _ranks(given: Floats, weights: Floats, doubt: float, present: Records) -> Floats:
    """Eq. 3.9, then the power method. The ranks average 1."""
    teams = np.flatnonzero(present)
    links = np.zeros((len(teams), len(teams)))
    for i, team in enumerate(teams):
        for j, other in enumerate(teams):
            links[i, j] = (i != j) * (given[team, other] + doubt * SHARED) / (weights[team, other] + doubt)
        links[i] *= DAMPING / links[i].sum()
    own = np.ones(len(teams))
    for _ in range(ROUNDS):
        own = 1 - DAMPING + own @ links
    ranks = np.ones(len(present))
    for i, team in enumerate(teams):
        ranks[team] = own[i]
    return ranks
