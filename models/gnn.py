"""A message-passing network on the match graph.

Each layer tells a side what its opponents are like, for each kind of edge, so that after three a win is valued by
the opponent's opponents' opponents. It is written out, for numpy and torch alike, because importing a graph library
would take longer than a whole `predict`.
"""

from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from models.saved import Arrays
from models.scoring import Floats, Ints


class GnnSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    layers: int = 3
    width: int = 12
    epochs: int = 8
    rate: float = 0.003
    decay: float = 0.1


class Graph(NamedTuple):
    """Competitors are nodes and their matches are edges, of a few kinds: by surface, or by how fast they fade."""

    competitors: NDArray[np.int32]  # their numbers in the roster, sorted
    inputs: NDArray[np.float32]  # by node
    neighbours: Any  # row `node * kinds + kind` averages the node's opponents over edges of that kind
    shares: NDArray[np.float32]  # by node and kind: how much of the node's weight is there

    def nodes(self, competitors: NDArray[np.int32]) -> Ints:
        """-1 for one who is not in the graph."""
        places = self.competitors.searchsorted(competitors)
        return np.where(np.append(self.competitors, -1)[places] == competitors, places, -1)


class Round(NamedTuple):
    """The matches that are forecast from one graph."""

    rows: Ints
    graph: Graph
    nodes: Ints  # by match, then side
    conditions: Floats  # the first is always 1
    home: Floats  # 1 where `a` is at home


def rounds(
    refreshes: Floats, graph_at: Callable[[float], Graph], sides: NDArray[np.int32], conditions: Floats, home: Floats
) -> list[Round]:
    """Without the matches in which a side is outside the graph."""
    found = []
    for refresh in np.unique(refreshes):
        rows, graph = np.flatnonzero(refreshes == refresh), graph_at(refresh)
        nodes = graph.nodes(sides[rows])
        if (known := (nodes >= 0).all(axis=1)).any():
            found.append(Round(rows[known], graph, nodes[known], conditions[rows[known]], home[rows[known]]))
    return found


def embed(
    weights: Mapping[str, Any], inputs: Any, shares: Any, gather: Callable[[Any], Any], xp: ModuleType = np
) -> Any:
    """`gather` averages an embedding over each node's opponents, for each kind of edge."""
    own = inputs @ weights["input"] + weights["bias"]
    width = weights["readout"].shape[1]
    embedding = own[:, :width]
    for layer, (carry, mix) in enumerate(zip(weights["carry"], weights["mix"], strict=True)):
        messages = gather(embedding).reshape(len(inputs), -1, width)
        opponents = (messages * shares[:, :, None]).sum(1)
        heard = xp.concatenate([embedding, opponents, messages.reshape(len(inputs), -1)], 1)
        first = (1 + 2 * layer) * width
        straight, bent = own[:, first : first + width], own[:, first + width : first + 2 * width]
        embedding = straight + heard @ carry + xp.tanh(bent + heard @ mix)
    return embedding


def embed_graph(weights: Arrays, graph: Graph) -> Floats:
    return np.asarray(embed(weights, graph.inputs, graph.shares, graph.neighbours.dot), dtype=float)


def read_out(weights: Mapping[str, Any], embedding: Any, nodes: Ints, conditions: Any, home: Any) -> Any:
    """Log-odds: who is stronger in these conditions, styles that can run in circles, and what home is worth."""
    a, b = embedding[nodes[:, 0]], embedding[nodes[:, 1]]
    styles = ((a @ weights["styles"]) * b).sum(1) - ((b @ weights["styles"]) * a).sum(1)
    ground = home * (weights["home"][0] + (a + b) @ weights["home"][1:])
    return ((a - b) * (conditions @ weights["readout"])).sum(1) + styles + ground


def train_gnn(lessons: Sequence[Round], target: Floats, weight: Floats, settings: GnnSettings, seed: int) -> Arrays:
    import torch

    from models.descent import descend, sparse_product

    random, width, layers = np.random.default_rng(seed), settings.width, settings.layers
    (_, inputs), (_, kinds) = lessons[0].graph.inputs.shape, lessons[0].graph.shares.shape
    heard, conditions = (2 + kinds) * width, lessons[0].conditions.shape[1]
    carry = np.zeros((layers, heard, width))
    carry[:, :width] = carry[:, width : 2 * width] = np.eye(width) / 2
    start = {
        "input": random.normal(0, 0.3 / np.sqrt(inputs), (inputs, (1 + 2 * layers) * width)),
        "bias": np.zeros((1 + 2 * layers) * width),
        "carry": carry,
        "mix": random.normal(0, 0.3 / np.sqrt(heard), (layers, heard, width)),
        "readout": random.normal(0, 0.1, (conditions, width)) * np.eye(conditions, 1),
        "styles": np.zeros((width, width)),
        "home": np.zeros(1 + width),
    }

    def loss(weights: Mapping[str, torch.Tensor], own: Round) -> torch.Tensor:
        columns = (own.graph.inputs, own.graph.shares, own.conditions, own.home, target[own.rows], weight[own.rows])
        inputs, shares, conditions, home, won, counts = (torch.as_tensor(one, dtype=torch.float32) for one in columns)
        embedding = embed(weights, inputs, shares, sparse_product(own.graph.neighbours), torch)
        log_odds = read_out(weights, embedding, own.nodes, conditions, home)
        return torch.nn.functional.binary_cross_entropy_with_logits(log_odds, won, counts, reduction="sum")

    batches = [lessons[i] for _ in range(settings.epochs) for i in random.permutation(len(lessons))]
    return descend(start, loss, batches, settings.rate, settings.decay)
