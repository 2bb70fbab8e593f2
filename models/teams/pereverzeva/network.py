"""The embedding ANN and the GNN of her Figure 4.3, with a copy for each seed side by side."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import torch
from torch import nn
from torch.nn.functional import dropout, leaky_relu
from torch_geometric.nn import ChebConv, GCNConv, GraphConv

from models.teams.pereverzeva.graph import Edges
from models.teams.pereverzeva.settings import Design, Layer

LAYERS = {Layer.GRAPH_CONV: GraphConv, Layer.GCN: GCNConv, Layer.CHEBYSHEV: partial(ChebConv, K=2)}
LEAK = 0.1  # Eq. 4.7


class Network(nn.Module):
    def __init__(self, teams: int, design: Design, copies: int = 1) -> None:
        super().__init__()
        self.design, self.copies = design, copies
        widths = [copies * width for width in (design.embedding, *design.convolutions)]
        self.embedding = nn.Parameter(torch.randn(teams, widths[0]))
        self.convolutions = nn.ModuleList(LAYERS[design.layer](*ends) for ends in pairwise(widths))
        widths = [widths[-1] * (1 if design.subtract else 2), *(copies * width for width in (*design.hidden, 3))]
        self.linear = nn.ModuleList(nn.Linear(*ends) for ends in pairwise(widths))

    def represent(self, edges: Edges) -> torch.Tensor:
        """By team, copy and dimension."""
        x: torch.Tensor = self.embedding
        for depth, convolution in enumerate(self.convolutions):
            x = leaky_relu(convolution(x, *edges), LEAK)
            x = x if depth else dropout(x, self.design.dropout, self.training)
        return x.view(len(x), self.copies, -1)

    def forward(self, edges: Edges, a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
        """Logits, by match, copy and outcome."""
        teams = self.represent(edges)
        home, away = teams.index_select(0, a), teams.index_select(0, b)
        x = (home - away if self.design.subtract else torch.cat([home, away], dim=2)).flatten(1)
        *hidden, last = self.linear
        for layer in hidden:
            x = leaky_relu(layer(x), LEAK)
            x = x if self.design.convolutions else dropout(x, self.design.dropout, self.training)
        logits: torch.Tensor = last(x)
        return logits.view(len(a), self.copies, 3)


def side_by_side(teams: int, design: Design, seeds: Sequence[int]) -> Network:
    """One wide network whose matrices are block-diagonal, and stay so.

    Adam treats each weight on its own, so the blocks learn as separate networks would. Layers this small cost
    little but their calls, so all the seeds take hardly longer than one.
    """
    wide, parts = Network(teams, design, len(seeds)), []
    for seed in seeds:
        torch.manual_seed(seed)
        parts.append(Network(teams, design).state_dict())
    for name, parameter in wide.named_parameters():
        blocks = [part[name] for part in parts]
        if name.endswith("weight"):
            parameter.data = torch.block_diag(*blocks)  # type: ignore[no-untyped-call]
            parameter.register_hook((parameter.data != 0).float().mul)  # type: ignore[no-untyped-call]
        else:
            parameter.data = torch.cat(blocks, dim=-1)
    return wide
