"""Fits a sport's blends: one for each reference, with weights for each time to start that the history has prices at."""

from datetime import timedelta

import numpy as np
import pandas as pd

from bot.forecasting.boards import Boards
from models.events import Market
from models.history import History
from strategies.blend import Blend, Weights, blend_key
from strategies.blend_fit import FEWEST_MATCHES, Lessons, fit_weights
from strategies.reference import CLOSING_SOURCES

HALF_LIFE = timedelta(days=3 * 365)  # markets learn, so an old edge counts for less
SAME_DAY = 12.0  # hours
# A closing price says what a result does, with far less noise. Where there is one, it is what a blend learns from.
CLOSE_WORTH = 50.0


def fit_blends(history: History, market: Market, unseen: pd.DataFrame) -> dict[str, Blend]:
    """`unseen` are forecasts that never saw their match."""
    facts = history.matches[["match_id", "result", "starts_at", "known_at"]]
    forecasts = unseen[unseen["doubt"] == ""].merge(facts[facts["result"].isin(market.outcomes)])
    first, last = (Boards(forecasts, history.prices, market, closing) for closing in (False, True))
    sharp, exchange = (last.references[source] for source in CLOSING_SOURCES)
    closes, soon, blends = np.where(np.isnan(sharp), exchange, sharp), first.hours < SAME_DAY, {}
    for source in first.references:
        early, late = (~np.isnan(boards.references[source][:, 0]) for boards in (first, last))
        # Without a later sharp price there is only the result to go by, which would drown those that have one.
        closed = early & ~np.isnan(closes[:, 0])
        early, truth = (closed, closes) if closed.sum() >= FEWEST_MATCHES else (early, None)
        parts = [early & soon, early & ~soon]
        parts = parts if min(part.sum() for part in parts) >= FEWEST_MATCHES else [early]
        lessons = [*((part, first, truth) for part in parts), (late, last, None)]
        fits = (_weights(forecasts, market, source, *own) for own in lessons if own[0].sum() >= FEWEST_MATCHES)
        if by_time := {own.hours: own for own in fits}:
            blends[blend_key(market.name, source)] = Blend(tuple(by_time[hours] for hours in sorted(by_time)))
    return blends


def _weights(
    forecasts: pd.DataFrame, market: Market, source: str, rows: np.ndarray, boards: Boards, closes: np.ndarray | None
) -> Weights:
    own, outcomes = forecasts[rows], list(market.outcomes)
    weight = 0.5 ** ((own["known_at"].max() - own["known_at"]) / HALF_LIFE).to_numpy()
    results = np.eye(len(outcomes))[pd.Index(outcomes).get_indexer(pd.Index(own["result"]))]
    # Results alone cannot tell one soft book from another.
    views = {} if closes is None else {book: chances[rows] for book, chances in boards.views.items()}
    lessons = Lessons(
        boards.references[source][rows],
        own[outcomes].to_numpy(),
        own["uncertainty"].to_numpy(),
        own[[f"tilt_{outcome}" for outcome in outcomes]].to_numpy(),
        results if closes is None else closes[rows],
        weight * (1 if closes is None else CLOSE_WORTH),
        {book: chances for book, chances in views.items() if not np.isnan(chances).all()},
    )
    return fit_weights(lessons, float(np.median(boards.hours[rows])))
