import pytest

from strategies.sipko import RULES


@pytest.mark.parametrize(
    ("p", "odds", "stakes"),
    [(0.6, 2.0, [1, 1, 0.2]), (0.6, 1.5, [1, 0, 0]), (0.4, 5.0, [0, 0, 0]), (0.5, 3.0, [0, 0, 0])],
)
def test_only_the_predicted_winner_is_backed(p, odds, stakes):
    assert [rule(p, odds) for rule in RULES] == pytest.approx(stakes)
