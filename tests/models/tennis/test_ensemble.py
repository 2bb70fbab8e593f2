import json
from datetime import timedelta

import numpy as np
import pytest
from msgspec import structs

from models import gnn
from models.days import monday
from models.errors import UserError
from models.saved import Saved
from models.tennis.ensemble import MODELS
from tests.tennis import CUTOFF, QUICK, reverse, state_after, until

MIDWEEK = "2022-05-18"  # the second round of a tournament


def season(history, last="2023"):
    matches = history.matches
    return matches[(matches["opens_at"] >= CUTOFF) & (matches["day"] <= last) & (matches["status"] == "completed")]


def walk(history, matches):
    study = QUICK.study(history)
    return study.forecasts(study.fit(CUTOFF)[0], matches["match_id"].tolist())


def log_losses(forecasts, matches):
    rows = forecasts.merge(matches[["match_id", "result"]])
    return -np.log(rows["a"].where(rows["result"] == "a", rows["b"])).groupby(rows["model"]).mean()


@pytest.fixture(scope="module")
def study(tour):
    return QUICK.study(tour)


@pytest.fixture(scope="module")
def fitted(study):
    return study.fit(CUTOFF)


@pytest.fixture(scope="module")
def model(fitted):
    return fitted[0]


@pytest.fixture(scope="module")
def upcoming(tour):
    """The state before the last tournament, and its first round."""
    return state_after(tour.matches[:-31]), list(QUICK.fixtures(tour, tour.matches[-31:-15]))


def test_every_model_learns_and_the_ensemble_beats_elo(tour, study, model):
    losses = log_losses(study.forecasts(model, season(tour)["match_id"].tolist()), season(tour))
    assert set(losses.index) == set(MODELS)
    assert losses.max() < np.log(2) - 0.05
    assert losses["ensemble"] < losses["elo"] - 0.01


def test_with_coin_flip_results_no_model_beats_a_coin(tour):
    flipped = reverse(tour, np.random.default_rng(1).random(len(tour.matches)) < 0.5)
    assert log_losses(walk(flipped, season(flipped)), season(flipped)).min() > np.log(2) - 0.005


def test_the_stack_is_fitted_on_forecasts_that_never_saw_their_match(tour):
    flipped = reverse(tour, np.random.default_rng(2).random(len(tour.matches)) < 0.5)
    study = QUICK.study(flipped)
    model, unseen = study.fit(CUTOFF)
    seen = study.forecasts(model, unseen["match_id"].tolist())
    unseen_loss, seen_loss = (log_losses(own, flipped.matches)["ensemble"] for own in (unseen, seen))
    assert unseen_loss > np.log(2) - 0.001
    assert seen_loss < unseen_loss - 0.002


@pytest.mark.parametrize("change", ["left out", "reversed"])
def test_later_matches_change_no_forecast(tour, study, model, change):
    early = season(tour, MIDWEEK)
    changed = until(tour, MIDWEEK) if change == "left out" else reverse(tour, tour.matches["day"] >= MIDWEEK)
    assert (early["day"] == MIDWEEK).sum() > 4
    assert walk(changed, early).equals(study.forecasts(model, early["match_id"].tolist()))


def test_a_live_forecast_equals_the_walk_forward_one(study, model, upcoming):
    state, fixtures = upcoming
    live = [model.forecast(state, fixture, fixture.known_at)[0] for fixture in fixtures]
    batch = study.forecasts(model, [fixture.match_id for fixture in fixtures]).query("model == 'ensemble'")
    assert [forecast.probabilities["a"] for forecast in live] == pytest.approx(batch["a"].tolist(), abs=1e-6)
    assert [forecast.uncertainty for forecast in live] == pytest.approx(batch["uncertainty"].tolist())
    assert [forecast.tilt["a"] for forecast in live] == pytest.approx(batch["tilt_a"].tolist(), abs=1e-6)
    assert {forecast.doubt for forecast in live} == {""}


def test_swapping_the_players_swaps_the_probabilities_exactly(model, upcoming):
    state, fixtures = upcoming
    for fixture in fixtures:
        one, other = (
            model.forecast(state, own, fixture.known_at)[0].probabilities for own in (fixture, fixture.swapped())
        )
        assert (one["a"], one["b"]) == (other["b"], other["a"])
        assert one["a"] != 0.5


def test_each_member_is_even_handed_by_construction(model, upcoming):
    state, (fixture, *_) = upcoming
    slate = model.slate(state, fixture, fixture.known_at)[0]
    mirror = slate._replace(
        records=state.describe(fixture.swapped() if fixture.a < fixture.b else fixture, fixture.known_at)[0],
        features=state.describe(fixture.swapped() if fixture.a < fixture.b else fixture, fixture.known_at)[1],
    )
    for name, log_odds in model.log_odds(slate).items():
        assert model.log_odds(mirror)[name] == pytest.approx(-log_odds, abs=1e-5), name


def test_the_drivers_sum_to_the_forecast(model, upcoming):
    state, (fixture, *_) = upcoming
    slate = model.slate(state, fixture, fixture.known_at)[0]
    drivers = model.drivers(slate)
    assert sum(drivers.values()) == pytest.approx(model.log_odds(slate)["ensemble"][0])
    assert abs(drivers["Neural networks"]) < 0.5


def test_an_unknown_player_and_stale_history_are_doubted(tour, model, upcoming):
    state, (fixture, *_) = upcoming
    (known,) = model.forecast(state, fixture, fixture.known_at)
    (stranger,) = model.forecast(state, structs.replace(fixture, b="nobody"), fixture.known_at)
    assert "under 5 matches" in stranger.doubt
    assert stranger.uncertainty > 1.5 * known.uncertainty
    assert "stale" in model.forecast(state, fixture, fixture.known_at + timedelta(days=200))[0].doubt
    assert not model.forecast(state, fixture, fixture.known_at + timedelta(days=50))[0].doubt  # the winter break

    matches = tour.matches[:-31]
    gapped = state_after(matches[(matches["day"] < "2020-07") | (matches["day"] > "2022-10-15")])
    assert "past year is missing" in model.forecast(gapped, fixture, fixture.known_at)[0].doubt


def test_the_gnn_hears_from_opponents_of_opponents(model, upcoming):
    state, (fixture, *_) = upcoming
    graph = state.graph(fixture.known_at.timestamp() / 86_400)
    strangers = np.flatnonzero(graph.neighbours[[0, 1, 2]].sum(axis=0) == 0)[1:]
    inputs = graph.inputs.copy()
    inputs[strangers] += 1
    before, after = (gnn.embed_graph(model.parts["gnn0"], own)[0] for own in (graph, graph._replace(inputs=inputs)))
    assert np.abs(after - before).max() > 1e-3


def test_the_graph_refreshes_on_mondays():
    day = 19_359  # 2 January 2023
    assert monday(np.array([day - 0.01, day, day + 6.99])).tolist() == [day - 7, day, day]


def test_a_saved_model_forecasts_the_same_and_refuses_other_features(model, upcoming):
    state, (fixture, *_) = upcoming
    saved = model.save()
    assert QUICK.load_model(saved).forecast(state, fixture, fixture.known_at) == model.forecast(
        state, fixture, fixture.known_at
    )
    card = json.loads(saved.card)
    assert (card["cutoff"], card["recipe"]["seed"]) == ("2022-01-01T00:00:00Z", 0)
    card["features"][0] = "shoe_size"
    with pytest.raises(UserError, match="other features"):
        QUICK.load_model(Saved(json.dumps(card).encode(), saved.arrays))
