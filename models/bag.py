"""A bag of small networks, held side by side in one set of matrices so that they train and forecast as one.

Inputs are `odd`, which change sign when the sides swap, and `even`, which do not. Each net is the difference of one
function seen from the two sides, so swapping the sides negates its log-odds exactly.
"""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np
from msgspec import Struct

from models.saved import Arrays
from models.scoring import Floats


class BagSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    nets: int = 20
    hidden: int = 16
    epochs: int = 12
    batch: int = 256
    rate: float = 0.003
    decay: float = 0.3


def forward(weights: Mapping[str, Any], odd: Any, even: Any, xp: ModuleType = np) -> Any:
    """Log-odds by row and net. `xp` is numpy to forecast and torch to train, so forecasting needs no torch."""
    sided, shared = odd @ weights["odd"], even @ weights["even"] + weights["bias"]
    hidden = (xp.tanh(shared + sided) - xp.tanh(shared - sided)) * weights["out"]
    return hidden.reshape(len(odd), -1, weights["skip"].shape[1]).sum(1) + odd @ weights["skip"]


def train_bag(
    odd: Floats, even: Floats, offset: Floats, target: Floats, weight: Floats, settings: BagSettings, seed: int
) -> tuple[Arrays, Floats]:
    """Learns what to add to the log-odds `offset`. Also gives that for each row from the nets that never saw it."""
    import torch

    from models.descent import descend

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
    columns = (odd, even, offset[:, None], np.broadcast_to(target[:, None], draws.shape), draws * weight[:, None])
    data = [torch.tensor(column, dtype=torch.float32) for column in columns]

    def loss(weights: Mapping[str, torch.Tensor], rows: Any) -> torch.Tensor:
        x, z, base, y, w = (column[rows] for column in data)
        return torch.nn.functional.binary_cross_entropy_with_logits(base + forward(weights, x, z, torch), y, w)

    steps = -(-len(odd) // settings.batch)
    batches = [rows for _ in range(settings.epochs) for rows in np.array_split(random.permutation(len(odd)), steps)]
    weights = descend(start, loss, batches, settings.rate, settings.decay)
    unseen = draws == 0
    return weights, (forward(weights, odd, even) * unseen).sum(1) / unseen.sum(1)
