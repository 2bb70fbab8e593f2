"""The match graph: players are nodes, and their recent matches are edges that weigh less with age."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from models.days import YEAR
from models.gnn import Graph
from models.kernel import Record, kernel
from models.learner import Records
from models.tennis.events import Level
from models.tennis.kalman import closing_log_odds

WINDOW = 700.0  # days
NODES = 800  # the strongest players; the rest would only slow it down
SURFACES = 3  # carpet, the fourth, counts as hard
LIVES = (250.0, 50.0)  # days over which an edge fades: for messages and node inputs, and for recent form
# Summed over a node's edges, from its own side.
EDGE_INPUTS = ("weight", "margin", "won", "priced", "price", "on_tour")
INPUTS = (SURFACES + 2) * len(EDGE_INPUTS) + 3
PRIOR = 1.0  # an edge's worth of nothing, so that a mean over few edges stays near zero


def match_graph(log: Records, notes: Records, day: float) -> Graph:
    """Of the results before `day`."""
    first, end = log["day"].searchsorted([day - WINDOW, day])
    players, inputs, shares, rows, columns, weights = _gather(log[first:end], notes[first:end], day)
    neighbours = sparse.csr_array((weights, (rows, columns)), shape=(len(players) * SURFACES, len(players)))
    return Graph(players, inputs, neighbours, shares)


@kernel
def _gather(log: Records, notes: Records, day: float) -> tuple[Any, ...]:
    players, latest = _strongest(log, notes)
    node = np.full(len(latest), -1, np.int32)
    sums = np.zeros((len(players), SURFACES + 2, len(EDGE_INPUTS)))
    inputs = np.zeros((len(players), INPUTS), np.float32)
    for i, player in enumerate(players):
        node[player] = i
        note: Record = notes[latest[player] // 2]
        side = latest[player] % 2
        inputs[i, -3], inputs[i, -2] = np.log(200 / note.rank[side]) / 2, (note.age[side] - 25) / 8
        inputs[i, -1] = (day - log[latest[player] // 2]["day"]) / YEAR
    rows, columns = np.empty(2 * len(log), np.int32), np.empty(2 * len(log), np.int32)
    weights, edges = np.empty(2 * len(log), np.float32), 0
    for row in range(len(log)):
        match: Record = log[row]
        a, b = node[match.player[0]], node[match.player[1]]
        if a < 0 or b < 0:
            continue
        surface = match.surface % SURFACES
        weight, recent = np.exp((match.day - day) / LIVES[0]), np.exp((match.day - day) / LIVES[1])
        priced = 0.0 if np.isnan(match.close) else 1.0
        price = closing_log_odds(match) / (4.0 if match.best_of == 5 else 3.0) if priced else 0.0
        on_tour = 1.0 if match.level >= Level.TOUR and not match.qualifying else 0.0
        for me, you, sign in ((a, b, 1.0), (b, a, -1.0)):
            edge = (1.0, sign * notes[row]["margin"], sign * (0.5 - match.winner), priced, sign * price, on_tour)
            for i, value in enumerate(edge):
                sums[me, surface, i] += weight * value
                sums[me, SURFACES, i] += weight * value
                sums[me, SURFACES + 1, i] += recent * value
            rows[edges], columns[edges], weights[edges] = me * SURFACES + surface, you, weight
            edges += 1
    shares = np.empty((len(players), SURFACES), np.float32)
    for i in range(len(players)):
        for kind in range(SURFACES + 2):
            total, first = sums[i, kind, 0] + PRIOR, kind * len(EDGE_INPUTS)
            inputs[i, first] = np.log(total) / 3
            for j in range(1, len(EDGE_INPUTS)):
                inputs[i, first + j] = sums[i, kind, j] / total * (1 if j in (3, 5) else 3)
            if kind < SURFACES:
                shares[i, kind] = total / (sums[i, SURFACES, 0] + PRIOR)
    for i in range(edges):
        weights[i] /= sums[rows[i] // SURFACES, rows[i] % SURFACES, 0] + PRIOR
    return players, inputs, shares, rows[:edges], columns[:edges], weights[:edges]


@kernel
def _strongest(log: Records, notes: Records) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """The players who make the graph, and where each player last appears: twice the row, plus their side."""
    most = 0
    for row in range(len(log)):
        most = max(most, log[row]["player"][0], log[row]["player"][1])
    latest, weakness = np.full(most + 1, -1), np.full(most + 1, np.inf)
    for row in range(len(log)):
        for side in range(2):
            latest[log[row]["player"][side]] = 2 * row + side
            weakness[log[row]["player"][side]] = -notes[row]["skill"][side]
    return np.flatnonzero(weakness < (np.sort(weakness)[NODES] if most >= NODES else np.inf)).astype(np.int32), latest
