from math import inf, isnan, nan

import numpy as np
import pytest

from models.tennis.events import Surface
from models.tennis.records import NO_MATCH, RECORD
from models.tennis.sipko.features import NAMES, WIDTH, YEAR, describe, link
from models.tennis.sipko.settings import ANY_SURFACE, MEASURED_SURFACES, SAME_SURFACE, Settings, surface_correlations

A, B, C, D, E = range(1, 6)
TODAY = 10_000.0
PLAIN = Settings(ANY_SURFACE)


def result(winner, loser, ago=30.0, **facts):
    record = np.zeros(1, RECORD)
    for name in RECORD.names:
        if RECORD[name].base == np.float32:
            record[name] = nan
    for name, value in {"day": TODAY - ago, "player": (winner, loser), **facts}.items():
        record[name] = value
    return record


def served(winner, loser, first_in, **facts):
    return result(winner, loser, serve_points=(100, 100), first_in=(first_in, 50), **facts)


def features(results, settings=PLAIN, players=(A, B), **billing):
    log, last = np.concatenate(results), np.full(E + 1, NO_MATCH, np.int32)
    log = log[np.argsort(log["day"], kind="stable")]
    for row in range(len(log)):
        link(log, last, row)
    out = np.empty(WIDTH)
    uncertainty = describe(log, last, result(*players, ago=0, **billing)[0], settings, out)
    return dict(zip(NAMES, out.tolist(), strict=True)) | {"U": uncertainty}


def test_every_feature_by_hand():
    theirs = {"serve_points": (100, 100), "games": (12, 8)}
    a = {"first_in": (60, 50), "first_won": (45, 35), "second_won": (20, 25), "aces": (10, 0), "double_faults": (2, 0)}
    a |= {"breaks_faced": (1, 10), "breaks_saved": (1, 6), "unforced_errors": (20, 0), "winners": (30, 0)}
    a |= {"net_approaches": (10, 1), "net_won": (7, 1), "first_speed": (200, 0), "second_speed": (150, 0)}
    b = {"first_in": (50, 50), "first_won": (30, 40), "second_won": (20, 30), "aces": (4, 0), "double_faults": (6, 0)}
    b |= {"breaks_faced": (1, 4), "breaks_saved": (1, 3), "unforced_errors": (30, 0), "winners": (10, 0)}
    b |= {"net_approaches": (10, 1), "net_won": (5, 1), "first_speed": (180, 0), "second_speed": (145, 0)}
    results = [result(A, C, **theirs, **a)] * 3 + [result(C, A), result(B, C, **theirs, **b), result(C, B)]
    results += [result(A, B), result(A, B), result(B, A, ago=1.5, games=(30, 20), retired=1)]
    expected = {"FS": 0.1, "W1SP": 0.15, "W2SP": 0.1, "WSP": 0.15, "WRP": 0.1, "TPW": 0.125, "TMW": 0.25, "BP": 0.15}
    expected |= {"ACES": 0.3, "DF": -0.2, "UE": -0.5, "WIS": 1, "NA": 0.2, "A1S": 20, "A2S": 5, "SERVEADV": 0.25}
    expected |= {"COMPLETE": 0.65 * 0.4 - 0.5 * 0.3, "DIRECT": 1, "FATIGUE": 0, "RETIRED": 1, "RANK": -7, "POINTS": 500}
    found = features(results, rank=(3, 10), rank_points=(2500, 2000))
    assert found == pytest.approx(expected | {"U": 1 / (4 * 0.8 * 2 * 0.8)}, abs=1e-6)
    swapped = features(results, players=(B, A), rank=(10, 3), rank_points=(2000, 2500))
    assert [-swapped[name] for name in NAMES] == [found[name] for name in NAMES]


def test_only_common_opponents_count_unless_averaging_is_plain():
    results = [served(A, C, 60), served(A, D, 70), served(A, D, 80), served(A, E, 10), served(B, C, 50)]
    results.append(served(B, D, 50))
    assert features(results)["FS"] == pytest.approx((0.6 + 0.75) / 2 - 0.5)
    weighed = features(results, PLAIN._replace(weigh_opponents=True))
    assert weighed["FS"] == pytest.approx((0.6 / 2 + 0.75 * 2 / 3) / (1 / 2 + 2 / 3) - 0.5)
    plain = features(results, PLAIN._replace(common_opponents=False))
    assert (plain["FS"], plain["U"]) == pytest.approx((0.55 - 0.5, 1 / (3.2 * 1.6)))


@pytest.mark.parametrize(
    ("settings", "weight"),
    [
        (PLAIN, 0.8**3),
        (Settings(MEASURED_SURFACES), 0.8**3 * MEASURED_SURFACES[Surface.HARD][Surface.CLAY]),
        (Settings(SAME_SURFACE), 0),
        (PLAIN._replace(horizon=1000.0), 0),
    ],
)
def test_old_matches_and_other_surfaces_count_for_less(settings, weight):
    results = [served(A, C, 60), served(A, C, 90, ago=3 * YEAR, surface=Surface.CLAY), served(B, C, 50)]
    assert features(results, settings)["FS"] == pytest.approx((0.8 * 0.6 + weight * 0.9) / (0.8 + weight) - 0.5)


def test_fatigue_and_retirement():
    found = features([result(A, C, ago=1, games=(26, 24)), result(A, C, ago=3, games=(9, 9)), result(B, D, retired=1)])
    assert (found["FATIGUE"], found["RETIRED"]) == (50 * 0.75**2, 0)
    assert features([result(C, B, retired=1)])["RETIRED"] == -1
    assert features([result(C, B, retired=1), result(C, B, ago=9)])["RETIRED"] == 0


def test_cleaning():
    sound = [served(A, C, 60, first_speed=(200, 0)), served(B, C, 50, first_speed=(190, 0))]
    found = features([*sound, served(A, C, 140, first_speed=(0, 0))])
    assert (found["FS"], found["A1S"]) == pytest.approx((0.1, 10))
    assert isnan(features([served(A, C, 100), served(B, C, 50)])["FS"])
    old = [result(*pair, ago=9 * YEAR) for pair in [(A, C), (C, A), (B, C), (C, B), (A, B)]]
    assert isnan(features(old)["TMW"])
    assert isnan(features(old)["DIRECT"])
    assert features(old, PLAIN._replace(most_uncertainty=inf))["TMW"] == 0


def test_strangers_and_a_row_that_names_one_player_twice():
    found = features([result(A, A)])
    assert found["U"] == inf
    assert [name for name in NAMES if not isnan(found[name])] == ["FATIGUE", "RETIRED"]


def test_surface_correlations_find_the_surfaces_that_share_a_skill():
    rng, log = np.random.default_rng(0), np.zeros(20_000, RECORD)
    log["player"], log["surface"] = rng.integers(60, size=(len(log), 2)), rng.integers(3, size=len(log))
    skills = rng.normal(size=(2, 60))[(log["surface"] == Surface.CLAY).astype(int)[:, None], log["player"]]
    log["winner"] = skills[:, 1] - skills[:, 0] > rng.logistic(size=len(log))
    hard = surface_correlations(log)[Surface.HARD]
    assert hard[Surface.CLAY] < 0.3 < hard[Surface.CARPET] < 0.9 < hard[Surface.GRASS] < hard[Surface.HARD] == 1
    assert surface_correlations(log[:5]) == ANY_SURFACE
