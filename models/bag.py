"""A bag of small networks, held side by side in one set of matrices so that they train and forecast as one.

Inputs are `odd`, which change sign when the sides swap, and `even`, which do not. Each net is the difference of one
function seen from the two sides, so swapping the sides negates its log-odds exactly.
"""

from collections.abc import Mapping
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct

from models.saved import Arrays
from models.scoring import Floats

if TYPE_CHECKING:
    from models.descent import Tensors


class BagSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    nets: int = 20
    hidden: int = 16
    epochs: int = 12
    batch: int = 256
    rate: float = 0.003
    decay: float = 0.3


def forward(weights: Mapping[str, Any], odd: Any, even: Any, xp: ModuleType = np) -> Any:
    """Log-odds by row and net. `xp` is numpy or torch, so forecasting needs no torch."""
    sided, shared = odd @ weights["odd"], even @ weights["even"] + weights["bias"]
    hidden = (xp.tanh(shared + sided) - xp.tanh(shared - sided)) * weights["out"]
    return hidden.reshape(len(odd), -1, weights["skip"].shape[1]).sum(1) + odd @ weights["skip"]


def slopes(weights: "Tensors", odd: Any, even: Any, offset: Any, target: Any, weight: Any) -> "Tensors":
    """The gradient of the weighted mean log loss of `offset + forward`.

    Written out, it makes fewer passes over the hidden units than autograd. It uses tanh(x) = 2 sigmoid(2x) - 1,
    since torch's sigmoid can be ten times as fast as its tanh.
    """
    import torch

    from models.descent import product

    shape = (len(odd), -1, weights["skip"].shape[1])  # rows, hidden units, nets
    out = 2 * weights["out"].view(shape[1:])
    sided, shared = product(odd, weights["odd"]), weights["bias"].addmm(even, weights["even"], beta=2, alpha=2)
    own, other = shared.add(sided, alpha=2).sigmoid_(), shared.sub_(sided, alpha=2).sigmoid_()
    hidden = (own - other).view(shape)
    log_odds = (hidden * out).sum(1).add_(offset).addmm_(odd, weights["skip"])
    miss = log_odds.sigmoid_().sub_(target).mul_(weight).div_(weight.numel())
    blame = (miss[:, None] * (2 * out)).view_as(own)
    own, other = (torch.ops.aten.sigmoid_backward(blame, side) for side in (own, other))
    shared = own - other
    return {
        "odd": product(odd.T, own.add_(other)),
        "even": product(even.T, shared),
        "bias": shared.sum(0),
        "out": 2 * hidden.mul_(miss[:, None]).sum(0).view(-1),
        "skip": odd.T @ miss,
    }


def train_bag(
    odd: Floats, even: Floats, offset: Floats, target: Floats, weight: Floats, settings: BagSettings, seed: int
) -> tuple[Arrays, Floats]:
    """Learns what to add to the log-odds `offset`. Also gives that for each row from the nets that never saw it."""
    import torch

    from models.descent import follow

    random = np.random.default_rng(seed)
    draws = random.poisson(1.0, (len(odd), settings.nets))  # each net's own bootstrap sample, as row weights
    draws[np.arange(len(odd)), np.arange(len(odd)) % settings.nets] = 0  # so that every row is out of some bag
    width = settings.nets * settings.hidden
    start = {
        "odd": random.normal(0, 0.3 / np.sqrt(odd.shape[1]), (odd.shape[1], width)),
        "even": random.normal(0, 0.5 / np.sqrt(even.shape[1]), (even.shape[1], width)),
        "bias": random.normal(0, 0.5, width),
        "out": random.normal(0, 0.05, width),
        "skip": np.zeros((odd.shape[1], settings.nets)),
    }
    columns = (odd, even, offset[:, None], target[:, None], draws * weight[:, None])
    data = [np.ascontiguousarray(column, np.float32) for column in columns]

    def on_batch(weights: "Tensors", rows: Any) -> "Tensors":
        return slopes(weights, *(torch.from_numpy(column.take(rows, 0)) for column in data))

    steps = -(-len(odd) // settings.batch)
    batches = [rows for _ in range(settings.epochs) for rows in np.array_split(random.permutation(len(odd)), steps)]
    weights = follow(start, on_batch, batches, settings.rate, settings.decay)
    pieces = zip(*(np.array_split(column, steps) for column in data[:2]), strict=True)  # each fits in the cache
    log_odds, unseen = np.concatenate([forward(weights, *piece) for piece in pieces]), draws == 0
    return weights, (log_odds * unseen).sum(1) / unseen.sum(1)
