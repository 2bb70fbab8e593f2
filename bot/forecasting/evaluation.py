"""Walk-forward forecasts of past matches, each made when its first price appeared."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bot.events import at
from bot.forecasting.blending import Boards
from bot.forecasting.walk_forward import WalkForward
from bot.history.closing import OUTCOMES
from bot.period import Period
from models.errors import UserError
from models.events import Forecast, Market, Status
from models.history import History
from models.sport import Sport
from strategies.blend import Blend, blended
from strategies.reference import SHARP_BOOKS, USUAL_SOURCES, Reference

BLEND = "blend"
USUAL_MODELS = ("ensemble", BLEND)
ODDS = [f"odds_{outcome}" for outcome in OUTCOMES]

Step = Callable[[str], None]


def evaluate(
    home: Path, sport: Sport, history: History, period: Period, models: Sequence[str], market: Market, step: Step
) -> pd.DataFrame:
    """A row per match and model: the match's own columns, `model`, `p_*`, and the sharp book's first `odds_*`."""
    known = (*sport.models, BLEND, *sport.baselines)
    if unknown := [model for model in models if model not in known]:
        raise UserError(f"There is no model {unknown[0]!r}. Choose from: {', '.join(known)}.")
    covered = history.matches[history.matches["headline"] & (history.matches["status"] == Status.COMPLETED)]
    covered = covered.assign(result=sport.winners(covered, market)).query("result != ''")
    matches = period.of(covered)
    if matches.empty:
        raise period.nothing(f"completed {sport.name} matches to evaluate", covered)
    prices = history.prices[history.prices["match_id"].isin(matches["match_id"])]
    # A closing price came after the forecast, which is therefore not judged beside it.
    prices = prices[prices["at"] <= prices["match_id"].map(matches.set_index("match_id")["opens_at"])]
    prices = prices[prices["market"] == market.name]
    parts = []
    for model in [model for model in models if model in sport.baselines]:
        step(f"Forecasting with {model}")
        chances = dict(zip(market.outcomes, sport.baseline(model, history, matches, market).T, strict=True))
        parts.append(matches[["match_id"]].assign(model=model, **chances))
    if set(models) - set(sport.baselines):
        boards = Boards(replace(history, matches=matches, prices=prices), market)
        parts += _walk(home, sport, history, matches, market, models, boards, step)
    table = pd.concat(parts).reindex(columns=["match_id", "model", *OUTCOMES]).fillna({"draw": 0.0})
    if table.empty:
        raise UserError("The blend needs odds, and those matches have none.")
    table = table.rename(columns={outcome: f"p_{outcome}" for outcome in OUTCOMES})
    return _beside_the_facts(table, matches, prices, history, sport, market)


def _walk(
    home: Path,
    sport: Sport,
    history: History,
    matches: pd.DataFrame,
    market: Market,
    models: Sequence[str],
    boards: Boards,
    step: Step,
) -> Iterator[pd.DataFrame]:
    opens, references = matches["opens_at"], boards.reference(*USUAL_SOURCES)
    walk = WalkForward(home, sport, history, opens.min().to_pydatetime(), opens.max().to_pydatetime())
    for cutoff, until in zip(walk.cutoffs, [*walk.cutoffs[1:], None], strict=True):
        own = matches[(opens >= cutoff) & (opens < until if until else True)]
        if own.empty:
            continue
        step(f"Training and forecasting from {cutoff:%Y-%m-%d}")
        trained = walk.model(cutoff)
        forecasts = walk.trainer.study.forecasts(sport.load_model(trained.model), own["match_id"].tolist(), market)
        yield forecasts[forecasts["model"].isin(models)]
        if BLEND in models:
            ensemble = forecasts[forecasts["model"] == "ensemble"].merge(own[["match_id", "opens_at"]])
            priced = ensemble.merge(references, on="match_id", suffixes=("", "_price"))
            yield pd.DataFrame(_blends(priced, boards, trained.blends, market))


def _blends(
    priced: pd.DataFrame, boards: Boards, blends: Mapping[str, Blend], market: Market
) -> Iterator[dict[str, Any]]:
    """By the same function that prices a bet."""
    ids, outcomes = priced["match_id"], market.outcomes
    views = {book: own.reindex(ids).to_numpy().tolist() for book, own in boards.views.items()}
    for place, (row, hours) in enumerate(zip(priced.to_dict("records"), boards.hours[ids].tolist(), strict=True)):
        forecast = Forecast(
            **at(row["opens_at"]),
            match_id=row["match_id"],
            market=market.name,
            probabilities={outcome: row[outcome] for outcome in outcomes},
            uncertainty=row["uncertainty"],
            tilt={outcome: row[f"tilt_{outcome}"] for outcome in outcomes},
            doubt=row["doubt"],
        )
        reference = Reference(row["source"], {outcome: row[f"{outcome}_price"] for outcome in outcomes})
        quoted = ((book, own[place]) for book, own in views.items() if not np.isnan(own[place][0]))
        board = {book: dict(zip(outcomes, view, strict=True)) for book, view in quoted}
        yield {"match_id": row["match_id"], "model": BLEND, **blended(reference, forecast, blends, board, hours)[0]}


def _beside_the_facts(
    table: pd.DataFrame, matches: pd.DataFrame, prices: pd.DataFrame, history: History, sport: Sport, market: Market
) -> pd.DataFrame:
    odds = prices[prices["book"].isin(SHARP_BOOKS)].sort_values(["at", "book"]).drop_duplicates("match_id")
    if market == sport.market and set(ODDS) <= set(matches):  # as published, even where too false to bet on
        odds = matches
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
