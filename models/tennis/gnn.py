"""A message-passing network on the match graph.

Each layer tells a player what their opponents are like, surface by surface, so that after three a win is valued by
the opponent's opponents' opponents. It is written out, for numpy and torch alike, because importing a graph library
would take longer than a whole `predict`.
"""

from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from models.saved import Arrays
from models.scoring import Floats, Ints
from models.tennis.graph import INPUTS, SURFACES, Graph

CONDITIONS = 4  # always, clay, grass, five sets


class GnnSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    layers: int = 3
    width: int = 12
    epochs: int = 8
    rate: float = 0.003
    decay: float = 0.1


class Week(NamedTuple):
    """A graph, and the matches to be forecast from it."""

    graph: Graph
    nodes: Ints  # by match, then side
    conditions: Floats
    target: Floats
    weight: Floats


def embed(
    weights: Mapping[str, Any], inputs: Any, shares: Any, gather: Callable[[Any], Any], xp: ModuleType = np
) -> Any:
    """`gather` averages an embedding over each node's opponents on each surface."""
    own = inputs @ weights["input"] + weights["bias"]
    width = weights["readout"].shape[1]
    embedding = own[:, :width]
    for layer, (carry, mix) in enumerate(zip(weights["carry"], weights["mix"], strict=True)):
        messages = gather(embedding).reshape(len(inputs), SURFACES, width)
        opponents = (messages * shares[:, :, None]).sum(1)
        heard = xp.concatenate([embedding, opponents, messages.reshape(len(inputs), -1)], 1)
        first = (1 + 2 * layer) * width
        straight, bent = own[:, first : first + width], own[:, first + width : first + 2 * width]
        embedding = straight + heard @ carry + xp.tanh(bent + heard @ mix)
    return embedding


def embed_graph(weights: Arrays, graph: Graph) -> Floats:
    return np.asarray(embed(weights, graph.inputs, graph.shares, graph.neighbours.dot), dtype=float)


def read_out(weights: Mapping[str, Any], embedding: Any, nodes: Ints, conditions: Any) -> Any:
    """Log-odds: who is stronger in these conditions, plus a term for styles that can run in circles."""
    a, b = embedding[nodes[:, 0]], embedding[nodes[:, 1]]
    styles = ((a @ weights["styles"]) * b).sum(1) - ((b @ weights["styles"]) * a).sum(1)
    return ((a - b) * (conditions @ weights["readout"])).sum(1) + styles


def train_gnn(weeks: Sequence[Week], settings: GnnSettings, seed: int) -> Arrays:
    import torch

    from models.descent import descend, sparse_product

    random, width, layers = np.random.default_rng(seed), settings.width, settings.layers
    heard = (2 + SURFACES) * width
    carry = np.zeros((layers, heard, width))
    carry[:, :width] = carry[:, width : 2 * width] = np.eye(width) / 2
    start = {
        "input": random.normal(0, 0.3 / np.sqrt(INPUTS), (INPUTS, (1 + 2 * layers) * width)),
        "bias": np.zeros((1 + 2 * layers) * width),
        "carry": carry,
        "mix": random.normal(0, 0.3 / np.sqrt(heard), (layers, heard, width)),
        "readout": random.normal(0, 0.1, (CONDITIONS, width)) * [[1], [0], [0], [0]],
        "styles": np.zeros((width, width)),
    }

    def loss(weights: Mapping[str, torch.Tensor], week: Week) -> torch.Tensor:
        graph = week.graph
        inputs, shares, conditions, target, weight = (
            torch.as_tensor(column, dtype=torch.float32) for column in (graph.inputs, graph.shares, *week[2:])
        )
        embedding = embed(weights, inputs, shares, sparse_product(graph.neighbours), torch)
        log_odds = read_out(weights, embedding, week.nodes, conditions)
        return torch.nn.functional.binary_cross_entropy_with_logits(log_odds, target, weight, reduction="sum")

    batches = [weeks[i] for _ in range(settings.epochs) for i in random.permutation(len(weeks))]
    return descend(start, loss, batches, settings.rate, settings.decay)
