import numpy as np
import pytest
import torch
from msgspec import Struct
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from models.tennis.sipko.examples import Examples
from models.tennis.sipko.features import NAMES, WIDTH
from models.tennis.sipko.inputs import PLAIN, WITH_INTERACTIONS, Inputs
from models.tennis.sipko.logistic import Logistic
from models.tennis.sipko.network import Networks, Recipe, _epoch
from models.tennis.sipko.search import greedy_search
from models.tennis.sipko.selection import Approach, log_loss, select

ACES, DF, UE = map(NAMES.index, ("ACES", "DF", "UE"))
FEW = ("FS", "ACES", "TMW", "DF", "BP")


def examples(seed, count=3000, skill=lambda players: players[..., ACES] - players[..., DF] / 2):
    rng = np.random.default_rng(seed)
    players = rng.normal(size=(count, 2, WIDTH))
    won = (rng.random(count) > expit(skill(players) @ [1, -1])).astype(np.int64)
    return Examples(np.arange(count), players, rng.random(count), won)


def swapped(matches):
    return Examples(matches.rows, matches.players[:, ::-1], matches.uncertainty, 1 - matches.won)


def test_inputs_are_scaled_and_a_feature_that_the_data_lacks_is_left_out():
    training = examples(0)
    training.players[:, :, UE] = training.players[0, 0, ACES] = np.nan
    inputs = Inputs.measure(training, ("ACES", "UE", "DIRECT", "ACES_UE"))
    assert inputs.names == ("ACES", "DIRECT")
    assert inputs(training).std(axis=0) == pytest.approx([1, 2**0.5], abs=0.04)
    assert inputs(training)[0, 0] == 0
    assert (len(PLAIN), len(WITH_INTERACTIONS)) == (20, 173)


def test_logistic_regression_agrees_with_scikit_learn():
    training = examples(0, 500)
    model = Logistic.fit(training, PLAIN, c=0.2)
    peer = LogisticRegression(C=0.2, fit_intercept=False, tol=1e-8).fit(model.inputs(training), training.won == 0)
    assert model.weights == pytest.approx(peer.coef_[0], abs=5e-3)


def test_interactions_multiply_each_players_values_before_the_difference():
    training = examples(0, skill=lambda players: players[..., ACES] * players[..., DF])
    model = Logistic.fit(training, ("ACES", "DF", "ACES_DF"), c=1.0)
    assert model.weights == pytest.approx([0, 0, 2**0.5], abs=0.15)
    assert model(swapped(training)) == pytest.approx(1 - model(training))


@pytest.mark.parametrize("approach", Approach)
def test_selection_keeps_the_signal_and_drops_noise(approach):
    training, held_out = examples(0, 300), examples(1)
    chosen = select(approach, training, held_out, PLAIN, c=1.0)
    assert {"ACES", "DF"} <= set(chosen)
    assert len(chosen) < 10


def test_selection_follows_the_given_loss():
    chosen = select(Approach.FORWARD, examples(0), examples(1), FEW, 1.0, lambda p, held_out: -log_loss(p, held_out))
    assert not {"ACES", "DF"} & set(chosen)


def test_the_search_moves_one_field_at_a_time_to_the_minimum():
    class Point(Struct, frozen=True):
        x: float = 0
        y: float = 0

    best = greedy_search(Point(), {"x": range(5), "y": range(5)}, lambda at: (at.x - 3) ** 2 + (at.y - at.x) ** 2 / 2)
    assert best == Point(3, 3)


def test_an_epoch_is_online_descent_of_the_squared_error_with_momentum():
    rng = np.random.default_rng(0)
    x, net = rng.normal(size=(20, 3)).astype(np.float32), rng.normal(size=(4, 5)).astype(np.float32)
    y, peer = (x[:, 0] > 0).astype(np.float32), torch.tensor(net, requires_grad=True)
    velocity = torch.zeros_like(peer)
    for inputs, target in zip(torch.tensor(x), torch.tensor(y), strict=True):
        error = (torch.sigmoid(torch.tanh(inputs @ peer[:-1]) @ peer[-1]) - target) ** 2 / 2
        velocity = 0.5 * velocity - 0.1 * torch.autograd.grad(error, peer)[0]
        peer = peer + velocity
    _epoch(x, y, np.arange(20), net, np.zeros_like(net), np.float32(0.1), np.float32(0.5))
    assert net == pytest.approx(peer.detach().numpy(), abs=1e-4)


def test_the_bag_learns_is_symmetric_and_repeats():
    training, held_out, recipe = examples(0, 1000), examples(1), Recipe(hidden=16, learning_rate=0.004, nets=3)
    bag = Networks.fit(training, FEW, recipe)
    assert log_loss(bag(held_out), held_out) < log_loss(Logistic.fit(training, FEW, 1.0)(held_out), held_out) + 0.01
    assert bag(swapped(held_out)) == pytest.approx(1 - bag(held_out), abs=1e-6)
    assert (Networks.fit(training, FEW, recipe)(held_out) == bag(held_out)).all()
