from math import exp

import numpy as np
import pytest
import torch
from msgspec.structs import replace
from scipy.stats import spearmanr
from torch_geometric.nn import GraphConv

from models.scoring import log_losses
from models.teams.baselines.games import Games
from models.teams.pereverzeva.graph import MatchGraph
from models.teams.pereverzeva.network import side_by_side
from models.teams.pereverzeva.ranking import project, wins_less_losses
from models.teams.pereverzeva.settings import Design, Layer, Schedule, Weighting
from models.teams.pereverzeva.sliding import class_weights, slide
from tests.goals import reversed_on, seasons

A, B, C, D = range(4)
ANN, GNN = Design(hidden=(8,)), Design(convolutions=(4, 4), hidden=(8,))
QUICK = Schedule(rate=0.01, stride=24, window=200, batch=200, effort=0.2)


@pytest.fixture(scope="module")
def matches():
    return seasons(range(2010, 2014))


def games_of(matches):
    return Games.of(matches, matches)[0]


def add(graph, *meetings):
    graph.add(*np.array(meetings).T)
    ends, weights = graph.edges()
    return dict(zip(map(tuple, ends.T.tolist()), weights.tolist(), strict=True))


def test_the_running_example_of_table_4_3():
    graph, layer, scores = MatchGraph(4, Weighting.LINEAR, span=10), GraphConv(1, 1, bias=False), torch.ones(4, 1)
    for weight in layer.parameters():
        weight.data.fill_(1)
    for meetings, expected in [
        ([(A, B, 0), (D, C, 2)], [2, 1, 2, 1]),
        ([(C, B, 0), (D, A, 0)], [2.8, 1, 3.8, 3]),
        ([(A, C, 2), (D, B, 0)], [3.4, 1, 9.2, 6.24]),
    ]:
        add(graph, *meetings)
        scores = layer(scores, *graph.edges())
        assert scores.flatten().tolist() == pytest.approx(expected)


def test_only_a_pairs_latest_meeting_is_an_edge():
    graph = MatchGraph(4, Weighting.EXPONENTIAL, span=10)
    assert add(graph, (A, B, 0), (B, A, 0)) == {(A, B): 1}
    assert add(graph, (C, D, 1)) == pytest.approx({(A, B): exp(-1), (C, D): 1, (D, C): 1})
    assert add(graph, (D, C, 2)) == pytest.approx({(A, B): exp(-2), (D, C): 1})


def test_the_rate_decays_and_the_epochs_grow():
    hers = Schedule(decay=0.2)
    assert [hers.rate_at(match) for match in (0, 449, 900)] == pytest.approx([0.001, 0.001, 0.00064])
    assert [hers.epochs_at(match) for match in (0, 5000)] == [30, 51]
    assert replace(hers, growth=None).epochs_at(5000) == 30


def test_class_weights_are_the_largest_class_over_each():
    won = np.array([0] * 6 + [1] * 2 + [2] * 3)
    assert class_weights(won, weighted=True).tolist() == [1, 3, 2]
    assert class_weights(won, weighted=False).tolist() == [1, 1, 1]


@pytest.mark.parametrize("design", [ANN, replace(GNN, subtract=True), *(replace(GNN, layer=one) for one in Layer)])
def test_seeds_side_by_side_learn_as_they_would_alone(design, matches):
    games, design, schedule = games_of(matches[:96]), replace(design, dropout=0.0), replace(QUICK, weighted=True)
    together = slide(games, design, schedule, [1, 2]).sliding
    assert together[1] == pytest.approx(slide(games, design, schedule, [2]).sliding[0], abs=1e-3)
    assert np.abs(together[0] - together[1]).max() > 0.02


def test_subtraction_sees_only_the_difference():
    edges, teams = MatchGraph(4, Weighting.LINEAR, span=10).edges(), torch.arange(4)
    spreads = [
        side_by_side(4, replace(ANN, subtract=subtract), [0]).eval()(edges, teams, teams).std(dim=0).max()
        for subtract in (True, False)
    ]
    assert spreads[0] < 1e-6 < 0.01 < spreads[1]


@pytest.mark.parametrize("design", [ANN, GNN])
def test_a_rounds_results_change_only_later_forecasts(design, matches):
    early, schedule = matches[:72], replace(QUICK, stride=4)  # so that windows end in the middle of a round
    before, after = (
        slide(games_of(one), design, schedule, [0], fixed=[56])
        for one in (early, reversed_on(early, early.index >= 54))
    )
    assert np.array_equal(before.sliding[:, :60], after.sliding[:, :60])
    assert not np.allclose(before.sliding[:, 60:], after.sliding[:, 60:])
    assert np.array_equal(before.fixed[56][:, 56:], after.fixed[56][:, 56:])


@pytest.mark.parametrize("design", [ANN, GNN])
def test_it_learns_who_is_strong(design, matches):
    games = games_of(matches)
    run, won = slide(games, design, QUICK, [0, 1]), games.rows["won"][-250:]
    shares = np.tile(np.bincount(won) / len(won), (len(won), 1))
    assert log_losses(run.sliding.mean(axis=0)[-250:], won).mean() < log_losses(shares, won).mean() - 0.02
    first = project(run.after[0], wins_less_losses(games))[:11, 0]
    assert spearmanr(first, -np.arange(11)).statistic > 0.6


def test_a_weighted_loss_expects_more_draws(matches):
    games = games_of(matches)
    plain, weighted = (
        slide(games, ANN, replace(QUICK, weighted=one), [0]).sliding[0, -250:, 1] for one in (False, True)
    )
    assert weighted.mean() > plain.mean() + 0.05
