"""Sipko's tennis thesis: his split, his methods and his tables, then the same on later years."""

from pathlib import Path

from bot.history.store import load
from bot.reproduce import Report, Step, Table
from bot.reproduce.sipko import published, tables
from bot.reproduce.sipko.choosing import Design, choose, compare_averaging
from bot.reproduce.sipko.study import FEWEST_MATCHES, TEST, VALIDATION, Study
from models.history import History
from models.tennis.sipko.inputs import PLAIN
from models.tennis.sipko.logistic import Logistic
from models.tennis.sipko.stochastic import barnett_clarke, common_opponent


def reproduce(home: Path, search: bool, step: Step) -> Report:
    step("Loading the ATP history")
    return report(load(home, "atp"), search, step)


def report(history: History, search: bool, step: Step) -> Report:
    study = Study(history)
    design = choose(study, search, step)
    step("Comparing ways of averaging")
    found = _before_the_test(study, design) | _judge(study, design, "test", TEST, step)
    later = (TEST[1] + 1, study.last_year)
    if later[0] <= later[1] and len(study.judged(study.published, later)) >= FEWEST_MATCHES:
        found |= _judge(study, design, "later", later, step)
    return Report(found, _notes(study, design, "later_roi" in found))


def _before_the_test(study: Study, design: Design) -> dict[str, Table]:
    tuning = design.tuning
    training = study.training(study.settings(tuning), tuning.noise, VALIDATION[1])
    return {
        "matches": tables.matches(study, tuning),
        "surfaces": tables.surfaces(study),
        "hyper_parameters": tables.hyper_parameters(design),
        "averaging": tables.averaging(compare_averaging(study, tuning)),
        "selection": tables.selection(
            "Feature selection, on validation (Table 4.1)", design.plain, published.PLAIN_SELECTION
        ),
        "interactions": tables.selection(
            "The same with interactions (Table 5.1)", design.interactions, published.INTERACTION_SELECTION
        ),
        "weights": tables.weights(Logistic.fit(training, design.plain.features, tuning.c), design.plain.approach),
    }


def _judge(study: Study, design: Design, name: str, years: tuple[int, int], step: Step) -> dict[str, Table]:
    period, settings = f"{years[0]}-{years[1]}", study.settings(design.tuning)
    step(f"Training up to {years[0] - 1} and betting on {period}")
    judged = study.judged(settings, years)
    forecasts = {model: forecast(judged) for model, forecast in design.fit(study, years[0] - 1).items()}
    forecasts[published.COMMON_OPPONENT] = common_opponent(study.archive, judged.rows, settings)
    forecasts[published.BARNETT_CLARKE] = barnett_clarke(study.archive, judged.rows, settings)
    found = {
        f"{name}_forecasts": tables.quality(period, forecasts, judged, study.bookmaker),
        f"{name}_roi": tables.returns(period, forecasts, judged, study.bookmaker),
    }
    return found | ({"test_volume": tables.volume(forecasts, judged, study.bookmaker)} if years == TEST else {})


def _notes(study: Study, design: Design, has_later: bool) -> list[str]:
    present = design.plain.trials[published.EVERYTHING, ""].features
    lacking = ", ".join(name for name in PLAIN if name not in present)
    priced = study.archive.completed(*TEST) & study.bookmaker.priced
    tour = study.archive.matches["headline"][priced].mean()
    return [
        "± is a 95% margin. He published none.",
        f"His OnCourt data is commercial. This history has {len(present)} of the {len(PLAIN)} features that he fits"
        + (f", and lacks {lacking}." if lacking else "."),
        f"He had odds on about {2 * published.TEST_MATCHES:,} test matches. This history has them on {priced.sum():,}, "
        f"{tour:.0%} in tour-level main draws, so the most certain half is a different set of matches from his.",
        "Only completed matches are trained on or bet on. A real bet also stands through most retirements.",
        "Validation figures flatter, because the choices were made on them. So do his.",
        "The models for later years are trained once, on the years before them."
        if has_later
        else f"Import results and odds after {TEST[1]} to see the same methods on later years.",
    ]
