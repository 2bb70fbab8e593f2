"""Our figures, laid out beside his."""

from collections.abc import Mapping
from math import isnan

from msgspec import structs

from bot.reproduce import Cell, Interval, Table
from bot.reproduce.sipko import published
from bot.reproduce.sipko.bookmaker import Bookmaker
from bot.reproduce.sipko.choosing import INTERACTION_C, Design, Selection, Trial
from bot.reproduce.sipko.study import TEST, TRAINING_ENDS, VALIDATION, Study, Tuning
from models.scoring import Floats, estimate, hits, log_losses, two_way
from models.tennis.events import Surface
from models.tennis.sipko.examples import Examples
from models.tennis.sipko.logistic import Logistic
from models.tennis.sipko.network import Recipe
from strategies.returns import Roi
from strategies.sipko import RULES

Forecasts = Mapping[str, Floats]  # by model: the chances that `a` wins

COUNT, LOSS, ROI = ",d", ".4f", "+.1%"
TRIAL_COLUMNS = {"Features": COUNT, "Log loss": LOSS, "Kelly ROI": ROI}


class _Margin(Interval, frozen=True):
    """Written with ±, so that the tables fit in 80 columns."""

    def __format__(self, spec: str) -> str:
        margin = format(self.high - self.value, spec.lstrip("+")).removesuffix("%")
        return "" if isnan(self.value) else f"{self.value:{spec}} ± {margin}"


def matches(study: Study, tuning: Tuning) -> Table:
    settings = study.settings(tuning)
    rows: list[tuple[Cell, ...]] = [
        ("Training", len(study.training(settings, tuning.noise, TRAINING_ENDS)), published.TRAINING_MATCHES),
        ("Validation", len(study.judged(settings, VALIDATION)), published.VALIDATION_MATCHES),
        ("Test", len(study.judged(settings, TEST)), published.TEST_MATCHES),
    ]
    return Table("Matches, after dropping the uncertain ones", {"Set": "", "Ours": COUNT, "His": COUNT}, rows)


def surfaces(study: Study) -> Table:
    names = [surface.name.title() for surface in Surface]
    rows: list[tuple[Cell, ...]] = [
        (name, *weights) for name, weights in zip(names, study.published.surfaces, strict=True)
    ]
    return Table("Surface correlations in training (Figure 3.4)", {"Surface": ""} | dict.fromkeys(names, ".2f"), rows)


def hyper_parameters(design: Design) -> Table:
    def listed(tuning: Tuning, interaction_c: float, recipe: Recipe) -> dict[str, float]:
        return structs.asdict(tuning) | {"c with interactions": interaction_c} | structs.asdict(recipe)

    ours, his = listed(design.tuning, design.interaction_c, design.recipe), listed(Tuning(), INTERACTION_C, Recipe())
    rows = [(name.replace("_", " "), ours[name], his[name]) for name in ours]
    return Table("Hyper-parameters (Appendix B)", {"Parameter": "", "Ours": "g", "His": "g"}, rows)


def selection(title: str, ours: Selection, his: Mapping[tuple[str, str], published.Selected]) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for way, trial in ours.trials.items():
        rows += [(*way, "ours", *_trial(trial)), (*way, "his", *his[way])]
    return Table(title, {"Approach": "", "By": "", "Run": ""} | TRIAL_COLUMNS, rows)


def averaging(trials: Mapping[tuple[str, str], Trial]) -> Table:
    rows = [(*way, *_trial(trial)) for way, trial in trials.items()]
    return Table(
        "Ways of averaging, on validation (Figure 7.5)", {"Opponents": "", "Surfaces": ""} | TRIAL_COLUMNS, rows
    )


def weights(model: Logistic, approach: str) -> Table:
    ours = dict(sorted(zip(model.inputs.names, model.weights.tolist(), strict=True), key=lambda pair: -abs(pair[1])))
    names = dict.fromkeys([*ours, *published.FEATURES])
    rows = [(name, "yes" if name in published.FEATURES else "no", ours.get(name)) for name in names]
    columns = {"Feature": "", "In his set": "", "Our weight": "+.3f"}
    return Table(f"Final features, by {approach.lower()} (Figure 4.3)", columns, rows)


def quality(period: str, forecasts: Forecasts, judged: Examples, bookmaker: Bookmaker) -> Table:
    market = log_losses(two_way(bookmaker(judged)), judged.won)
    rows: list[tuple[Cell, ...]] = []
    for model, p_a in {**forecasts, "Pinnacle": bookmaker(judged)}.items():
        losses, right = log_losses(two_way(p_a), judged.won), hits(two_way(p_a), judged.won)
        rows.append((model, _mean(losses), _mean(losses - market) if model in forecasts else None, _mean(right)))
    columns = {"Model": "", "Log loss": LOSS, "Less Pinnacle's": "+.4f", "Accuracy": ".1%"}
    return Table(f"Forecasts, {period}: {len(judged):,} matches (Figure 7.2)", columns, rows)


def returns(period: str, forecasts: Forecasts, judged: Examples, bookmaker: Bookmaker) -> Table:
    rows: list[tuple[Cell, ...]] = [
        (model, *(_roi(bookmaker.take(p_a, judged, rule).roi) for rule in RULES)) for model, p_a in forecasts.items()
    ]
    columns = {"Model": "", "Predicted winner": ROI, "At better odds": ROI, "Kelly": ROI}
    return Table(f"ROI at Pinnacle, {period} (Figure 7.1)", columns, rows)


def volume(forecasts: Forecasts, judged: Examples, bookmaker: Bookmaker) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for model, p_a in forecasts.items():
        bets = bookmaker.take(p_a, judged)
        staked, profit = float(bets.stakes.sum()), float(bets.profits.sum())
        rows.append((model, "ours", len(bets.stakes), staked, profit, _roi(bets.roi), bets.bankroll))
        if his := published.VOLUME.get(model):
            rows.append((model, "his", his.bets, his.staked, his.profit, his.profit / his.staked, his.bankroll))
    columns = {"Model": "", "Run": "", "Bets": COUNT, "Staked": ".2f", "Profit": "+.2f", "ROI": "+.2%"}
    return Table("Kelly bets in the test years, from a bank of 100 (Table 7.1)", columns | {"Bank": ".2f"}, rows)


def _trial(trial: Trial) -> tuple[Cell, ...]:
    return len(trial.features), trial.log_loss, _roi(trial.roi)


def _roi(roi: Roi) -> Interval:
    return _Margin(roi.value, roi.low, roi.high)


def _mean(values: Floats) -> Interval:
    mean, margin = estimate(values)
    return _Margin(mean, mean - margin, mean + margin)
