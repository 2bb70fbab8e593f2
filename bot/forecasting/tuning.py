"""Searches for a better recipe on the first part of a period, and adopts it if it clearly wins on the rest."""

import hashlib
import math
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property, reduce
from operator import getitem, itemgetter, setitem
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import optuna
import pandas as pd
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from optuna.samplers import BaseSampler, TPESampler
from optuna.trial import FrozenTrial

from bot.forecasting.recipes import keep_recipe
from bot.forecasting.trainer import fitting, require_history
from bot.period import Period, midnight
from bot.workers import LOCAL, Each, Size, Workers
from models.errors import UserError
from models.events import Status
from models.history import History
from models.scoring import Floats, estimate
from models.sport import Range, Search, Sport

HELD_OUT = 0.25  # of the period's matches
FEWEST_HELD_OUT = 200
MOST_FOR_TPE = 20  # dimensions
ROUND = 4  # trials that are chosen together, and so can run together. The number of workers never changes it
STRIDE = 0.1  # of a constant's range, in the first sweep
WORST = 1e3  # the loss of a recipe whose arithmetic breaks down

Step = Callable[[str], None]
Tried = list[tuple[Any, float]]  # each trial's recipe and loss
Score = Each[tuple[Any, bool], Floats]  # of recipes, each on the searched matches or, if true, the held-out ones


class Part(msgspec.Struct, frozen=True):
    """Mean losses. `gap` is the best recipe's less the current one's, with its 95% margin, paired by match."""

    first: date
    last: date
    matches: int
    current: float
    best: float
    gap: float
    gap_margin: float


class Tuning(msgspec.Struct, frozen=True):
    measure: str
    trials: int  # in all runs so far
    searched: Part
    held_out: Part
    changes: dict[str, tuple[float, float]]  # from the current recipe to the best
    adopted: bool


def tune(
    home: Path,
    sport: Sport,
    history: History,
    period: Period,
    what: str,
    trials: int | None,
    step: Step,
    workers: Workers = LOCAL,
) -> Tuning:
    """Adds `trials` to the study, or the search's usual number."""
    until = max(min(period.last, history.matches["day"].max().date()), sport.recipe.chosen_until)
    history, searched, held_out = _divide(history, period)
    require_history(sport, history, searched["opens_at"].min().to_pydatetime())
    step("Scoring the current recipe")
    scoring, current = _Scoring(sport, history, what, searched, held_out), sport.recipe
    search, trials = scoring.search, trials or scoring.search.trials
    path = _study_path(home, what, history, searched)
    with _notebook(path) as notebook, workers.doing(scoring, scoring.size(trials)) as score:
        [before] = score([(current, False)])
        tried = _resume(notebook, current, _mean(before), step)
        total = len(tried) + trials
        tried = tried or [_note(notebook, 0, current, _mean(before))]
        for recipe, loss in _explore(search, score, list(tried), total, step):
            tried.append(_note(notebook, len(tried), recipe, loss))
        step("Scoring the held-out matches")
        best = min(tried, key=itemgetter(1))[0]
        late_before, *rival = score([(current, True), *[(best, False), (best, True)] * (best != current)])
    after, late_after = rival or (before, late_before)
    old, new = (_values(recipe, search.ranges(best)) for recipe in (current, best))
    changes = {name: (old[name], new[name]) for name in old if old[name] != new[name]}
    seen, unseen = _compare(searched, before, after), _compare(held_out, late_before, late_after)
    if adopted := unseen.gap + unseen.gap_margin < 0:
        keep_recipe(home, sport.name, msgspec.structs.replace(best, chosen_until=until))
    return Tuning(search.measure, len(tried), seen, unseen, changes, adopted)


@dataclass
class _Scoring:
    sport: Sport
    history: History
    what: str
    searched: pd.DataFrame
    held_out: pd.DataFrame

    @cached_property
    def search(self) -> Search:
        return self.sport.search(self.history, self.what)

    def __getstate__(self) -> dict[str, Any]:
        """Each worker makes its own search."""
        return {name: value for name, value in vars(self).items() if name != "search"}

    def __call__(self, task: tuple[Any, bool]) -> Floats:
        recipe, late = task
        return self.search.losses(recipe, self.held_out if late else self.searched)

    def size(self, trials: int) -> Size:
        if self.what == "networks":
            return fitting(self.history, 2 * trials, ROUND)
        return Size(ROUND, trials * len(self.history.matches) / 2e6, 4e8 + 2000 * len(self.history.matches))


