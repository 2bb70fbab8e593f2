from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize

from strategies.events import Side
from strategies.joint_kelly import joint_kelly, safe_share
from strategies.kelly import Gamble, Wager, kelly_alone, net_odds

COIN = Gamble((0.55, 0.45), (0, 0), [Wager((1, -1))])


def backs(*prices):
    return [Wager([price - 1 if own == place else -1 for place in range(3)]) for own, price in enumerate(prices)]


def every_result(gambles):
    """The chance of each combination of results, what is held on it, and what each wager returns."""
    picks = list(product(*(range(len(gamble.chances)) for gamble in gambles)))
    both = [list(zip(gambles, pick, strict=True)) for pick in picks]
    return (
        np.array([np.prod([gamble.chances[won] for gamble, won in row]) for row in both]),
        np.array([sum(gamble.held[won] for gamble, won in row) for row in both]),
        np.array([[wager.returns[won] for gamble, won in row for wager in gamble.wagers] for row in both]),
    )


def random_gamble(random):
    chances, wagers = random.dirichlet([4] * random.integers(2, 4)), []
    for _ in range(random.integers(1, 4)):
        wins = (np.arange(len(chances)) == random.integers(len(chances))) ^ (random.random() < 0.3)  # some are lays
        price = max(random.uniform(0.9, 1.3) / chances[wins].sum(), 1.01)
        wagers.append(Wager(np.where(wins, price - 1, -1), random.choice([0.03, 0.1, np.inf])))
    return Gamble(chances, random.uniform(-0.1, 0.1, len(chances)) * random.integers(2), wagers)


@pytest.mark.parametrize(("bets", "each"), [(1, 0.1000), (3, 0.0980), (10, 0.0897)])
def test_simultaneous_bets_each_get_less(bets, each):
    assert joint_kelly([COIN] * bets) == pytest.approx([each] * bets, abs=5e-5)


def test_an_outcome_with_no_edge_of_its_own_is_worth_backing_as_a_hedge():
    market = Gamble((0.50, 0.27, 0.23), (0, 0, 0), backs(2.2, 3.6, 3.4))
    assert joint_kelly([market]) == pytest.approx([0.1094, 0.0313, 0], abs=5e-5)


def test_a_lay_on_two_outcomes_is_a_back_of_the_other():
    assert net_odds(3.0, 0.05, Side.LAY) == pytest.approx(net_odds(1.5, 0.05))


@pytest.mark.parametrize(("staked", "more"), [(0.04, 0.06), (0.1, 0), (0.2, 0), (-0.05, 0.15), (1.5, 0)])
def test_a_position_is_only_brought_up_to_its_size(staked, more):
    gamble = Gamble(COIN.chances, (staked, -staked), COIN.wagers)
    assert kelly_alone(gamble, COIN.wagers[0]) == pytest.approx(more, abs=1e-9)


def test_a_tight_budget_goes_to_the_best_edges():
    gambles = [Gamble((p, 1 - p), (0, 0), COIN.wagers) for p in (0.51, 0.56, 0.52, 0.55)]
    assert joint_kelly(gambles, 0.1) == pytest.approx([0, 0.06, 0, 0.04], abs=1e-3)


def test_many_strong_bets_never_risk_the_whole_bankroll():
    stakes = joint_kelly([COIN] * 200)
    assert 0.99 < sum(stakes) < 1
    assert stakes == pytest.approx([stakes[0]] * 200)


@pytest.mark.parametrize("seed", range(60))
def test_no_search_over_every_combination_of_results_grows_faster(seed):
    random = np.random.default_rng(seed)
    gambles, budget = [random_gamble(random) for _ in range(random.integers(1, 5))], random.choice([0.05, 0.2, 0.55])
    chances, held, returns = every_result(gambles)
    most = [min(wager.most, budget) for gamble in gambles for wager in gamble.wagers]

    def loss(stakes):
        return -chances @ np.log(np.maximum(1 + held + returns @ stakes, 1e-9))

    limits = {"bounds": [(0, top) for top in most], "constraints": {"type": "ineq", "fun": lambda x: budget - x.sum()}}
    best, found = minimize(loss, np.zeros(len(most)), tol=1e-12, **limits), np.array(joint_kelly(gambles, budget))
    assert found.sum() <= budget + 1e-12
    assert ((found >= 0) & (found <= np.array(most) + 1e-12)).all()
    assert loss(found) <= best.fun + 1e-8


@pytest.mark.parametrize(("scale", "fall", "chance"), [(1, 0.3, 0.1), (0.5, 0.3, 0.1), (0.25, 0.05, 0.01)])
def test_the_drawdown_bound_cuts_stakes_just_as_far_as_it_must(scale, fall, chance):
    gambles = [COIN, COIN, Gamble((0.50, 0.27, 0.23), (0, 0, 0), backs(2.2, 3.6, 3.4))]
    stakes, (chances, _, returns) = joint_kelly(gambles), every_result(gambles)
    share, k = safe_share(gambles, stakes, scale, fall, chance), np.log(chance) / np.log(1 - fall)
    allowed, more = (chances @ (1 + scale * part * returns @ stakes) ** -k for part in (share, share + 1e-3))
    assert allowed <= 1 < more


def test_bounded_stakes_fall_that_far_no_more_often_than_was_allowed():
    flips = np.where(np.random.default_rng(0).random((2000, 1500)) < 0.55, 1, -1)
    bounded, full = (
        (np.cumprod(1 + stake * flips, axis=1).min(axis=1) <= 0.7).mean()
        for stake in (0.1 * safe_share([COIN], [0.1], 1, 0.3, 0.1), 0.1)
    )
    assert 0.06 < bounded <= 0.1 < 0.6 < full
    assert safe_share([COIN], [0.1], 0.1, 0.3, 0.1) == safe_share([COIN], [0.1], 1, 0.3, 1) == 1
