import numpy as np
import pytest
from scipy.special import expit

from bot.events import at
from models.events import Forecast
from strategies.blend import Blend, Weights, blended
from strategies.blend_fit import Lessons, fit_weights
from strategies.reference import Reference
from tests.builders import START, odds

PRICE = Reference("pinnacle", odds(0.5, 0.5))


def forecast(*chances, uncertainty=0.5, doubt=""):
    facts = {"probabilities": odds(*chances), "uncertainty": uncertainty, "doubt": doubt}
    return Forecast(**at(START), match_id="m", market="match", **facts)


@pytest.mark.parametrize(
    ("view", "p"),
    [
        (forecast(0.8, 0.2), 2 / 3),  # half way, in log-odds
        (forecast(0.8, 0.2, uncertainty=1.0), 2**0.25 / (1 + 2**0.25)),
        (forecast(0.8, 0.2, uncertainty=0.01), 0.8),  # and never past the forecast
        (forecast(0.8, 0.2, doubt="a player is unknown"), 0.5),
        (None, 0.5),
    ],
)
def test_a_forecast_moves_the_price_as_far_as_it_is_trusted(view, p):
    assert blended(PRICE, view, {"match/pinnacle": Blend((Weights(1.0, 0.125),))})[0] == pytest.approx(odds(p, 1 - p))


def test_a_model_that_has_earned_no_blend_has_no_say():
    assert blended(PRICE, forecast(0.8, 0.2), {}) == (PRICE.probabilities, "pinnacle's price alone")


def test_a_forecast_must_be_a_distribution():
    with pytest.raises(ValueError, match="not a probability distribution"):
        forecast(0.374, 0.698, -0.072)


@pytest.mark.parametrize("deserved", [0.0, 0.5])
def test_the_fit_finds_the_say_that_the_model_deserves(deserved):
    random, ones = np.random.default_rng(0), np.ones(20_000)
    price, opinion = random.normal(size=(2, len(ones)))
    b_won = random.random(len(ones)) > expit(price + deserved * opinion)
    prices, forecasts = (expit(np.stack([logit, -logit], axis=1)) for logit in (price, price + opinion))
    blend = fit_weights(Lessons(prices, forecasts, ones, 0 * prices, np.eye(2)[b_won * 1], ones))
    assert (blend.market, blend.model) == pytest.approx((1.0, deserved), abs=0.05)


def test_the_fit_finds_a_tilt_that_the_prices_miss():
    random = np.random.default_rng(0)
    prices, ones = np.full((20_000, 2), 0.5), np.ones(20_000)
    tilts = random.normal(0, 0.25, (20_000, 1)) * [1, -1]
    b_won = random.random(20_000) < 1 / (1 + np.exp(0.6 * 2 * tilts[:, 0]))
    assert fit_weights(Lessons(prices, prices, ones, tilts, np.eye(2)[b_won * 1], ones)).tilt == pytest.approx(
        0.6, abs=0.07
    )


def test_weights_between_two_times_to_start_are_a_mix_and_beyond_them_the_nearest():
    blends = {"match/pinnacle": Blend((Weights(hours=0), Weights(model=0.25, hours=24)))}
    found = [blended(PRICE, forecast(0.8, 0.2), blends, hours=hours)[0]["a"] for hours in (-1, 0, 12, 24, 100)]
    assert found == pytest.approx([0.5, 0.5, 2 / 3, 0.8, 0.8])


def test_a_book_moves_the_blend_by_its_weight_unless_its_price_is_wild():
    blends = {"match/pinnacle": Blend((Weights(books={"keen": 1.0}),))}
    for view, p in (({"keen": odds(0.55, 0.45), "other": odds(0.45, 0.55)}, 0.55), ({"keen": odds(0.9, 0.1)}, 0.5)):
        assert blended(PRICE, forecast(0.5, 0.5), blends, view)[0]["a"] == pytest.approx(p)


def test_the_fit_finds_which_book_leads_the_close():
    random, ones = np.random.default_rng(0), np.ones(5000)
    news, noise = random.normal(0, 0.05, (2, len(ones), 1)) * [1, -1]
    prices, views = np.full((len(ones), 2), 0.5), {"keen": expit(news), "slow": expit(noise)}
    found = fit_weights(Lessons(prices, prices, ones, 0 * prices, expit(news / 2), 10_000 * ones, views))
    assert found.books == pytest.approx({"keen": 0.5, "slow": 0}, abs=0.02)