def _divide(history: History, period: Period) -> tuple[History, pd.DataFrame, pd.DataFrame]:
    """The history as it stood at the end of the period, the matches to search on, and those held out."""
    matches, prices = history.matches, history.prices
    covered = matches["headline"] & (matches["status"] == Status.COMPLETED)
    known = matches["known_at"] < midnight(period.last + timedelta(days=1))
    scored = period.of(matches[covered & known])
    if scored.empty:
        raise period.nothing(f"completed {history.sport} matches to tune on", matches[covered])
    late = scored["day"] > scored["day"].quantile(1 - HELD_OUT)
    if late.sum() < FEWEST_HELD_OUT:
        raise UserError(f"That period has only {len(scored):,} completed matches: too few to tune on. Make it longer.")
    then = replace(history, matches=matches[known], prices=prices[prices["match_id"].isin(matches["match_id"][known])])
    return then, scored[~late], scored[late]


def _compare(matches: pd.DataFrame, current: Floats, best: Floats) -> Part:
    days = matches["day"].dt.date
    return Part(days.min(), days.max(), len(matches), _mean(current), _mean(best), *estimate(best - current))


def _mean(losses: Floats) -> float:
    return float(np.fmin(losses.mean(), WORST))


def _study_path(home: Path, what: str, history: History, searched: pd.DataFrame) -> Path:
    """The history ends with the period, so importing later matches keeps the study."""
    digest = hashlib.sha256()
    for table in (history.matches, history.prices):
        digest.update(pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes())
    days = f"{searched['day'].min():%Y%m%d}-{history.matches['day'].max():%Y%m%d}"
    return home / "studies" / f"{history.sport}-{what}-{days}-{digest.hexdigest()[:12]}.sqlite"


