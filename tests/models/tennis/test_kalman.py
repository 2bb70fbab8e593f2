import numpy as np
import pytest
from msgspec import structs

from models.tennis import kalman, records
from models.tennis.events import Surface
from models.tennis.state import CONSTANTS
from tests.tennis import QUICK, state_after

PLAY = np.array([structs.astuple(QUICK.recipe.ratings[0])], CONSTANTS)[0]


def test_an_update_is_the_textbook_one_on_both_players_together(tour):
    match = records.from_table(tour.matches[tour.matches["status"] == "completed"][:1], records.new_roster())[0]
    random, size = np.random.default_rng(0), kalman.STRENGTHS
    beliefs = np.zeros(2, kalman.BELIEF)
    roots = random.normal(0, 0.1, (2, size, size))
    beliefs["mean"], beliefs["cov"] = random.normal(0, 0.3, (2, size)), roots @ roots.transpose(0, 2, 1)
    counts = kalman.conditions(match, 0.01, PLAY)
    mean, row = beliefs["mean"].flatten(), np.concatenate([counts, -counts])
    cov = np.block([[beliefs["cov"][0], np.zeros((size, size))], [np.zeros((size, size)), beliefs["cov"][1]]])
    seen, noise = kalman.margin(match, PLAY)
    gain = cov @ row / (row @ cov @ row + noise)

    kalman.rate(beliefs[0], beliefs[1], match, counts, 0.0, PLAY)

    assert beliefs["mean"].ravel() == pytest.approx(mean + gain * (seen - row @ mean))
    assert beliefs["cov"][1] == pytest.approx((cov - np.outer(gain, row @ cov))[size:, size:])


def test_clay_wins_raise_a_player_most_on_clay(tour):
    wins = tour.matches[(tour.matches["surface"] == Surface.CLAY) & (tour.matches["result"] == "a")][:30]
    wins = wins.assign(a="clay-courter")
    state, fixture = state_after(wins), next(QUICK.fixtures(tour, tour.matches[-1:]))

    def rating(surface):
        billing = structs.replace(fixture.billing, surface=surface)
        return state.survey(["clay-courter"], billing, wins["known_at"].max())["play_surface_fit"][0]

    assert rating(Surface.CLAY) > rating(Surface.HARD) > rating(Surface.GRASS)
