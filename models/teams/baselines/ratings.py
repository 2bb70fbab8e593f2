"""Elo, pi-ratings and Berrar ratings. Each kernel gives every match's ratings as they stood when it opened."""

from math import copysign, exp, isnan, log10

import numpy as np

from models.kernel import Record, kernel
from models.scoring import Floats, Ints
from models.teams.baselines.constants import Constants
from models.teams.baselines.games import Games, Records
from models.teams.baselines.mapping import to_chances

ELO_SCALE = 400.0
PI_SCALE = 3.0
LEVEL_MEMORY = 50.0  # matches


def elo(games: Games, asked: Ints, constants: Constants) -> Floats:
    return to_chances(games, asked, elo_edges(games, constants), constants)


def pi(games: Games, asked: Ints, constants: Constants) -> Floats:
    return to_chances(games, asked, pi_goals(games, constants) @ [1, -1], constants)


def berrar(games: Games, asked: Ints, constants: Constants) -> Floats:
    edges = berrar_goals(games, constants) @ [1, -1]
    alpha, gammas = constants.berrar_alpha, (constants.berrar_gamma_a, constants.berrar_gamma_b)
    at_home = alpha / (1 + exp(-gammas[0])) - alpha / (1 + exp(-gammas[1]))  # which the map has already
    return to_chances(games, asked, edges - at_home * games.rows["at_home"], constants)


def elo_edges(games: Games, constants: Constants) -> Floats:
    """The log-odds of `a`'s expected score."""
    return _elo(*_start(games, 1), constants.elo_k, constants.elo_gamma)


def elo_ratings(games: Games, constants: Constants) -> Floats:
    """Each team's, after the last result."""
    rows, steps, ratings, levels = _start(games, 1)
    _elo(rows, steps, ratings, levels, constants.elo_k, constants.elo_gamma)
    return ratings[:, 0]


def pi_goals(games: Games, constants: Constants) -> Floats:
    """The lead that each side would expect over an average team, at this venue."""
    return _pi(*_start(games, 2), constants.pi_lambda, constants.pi_gamma)


def berrar_goals(games: Games, constants: Constants) -> Floats:
    """The goals expected of each side."""
    c = constants
    curves = np.array([[c.berrar_beta_a, c.berrar_gamma_a], [c.berrar_beta_b, c.berrar_gamma_b]])
    return _berrar(*_start(games, 2), c.berrar_alpha, curves, c.berrar_attack, c.berrar_defence)


def _start(games: Games, width: int) -> tuple[Records, Ints, Floats, Floats]:
    return games.rows, games.steps, np.full((games.teams, width), np.nan), np.zeros((games.divisions, width))


@kernel
def _meet(game: Record, is_result: int, ratings: Floats, levels: Floats) -> None:
    """Promotion carries points from one division to another, so a new team starts at its own division's level."""
    for column in range(ratings.shape[1]):
        for team in (game.a, game.b):
            if isnan(ratings[team, column]):
                ratings[team, column] = levels[game.division, column]
        if is_result:
            mean = (ratings[game.a, column] + ratings[game.b, column]) / 2
            levels[game.division, column] += (mean - levels[game.division, column]) / LEVEL_MEMORY


@kernel
def _elo(rows: Records, steps: Ints, ratings: Floats, levels: Floats, k: float, gamma: float) -> Floats:
    """Eq. 3.4 to 3.7, with c = e."""
    found = np.empty(len(rows))
    for place, is_result in steps:
        game = rows[place]
        _meet(game, is_result, ratings, levels)
        edge = (ratings[game.a, 0] - ratings[game.b, 0]) / ELO_SCALE
        if is_result:
            surprise = 1 - game.won / 2 - 1 / (1 + exp(-edge))
            change = k * (1 + abs(game.goals_a - game.goals_b)) ** gamma * surprise
            ratings[game.a, 0] += change
            ratings[game.b, 0] -= change
        else:
            found[place] = edge
    return found


@kernel
def _pi(rows: Records, steps: Ints, ratings: Floats, levels: Floats, rate: float, carried: float) -> Floats:
    """Eq. 3.8. A team's columns are its ratings at home and away."""
    found = np.empty((len(rows), 2))
    for place, is_result in steps:
        game = rows[place]
        _meet(game, is_result, ratings, levels)
        a, b = _pi_lead(ratings[game.a, 0]), _pi_lead(ratings[game.b, 1])
        if is_result:
            error = game.goals_a - game.goals_b - (a - b)
            change = rate * copysign(PI_SCALE * log10(1 + abs(error)), error)
            ratings[game.a, 0] += change
            ratings[game.a, 1] += change * carried
            ratings[game.b, 1] -= change
            ratings[game.b, 0] -= change * carried
        else:
            found[place, 0], found[place, 1] = a, b
    return found


@kernel
def _pi_lead(rating: float) -> float:
    return copysign(10 ** (abs(rating) / PI_SCALE) - 1, rating)


@kernel
def _berrar(
    rows: Records, steps: Ints, ratings: Floats, levels: Floats, most: float, curves: Floats, attack: float, leak: float
) -> Floats:
    """Eq. 3.10 and 3.11. A team's columns are its attack and its defence, which conceding lowers."""
    found = np.empty((len(rows), 2))
    for place, is_result in steps:
        game = rows[place]
        _meet(game, is_result, ratings, levels)
        for side, (team, other, goals) in enumerate(((game.a, game.b, game.goals_a), (game.b, game.a, game.goals_b))):
            venue = side if game.at_home else 1
            expected = most / (1 + exp(-curves[venue, 0] * (ratings[team, 0] - ratings[other, 1]) - curves[venue, 1]))
            if is_result:
                ratings[team, 0] += attack * (goals - expected)
                ratings[other, 1] -= leak * (goals - expected)
            else:
                found[place, side] = expected
    return found
