"""The match graph: teams are nodes, and their recent matches are edges, of three kinds that fade at different rates."""

from typing import Any

import numpy as np
from scipy import sparse

from models.gnn import Graph
from models.kernel import Record, kernel
from models.learner import Records
from models.teams.kalman import lead_in, margin
from models.teams.records import PLACES

WINDOW = 400.0  # days
LIVES = (10.0, 40.0, 160.0)
FAINTEST = 0.05  # an edge that weighs less than this, beside the team's latest, carries no message
# Averaged over a node's edges: the first six from its own side, and the last two from the home side's.
EDGE_INPUTS = ("margin", "won", "price", "on_target", "home", "shots", "priced", "counted", "tier", "odds", "goals")
SIDED = 6
INPUTS = len(LIVES) * (len(EDGE_INPUTS) + 1) + 1
PRIOR = 0.2  # of an edge that says nothing, so that a mean over few edges stays nearer zero


def refreshed(day: Any) -> Any:
    """The Tuesday or Friday midnight on or before `day`, when football-data's prices are taken."""
    return np.maximum((day - 5) // 7 * 7 + 5, (day - 1) // 7 * 7 + 1)


def numbers(records: Records) -> Any:
    """Each side's node number, whatever its country."""
    return records["country"][:, None] * PLACES + records["team"]


def match_graph(log: Records, day: float) -> Graph:
    """Of the results before `day`."""
    recent = log[slice(*log["day"].searchsorted([day - WINDOW, day]))]
    teams, nodes = np.unique(numbers(recent), return_inverse=True)
    inputs, rows, columns, weights = _gather(recent, nodes.reshape(-1, 2), len(teams), day)
    neighbours = sparse.csr_array((weights, (rows, columns)), shape=(len(teams) * len(LIVES), len(teams)))
    return Graph(teams, inputs, neighbours, np.full((len(teams), len(LIVES)), 1 / len(LIVES), np.float32))


@kernel
def _gather(log: Records, nodes: Any, teams: int, day: float) -> tuple[Any, ...]:
    """Edges fade from each team's own last match, so that a summer leaves its form as it was, and is an input."""
    kinds, width = len(LIVES), len(EDGE_INPUTS)
    sums, totals = np.zeros((teams, kinds, width)), np.full((teams, kinds), PRIOR)
    latest, edge = np.zeros(teams), np.empty(width)
    rows, columns = np.empty(2 * kinds * len(log), np.int32), np.empty(2 * kinds * len(log), np.int32)
    weights, edges = np.empty(len(rows), np.float32), 0
    for row in range(len(log) - 1, -1, -1):
        match: Record = log[row]
        goals, price, home = margin(match), lead_in(match.close), 1.0 - match.neutral
        on_target, shots = (match.on_target[0] - match.on_target[1]) / 3, (match.shots[0] - match.shots[1]) / 6
        priced, counted = not np.isnan(price), not np.isnan(on_target + shots)
        edge[:5] = goals, 1.0 * match.won, price if priced else 0.0, on_target if counted else 0.0, home
        edge[5:9] = shots if counted else 0.0, 1.0 * priced, 1.0 * counted, match.tier / 2
        edge[9:] = home * edge[2], home * goals
        for side in range(2):
            me = nodes[row, side]
            latest[me] = max(latest[me], match.day)
            for kind, life in enumerate(LIVES):
                weight = np.exp((match.day - latest[me]) / life)
                if weight < FAINTEST:
                    continue
                totals[me, kind] += weight
                for i in range(width):
                    sums[me, kind, i] += weight * edge[i] * (1 - 2 * side if i < SIDED else 1)
                rows[edges], columns[edges], weights[edges] = me * kinds + kind, nodes[row, 1 - side], weight
                edges += 1
    inputs = np.empty((teams, INPUTS), np.float32)
    for team in range(teams):
        inputs[team, -1] = min(day - latest[team], 100) / 50
        for kind in range(kinds):
            inputs[team, kind * (width + 1) + width] = np.log(totals[team, kind]) / 3
            for i in range(width):
                inputs[team, kind * (width + 1) + i] = sums[team, kind, i] / totals[team, kind]
    for i in range(edges):
        weights[i] /= totals[rows[i] // kinds, rows[i] % kinds]
    return inputs, rows[:edges], columns[:edges], weights[:edges]
