import numpy as np
import pytest

from models.tennis.markov import win_probability
from models.tennis.simulation import simulate_tour
from models.tennis.sipko.examples import Archive
from models.tennis.sipko.settings import ANY_SURFACE, Settings
from models.tennis.sipko.stochastic import barnett_clarke, common_opponent

SETTINGS = Settings(ANY_SURFACE)


@pytest.fixture(scope="module")
def matches():
    return simulate_tour(range(2010, 2011)).matches.query("status == 'completed'").reset_index(drop=True)


def everything(matches):
    archive, rows = Archive(matches), np.arange(len(matches))
    players = archive.examples(rows >= 0, SETTINGS).players.reshape(len(rows), -1)
    return np.c_[players, barnett_clarke(archive, rows, SETTINGS), common_opponent(archive, rows, SETTINGS)]


def test_a_match_sees_only_results_known_when_it_opened(matches):
    moment = matches["opens_at"].iloc[len(matches) // 2]
    unknown, changed = matches["known_at"] > moment, matches.copy()
    changed.loc[unknown, "result"] = matches["result"].map({"a": "b", "b": "a"})
    changed.loc[unknown, ["first_won_a", "games_b"]] = 1
    before, after, opened = everything(matches), everything(changed), matches["opens_at"] <= moment
    assert (opened & unknown).any()
    np.testing.assert_array_equal(before[opened], after[opened])
    assert not np.array_equal(before, after, equal_nan=True)


def test_the_stochastic_models_by_hand(matches):
    """Against z, x wins 70% on serve and 40% on return, and y 60% and 30%."""
    three = matches.iloc[[0, 40, 80]].assign(a=["x", "y", "x"], b=["z", "z", "y"], tournament=["one", "two", "one"])
    for name, a, b in [("serve_points", 100, 100), ("first_in", 50, 50), ("first_won", 40, 40)]:
        three = three.assign(**{f"{name}_a": a, f"{name}_b": b})
    archive = Archive(three.assign(second_won_a=[30, 20, 0], second_won_b=[20, 30, 0]))
    rows = np.array([0, 2])
    # The tour and the tournament both serve at 65%, and so return at 35%.
    expected = win_probability(0.65 + 0.05 + 0.05, 0.65 - 0.05 - 0.05, 3)
    assert barnett_clarke(archive, rows, SETTINGS) == pytest.approx([0.5, expected])
    expected = (win_probability(0.8, 0.6, 3) + win_probability(0.6, 0.4, 3)) / 2
    assert common_opponent(archive, rows, SETTINGS) == pytest.approx([0.5, expected])
