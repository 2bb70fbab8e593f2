import subprocess
import sys
from math import exp, log, log10

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.optimize import minimize
from scipy.stats import poisson

from models.errors import UserError
from models.scoring import log_losses
from models.teams.baselines import BASELINES, forecast, goal_model, pagerank, ratings, tvc
from models.teams.baselines.constants import Constants
from models.teams.baselines.games import Games
from tests.goals import reversed_on, seasons, winners

every_baseline = pytest.mark.parametrize("name", BASELINES)


@pytest.fixture(scope="module")
def matches():
    return seasons(range(2010, 2015), tiers=2)


def games_of(matches):
    return Games.of(matches, matches)[0]


def meetings(*scores):
    """The same two teams, week after week, and once more."""
    weeks = seasons([2010]).drop_duplicates("day")[: len(scores) + 1]
    goals_a, goals_b = np.array([*scores, (np.nan, np.nan)]).T
    return games_of(weeks.assign(a="x", b="y", goals_a=goals_a, goals_b=goals_b))


@every_baseline
def test_a_rounds_results_change_only_later_forecasts(name, matches):
    day, next_day = matches["day"].unique()[[-30, -29]]
    asked = matches[matches["day"].between(day, next_day)]
    before = forecast(name, matches, asked)
    after = forecast(name, reversed_on(matches, matches["day"] >= day), asked)
    same_round = (asked["day"] == day).to_numpy()
    assert np.array_equal(before[same_round], after[same_round])
    assert np.abs(before - after)[~same_round].max() > 0.01


@every_baseline
def test_a_result_that_came_after_the_opening_is_not_seen(name, matches):
    last = matches["day"] == matches["day"].max()
    early = matches.assign(opens_at=matches["opens_at"].mask(last, matches["opens_at"] - np.timedelta64(6, "D")))
    changed = reversed_on(early, matches["day"] == matches["day"].unique()[-2])
    assert np.array_equal(forecast(name, early, early[last]), forecast(name, changed, changed[last]))


@every_baseline
def test_it_beats_the_usual_shares_through_promotion(name, matches):
    asked = matches[matches["day"] > "2013-07-01"]
    won = winners(asked)
    shares = np.tile(np.bincount(won) / len(won), (len(won), 1))
    assert log_losses(forecast(name, matches, asked), won).mean() < log_losses(shares, won).mean() - 0.03


@every_baseline
@pytest.mark.parametrize(("sport", "goals"), [("soccer", 1.15), ("hockey", 2.6)])
def test_one_season_is_enough_from_its_first_match(name, sport, goals):
    season = seasons([2020], goals=goals)
    chances = forecast(name, season, season, sport)
    assert chances.sum(axis=1) == pytest.approx(1)
    assert chances.min() > 0.001
    assert 0.4 < chances[0, 0] < 0.5 > chances[0, 2]


@pytest.mark.parametrize("name", ["elo", "dixon-coles", "pagerank", "tvc"])
def test_a_forecast_depends_on_neither_the_others_asked_nor_its_own_result(name, matches):
    asked = matches[-100:]
    few = asked.iloc[[-1, -7, -3]]
    unplayed = matches.assign(goals_a=matches["goals_a"].mask(matches["day"] == few["day"].max()))
    assert forecast(name, unplayed, few) == pytest.approx(forecast(name, matches, asked)[[-1, -7, -3]], abs=0.002)


@pytest.mark.parametrize("name", ["elo", "poisson", "berrar"])
def test_a_neutral_venue_favours_nobody(name):
    first = seasons([2020])[:1].assign(neutral=True)
    a, _, b = forecast(name, first, first)[0]
    assert a == pytest.approx(b)


def test_nothing_asked_and_an_unknown_name(matches):
    assert forecast("elo", matches, matches[:0]).shape == (0, 3)
    with pytest.raises(UserError, match="dixon-coles"):
        forecast("dixon", matches, matches)


def test_the_registry_imports_nothing_heavy():
    code = "import sys, models.teams.baselines; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_elo_follows_its_equations():
    edges = ratings.elo_edges(meetings((3, 1), (1, 1)), Constants(elo_k=10.0, elo_gamma=2.0))
    lead = 2 * 10 * 3**2 * 0.5
    assert edges * 400 == pytest.approx([0, lead, lead + 2 * 10 * (0.5 - 1 / (1 + exp(-lead / 400)))])


def test_pi_ratings_follow_their_equations():
    leads = ratings.pi_goals(meetings((4, 1)), Constants(pi_lambda=0.1))
    lead = 10 ** (0.1 * 3 * log10(4) / 3) - 1
    assert leads[1] == pytest.approx([lead, -lead])