@contextmanager
def _notebook(path: Path) -> Iterator[sqlite3.Connection]:
    """A row per finished trial. Optuna's own stores write once per parameter, and keep killed trials as running."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as notebook:
            notebook.execute("CREATE TABLE IF NOT EXISTS trials (number INTEGER PRIMARY KEY, recipe BLOB, loss REAL)")
            yield notebook
    except sqlite3.IntegrityError as error:
        raise UserError("Another `tune` is running this study. Try again when it has finished.") from error
    except (sqlite3.Error, msgspec.DecodeError) as error:
        raise UserError(f"{path}: {error}. Delete it to start the study again.") from error


def _note(notebook: sqlite3.Connection, number: int, recipe: Any, loss: float) -> tuple[Any, float]:
    notebook.execute("INSERT INTO trials VALUES (?, ?, ?)", (number, msgspec.json.encode(recipe), loss))
    return recipe, loss


def _resume(notebook: sqlite3.Connection, current: Any, loss: float, step: Step) -> Tried:
    """The stored trials, if the current recipe is one of them and still scores the same."""
    tried = [
        (msgspec.structs.replace(msgspec.json.decode(text, type=type(current)), chosen_until=current.chosen_until), own)
        for text, own in notebook.execute("SELECT recipe, loss FROM trials ORDER BY number")
    ]
    if any(recipe == current and math.isclose(own, loss, rel_tol=1e-6) for recipe, own in tried):
        step(f"Resuming after trial {len(tried):,}")
        return tried
    if tried:
        step("The recipe or Fairline has changed since this study began, so it starts again")
        notebook.execute("DELETE FROM trials")
    return []


def _explore(search: Search, score: Score, tried: Tried, total: int, step: Step) -> Iterator[tuple[Any, float]]:
    """Each trial is seeded by its number and sees only earlier rounds.

    So a study comes out the same however often it is interrupted, and however many workers it has.
    """
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    start, study = tried[0][0], optuna.create_study()
    ranges = search.ranges(start)
    space = {name: _distribution(ranges[name], value) for name, value in _values(start, ranges).items()}
    resumed = len(tried) - (len(tried) - 1) % ROUND  # the start of the round in hand
    for recipe, loss in tried[:resumed]:
        study.add_trial(optuna.create_trial(params=_values(recipe, space), distributions=space, value=loss))

    def ask(number: int) -> optuna.Trial:
        wide = len(space) > MOST_FOR_TPE
        study.sampler = _Coordinates(ranges) if wide else TPESampler(n_startup_trials=1 + ROUND, seed=number)
        return study.ask(space)

    for first in range(resumed, total, ROUND):
        asked = [ask(number) for number in range(first, min(first + ROUND, total))]
        recipes = {trial.number: _with_values(start, trial.params) for trial in asked}
        losses = map(_mean, score([(recipe, False) for number, recipe in recipes.items() if number >= len(tried)]))
        for trial in asked:
            if (fresh := trial.number - len(tried)) < 0:
                study.tell(trial, tried[trial.number][1])
                continue
            if fresh % ((total - len(tried)) // 50 + 1) == 0:
                step(f"Trial {trial.number + 1:,} of {total:,}; the best so far is {study.best_value:.5f}")
            study.tell(trial, loss := next(losses))
            yield recipes[trial.number], loss


def _distribution(limits: Range, value: float) -> BaseDistribution:
    if isinstance(value, int):
        return IntDistribution(math.ceil(limits.low), math.floor(limits.high), log=limits.log)
    return FloatDistribution(limits.low, limits.high, log=limits.log)


def _holder(tree: Any, path: str) -> tuple[dict[str, Any], str]:
    *parents, name = path.split(".")
    return reduce(lambda node, key: node[int(key) if key.isdigit() else key], parents, tree), name


def _values(recipe: Any, paths: Iterable[str]) -> dict[str, float]:
    tree = msgspec.to_builtins(recipe)
    return {path: getitem(*_holder(tree, path)) for path in paths}


def _with_values(recipe: Any, values: Mapping[str, float]) -> Any:
    tree = msgspec.to_builtins(recipe)
    for path, value in values.items():
        setitem(*_holder(tree, path), value)
    return msgspec.convert(tree, type(recipe))


class _Coordinates(BaseSampler):
    """Takes a few constants at a time, in three rounds: a step up from the best in each, a step down in each, then
    the lowest points of their parabolas, for the first alone, the first two, and so on.

    The loss is smooth and the start is good, which samplers that move every constant at once cannot use. This also
    leaves alone a constant about which the matches say nothing.
    """

    def __init__(self, ranges: Mapping[str, Range]) -> None:
        self._ranges = ranges

    def infer_relative_search_space(self, study: optuna.Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        return study.get_trials(deepcopy=False)[0].distributions

    def sample_relative(self, study: optuna.Study, trial: FrozenTrial, search_space: object) -> dict[str, Any]:
        block, place = divmod(trial.number - 1, 3 * ROUND)
        (probe, own), first = divmod(place, ROUND), trial.number - place
        trials = study.get_trials(deepcopy=False)
        centre = min(trials[:first], key=lambda tried: tried.values[0])
        if probe < 2:
            return self._moved(centre.params, block * ROUND + own, (1, -1)[probe])
        values = centre.params
        for turn in range(own + 1):
            probes = centre, trials[first + turn], trials[first + ROUND + turn]
            values = self._moved(values, block * ROUND + turn, _lowest(*(tried.values[0] for tried in probes)))
        return values

    def _moved(self, values: dict[str, Any], turn: int, steps: float) -> dict[str, Any]:
        sweep, place = divmod(turn, len(self._ranges))
        name = str(np.random.default_rng(sweep).permutation(list(self._ranges))[place])
        low, high, log = self._ranges[name]
        share = steps * STRIDE / math.sqrt(1 + sweep)
        value = values[name] * (high / low) ** share if log else values[name] + (high - low) * share
        return values | {name: min(max(value, low), high)}

    def sample_independent(self, *_: object, **__: object) -> Any:
        raise NotImplementedError("every constant is sampled with the others")


def _lowest(centre: float, up: float, down: float) -> float:
    """In steps from the centre. A parabola is trusted only so far."""
    return float(np.clip((down - up) / (2 * max(up + down - 2 * centre, 1e-12)), -3, 3))
