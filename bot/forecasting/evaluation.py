"""Walk-forward forecasts of past matches, each made when its first price appeared."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from math import isnan
from pathlib import Path
from typing import Any

import pandas as pd

from bot.events import ModelSwap, at
from bot.forecasting.boards import Boards
from bot.forecasting.trainer import Trainer, fitting
from bot.forecasting.walk_forward import WalkForward
from bot.history.closing import OUTCOMES
from bot.period import Period
from bot.workers import LOCAL, Workers
from models.errors import UserError
from models.events import Forecast, Market, Probabilities, Status
from models.history import History
from models.scoring import Floats
from models.sport import Sport
from strategies.blend import Blend, blended
from strategies.reference import SHARP_BOOKS, Reference

BLEND = "blend"
USUAL_MODELS = ("ensemble", BLEND)
MOST_UNKNOWN = 0.01
ODDS = [f"odds_{outcome}" for outcome in OUTCOMES]

Step = Callable[[str], None]
Fold = tuple[datetime, ModelSwap | None, pd.DataFrame]  # a cut-off, its model if that is cached, and its matches


def evaluate(
    home: Path,
    sport: Sport,
    history: History,
    period: Period,
    models: Sequence[str],
    market: Market,
    step: Step,
    workers: Workers = LOCAL,
) -> pd.DataFrame:
    """A row per match and model: the match's own columns, `model`, `p_*`, and the sharp book's first `odds_*`."""
    known = (*sport.models, BLEND, *sport.baselines)
    if unknown := [model for model in models if model not in known]:
        raise UserError(f"There is no model {unknown[0]!r}. Choose from: {', '.join(known)}.")
    covered = history.matches[history.matches["headline"] & (history.matches["status"] == Status.COMPLETED)]
    covered = covered.assign(result=sport.winners(covered, market))
    matches = period.of(covered)
    if unsettled := int((matches["result"] == "").sum()):
        if "draw" in market.outcomes and unsettled > MOST_UNKNOWN * len(matches):  # the draws are all among them
            raise UserError(f"{unsettled:,} of those matches have no regulation score. Add the column `overtime`.")
        step(f"{unsettled:,} matches are left out, since the history gives them no {market.name} winner")
        matches = matches[matches["result"] != ""]
    if matches.empty:
        raise period.nothing(f"completed {sport.name} matches to evaluate", covered)
    del covered  # as large as the history, and training needs the room
    parts = []
    for model in [model for model in models if model in sport.baselines]:
        step(f"Forecasting with {model}")
        chances = dict(zip(market.outcomes, sport.baseline(model, history, matches, market).T, strict=True))
        parts.append(matches[["match_id"]].assign(model=model, **chances))
    if set(models) - set(sport.baselines):
        parts += _walk(home, sport, history, matches, market, models, step, workers)
    table = pd.concat(parts).reindex(columns=["match_id", "model", *OUTCOMES]).fillna({"draw": 0.0})
    if table.empty:
        raise UserError("The blend needs odds, and those matches have none.")
    table = table.rename(columns={outcome: f"p_{outcome}" for outcome in OUTCOMES})
    return _beside_the_facts(table, matches, history, sport, market)


def _walk(
    home: Path,
    sport: Sport,
    history: History,
    matches: pd.DataFrame,
    market: Market,
    models: Sequence[str],
    step: Step,
    workers: Workers,
) -> Iterator[pd.DataFrame]:
    opens = matches["opens_at"]
    walk = WalkForward(home, sport, history, opens.min().to_pydatetime(), opens.max().to_pydatetime())
    folds = []
    for cutoff, until in zip(walk.cutoffs, [*walk.cutoffs[1:], None], strict=True):
        if (own := (opens >= cutoff) & (opens < until if until else True)).any():
            folds.append((cutoff, walk.cached(cutoff), own))
    fits = sum(cached is None for _, cached, _ in folds)
    with workers.doing(partial(_fold, walk.trainer, market, models), fitting(history, fits, fits)) as each:
        done = each((cutoff, cached, matches[own]) for cutoff, cached, own in folds)
        for number, (cutoff, cached, _) in enumerate(folds, 1):
            step(f"Training and forecasting from {cutoff:%Y-%m-%d} ({number} of {len(folds)})")
            trained, tables = next(done)
            if cached is None:
                walk.keep(trained)
            yield from tables


def _fold(trainer: Trainer, market: Market, models: Sequence[str], fold: Fold) -> tuple[ModelSwap, list[pd.DataFrame]]:
    """It forecasts where it trains, since the features are there."""
    cutoff, cached, matches = fold
    trained = cached or trainer.train(cutoff)
    forecasts = trainer.study.forecasts(trainer.sport.load_model(trained.model), matches["match_id"].tolist(), market)
    tables = [forecasts.loc[forecasts["model"].isin(models), ["match_id", "model", *market.outcomes]]]
    if BLEND in models:
        tables.append(blend_forecasts(trainer.history, matches, forecasts, trained.blends, market))
    return trained, tables


def blend_forecasts(
    history: History, matches: pd.DataFrame, forecasts: pd.DataFrame, blends: Mapping[str, Blend], market: Market
) -> pd.DataFrame:
    """The ensemble's forecasts of those matches that had a price, each blended with it."""
    ensemble = forecasts[forecasts["model"] == "ensemble"].merge(matches[["match_id", "opens_at", "starts_at"]])
    boards = Boards(ensemble, _offered(history, matches, market), market)
    return pd.DataFrame(_blends(ensemble, boards, blends, market))


