"""Maher's double Poisson model (Eq. 3.1 and 3.2), with or without Dixon and Coles's correction for low scores."""

from math import exp, log
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import gammaln

from models.kernel import kernel
from models.scoring import Floats
from models.teams.baselines.games import Records

# A vector of strengths starts with these. Each team's attack and defence follow, side by side.
LEVEL, HOME, RHO, SHARED = 0, 1, 2, 3
MOST_GOALS = 20
LEAST_FACTOR = 0.01  # an extreme rho would otherwise give a low score a negative chance


class Prior(NamedTuple):
    mean: Floats
    ridge: Floats


def flat_prior(teams: int) -> Prior:
    """For maximum likelihood. The slight ridge only picks among strengths that give the same forecasts."""
    return Prior(np.zeros(SHARED + 2 * teams), np.full(SHARED + 2 * teams, 1e-6))


def fit(rows: Records, weights: Floats, prior: Prior, start: Floats, low_scores: bool, near: float = 1e-4) -> Floats:
    """Newton's method, until no strength moves by more than `near`. Without `low_scores`, rho stays as it starts."""
    strengths = start.copy()
    for _ in range(50):
        slope, curve = _slopes(rows, weights, strengths, low_scores)
        curve.flat[:: len(curve) + 1] += prior.ridge
        factor = cho_factor(curve.T, overwrite_a=True, check_finite=False)
        step = cho_solve(factor, slope - prior.ridge * (strengths - prior.mean), check_finite=False)
        longest = np.abs(step).max()
        strengths += step / max(1, longest)
        if longest < near:
            break
    return strengths


def log_likelihood(rows: Records, weights: Floats, strengths: Floats) -> float:
    factorials = gammaln(rows["goals_a"] + 1) + gammaln(rows["goals_b"] + 1)
    return float(weights @ (_log_scores(rows, strengths) - factorials))


@kernel
def outcomes(rows: Records, strengths: Floats) -> Floats:
    """The chances of (a, draw, b)."""
    found = np.zeros((len(rows), 3))
    for place in range(len(rows)):
        rate_a, rate_b = _rates(rows, place, strengths)
        chance_a = 1.0
        for a in range(MOST_GOALS):
            chance = chance_a
            for b in range(MOST_GOALS):
                factor = max(1 + strengths[RHO] * _shift(a, b, rate_a, rate_b), LEAST_FACTOR)
                found[place, 1 + (a < b) - (a > b)] += chance * factor
                chance *= rate_b / (b + 1)
            chance_a *= rate_a / (a + 1)
        found[place] /= found[place].sum()
    return found


@kernel
def _rates(rows: Records, place: int, strengths: Floats) -> tuple[float, float]:
    game = rows[place]
    a, b = SHARED + 2 * game.a, SHARED + 2 * game.b
    return (
        exp(strengths[LEVEL] + strengths[a] - strengths[b + 1] + strengths[HOME] * game.at_home),
        exp(strengths[LEVEL] + strengths[b] - strengths[a + 1]),
    )


@kernel
def _shift(a: float, b: float, rate_a: float, rate_b: float) -> float:
    """Dixon and Coles multiply a score's chance by 1 + rho times this."""
    if a > 1 or b > 1:
        return 0.0
    return (-1.0 if a == b else 1.0) * (1.0 if a else rate_a) * (1.0 if b else rate_b)


@kernel
def _log_scores(rows: Records, strengths: Floats) -> Floats:
    found = np.empty(len(rows))
    for place in range(len(rows)):
        a, b, (rate_a, rate_b) = rows[place].goals_a, rows[place].goals_b, _rates(rows, place, strengths)
        factor = max(1 + strengths[RHO] * _shift(a, b, rate_a, rate_b), LEAST_FACTOR)
        found[place] = a * log(rate_a) - rate_a + b * log(rate_b) - rate_b + log(factor)
    return found


@kernel
def _slopes(rows: Records, weights: Floats, strengths: Floats, low_scores: bool) -> tuple[Floats, Floats]:
    """The log-likelihood's exact gradient, and the lower half of its curvature.

    That leaves out the little that the correction adds to any strength but rho, and so is never negative.
    """
    slope, curve = np.zeros(len(strengths)), np.zeros((len(strengths), len(strengths)))
    for place in range(len(rows)):
        game, weight, (rate_a, rate_b) = rows[place], weights[place], _rates(rows, place, strengths)
        shift = _shift(game.goals_a, game.goals_b, rate_a, rate_b) * low_scores
        pull = shift / max(1 + strengths[RHO] * shift, LEAST_FACTOR)
        slope[RHO] += weight * pull
        curve[RHO, RHO] += weight * pull**2
        for team, other, goals, rate, at_home in (
            (game.a, game.b, game.goals_a, rate_a, game.at_home),
            (game.b, game.a, game.goals_b, rate_b, 0.0),
        ):
            attack, defence = SHARED + 2 * team, SHARED + 2 * other + 1
            miss, mass = weight * (goals - rate + (goals == 0) * strengths[RHO] * pull), weight * rate
            for row, sign in ((LEVEL, 1.0), (HOME, at_home), (attack, 1.0), (defence, -1.0)):
                slope[row] += sign * miss
                curve[row, LEVEL] += sign * mass
                curve[row, HOME] += sign * mass * at_home
            curve[attack, attack] += mass
            curve[defence, defence] += mass
            curve[max(attack, defence), min(attack, defence)] -= mass
    return slope, curve
