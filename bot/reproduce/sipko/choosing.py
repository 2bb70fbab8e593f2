"""Chapters 4 and 5: everything that is chosen before the test years are opened."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from msgspec import structs

from bot.reproduce import Step
from bot.reproduce.sipko.published import ANN, BY_LOG_LOSS, BY_ROI, EVERYTHING, INTERACTIONS, LOGISTIC
from bot.reproduce.sipko.study import SELECTION, TRAINING_ENDS, VALIDATION, Forecaster, Study, Tuning
from models.tennis.sipko.inputs import PLAIN, WITH_INTERACTIONS
from models.tennis.sipko.logistic import Logistic
from models.tennis.sipko.network import Networks, Recipe
from models.tennis.sipko.search import greedy_search
from models.tennis.sipko.selection import Approach, Loss, log_loss, select
from models.tennis.sipko.settings import ANY_SURFACE, SAME_SURFACE, Settings
from strategies.returns import Roi

C_CHOICES: dict[str, tuple[float, ...]] = {"c": (0.01, 0.03, 0.1, 0.2, 1.0, 3.0)}
TUNING_CHOICES = {"discount": (0.4, 0.5, 0.6, 0.7, 0.8, 0.9), "noise": (0.5, 0.7, 0.8, 0.9, 0.95), **C_CHOICES}
RECIPE_CHOICES = {
    "hidden": (10, 25, 50, 100, 200),
    "learning_rate": (0.0001, 0.0004, 0.0008),
    "momentum": (0.3, 0.55, 0.8),
    "weight_decay": (0.002, 0.01, 0.02),
}
INTERACTION_C = 0.1  # Table B.3
TRIAL_NETS = 2


class Trial(NamedTuple):
    """A logistic regression, judged on the validation years."""

    features: tuple[str, ...]
    log_loss: float
    roi: Roi


class Selection(NamedTuple):
    trials: dict[tuple[str, str], Trial]  # by approach and metric
    approach: Approach
    features: tuple[str, ...]


@dataclass(frozen=True)
class Design:
    tuning: Tuning
    plain: Selection
    interaction_c: float
    interactions: Selection
    recipe: Recipe

    def fit(self, study: Study, last_year: int) -> dict[str, Forecaster]:
        training = study.training(study.settings(self.tuning), self.tuning.noise, last_year)
        return {
            LOGISTIC: Logistic.fit(training, self.plain.features, self.tuning.c),
            INTERACTIONS: Logistic.fit(training, self.interactions.features, self.interaction_c),
            ANN: Networks.fit(training, PLAIN, self.recipe),
        }


def choose(study: Study, search: bool, step: Step) -> Design:
    """His order: tune on all the features, select, tune again, then carry the result to the higher-order models."""

    def tuned(start: Tuning, names: Sequence[str], choices: dict[str, tuple[float, ...]]) -> Tuning:
        return greedy_search(start, choices, lambda tuning: trial(study, tuning, names).log_loss) if search else start

    step("Describing the matches and tuning the logistic regression")
    tuning = tuned(Tuning(), PLAIN, TUNING_CHOICES)
    step("Selecting features")
    plain = _selection(study, tuning, PLAIN, {BY_LOG_LOSS: log_loss, BY_ROI: study.bookmaker.loss})
    tuning = tuned(tuning, plain.trials[plain.approach, BY_LOG_LOSS].features, TUNING_CHOICES)
    step("Selecting interaction features")
    stricter = structs.replace(tuning, c=INTERACTION_C)
    interactions = _selection(study, stricter, WITH_INTERACTIONS, {BY_LOG_LOSS: log_loss})
    stricter = tuned(stricter, interactions.trials[interactions.approach, BY_LOG_LOSS].features, C_CHOICES)
    step("Tuning the network")
    return Design(tuning, plain, stricter.c, interactions, _recipe(study, tuning) if search else Recipe())


def trial(study: Study, tuning: Tuning, names: Sequence[str], settings: Settings | None = None) -> Trial:
    settings = settings or study.settings(tuning)
    model = Logistic.fit(study.training(settings, tuning.noise, TRAINING_ENDS), names, tuning.c)
    p_a = model(judged := study.judged(settings, VALIDATION))
    return Trial(model.inputs.names, log_loss(p_a, judged), study.bookmaker.take(p_a, judged).roi)


def compare_averaging(study: Study, tuning: Tuning) -> dict[tuple[str, str], Trial]:
    """Figure 7.5, by whose matches count and how surfaces do."""
    usual = study.settings(tuning)
    opponents = {"All": usual._replace(common_opponents=False), "Common": usual}
    surfaces = {"Alike": ANY_SURFACE, "Split": SAME_SURFACE, "By correlation": usual.surfaces}
    ways = {(who, how): opponents[who]._replace(surfaces=surfaces[how]) for who, how in product(opponents, surfaces)}
    ways["Weighted (not his)", "By correlation"] = usual._replace(weigh_opponents=True)
    return {way: trial(study, tuning, PLAIN, settings) for way, settings in ways.items()}


def _selection(study: Study, tuning: Tuning, names: Sequence[str], metrics: dict[str, Loss]) -> Selection:
    settings = study.settings(tuning)

    def run(approach: Approach, loss: Loss, held_out: tuple[int, int]) -> tuple[str, ...]:
        training = study.training(settings, tuning.noise, held_out[0] - 1)
        return select(approach, training, study.judged(settings, held_out), names, tuning.c, loss)

    trials: dict[tuple[str, str], Trial] = {
        (approach, metric): trial(study, tuning, run(approach, metrics[metric], SELECTION))
        for metric, approach in product(metrics, Approach)
    }
    trials[EVERYTHING, ""] = trial(study, tuning, names)
    best = min(Approach, key=lambda approach: trials[approach, BY_LOG_LOSS].log_loss)  # he found ROI too unstable
    return Selection(trials, best, run(best, log_loss, VALIDATION))


def _recipe(study: Study, tuning: Tuning) -> Recipe:
    settings = study.settings(tuning)
    training, judged = study.training(settings, tuning.noise, TRAINING_ENDS), study.judged(settings, VALIDATION)

    def loss(recipe: Recipe) -> float:
        return log_loss(Networks.fit(training, PLAIN, structs.replace(recipe, nets=TRIAL_NETS))(judged), judged)

    return greedy_search(Recipe(), RECIPE_CHOICES, loss)
