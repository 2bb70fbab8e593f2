"""The fair probabilities in a table of historical prices."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import Literal

import pandas as pd

from models.events import MATCH, Market
from strategies.reference import USUAL_SOURCES, reference

OUTCOMES = ("a", "draw", "b")


def boards(prices: pd.DataFrame, market: Market = MATCH) -> Iterator[tuple[str, datetime, dict[str, dict[str, float]]]]:
    """The books that priced every outcome, for each moment and match in turn."""
    columns = [f"odds_{outcome}" for outcome in market.outcomes]
    whole = prices[prices["market"] == market.name].dropna(subset=columns).sort_values(["at", "match_id", "book"])
    times = whole["at"].dt.to_pydatetime()
    rows = zip(whole["match_id"].tolist(), times, whole["book"].tolist(), whole[columns].values.tolist(), strict=True)
    for (match_id, at), books in groupby(rows, key=lambda row: row[:2]):
        yield match_id, at, {book: dict(zip(market.outcomes, odds, strict=True)) for _, _, book, odds in books}


def fair_prices(
    prices: pd.DataFrame,
    sources: Sequence[str] = USUAL_SOURCES,
    moment: Literal["first", "last"] = "last",
    market: Market = MATCH,
) -> pd.DataFrame:
    """By match id: `a`, `draw` and `b` at the match's first or last moment with a reference, and its `source`."""
    found: dict[str, dict[str, object]] = {}
    for match_id, _, board in boards(prices, market):
        if (moment == "last" or match_id not in found) and (fair := reference(board, sources)):
            found[match_id] = {"source": fair.source, **fair.probabilities}
    table = pd.DataFrame(
        list(found.values()), index=pd.Index(list(found), dtype="str", name="match_id"), columns=[*OUTCOMES, "source"]
    )
    return table.astype(dict.fromkeys(OUTCOMES, float))
