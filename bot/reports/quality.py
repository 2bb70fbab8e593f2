"""Forecast quality beside the market's, on the same matches."""

import numpy as np
import pandas as pd
from msgspec import Struct

from models import scoring
from models.events import Market
from models.scoring import Floats, Ints

MARKET = "market"


class Scores(Struct):
    matches: int
    log_loss: float
    brier: float
    rps: float
    accuracy: float
    # Log loss less the market's on the same matches, and half the width of that paired difference's 95% interval.
    gap: float | None = None
    gap_margin: float | None = None
    rps_gap: float | None = None  # the same for the RPS
    rps_gap_margin: float | None = None


class Bucket(Struct):
    """The favourites that were given about the same chance."""

    matches: int
    said: float
    happened: float
    margin: float


class Quality(Struct):
    """Each innermost key is a model, or `MARKET`."""

    overall: dict[str, Scores]
    breakdowns: dict[str, dict[str, dict[str, Scores]]]  # such as "year", then "2021"
    calibration: dict[str, dict[int, Bucket]]  # keys count tenths
    unpriced: dict[str, Scores]  # matches with no price, which a breakdown has only where its group has none at all


def quality(table: pd.DataFrame, market: Market, breakdowns: list[str]) -> Quality:
    """`table` is from `evaluate`. The market is the sharp book, de-vigged proportionally."""
    inverse = 1 / table[[f"odds_{outcome}" for outcome in market.outcomes]].to_numpy()
    priced = ~np.isnan(inverse).any(axis=1)
    rows = table[priced] if priced.any() else table
    if priced.any():
        chances = inverse[priced] / inverse[priced].sum(axis=1, keepdims=True)
        fair = {f"p_{outcome}": chances[:, place] for place, outcome in enumerate(market.outcomes)}
        rows = pd.concat([rows, rows.assign(model=MARKET, **fair).drop_duplicates("match_id")])
    return Quality(
        overall=_scores(rows, market),
        breakdowns={by: _breakdown(rows, table[~table[by].isin(rows[by])], by, market) for by in breakdowns},
        calibration={str(model): _calibration(own, market) for model, own in rows.groupby("model")},
        unpriced=_scores(table[~priced], market) if priced.any() else {},
    )


def _breakdown(rows: pd.DataFrame, unpriced: pd.DataFrame, by: str, market: Market) -> dict[str, dict[str, Scores]]:
    return {str(key): _scores(own, market) for key, own in pd.concat([rows, unpriced]).groupby(by)}


def _arrays(rows: pd.DataFrame, market: Market) -> tuple[Floats, Ints]:
    won = pd.Index(market.outcomes).get_indexer(pd.Index(rows["result"]))
    return rows[[f"p_{outcome}" for outcome in market.outcomes]].to_numpy(), won


def _scores(rows: pd.DataFrame, market: Market) -> dict[str, Scores]:
    scores, losses = {}, {}
    for model, own in rows.groupby("model"):
        p, won = _arrays(own, market)
        both = {"log": scoring.log_losses(p, won), "rps": scoring.ranked_scores(p, won)}
        losses[str(model)] = pd.DataFrame(both, index=own["match_id"])
        means = (both["log"], scoring.brier_scores(p, won), both["rps"], scoring.hits(p, won))
        scores[str(model)] = Scores(len(own), *(float(values.mean()) for values in means))
    for model in scores.keys() - {MARKET} if MARKET in scores else ():
        gaps, found = (losses[model] - losses[MARKET]).dropna(), scores[model]
        found.gap, found.gap_margin = scoring.estimate(gaps["log"].to_numpy())
        found.rps_gap, found.rps_gap_margin = scoring.estimate(gaps["rps"].to_numpy())
    return scores


def _calibration(rows: pd.DataFrame, market: Market) -> dict[int, Bucket]:
    buckets = scoring.calibration(*_arrays(rows, market))
    return {tenth: Bucket(bucket.forecasts, bucket.said, *bucket.happened) for tenth, bucket in buckets.items()}
