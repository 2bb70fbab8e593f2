from datetime import timedelta
from math import nan

import numpy as np
import pytest
from msgspec import structs

from models.events import Status
from models.sport import find_sport
from models.teams.events import Billing, Play
from models.teams.features import Features
from models.teams.kalman import PLAY
from models.teams.state import TeamState
from tests.leagues import mirrored
from tests.tennis import figures, state_after

SOCCER = find_sport("soccer")


@pytest.fixture(scope="module")
def results(soccer):
    return list(SOCCER.results(soccer.matches))


@pytest.fixture(scope="module")
def view(soccer):
    fixtures = list(SOCCER.fixtures(soccer, soccer.matches[-24:]))
    later = fixtures[-1].known_at + timedelta(days=7)

    def look(state):
        described = [figures(state.describe(own.a, own.b, own.billing, later)[1]) for own in fixtures]
        return np.concatenate([*described, np.sort(state.graph(later.timestamp() / 86_400).inputs.ravel())])

    return look


def fed(results):
    state = SOCCER.new_state()
    for result in results:
        state.learn(result)
    return state


def test_live_and_training_features_are_equal_across_a_summer(soccer):
    past, recent = soccer.matches[:-504], soccer.matches[-504:]  # whole rounds
    asked = recent.sort_values(["opens_at", "match_id"])
    training = SOCCER.new_state().pass_through(soccer.matches, asked)
    state, live = state_after(past, SOCCER), []
    for event in sorted([*SOCCER.results(recent), *SOCCER.fixtures(soccer, asked)], key=lambda event: event.known_at):
        if hasattr(event, "status"):
            state.learn(event)
        else:
            live.append(state.describe(event.a, event.b, event.billing, event.known_at)[1])
    assert np.array_equal(figures(training), figures(Features(*map(np.concatenate, zip(*live, strict=True)))))
    assert np.isfinite(figures(training)).all()


def test_results_that_come_twice_late_or_corrected_leave_the_state_of_a_clean_run(soccer, results, view):
    late, wrong = results[-300], next(SOCCER.results(mirrored(soccer, soccer.matches.index[-40:]).matches[-40:]))
    state = TeamState.load(fed(wrong if own is results[-40] else own for own in results if own is not late).save())
    assert not any(map(state.learn, results[-20:]))
    assert state.learn(late)
    assert not np.allclose(view(state), view(state_after(soccer.matches, SOCCER)), atol=1e-5)
    assert state.learn(structs.replace(results[-40], revision=1))
    assert view(state) == pytest.approx(view(state_after(soccer.matches, SOCCER)), abs=1e-5)


def test_an_abandoned_match_moves_no_rating(results, view):
    state = fed(results)
    before = view(state)
    state.learn(structs.replace(results[-1], match_id="abandoned", status=Status.ABANDONED))
    assert np.array_equal(view(state), before)


def test_the_filter_gives_the_least_squares_answer_when_nothing_drifts(results):
    still = structs.replace(SOCCER.recipe.ratings[PLAY], drift=0.0, level_drift=0.0, stat_noise=0.0)
    games = [own for own in results if own.billing.tier == 1][:60]
    state = TeamState((still, *SOCCER.recipe.ratings[1:]))
    for game in games:
        state.learn(game)
    (places,) = state.roster.values()
    design = np.zeros((len(games), len(places)))
    for row, game in zip(design, games, strict=True):
        row[[1, places[game.a], places[game.b]]] = 1, 1, -1
    margins = np.clip([game.play.goals[0] - game.play.goals[1] for game in games], -4, 4)
    prior, spread = np.zeros(len(places)), np.full(len(places), still.debut_spread)
    prior[1], spread[1] = still.level, still.level_spread
    precision = design.T @ design / still.noise + np.diag(1 / spread)
    best = np.linalg.solve(precision, design.T @ margins / still.noise + prior / spread)
    assert state.tables.countries[0].means[PLAY, : len(places)] == pytest.approx(best, abs=1e-9)


def test_a_gap_in_the_history_is_no_teams_absence(soccer, results):
    state, (first, *_, last) = fed(results), SOCCER.fixtures(soccer, soccer.matches[-12:])
    later = last.known_at + timedelta(days=4 * 365)
    state.learn(structs.replace(results[-12], match_id="after the gap", happened_at=later, a=first.a, b=first.b))
    profiles = state.describe(last.a, last.b, last.billing, later + timedelta(days=1))[1].profiles
    assert profiles["experience"].min() > 4


def test_a_promoted_team_is_rated_below_its_new_division_and_a_stranger_lower_than_average(soccer, results):
    state, when = fed(results), results[-1].known_at + timedelta(days=90)
    top, lower = (next(own for own in reversed(results) if own.billing.tier == tier) for tier in (1, 2))
    neutral = structs.replace(top.billing, neutral=True)
    rivals = {own.a for own in results[-48:] if own.billing.tier == 1}
    for newcomer in (lower.a, "nobody"):
        leads = [state.describe(newcomer, rival, neutral, when)[1].settings["price_rating"][0] for rival in rivals]
        assert np.mean(leads) < -0.1


def test_playing_the_night_before_costs_a_hockey_team(results):
    state = find_sport("hockey").new_state()
    state.learn(structs.replace(results[0], play=Play(goals=(2, 2)), winners={"moneyline": "a"}))
    a, b, billing, when = results[0].a, results[0].b, results[0].billing, results[0].known_at + timedelta(days=3)
    tired, usual, fresh = (
        state.describe(a, b, structs.replace(billing, rest=rest), when)[1].settings["price_rating"][0]
        for rest in ((1, 3), (nan, nan), (3, 1))
    )
    assert tired + 0.05 < usual < fresh - 0.05


def test_an_unknown_country_is_described_and_leaves_no_trace(results):
    state = fed(results[:50])
    before = state.save()
    features = state.describe("x", "y", Billing(country="Nowhere"), results[50].known_at)[1]
    assert np.isfinite(figures(features)).all()
    assert state.save() == before


def test_a_division_that_returns_after_a_gap_keeps_its_level(results):
    missing = [own for own in results if own.billing.tier == 2 and 2019 <= (own.known_at - timedelta(180)).year <= 2020]
    gone = {own.match_id for own in missing}
    state, last = SOCCER.new_state(), missing[-1].known_at
    errors = []
    for result in (own for own in results if own.match_id not in gone):
        if result.billing.tier == 2 and last < result.known_at < last + timedelta(170):
            said = state.describe(result.a, result.b, result.billing, result.known_at)[1].settings["price_rating"][0]
            errors.append(abs(said - np.log(result.play.close[0] / result.play.close[1])))
        state.learn(result)
    assert len(errors) >= 12
    assert np.mean(errors[:6]) < 0.8
    assert np.mean(errors[-6:]) < 0.5