def _offered(history: History, matches: pd.DataFrame, market: Market) -> pd.DataFrame:
    """A closing price came after the forecast, which is therefore neither blended with it nor judged beside it."""
    prices = history.prices[history.prices["at"].between(matches["opens_at"].min(), matches["opens_at"].max())]
    prices = prices[prices["market"] == market.name].merge(matches[["match_id", "opens_at"]])
    return prices[prices["at"] <= prices["opens_at"]]


def _blends(
    ensemble: pd.DataFrame, boards: Boards, blends: Mapping[str, Blend], market: Market
) -> Iterator[dict[str, Any]]:
    """By the same function that prices a bet."""
    outcomes = market.outcomes

    def quoted(by_name: Mapping[str, Floats], place: int) -> dict[str, Probabilities]:
        found = ((name, chances[place].tolist()) for name, chances in by_name.items())
        return {name: dict(zip(outcomes, own, strict=True)) for name, own in found if not isnan(own[0])}

    for place, row in enumerate(ensemble.to_dict("records")):
        if not (references := quoted(boards.references, place)):
            continue
        forecast = Forecast(
            **at(row["opens_at"]),
            match_id=row["match_id"],
            market=market.name,
            probabilities={outcome: row[outcome] for outcome in outcomes},
            uncertainty=row["uncertainty"],
            tilt={outcome: row[f"tilt_{outcome}"] for outcome in outcomes},
            doubt=row["doubt"],
        )
        reference, views = Reference(*next(iter(references.items()))), quoted(boards.views, place)
        chances, _ = blended(reference, forecast, blends, views, boards.hours[place])
        yield {"match_id": row["match_id"], "model": BLEND, **chances}


def _beside_the_facts(
    table: pd.DataFrame, matches: pd.DataFrame, history: History, sport: Sport, market: Market
) -> pd.DataFrame:
    if market == sport.market and set(ODDS) <= set(matches):  # as published, even where too false to bet on
        odds = matches
    else:
        prices = _offered(history, matches, market)
        odds = prices[prices["book"].isin(SHARP_BOOKS)].sort_values(["at", "book"]).drop_duplicates("match_id")
    names = history.competitors["name"]
    facts = matches[["match_id", "league", "result"]].assign(
        date=matches["day"].dt.date,
        a=matches["a"].map(names),
        b=matches["b"].map(names),
    )
    facts[season_word(sport)], facts[sport.breakdown] = season_names(sport, matches["day"]), sport.groups(matches)
    joined = facts.merge(odds[["match_id", *ODDS]], how="left").merge(table)
    return joined.sort_values(["date", "a", "b", "match_id", "model"], ignore_index=True)


def season_word(sport: Sport) -> str:
    return "year" if sport.first_month == 1 else "season"


def season_names(sport: Sport, days: "pd.Series[pd.Timestamp]") -> "pd.Series[str]":
    years = days.dt.year - (days.dt.month < sport.first_month)
    return years.map(lambda year: f"{year}" if sport.first_month == 1 else f"{year}/{(year + 1) % 100:02}")