def test_berrar_ratings_use_the_away_slope_for_away_goals():
    flat = Constants(berrar_gamma_a=0.0, berrar_gamma_b=0.0, berrar_attack=0.1, berrar_defence=0.2)
    goals = ratings.berrar_goals(meetings((4, 1)), replace(flat, berrar_beta_a=1.0, berrar_beta_b=2.0))
    assert goals[0] == pytest.approx([2.5, 2.5])
    assert goals[1] == pytest.approx([5 / (1 + exp(-0.3 * 1.5)), 5 / (1 + exp(2 * 0.3 * 1.5))])


def test_pagerank_is_the_stationary_distribution():
    season = seasons([2010], teams=6)
    games = games_of(season)
    past, given, met = games.rows[:-3], np.zeros((6, 6)), np.zeros((6, 6))
    for a, b, won in past[["a", "b", "won"]]:
        given[[b, a], [a, b]] += [(3, 0), (1, 1), (0, 3)][won]
        met[[b, a], [a, b]] += 1
    links = (given + 2 * pagerank.SHARED) / (met + 2) * (1 - np.eye(6))
    ranks = np.linalg.solve(np.eye(6) - 0.85 * (links / links.sum(axis=1, keepdims=True)).T, np.full(6, 0.15))
    found = pagerank.log_ranks(games, Constants(pagerank_half_life=1e9, pagerank_doubt=2.0))
    assert np.exp(found[-3:, 0]) == pytest.approx(ranks[games.rows["a"][-3:]], abs=1e-3)


def test_standings_start_again_each_season(matches):
    found = tvc.standings(games_of(matches))
    opening = np.flatnonzero(matches["day"] == "2011-08-15")
    teams = matches[["a", "b"]].to_numpy()[opening]
    for feature, expected in {"promoted": ["t12"], "relegated": ["t11"], "new": ["t24"], "points": []}.items():
        assert teams[found[opening, :, tvc.FEATURES.index(feature)] != 0].tolist() == expected
    assert found[..., -1].max() == 21


def test_dixon_coles_reaches_the_likelihood_that_a_general_optimiser_does():
    rows = games_of(seasons([2010, 2011], teams=6)).rows
    weights, teams = np.linspace(0.3, 1, len(rows)), rows["a"].max() + 1
    x, y = rows["goals_a"], rows["goals_b"]

    def likelihood(strengths):
        (level, home, rho), attack, defence = strengths[:3], strengths[3::2], strengths[4::2]
        a = np.exp(level + home + attack[rows["a"]] - defence[rows["b"]])
        b = np.exp(level + attack[rows["b"]] - defence[rows["a"]])
        low = [(x == 0) & (y == 0), (x == 0) & (y == 1), (x == 1) & (y == 0), (x == 1) & (y == 1)]
        tau = np.select(low, [1 - a * b * rho, 1 + a * rho, 1 + b * rho, 1 - rho], 1).clip(1e-9)
        return weights @ (poisson.logpmf(x, a) + poisson.logpmf(y, b) + np.log(tau))

    prior = goal_model.flat_prior(teams)
    fitted = goal_model.fit(rows, weights, prior, prior.mean, low_scores=True)
    assert goal_model.log_likelihood(rows, weights, fitted) == pytest.approx(likelihood(fitted))
    assert likelihood(fitted) == pytest.approx(-minimize(lambda s: -likelihood(s), prior.mean).fun, abs=1e-4)
    assert goal_model.fit(rows, weights, prior, prior.mean, low_scores=False)[goal_model.RHO] == 0


def test_a_negative_rho_adds_draws():
    rows = meetings().rows
    plain, corrected = (goal_model.outcomes(rows, np.array([0, log(1.5), rho, 0, 0, 0, 0]))[0] for rho in (0, -0.1))
    grid = np.outer(poisson.pmf(range(20), 1.5), poisson.pmf(range(20), 1))
    assert plain == pytest.approx([np.tril(grid, -1).sum(), grid.trace(), np.triu(grid, 1).sum()])
    assert corrected - plain == pytest.approx(np.array([-1, 2, -1]) * 0.1 * grid[1, 1])


@every_baseline
@pytest.mark.parametrize(("goals_a", "goals_b"), [(0, 0), (40, 0), (np.nan, np.nan)])
def test_a_freak_season_still_gives_chances(name, goals_a, goals_b):
    season = seasons([2020]).assign(goals_a=goals_a, goals_b=goals_b)
    chances = forecast(name, season, season[-18:])
    assert chances.sum(axis=1) == pytest.approx(1)
    assert chances.min() >= 0
