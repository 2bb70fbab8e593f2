"""The goal models as forecasters: one fit for each country, made afresh whenever it has new results."""

from math import log

import numpy as np

from models.scoring import Floats, Ints
from models.teams.baselines.constants import Constants
from models.teams.baselines.games import Games, Records
from models.teams.baselines.goal_model import SHARED, Prior, fit, outcomes

HALF_LIVES = 4  # older matches are left out
NEAR = 0.03  # after a Newton step this short, the next would be about its square
SHARED_RIDGE = (20.0, 100.0, 200.0)  # for the level, the home edge and rho


def double_poisson(games: Games, asked: Ints, constants: Constants) -> Floats:
    return _by_country(games, asked, constants, low_scores=False)


def dixon_coles(games: Games, asked: Ints, constants: Constants) -> Floats:
    return _by_country(games, asked, constants, low_scores=True)


def _by_country(games: Games, asked: Ints, constants: Constants, low_scores: bool) -> Floats:
    found, countries = np.empty((len(asked), 3)), games.rows["country"]
    for country in np.unique(countries[asked]):
        places, served = np.flatnonzero(countries == country), countries[asked] == country
        found[served] = _walk(games.within(places), places.searchsorted(asked[served]), constants, low_scores)
    return found


def _walk(games: Games, asked: Ints, constants: Constants, low_scores: bool) -> Floats:
    results, half_life = games.rows[games.played], constants.poisson_half_life
    known = results["known"].copy()
    counts = known.searchsorted(games.rows["opens"][asked], side="right")
    found, strengths = np.empty((len(asked), 3)), np.full(SHARED + 2 * games.teams, np.nan)
    for count in np.unique(counts):
        served, now = counts == count, known[count - 1] if count else 0.0
        first = min(count, known.searchsorted(now - HALF_LIVES * half_life))
        weights = np.exp2((known[first:count] - now) / half_life)
        past, fixtures, teams = _together(results[first:count], games.rows[asked[served]], games.teams)
        prior = _prior(past, weights, fixtures, len(teams), constants)
        own = np.concatenate([np.arange(SHARED), SHARED + np.add.outer(2 * teams, [0, 1]).ravel()])
        start = np.where(np.isnan(strengths[own]), prior.mean, strengths[own])
        strengths[own] = fit(past, weights, prior, start, low_scores, NEAR)
        found[served] = outcomes(fixtures, strengths[own])
    return found


def _together(past: Records, fixtures: Records, teams: int) -> tuple[Records, Records, Ints]:
    """Numbers only the teams in either, since a fit's cost grows with the cube of their count."""
    rows = np.concatenate([past.view(np.int64), fixtures.view(np.int64)]).view(past.dtype)  # plain arrays copy faster
    present = np.zeros(teams, bool)
    present[rows["a"]] = present[rows["b"]] = True
    numbers = present.cumsum() - 1
    rows["a"], rows["b"] = numbers[rows["a"]], numbers[rows["b"]]
    return rows[: len(past)], rows[len(past) :], np.flatnonzero(present)


def _prior(past: Records, weights: Floats, fixtures: Records, teams: int, constants: Constants) -> Prior:
    """A team is expected to be as good as the tiers it has played in, or a new one as the tier it is about to."""
    tiers = np.empty(teams)
    tiers[fixtures["a"]] = tiers[fixtures["b"]] = fixtures["tier"]
    total, mass = (sum(np.bincount(past[side], x, teams) for side in "ab") for x in (weights * past["tier"], weights))
    np.divide(total, mass, out=tiers, where=np.greater(mass, 0))
    shared = log(constants.poisson_goals), log(constants.usual[0] / constants.usual[2]) / 2, 0.0
    return Prior(
        np.concatenate([shared, (-constants.poisson_tier * tiers).repeat(2)]),
        np.concatenate([SHARED_RIDGE, np.full(2 * teams, constants.poisson_ridge)]),
    )
