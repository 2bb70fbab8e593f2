"""The fair probabilities in a table of historical prices."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise, repeat
from typing import Literal

import numpy as np
import pandas as pd

from bot.history.devig import power_rows
from models.events import MATCH, Market
from models.scoring import Floats
from strategies.books import EXCHANGES
from strategies.prices import SOUND_OVERROUND
from strategies.reference import (
    CONSENSUS,
    EXCHANGE,
    OUTLIER,
    SHARP_BOOKS,
    USUAL_SOURCES,
    WIDEST_BACKS,
    books_behind,
)

OUTCOMES = ("a", "draw", "b")
CHUNK = 200  # boards made at a time, so that they are still in the processor's cache when they are used


def boards(prices: pd.DataFrame, market: Market = MATCH) -> Iterator[tuple[str, datetime, dict[str, dict[str, float]]]]:
    """The books that priced every outcome, for each moment and match in turn."""
    whole = _whole(prices, market)
    matches, match_ids = pd.factorize(whole["match_id"], sort=True)
    books, names = pd.factorize(whole["book"], sort=True)
    moments, times = pd.factorize(whole["at"], sort=True)
    order = np.lexsort((books, matches, moments))
    odds, book_names = _odds(whole, market)[order], np.array(names.tolist(), object)[books[order]]
    firsts = np.flatnonzero(np.diff(moments[order], prepend=-1) | np.diff(matches[order], prepend=-1))
    ids = np.array(match_ids.tolist(), object)[matches[order[firsts]]]
    ats = pd.DatetimeIndex(times).to_pydatetime()[moments[order[firsts]]]
    edges = np.append(firsts, len(order))
    for first in range(0, len(firsts), CHUNK):
        own, cuts = slice(first, first + CHUNK), edges[first : first + CHUNK + 1]
        rows = slice(cuts[0], cuts[-1])
        lines = map(dict, map(zip, repeat(market.outcomes), zip(*odds[rows].T.tolist(), strict=True)))
        quoted = list(zip(book_names[rows].tolist(), lines, strict=True))
        found = [dict(quoted[start:end]) for start, end in pairwise((cuts - cuts[0]).tolist())]
        yield from zip(ids[own].tolist(), ats[own].tolist(), found, strict=True)


def fair_prices(
    prices: pd.DataFrame,
    sources: Sequence[str] = USUAL_SOURCES,
    moment: Literal["first", "last"] = "last",
    market: Market = MATCH,
) -> pd.DataFrame:
    """By match id: `a`, `draw` and `b` at the match's first or last moment with a reference, and its `source`.

    This is `strategies.reference.reference` for a whole table at once.
    """
    whole, found = _whole(prices, market), []
    for source in sources:
        if source == CONSENSUS:
            found.append(_consensus(book_views(whole[~whole["book"].isin(SHARP_BOOKS)], market), market))
            continue
        for book in books_behind(source):
            views = book_views(whole[whole["book"] == book], market)
            found.append(views.assign(source=source if source == EXCHANGE else book))
    ranked = pd.concat(found, ignore_index=True).sort_values("at", ascending=moment == "first", kind="stable")
    table = ranked.drop_duplicates("match_id").set_index("match_id").reindex(columns=[*OUTCOMES, "source"])
    return table.astype(dict.fromkeys(OUTCOMES, float))


def book_views(prices: pd.DataFrame, market: Market) -> pd.DataFrame:
    """`match_id`, `at`, `book` and each outcome's probability by the power method, for the rows that are sound."""
    whole = _whole(prices, market)
    odds, (low, high) = _odds(whole, market), SOUND_OVERROUND
    overround = (1 / odds).sum(axis=1)
    sound = (low <= overround) & (overround <= np.where(whole["book"].isin(EXCHANGES), WIDEST_BACKS, high))
    chances = power_rows(odds[sound]).T
    rows: pd.DataFrame = whole.loc[sound, ["match_id", "at", "book"]]
    return rows.assign(**dict(zip(market.outcomes, chances, strict=True)))


def _consensus(views: pd.DataFrame, market: Market) -> pd.DataFrame:
    outcomes = list(market.outcomes)
    middle = views.groupby(["match_id", "at"], sort=False)[outcomes].transform("median")
    near = views[(abs(views[outcomes].to_numpy() - middle.to_numpy()) <= OUTLIER).all(axis=1)]
    means: pd.DataFrame = near.groupby(["match_id", "at"], sort=False)[outcomes].mean()
    return means.reset_index().assign(source=CONSENSUS)


def _whole(prices: pd.DataFrame, market: Market) -> pd.DataFrame:
    priced = prices[[f"odds_{outcome}" for outcome in market.outcomes]].notna().all(axis=1)
    wanted = priced & (prices["market"] == market.name)
    return prices if wanted.all() else prices[wanted]


def _odds(prices: pd.DataFrame, market: Market) -> Floats:
    return prices[[f"odds_{outcome}" for outcome in market.outcomes]].to_numpy(float)
