"""Her continuous evaluation (section 4.3): forecast the next few matches, slide the window over them, train again."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from models.scoring import Floats, Ints
from models.teams.baselines.games import Games
from models.teams.pereverzeva.graph import Edges, MatchGraph
from models.teams.pereverzeva.network import Network, side_by_side
from models.teams.pereverzeva.settings import Design, Schedule


class Run(NamedTuple):
    """Chances are by seed, match and outcome, and embeddings by seed, team and dimension."""

    sliding: Floats
    fixed: dict[int, Floats]  # of all matches from that place on, with no more training; NaN before it
    before: Floats
    after: Floats


def slide(
    games: Games, design: Design, schedule: Schedule, seeds: Sequence[int], fixed: Sequence[int] = (), until: int = 0
) -> Run:
    """Every game must have its result, which is used only for those that opened after it was known."""
    torch.set_num_threads(1)  # the same figures on any number of cores
    rows, end = games.rows, until or len(games.rows)
    a, b, won = (torch.from_numpy(rows[name].copy()) for name in ("a", "b", "won"))
    known = rows["known"].searchsorted(np.minimum.accumulate(rows["opens"][::-1])[::-1], side="right")
    network, graph = side_by_side(games.teams, design, seeds), MatchGraph(games.teams, design.weighting, len(rows))
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    edges, seen, blank = graph.edges(), 0, np.full((len(seeds), end, 3), np.nan)
    sliding, frozen, before = blank.copy(), {}, _embeddings(network, edges)
    for start, stop in pairwise(sorted({*range(0, end, schedule.stride), *fixed, end})):
        if known[start] > seen:
            fresh, seen = rows[seen : known[start]], int(known[start])
            if design.convolutions:
                graph.add(fresh["a"], fresh["b"], fresh["won"])
                edges = graph.edges()
            first, weights = max(0, seen - schedule.window), class_weights(won[:seen].numpy(), schedule.weighted)
            batches = list(zip(*(torch.split(x[first:seen], schedule.batch) for x in (a, b, won)), strict=True))
            optimiser.param_groups[0]["lr"] = schedule.rate_at(first)
            _train(network, optimiser, edges, batches * schedule.epochs_at(first), weights)
        sliding[:, start:stop] = _chances(network, edges, a[start:stop], b[start:stop])
        if start in fixed:
            frozen[start] = blank.copy()
            frozen[start][:, start:] = _chances(network, edges, a[start:end], b[start:end])
    return Run(sliding, frozen, before, _embeddings(network, edges))


def class_weights(won: Ints, weighted: bool) -> torch.Tensor:
    """Eq. 5.1."""
    counts = np.bincount(won, minlength=3).clip(1) if weighted else np.ones(3)
    return torch.tensor(counts.max() / counts, dtype=torch.float32)


def _train(
    network: Network,
    optimiser: torch.optim.Optimizer,
    edges: Edges,
    batches: Sequence[Sequence[torch.Tensor]],
    weights: torch.Tensor,
) -> None:
    network.train()
    for a, b, won in batches:
        logits = network(edges, a, b).permute(2, 0, 1).contiguous()  # torch is slow over a last axis this short
        loss = torch.nn.functional.cross_entropy(
            logits[None], won[None, :, None].expand(-1, -1, network.copies), weights
        )
        optimiser.zero_grad()
        (loss * network.copies).backward()  # type: ignore[no-untyped-call]
        optimiser.step()


@torch.no_grad()
def _chances(network: Network, edges: Edges, a: torch.Tensor, b: torch.Tensor) -> Floats:
    return np.asarray(network.eval()(edges, a, b).double().softmax(dim=2).transpose(0, 1))


@torch.no_grad()
def _embeddings(network: Network, edges: Edges) -> Floats:
    return np.asarray(network.eval().represent(edges).double().transpose(0, 1))
