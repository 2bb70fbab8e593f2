"""Sipko's bag of networks: one tanh layer, no biases, and online backpropagation of the squared error."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.special import expit

from models.kernel import kernel
from models.scoring import Floats, Ints
from models.tennis.sipko.examples import Examples
from models.tennis.sipko.inputs import Inputs

Singles = NDArray[np.float32]

PATIENCE, MOST_EPOCHS = 10, 300


class Recipe(Struct, frozen=True):
    """The defaults are those of Table B.4."""

    hidden: int = 100
    learning_rate: float = 0.0004
    momentum: float = 0.55
    weight_decay: float = 0.002  # the share by which weights shrink in an epoch
    nets: int = 20


@kernel
def _epoch(
    x: Singles, y: Singles, order: Ints, net: Singles, velocity: Singles, rate: np.float32, momentum: np.float32
) -> None:
    """Updates after every match. `net` has a row of weights for each input, then the output neuron's."""
    inputs, hidden, one = x.shape[1], np.empty(net.shape[1], np.float32), np.float32(1)
    for row in order:
        hidden[:] = 0
        for i in range(inputs):
            value = x[row, i]
            for j in range(len(hidden)):
                hidden[j] += value * net[i, j]
        total = np.float32(0)
        for j in range(len(hidden)):
            hidden[j] = one - (one + one) / (np.exp(hidden[j] + hidden[j]) + one)  # tanh, at a third of the cost
            total += hidden[j] * net[inputs, j]
        p = one / (one + np.exp(-total))
        error = rate * (y[row] - p) * p * (one - p)
        for j in range(len(hidden)):
            velocity[inputs, j] = momentum * velocity[inputs, j] + error * hidden[j]
            hidden[j] = error * net[inputs, j] * (one - hidden[j] * hidden[j])
            net[inputs, j] += velocity[inputs, j]
        for i in range(inputs):
            value = x[row, i] + np.float32(1e-20)  # or a run of zeros leaves subnormal velocities, which are slow
            for j in range(len(hidden)):
                velocity[i, j] = momentum * velocity[i, j] + value * hidden[j]
                net[i, j] += velocity[i, j]


def _forecast(net: Singles, x: Singles) -> Floats:
    return np.asarray(expit(np.tanh(x @ net[:-1]) @ net[-1]), dtype=float)


def _train(x: Singles, y: Singles, recipe: Recipe, rng: np.random.Generator) -> Singles:
    """One net on a bootstrap sample, stopped early on the matches that the sample left out."""
    sample = rng.integers(len(x), size=len(x))
    left_out = np.setdiff1d(np.arange(len(x)), sample)
    fan_in = np.array([x.shape[1]] * x.shape[1] + [recipe.hidden])
    net = (rng.normal(size=(len(fan_in), recipe.hidden)) / np.sqrt(fan_in)[:, None]).astype(np.float32)
    velocity, best, least, best_epoch = np.zeros_like(net), net.copy(), np.inf, 0
    for epoch in range(MOST_EPOCHS):
        order = rng.permutation(sample)
        _epoch(x, y, order, net, velocity, np.float32(recipe.learning_rate), np.float32(recipe.momentum))
        net *= 1 - recipe.weight_decay
        error = float(np.mean((_forecast(net, x[left_out]) - y[left_out]) ** 2))
        if error < least:
            best, least, best_epoch = net.copy(), error, epoch
        elif epoch - best_epoch >= PATIENCE:
            break
    return np.asarray(best)


@dataclass(frozen=True)
class Networks:
    inputs: Inputs
    nets: list[Singles]

    @classmethod
    def fit(cls, training: Examples, names: Sequence[str], recipe: Recipe, seed: int = 0) -> "Networks":
        inputs = Inputs.measure(training, names)
        x, y = inputs(training).astype(np.float32), (training.won == 0).astype(np.float32)
        return cls(inputs, [_train(x, y, recipe, rng) for rng in np.random.default_rng(seed).spawn(recipe.nets)])

    def __call__(self, examples: Examples) -> Floats:
        """The chance that `a` wins."""
        x = self.inputs(examples).astype(np.float32)
        return np.asarray(np.mean([_forecast(net, x) for net in self.nets], axis=0))
