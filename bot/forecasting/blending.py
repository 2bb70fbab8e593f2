"""Fits a sport's blends: one for each reference, with weights for each time to start that the history has prices at."""

from datetime import timedelta
from functools import cached_property

import numpy as np
import pandas as pd

from bot.history.closing import book_views, fair_prices
from models.events import Market
from models.history import History
from strategies.blend import Blend, Weights, blend_key
from strategies.blend_fit import FEWEST_MATCHES, Lessons, fit_weights
from strategies.books import SHARP
from strategies.reference import SHARP_BOOKS, USUAL_SOURCES

HALF_LIFE = timedelta(days=3 * 365)  # markets learn, so an old edge counts for less
SAME_DAY = 12.0  # hours
# A closing price says what a result does, with far less noise. Where there is one, it is what a blend learns from.
CLOSE_WORTH = 50.0


class Boards:
    """One moment's prices for each match: `first`, or `last`, which are its closing prices if it has any."""

    def __init__(self, history: History, market: Market, last: bool = False) -> None:
        prices = history.prices[history.prices["market"] == market.name]
        moments = prices.groupby("match_id")["at"]
        first, final = moments.transform("min"), moments.transform("max")
        self._prices = prices[(prices["at"] == final) & (final > first) if last else prices["at"] == first]
        self._market, self._outcomes = market, list(market.outcomes)
        at = self._prices.groupby("match_id")["at"].first()
        waits = history.matches.set_index("match_id")["starts_at"].reindex(at.index) - at
        self.hours = waits.astype("timedelta64[s]").astype(int) / 3600

    def reference(self, *sources: str) -> pd.DataFrame:
        return fair_prices(self._prices, sources, "first", self._market)

    @cached_property
    def views(self) -> dict[str, pd.DataFrame]:
        """Each soft book's fair prices, by match."""
        found = book_views(self._prices[~self._prices["book"].isin(SHARP_BOOKS)], self._market).set_index("match_id")
        return {str(book): own[self._outcomes] for book, own in found.groupby("book")}


class BlendFitter:
    def __init__(self, history: History, market: Market) -> None:
        self._matches, self._market = history.matches.set_index("match_id")[["result", "known_at"]], market
        self._outcomes = list(market.outcomes)
        self._first, self._last = Boards(history, market), Boards(history, market, last=True)
        self._closes = self._last.reference(SHARP)[self._outcomes]
        self._references = {
            source: [boards.reference(source)[self._outcomes] for boards in (self._first, self._last)]
            for source in USUAL_SOURCES
        }

    def fit(self, unseen: pd.DataFrame) -> dict[str, Blend]:
        """`unseen` are forecasts that never saw their match."""
        forecasts = unseen[unseen["doubt"] == ""].set_index("match_id").join(self._matches)
        forecasts = forecasts[forecasts["result"].isin(self._outcomes)]
        blends = {}
        for source, (first, last) in self._references.items():
            early = forecasts[forecasts.index.isin(first.index)]
            # Without a later sharp price there is only the result to go by, which would drown those that have one.
            if (closed := early.index.isin(self._closes.index)).sum() >= FEWEST_MATCHES:
                early, truth = early[closed], self._closes
            else:
                truth = None
            soon = (self._first.hours.reindex(early.index) < SAME_DAY).to_numpy()
            parts = [early[soon], early[~soon]] if min(soon.sum(), (~soon).sum()) >= FEWEST_MATCHES else [early]
            fits = [self._weights(part, first, self._first, truth) for part in parts]
            fits.append(self._weights(forecasts[forecasts.index.isin(last.index)], last, self._last, None))
            if by_time := {own.hours: own for own in fits if own}:
                blends[blend_key(self._market.name, source)] = Blend(tuple(by_time[at] for at in sorted(by_time)))
        return blends

    def _weights(
        self, forecasts: pd.DataFrame, prices: pd.DataFrame, boards: Boards, closes: pd.DataFrame | None
    ) -> Weights | None:
        if len(forecasts) < FEWEST_MATCHES:
            return None
        outcomes, ids = self._outcomes, forecasts.index
        weight = 0.5 ** ((forecasts["known_at"].max() - forecasts["known_at"]) / HALF_LIFE).to_numpy()
        results = np.eye(len(outcomes))[pd.Index(outcomes).get_indexer(pd.Index(forecasts["result"]))]
        views = {book: own.reindex(ids).to_numpy() for book, own in boards.views.items()}
        lessons = Lessons(
            prices.reindex(ids).to_numpy(),
            forecasts[outcomes].to_numpy(),
            forecasts["uncertainty"].to_numpy(),
            forecasts[[f"tilt_{outcome}" for outcome in outcomes]].to_numpy(),
            results if closes is None else closes.reindex(ids).to_numpy(),
            weight * (1 if closes is None else CLOSE_WORTH),
            # Results alone cannot tell one soft book from another.
            {book: own for book, own in views.items() if closes is not None and not np.isnan(own).all()},
        )
        return fit_weights(lessons, float(boards.hours.reindex(ids).median()))
