"""The training loop that every network shares."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import torch

from models.saved import Arrays

Batch = TypeVar("Batch")


def descend(
    start: Arrays,
    loss: Callable[[Mapping[str, torch.Tensor], Batch], torch.Tensor],
    batches: Sequence[Batch],
    rate: float,
    decay: float,
) -> Arrays:
    """AdamW, with a rate that falls to zero."""
    torch.set_num_threads(1)  # the same weights on any number of cores, and no slower at this size
    weights = {name: torch.tensor(value, dtype=torch.float32, requires_grad=True) for name, value in start.items()}
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=decay, fused=True)
    for step, batch in enumerate(batches):
        optimiser.param_groups[0]["lr"] = rate * (1 - step / len(batches))
        optimiser.zero_grad()
        torch.autograd.backward(loss(weights, batch))
        optimiser.step()
    return {name: value.detach().numpy() for name, value in weights.items()}


class _SparseProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: Any, dense: torch.Tensor) -> torch.Tensor:
        ctx.matrix = matrix
        return torch.from_numpy(matrix @ dense.detach().numpy())

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[None, torch.Tensor]:
        return None, torch.from_numpy(ctx.matrix.T @ gradient.numpy())


def sparse_product(matrix: Any) -> Callable[[torch.Tensor], torch.Tensor]:
    """Multiplies by a scipy matrix, with gradients. torch's own sparse gradient sorts the matrix at every step."""
    return partial(_SparseProduct.apply, matrix)
