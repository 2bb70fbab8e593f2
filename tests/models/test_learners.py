import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from models import scoring
from models.bag import BagSettings, forward, train_bag
from models.events import Forecast
from models.logistic import chances, fit_logistic
from tests.tennis import CUTOFF


def test_logistic_regression_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    x, weight = random.normal(size=(500, 4)), random.uniform(0.5, 2, 500)
    won = random.random(500) < chances(x @ [1.0, -2, 0, 0.5])
    theirs = LogisticRegression(C=1 / 3, fit_intercept=False, tol=1e-10).fit(x, won, weight).coef_[0]
    assert fit_logistic(x, won * 1.0, weight, np.zeros(4), 3.0) == pytest.approx(theirs, abs=1e-4)


def test_the_bag_learns_what_no_line_can_and_favours_no_side():
    random = np.random.default_rng(0)
    odd, even = random.normal(size=(4000, 2)), random.normal(size=(4000, 1))
    truth = 1.5 * odd[:, 0] * np.sign(even[:, 0])
    settings = BagSettings(nets=5, epochs=30, rate=0.02)
    weights, unseen = train_bag(odd, even, np.zeros(4000), chances(truth), np.ones(4000), settings, seed=0)
    assert np.corrcoef(unseen, truth)[0, 1] > 0.9
    assert np.array_equal(forward(weights, -odd, even), -forward(weights, odd, even))


def test_scores_of_known_forecasts():
    p, won = scoring.two_way(np.array([0.8, 0.6, 0.35, 0.85])), np.array([0, 1, 1, 1])
    assert scoring.log_losses(p, won) == pytest.approx(-np.log([0.8, 0.4, 0.65, 0.15]))
    assert scoring.brier_scores(p, won) == pytest.approx([0.04, 0.36, 0.1225, 0.7225])
    assert scoring.estimate(scoring.hits(p, won)) == pytest.approx((0.5, 1.96 * np.sqrt(1 / 3) / 2))
    buckets = scoring.calibration(p, won)
    assert {tenth: (own.forecasts, own.said, own.happened.mean) for tenth, own in buckets.items()} == {
        6: (2, pytest.approx(0.625), 0.5),
        8: (2, pytest.approx(0.825), 0.5),
    }


@pytest.mark.parametrize("chances", [(0.374, 0.698, -0.072), (0.5, 0.3, 0.3), (0.5, float("nan"), 0.5)])
def test_a_forecast_must_be_a_distribution(chances):
    probabilities = dict(zip(("a", "draw", "b"), chances, strict=True))
    with pytest.raises(ValueError, match="distribution"):
        Forecast(
            happened_at=CUTOFF, known_at=CUTOFF, match_id="m", market="m", probabilities=probabilities, uncertainty=1
        )
