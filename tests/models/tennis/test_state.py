from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

from models.events import Status
from models.learner import CHECKPOINT_EVERY
from models.tennis.events import Billing, Entry
from models.tennis.features import Features
from models.tennis.state import TennisState
from tests.tennis import QUICK, figures, reverse, state_after


@pytest.fixture(scope="module")
def results(tour):
    return list(QUICK.results(tour.matches))


@pytest.fixture(scope="module")
def view(tour):
    """All that a state says about the players and graph a week after the tour."""
    fixtures = list(QUICK.fixtures(tour, tour.matches[-62:]))
    later = fixtures[-1].known_at + timedelta(days=7)

    def look(state):
        graph = state.graph(later.timestamp() / 86_400)
        described = [figures(state.describe(fixture, later)[1]) for fixture in fixtures]
        return np.concatenate([*described, np.sort(graph.inputs.ravel()), np.sort(graph.neighbours.data)])

    return look


def fed(results):
    state = QUICK.new_state()
    for result in results:
        state.learn(result)
    return state


def same(one, other):
    return np.allclose(one, other, rtol=1e-5, atol=1e-6)


def test_live_and_training_features_are_equal(tour):
    past, season = tour.matches[: -13 * 31], tour.matches[-13 * 31 :]
    asked = season.sort_values(["opens_at", "match_id"])
    training = QUICK.new_state().pass_through(tour.matches, asked)
    state, live = state_after(past), []
    for event in sorted([*QUICK.results(season), *QUICK.fixtures(tour, asked)], key=lambda event: event.known_at):
        if hasattr(event, "status"):
            state.learn(event)
        else:
            live.append(state.describe(event, event.known_at)[1])
    assert np.array_equal(figures(training), figures(Features(*map(np.concatenate, zip(*live, strict=True)))))
    assert np.isfinite(figures(training)).all()


def test_a_matchs_own_result_does_not_move_its_features_but_moves_the_next(tour):
    matches = tour.matches
    row = matches[matches["round"] == 4].index[-1]
    asked = matches.loc[[row, matches.index[-1]]]
    before = QUICK.new_state().pass_through(matches, asked)
    flipped = reverse(tour, [row]).matches
    after = QUICK.new_state().pass_through(flipped, flipped.loc[asked.index])
    assert before.profiles[0].tobytes() == after.profiles[0].tobytes()
    assert before.profiles[1].tobytes() != after.profiles[1].tobytes()


def test_results_delivered_twice_across_a_restart_are_rated_once(tour, results, view):
    state = TennisState.load(fed(results[:3000]).save())
    for result in results[2500:]:
        assert not state.learn(result)
        assert not state.learn(result)
    assert same(view(state), view(state_after(tour.matches)))
    assert len(state.log) == len(results)


@pytest.mark.parametrize("row", [5, CHECKPOINT_EVERY + 500, -40])
def test_a_late_result_takes_its_place_in_time(tour, results, view, row):
    state = fed(result for result in results if result is not results[row])
    without = view(state)
    assert state.learn(structs.replace(results[row], known_at=results[-1].known_at))
    assert same(view(state), view(state_after(tour.matches)))
    assert not np.array_equal(view(state), without)


def test_ratings_follow_the_last_version_of_a_result(tour, results, view):
    row = len(results) - 70
    corrected = reverse(tour, [row]).matches
    second = structs.replace(next(QUICK.results(corrected.loc[[row]])), revision=1)
    third = structs.replace(second, status=Status.WALKOVER, revision=2)
    state = fed(results)
    original = view(state)

    assert state.learn(second)
    assert same(view(state), view(state_after(corrected)))
    assert not same(view(state), original)

    assert state.learn(third)
    state = TennisState.load(state.save())
    assert not any(map(state.learn, (results[row], second, third)))
    assert same(view(state), view(state_after(tour.matches.drop(row))))


def test_a_walkover_moves_no_rating(results, view):
    state = fed(results)
    before = view(state)
    state.learn(structs.replace(results[-1], match_id="unplayed", status=Status.WALKOVER))
    assert np.array_equal(view(state), before)


def test_a_gap_in_the_history_is_nobodys_layoff(tour):
    state, fixture = state_after(tour.matches), next(QUICK.fixtures(tour, tour.matches[-1:]))
    years_on = state.describe(fixture, fixture.known_at + timedelta(days=900))[1]
    assert (years_on.profiles["long_layoff"] == 0).all()

    absent = tour.matches[~(tour.matches[["a", "b"]] == fixture.a).any(axis=1) | (tour.matches["day"] < "2022-03")]
    returning = state_after(absent).describe(fixture, fixture.known_at + timedelta(days=2))[1]
    assert returning.profiles["long_layoff"][0].tolist() == [pytest.approx(2, abs=0.3), 0]


def test_the_host_country_is_learnt_from_wild_cards(tour):
    week = tour.matches[:31].assign(country_a="AAA", country_b="BBB", entry_a=Entry.WILD_CARD)
    fixture = next(QUICK.fixtures(replace(tour, matches=week), week[-1:]))
    billing = Billing(tournament=fixture.billing.tournament, country=("AAA", "BBB"))
    state, later = state_after(week), fixture.known_at + pd.Timedelta(days=365)
    assert state.describe(structs.replace(fixture, billing=billing), later)[1].profiles["home"].tolist() == [[1, 0]]
    elsewhere = structs.replace(fixture, billing=structs.replace(billing, tournament="Elsewhere"))
    assert state.describe(elsewhere, later)[1].profiles["home"].tolist() == [[0, 0]]


def test_the_first_elo_step_is_the_classic_one(tour):
    first = tour.matches[:1]
    fixture = next(QUICK.fixtures(tour, first))
    elo = state_after(first).describe(fixture, fixture.known_at + timedelta(days=1))[1].profiles["elo"][0]
    points = 250 / 5**0.4 / 2 * (1 if first["result"].item() == "a" else -1)
    assert (elo * 400 / np.log(10)).tolist() == pytest.approx([points, -points], rel=1e-5)
