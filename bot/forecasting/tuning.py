"""Searches for a better recipe on the first part of a period, and adopts it if it clearly wins on the rest."""

import hashlib
import math
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import date, timedelta
from functools import reduce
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
from bot.forecasting.trainer import require_history
from bot.period import Period, midnight
from models.errors import UserError
from models.events import Status
from models.history import History
from models.scoring import Floats, estimate
from models.sport import Range, Search, Sport

HELD_OUT = 0.25  # of the period's matches
FEWEST_HELD_OUT = 200
MOST_FOR_TPE = 20  # dimensions
STRIDE = 0.1  # of a constant's range, in the first sweep
WORST = 1e3  # the loss of a recipe whose arithmetic breaks down

Step = Callable[[str], None]
Tried = list[tuple[Any, float]]  # each trial's recipe and loss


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
    home: Path, sport: Sport, history: History, period: Period, what: str, trials: int | None, step: Step
) -> Tuning:
    """Adds `trials` to the study, or the search's usual number."""
    until = max(min(period.last, history.matches["day"].max().date()), sport.recipe.chosen_until)
    history, searched, held_out = _divide(history, period)
    require_history(sport, history, searched["opens_at"].min().to_pydatetime())
    step("Scoring the current recipe")
    search, current = sport.search(history, what), sport.recipe
    before = search.losses(current, searched)
    with _notebook(_study_path(home, what, history, searched)) as notebook:
        tried = _resume(notebook, current, _mean(before), step)
        total = len(tried) + (trials or search.trials)
        tried = tried or [_note(notebook, 0, current, _mean(before))]
        for recipe, loss in _explore(search, searched, tried, total, step):
            tried.append(_note(notebook, len(tried), recipe, loss))
    step("Scoring the held-out matches")
    best = min(tried, key=itemgetter(1))[0]
    old, new = (_values(recipe, search.ranges(best)) for recipe in (current, best))
    changes = {name: (old[name], new[name]) for name in old if old[name] != new[name]}
    seen = _compare(search, searched, before, best if changes else None)
    unseen = _compare(search, held_out, search.losses(current, held_out), best if changes else None)
    if adopted := unseen.gap + unseen.gap_margin < 0:
        keep_recipe(home, sport.name, msgspec.structs.replace(best, chosen_until=until))
    return Tuning(search.measure, len(tried), seen, unseen, changes, adopted)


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


def _compare(search: Search, matches: pd.DataFrame, current: Floats, rival: Any | None) -> Part:
    best = current if rival is None else search.losses(rival, matches)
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


def _explore(
    search: Search, matches: pd.DataFrame, tried: Tried, total: int, step: Step
) -> Iterator[tuple[Any, float]]:
    """Each trial is seeded by its number, so a study comes out the same however often it is interrupted."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    start, study = tried[0][0], optuna.create_study()
    ranges = search.ranges(start)
    space = {name: _distribution(ranges[name], value) for name, value in _values(start, ranges).items()}
    for recipe, loss in tried:
        study.add_trial(optuna.create_trial(params=_values(recipe, space), distributions=space, value=loss))
    numbers = range(len(tried), total)
    for number in numbers:
        if (number - numbers.start) % (len(numbers) // 50 + 1) == 0:
            step(f"Trial {number + 1:,} of {total:,}; the best so far is {study.best_value:.5f}")
        study.sampler = (
            _Coordinates(ranges) if len(space) > MOST_FOR_TPE else TPESampler(n_startup_trials=5, seed=number)
        )
        trial = study.ask(space)
        recipe = _with_values(start, trial.params)
        loss = _mean(search.losses(recipe, matches))
        study.tell(trial, loss)
        yield recipe, loss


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
    """Takes each constant in turn: a step up from the best, a step down, then the lowest point of their parabola.

    The loss is smooth and the start is good, which samplers that move every constant at once cannot use. This also
    leaves alone a constant about which the matches say nothing.
    """

    def __init__(self, ranges: Mapping[str, Range]) -> None:
        self._ranges = ranges

    def infer_relative_search_space(self, study: optuna.Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        return study.get_trials(deepcopy=False)[0].distributions

    def sample_relative(self, study: optuna.Study, trial: FrozenTrial, search_space: object) -> dict[str, Any]:
        turn, probe = divmod(trial.number - 1, 3)
        sweep, place = divmod(turn, len(self._ranges))
        name = str(np.random.default_rng(sweep).permutation(list(self._ranges))[place])
        trials = study.get_trials(deepcopy=False)[: trial.number]
        centre = min(trials[: trial.number - probe], key=lambda own: own.values[0])
        steps = (1, -1)[probe] if probe < 2 else _lowest(*(own.values[0] for own in (centre, *trials[-2:])))
        low, high, log = self._ranges[name]
        value, share = centre.params[name], steps * STRIDE / math.sqrt(1 + sweep)
        value = value * (high / low) ** share if log else value + (high - low) * share
        return centre.params | {name: min(max(value, low), high)}

    def sample_independent(self, *_: object, **__: object) -> Any:
        raise NotImplementedError("every constant is sampled with the others")


def _lowest(centre: float, up: float, down: float) -> float:
    """In steps from the centre. A parabola is trusted only so far."""
    return float(np.clip((down - up) / (2 * max(up + down - 2 * centre, 1e-12)), -3, 3))
