"""Every experiment of hers on one set of matches."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec.structs import replace

from bot.reproduce import Step
from bot.reproduce.pereverzeva import published as her
from bot.reproduce.pereverzeva.setups import GNNS, SetUp
from models.scoring import Floats, ranked_scores
from models.teams.baselines import forecast
from models.teams.pereverzeva.settings import Design, Layer, Schedule, Weighting
from models.teams.pereverzeva.sliding import Run, slide

SEARCHED, TESTED = 50, 80  # rates are chosen between these percentages of the matches, and judged after them
RATES = (0.0003, 0.001, 0.003, 0.01)

Trial = tuple[Design, Schedule]


@dataclass(frozen=True)
class Study:
    set_up: SetUp
    rates: dict[str, float]
    runs: dict[str, Run]
    others: dict[str, Floats]

    @property
    def gnn(self) -> Run:
        return self.runs[her.GNN]

    @property
    def forecasts(self) -> dict[str, Floats]:
        """By model, then seed, match and outcome."""
        seeded = {model: run.sliding for model, run in self.runs.items()}
        return seeded | {model: said[None] for model, said in self.others.items()}


def study(set_up: SetUp, search: bool, step: Step) -> Study:
    trials = {}
    for model, design in {her.ANN: replace(GNNS[set_up.name], convolutions=()), her.GNN: GNNS[set_up.name]}.items():
        trials[model] = design, set_up.schedule
        if search and set_up.is_one_league:
            step(f"{set_up.name}: choosing the {model}'s learning rate")
            candidates = ((design, replace(set_up.schedule, rate=rate)) for rate in RATES)
            trials[model] = min(candidates, key=partial(validation_loss, set_up))
    rates = {model: schedule.rate for model, (_, schedule) in trials.items()}
    trials |= _variants(set_up.name, trials[her.ANN], trials[her.GNN])
    fixed = [set_up.part(100 - size).start for size in her.FIXED] if set_up.name == her.ONE else []
    runs = {}
    for model, trial in trials.items():
        step(f"{set_up.name}: training {model}")
        runs[model] = slide(set_up.games, *trial, set_up.seeds, fixed)
    step(f"{set_up.name}: baselines")
    return Study(set_up, rates, runs, _others(set_up))


def validation_loss(set_up: SetUp, trial: Trial) -> float:
    judged = set_up.part(SEARCHED, TESTED)
    by_seed = slide(set_up.games, *trial, set_up.seeds, until=judged.stop).sliding
    return float(np.mean([ranked_scores(said[judged], set_up.won[judged]) for said in by_seed]))


def _variants(name: str, ann: Trial, gnn: Trial) -> dict[str, Trial]:
    design, schedule = gnn
    tabled = {
        her.WEIGHTED_ANN: (ann[0], replace(ann[1], weighted=True)),
        her.WEIGHTED_GNN: (design, replace(schedule, weighted=True)),
        her.GCN: (replace(design, layer=Layer.GCN), schedule),
        her.CHEBYSHEV: (replace(design, layer=Layer.CHEBYSHEV), schedule),
    }
    described = {
        "ANN, subtraction": (replace(ann[0], subtract=True), ann[1]),
        "GNN, subtraction": (replace(design, subtract=True), schedule),
        "GNN, exponential edges": (replace(design, weighting=Weighting.EXPONENTIAL), schedule),
        "GNN, decaying rate": (design, replace(schedule, decay=0.2)),
        "GNN, fixed epochs": (design, replace(schedule, growth=None)),
    }
    return {} if name == her.CHOSEN else tabled | (described if name == her.ONE else {})


def _others(set_up: SetUp) -> dict[str, Floats]:
    matches, tested = set_up.history.matches, set_up.part(TESTED)
    found = {her.HOME: np.tile([1.0, 0, 0], (len(matches), 1)), her.MARKET: set_up.market()}
    for model, name in {her.ELO: "elo", her.BOOSTED: "boosted"}.items():
        found[model] = np.full((len(matches), 3), np.nan)
        found[model][tested] = forecast(name, matches, matches.iloc[tested], set_up.history.sport)
    return found
