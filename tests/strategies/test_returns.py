import pytest

from strategies.returns import roi_interval, worst_drawdown


def test_roi_has_an_interval_even_when_every_bet_won():
    roi = roi_interval([10] * 100, [10] * 100)
    assert (roi.value, roi.low, roi.high) == pytest.approx((1, 0.804, 1.196), abs=1e-3)


def test_the_interval_loses_no_more_than_was_staked():
    assert roi_interval([10], [-10]).low == -1


@pytest.mark.parametrize(("curve", "fall"), [([100, 50], 0.5), ([100, 200, 150, 300, 270], 0.25), ([], 0)])
def test_drawdown_is_the_deepest_fall_from_a_peak(curve, fall):
    assert worst_drawdown(curve) == fall
