from datetime import timedelta

import numpy as np
import pytest
import safetensors.numpy
from msgspec import structs

from bot.forecasting.recipes import keep_recipe
from bot.forecasting.trained import fetch_model, keep_model, model_path
from bot.forecasting.trainer import Trainer
from bot.jobs.retraining import exam, judge, retrain
from models.errors import UserError
from models.saved import Saved
from models.stacking import lessons
from strategies.blend import Blend, Weights
from tests.builders import shelve
from tests.tennis import CUTOFF, QUICK


@pytest.fixture(scope="module")
def trainer(tour):
    return Trainer(QUICK, tour)


@pytest.fixture(scope="module")
def sound(trainer):
    return trainer.train(CUTOFF)


@pytest.fixture
def home(home, tour):
    keep_recipe(home, "atp", QUICK.recipe)
    return shelve(home, tour)


def scaled(trained, factor):
    """Its last layer, so that it is too sure of itself, or backwards."""
    arrays = safetensors.numpy.load(trained.model.arrays)
    arrays = {name: array * factor if name == "stack.weights" else array for name, array in arrays.items()}
    return structs.replace(trained, model=Saved(trained.model.card, safetensors.numpy.save(arrays)))


def blending(trained, market):
    return structs.replace(trained, blends=dict.fromkeys(trained.blends, Blend((Weights(market=market),))))


def test_a_better_model_is_swapped_in_having_trained_on_none_of_the_matches_that_judged_it(home, trainer, sound):
    poor, path = blending(scaled(sound, 2), 2), model_path(home, "atp")
    keep_model(path, poor)
    tested = exam(trainer, CUTOFF)
    assert f"is swapped in. Log loss on {len(tested):,} matches" in retrain(home, "atp")
    new = fetch_model(path)[0]
    trained_on = lessons(trainer.history.matches, QUICK.load_model(new.model).card.cutoff, QUICK.recipe)
    assert trained_on.sum() > QUICK.load_model(sound.model).card.matches
    assert not trained_on[tested.index].any()
    assert fetch_model(path.with_stem("atp-previous"))[0] == poor


def test_a_worse_model_is_not_swapped_in(home, sound, monkeypatch):
    keep_model(path := model_path(home, "atp"), sound)
    monkeypatch.setattr(Trainer, "train", lambda *_: scaled(sound, 0.4))
    assert "model in use stays" in retrain(home, "atp")
    assert fetch_model(path)[0] == sound


def test_a_worse_blend_fails_and_a_broken_model_is_named(trainer, sound):
    tested = exam(trainer, CUTOFF)[:300]
    assert judge(trainer, tested, sound, sound)[0]
    assert not judge(trainer, tested, sound, blending(sound, 3))[0]
    for broken, complaint in (
        (scaled(sound, np.nan), "probabilit"),
        (scaled(sound, -1), "no better than a guess"),
        (structs.replace(sound, model=Saved(sound.model.card, b"")), "damaged"),
        (structs.replace(sound, blends={}), "no blend"),
    ):
        with pytest.raises(UserError, match=f"retrained model is broken: .*{complaint}"):
            judge(trainer, tested, sound, broken)


def test_there_is_no_retraining_without_enough_matches_that_neither_training_nor_tuning_has_seen(trainer, tour):
    end = tour.matches["known_at"].max().to_pydatetime()
    assert exam(trainer, end - timedelta(days=7)) is None
    tuned = type(QUICK)("atp", structs.replace(QUICK.recipe, chosen_until=end.date()))
    assert exam(Trainer(tuned, tour), CUTOFF) is None
