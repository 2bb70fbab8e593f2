"""Fits the stack. Each member also forecasts every training match without having seen it, and is weighed on that."""

from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd
from msgspec import structs

from models import gnn
from models.bag import BagSettings, train_bag
from models.days import YEAR, monday
from models.events import Market, Status
from models.logistic import fit_logistic
from models.saved import Arrays
from models.scoring import Floats
from models.stack import GNNS, Inputs, Training, scaled

WARM_UP = timedelta(days=90)  # until then the ratings know too little to learn from
FEWEST_LESSONS = 200
FOLDS = 5
PLENTY = 25_000  # training matches, for which the bag's weight decay is chosen
STACK_PRIOR = np.array([0.35, 0.55, 0.1])


class Target(NamedTuple):
    """By match: the chance that `a` won, as far as it is known, and how much the match counts."""

    share: Floats
    weight: Floats


class Fitted(NamedTuple):
    parts: dict[str, Arrays]
    unseen: Floats  # the ensemble's log-odds for each training match
    odd: Floats  # as scaled
    even: Floats


class Line(NamedTuple):
    whole: Floats  # coefficients from every match
    unseen: Floats  # each match's log-odds, by those from the other folds of weeks
    unseen_rest: Floats  # the part of that which is not from the leading columns


def lessons(matches: pd.DataFrame, cutoff: datetime, recipe: Training) -> "pd.Series[bool]":
    """Which rows a model with this cut-off trains on."""
    known = matches["known_at"]
    recent = known >= max(known.min() + WARM_UP, cutoff - timedelta(days=YEAR * recipe.years))
    return matches["headline"] & (matches["status"] == Status.COMPLETED) & recent & (known < cutoff)


def can_fit(matches: pd.DataFrame, cutoff: datetime, recipe: Training) -> bool:
    return bool(lessons(matches, cutoff, recipe).sum() >= FEWEST_LESSONS)


def recency(days: Floats, recipe: Training) -> Floats:
    weight = 0.5 ** ((days.max() - days) / YEAR / recipe.half_life)
    return np.asarray(weight / weight.mean())


def fit_stack(inputs: Inputs, target: Target, for_graph: Target, results: Target, recipe: Training) -> Fitted:
    scales, anchor = _scales(inputs.odd, inputs.even), inputs.anchor
    odd, even = scaled(scales, inputs.odd, inputs.even)
    # The linear member starts from the rating, and must be persuaded of everything else.
    linear = cross_fit(inputs.days, [anchor], odd, target, recipe.ridge)
    bag, by_bag = train_bag(odd, even, anchor, *target, _bag_for(recipe, len(odd)), recipe.seed)
    gnns, by_gnn = _fit_gnns(inputs, for_graph, recipe)
    members = np.column_stack([linear.unseen, anchor + by_bag, by_gnn])
    stack = fit_logistic(members, *target, STACK_PRIOR, recipe.stack_ridge)
    # Calibrated on results alone, so that it is not left with the market's biases.
    stack *= fit_logistic((members @ stack)[:, None], *results, np.ones(1), 100.0)
    parts = {"scales": scales, "bag": bag, **gnns, "linear": {"weights": linear.whole}, "stack": {"weights": stack}}
    return Fitted(parts, members @ stack, odd, even)


def cross_fit(days: Floats, leading: list[Floats], rest: Floats, target: Target, ridge: float) -> Line:
    """Logistic regression that starts from the first `leading` column alone. Only `rest` is held back by `ridge`."""
    x, (share, weight) = np.column_stack([*(column.astype(rest.dtype) for column in leading), rest]), target
    prior, ridges = np.eye(x.shape[1])[0], np.where(np.arange(x.shape[1]) < len(leading), 10.0, ridge)
    folds = (monday(days) // 7 % FOLDS).astype(int)
    whole = fit_logistic(x, share, weight, prior, ridges)
    fits = np.array([fit_logistic(x, share, weight * (folds != fold), prior, ridges, whole) for fold in range(FOLDS)])
    unseen = ((own @ fits[:, -own.shape[1] :].T.astype(x.dtype))[np.arange(len(x)), folds] for own in (x, rest))
    return Line(whole, *(own.astype(float) for own in unseen))


def forecast_table(
    match_ids: pd.Index,
    market: Market,
    by_model: dict[str, Floats],
    tilts: Floats,
    uncertainty: Floats,
    doubts: list[str],
) -> pd.DataFrame:
    """As `Study` describes it. Probabilities and tilts are by match and outcome."""
    shared = pd.DataFrame(tilts, columns=[f"tilt_{outcome}" for outcome in market.outcomes])
    shared = shared.assign(match_id=match_ids, uncertainty=uncertainty, doubt=doubts)
    tables = (shared.assign(model=name, **dict(zip(market.outcomes, p.T, strict=True))) for name, p in by_model.items())
    return pd.concat(tables, ignore_index=True)


def _fit_gnns(inputs: Inputs, target: Target, recipe: Training) -> tuple[dict[str, Arrays], Floats]:
    parts, unseen, rounds = {}, inputs.off_graph.copy(), inputs.rounds
    for turn, name in enumerate(GNNS):
        parts[name] = weights = gnn.train_gnn(rounds[turn::2], *target, recipe.gnn, recipe.seed + turn)
        for own in rounds[1 - turn :: 2]:
            unseen[own.rows] = gnn.read_out(weights, gnn.embed_graph(weights, own.graph), *own[2:])
    return parts, unseen


def _bag_for(recipe: Training, matches: int) -> BagSettings:
    """On a short history the nets would learn its noise, so they are held closer to the rating."""
    decay = recipe.bag.decay * max(PLENTY / matches, 1) ** 2
    return structs.replace(recipe.bag, decay=min(decay, 0.3 / recipe.bag.rate))


def _scales(odd: Floats, even: Floats) -> Arrays:
    """An input that never varied in training is switched off, since nothing was learnt about it."""
    spreads = {"odd": np.sqrt((odd**2).mean(axis=0, dtype=float)), "even": even.std(axis=0, dtype=float)}
    scales = {name: (spread > 1e-6) / np.maximum(spread, 1e-6) for name, spread in spreads.items()}
    return scales | {"mean": even.mean(axis=0, dtype=float)}
