"""The training loop that every network shares."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import torch

from models.saved import Arrays

Batch = TypeVar("Batch")
Tensors = Mapping[str, torch.Tensor]

_ONEDNN = torch.backends.cpu.get_cpu_capability() == "AVX512" and hasattr(torch.ops.mkldnn, "_linear_pointwise")


def descend(
    start: Arrays,
    loss: Callable[[Tensors, Batch], torch.Tensor],
    batches: Sequence[Batch],
    rate: float,
    decay: float,
) -> Arrays:
    """With gradients from autograd."""

    def slopes(weights: Tensors, batch: Batch) -> Mapping[str, torch.Tensor | None]:
        with torch.enable_grad():
            found = torch.autograd.grad(loss(weights, batch), list(weights.values()), allow_unused=True)
        return dict(zip(weights, found, strict=True))

    return follow(start, slopes, batches, rate, decay)


def follow(
    start: Arrays,
    slopes: Callable[[Tensors, Batch], Mapping[str, torch.Tensor | None]],
    batches: Sequence[Batch],
    rate: float,
    decay: float,
) -> Arrays:
    """AdamW, with a rate that falls to zero."""
    torch.set_num_threads(1)  # the same weights on any number of cores, and no slower at this size
    weights = {name: torch.tensor(value, dtype=torch.float32, requires_grad=True) for name, value in start.items()}
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=decay, fused=True)
    with torch.no_grad():
        for step, batch in enumerate(batches):
            optimiser.param_groups[0]["lr"] = rate * (1 - step / len(batches))
            for name, slope in slopes(weights, batch).items():
                weights[name].grad = slope if slope is None else slope.contiguous()  # as the fused step assumes
            optimiser.step()
    return {name: value.detach().numpy() for name, value in weights.items()}


def product(left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    """`left @ right`, without gradients. `@` goes to MKL, which takes twice oneDNN's time on AMD's AVX-512."""
    return torch.ops.mkldnn._linear_pointwise(left, right.T, None, "none", [], "") if _ONEDNN else left @ right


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
