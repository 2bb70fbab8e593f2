"""Walk-forward forecasts of past matches, each made when its first price appeared."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from bot.events import at
from bot.forecasting.walk_forward import WalkForward
from bot.history.closing import OUTCOMES, fair_prices
from bot.period import Period
from models.errors import UserError
from models.events import Forecast, Market, Status
from models.history import History
from models.sport import Sport
from strategies.blend import Blend, blended
from strategies.books import SHARP
from strategies.reference import Reference

BLEND = "blend"
USUAL_MODELS = ("ensemble", BLEND)
ODDS = [f"odds_{outcome}" for outcome in OUTCOMES]


def evaluate(
    home: Path, sport: Sport, history: History, period: Period, models: Sequence[str], step: Callable[[str], None]
) -> pd.DataFrame:
    """A row per match and model: the match's own columns, `model`, `p_*`, and the sharp book's first `odds_*`."""
    if unknown := [model for model in models if model not in (*sport.models, BLEND)]:
        raise UserError(f"There is no model {unknown[0]!r}. Choose from: {', '.join((*sport.models, BLEND))}.")
    covered = history.matches[history.matches["headline"] & (history.matches["status"] == Status.COMPLETED)]
    matches = period.of(covered)
    if matches.empty:
        raise period.nothing(f"completed {sport.name} matches to evaluate", covered)
    prices = history.prices[history.prices["match_id"].isin(matches["match_id"])]
    references = fair_prices(prices, moment="first", market=sport.market)
    opens = matches["opens_at"]
    walk = WalkForward(home, sport, history, opens.min().to_pydatetime(), opens.max().to_pydatetime())
    parts = []
    for cutoff, until in zip(walk.cutoffs, [*walk.cutoffs[1:], None], strict=True):
        own = matches[(opens >= cutoff) & (opens < until if until else True)]
        if own.empty:
            continue
        step(f"Training and forecasting {cutoff.year}")
        trained = walk.model(cutoff)
        forecasts = walk.trainer.study.forecasts(sport.load_model(trained.model), own["match_id"].tolist())
        ensemble = forecasts[forecasts["model"] == "ensemble"].merge(own[["match_id", "opens_at"]])
        parts += [forecasts, pd.DataFrame(_blends(ensemble, references, trained.blends, sport.market))]
    table = pd.concat(parts).reindex(columns=["match_id", "model", *OUTCOMES]).fillna({"draw": 0.0})
    table = table[table["model"].isin(models)].rename(columns={outcome: f"p_{outcome}" for outcome in OUTCOMES})
    if table.empty:
        raise UserError("The blend needs odds, and those matches have none.")
    return _beside_the_facts(table, matches, prices, history, sport)


def _blends(
    ensemble: pd.DataFrame, references: pd.DataFrame, blends: Mapping[str, Blend], market: Market
) -> Iterator[dict[str, Any]]:
    """By the same function that prices a bet."""
    for row in ensemble.merge(references, on="match_id", suffixes=("", "_price")).to_dict("records"):
        forecast = Forecast(
            **at(row["opens_at"]),
            match_id=row["match_id"],
            market=market.name,
            probabilities={outcome: row[outcome] for outcome in market.outcomes},
            uncertainty=row["uncertainty"],
            tilt={outcome: row[f"tilt_{outcome}"] for outcome in market.outcomes},
            doubt=row["doubt"],
        )
        reference = Reference(row["source"], {outcome: row[f"{outcome}_price"] for outcome in market.outcomes})
        yield {"match_id": row["match_id"], "model": BLEND, **blended(reference, forecast, blends)[0]}


def _beside_the_facts(
    table: pd.DataFrame, matches: pd.DataFrame, prices: pd.DataFrame, history: History, sport: Sport
) -> pd.DataFrame:
    sharp = prices[(prices["book"] == SHARP) & (prices["market"] == sport.market.name)]
    odds = sharp.sort_values("at").drop_duplicates("match_id")[["match_id", *ODDS]]
    names = history.competitors["name"]
    facts = matches[["match_id", "league", "result"]].assign(
        date=matches["day"].dt.date,
        a=matches["a"].map(names),
        b=matches["b"].map(names),
        year=matches["day"].dt.year,
        **{sport.breakdown: sport.groups(matches)},
    )
    joined = facts.merge(odds, how="left").merge(table)
    return joined.sort_values(["date", "a", "b", "match_id", "model"], ignore_index=True)
