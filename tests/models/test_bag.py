import pytest
import torch

from models import descent
from models.bag import forward, slopes


@pytest.mark.parametrize("onednn", sorted({False, descent._ONEDNN}))
def test_the_written_out_gradient_is_autograds(onednn, monkeypatch):
    monkeypatch.setattr(descent, "_ONEDNN", onednn)
    torch.manual_seed(0)
    shapes = {"odd": (5, 12), "even": (2, 12), "bias": (12,), "out": (12,), "skip": (5, 3)}
    weights = {name: (torch.randn(shape) / 2).requires_grad_() for name, shape in shapes.items()}
    odd, even, offset = torch.randn(40, 5), torch.randn(40, 2), torch.randn(40, 1)
    target, weight = torch.rand(40, 1), torch.rand(40, 3)
    log_odds = offset + forward(weights, odd, even, torch)
    torch.nn.functional.binary_cross_entropy_with_logits(log_odds, target.expand(40, 3), weight).backward()
    with torch.no_grad():
        found = slopes(weights, odd, even, offset, target, weight)
    torch.testing.assert_close(found, {name: own.grad for name, own in weights.items()})
