import numpy as np
import pytest
from scipy import stats

from strategies.bets import Bet
from strategies.books import usual_terms
from strategies.events import Side
from strategies.ruin import Wagers, simulate
from tests.builders import fill, intent

COIN = Wagers.alike(2.0, 0.04)


def test_the_spread_is_the_binomials():
    [spread] = simulate(COIN, COIN.p, [0.5], bets=400, paths=4000, ruin=1e-9)
    wins = stats.binom.ppf([0.05, 0.5, 0.95], 400, 0.52)
    assert [spread.low, spread.median, spread.high] == pytest.approx(1.02**wins * 0.98 ** (400 - wins), rel=0.05)
    assert spread.ends_down == pytest.approx(stats.binom.cdf(202, 400, 0.52), abs=0.02)


def test_full_kelly_halves_a_bankroll_half_of_the_time_and_half_kelly_an_eighth():
    half, full = simulate(COIN, COIN.p, [0.5, 1], bets=20_000, paths=1000, ruin=0.1)
    assert (half.halves, full.halves, full.ruined) == pytest.approx((1 / 8, 1 / 2, 1 / 10), abs=0.04)


def test_a_ruined_path_stops_and_a_cap_prevents_it():
    [free], [capped] = (
        simulate(COIN, COIN.chances(0), [3], bets=500, paths=200, ruin=0.5, cap=cap) for cap in (1, 1e-3)
    )
    assert free.ruined > 0.7
    assert 0.5 * 0.88 <= free.low <= free.median <= 0.5
    assert capped.ruined == 0


def test_a_lay_is_a_back_of_the_other_side_after_commission_and_slippage():
    wagers = Wagers.of([Bet(intent(price=5.0, p=0.1, side=Side.LAY, book="betfair"), fill(price=6.0))], usual_terms)
    assert np.ravel([wagers.p, wagers.asked, wagers.paid]) == pytest.approx([0.9, 1.2375, 1.19])
    assert wagers.edge(wagers.chances(0)) == pytest.approx(1.19 / 1.2375 - 1)
