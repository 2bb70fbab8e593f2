"""One moment's prices for each match of a history, as arrays with a row for each match."""

from collections import defaultdict

import numpy as np
import pandas as pd

from bot.history.closing import book_views, fair_prices
from models.events import Market
from models.scoring import Floats
from strategies.reference import SHARP_BOOKS, USUAL_SOURCES

PIECE = 10_000  # matches at a time, to keep memory flat


class Boards:
    """The first prices, or with `closing`, the last ones where those came later. NaN stands for no price."""

    def __init__(self, matches: pd.DataFrame, prices: pd.DataFrame, market: Market, closing: bool = False) -> None:
        outcomes = list(market.outcomes)

        def blank() -> Floats:
            return np.full((len(matches), len(outcomes)), np.nan)

        self.references = {source: blank() for source in USUAL_SOURCES}
        self.views: dict[str, Floats] = defaultdict(blank)  # each soft book's fair prices
        self.hours = np.full(len(matches), np.nan)  # before the start
        codes, match_ids = pd.factorize(prices["match_id"])
        rows = np.where(
            prices["market"] == market.name, pd.Index(matches["match_id"]).get_indexer(match_ids)[codes], -1
        )
        starts = matches["starts_at"].to_numpy("datetime64[us]")
        for first in range(0, len(matches), PIECE):
            near = (first <= rows) & (rows < first + PIECE)
            own = prices[near].assign(match_id=rows[near])
            earliest, latest = (own.groupby("match_id")["at"].transform(end) for end in ("min", "max"))
            own = own[(own["at"] == latest) & (latest > earliest) if closing else own["at"] == earliest]
            waits = starts[own["match_id"]] - own["at"].to_numpy("datetime64[us]")
            self.hours[own["match_id"]] = waits / np.timedelta64(1, "h")
            for source, chances in self.references.items():
                fair = fair_prices(own, [source], "first", market)
                chances[fair.index.astype(int)] = fair[outcomes]
            for book, views in book_views(own[~own["book"].isin(SHARP_BOOKS)], market).groupby("book"):
                self.views[str(book)][views["match_id"]] = views[outcomes]
        self.views = dict(self.views)
