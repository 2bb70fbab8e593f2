"""Pinnacle's odds on the archive's matches, and what a forecast earns against them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from bot.history.closing import boards
from models.scoring import Floats
from models.tennis.sipko.examples import Examples
from strategies.books import SHARP
from strategies.prices import is_sound, proportional
from strategies.returns import Roi, roi_interval
from strategies.sipko import Rule, winner_by_kelly

OPENING_BANKROLL, LARGEST_STAKE = 100.0, 0.1  # of the bankroll, in his simulation


class Bets(NamedTuple):
    stakes: Floats
    profits: Floats

    @property
    def roi(self) -> Roi:
        return roi_interval(self.stakes.tolist(), self.profits.tolist())

    @property
    def bankroll(self) -> float:
        """At the end, with each bet settled before the next."""
        return float(OPENING_BANKROLL * np.prod(1 + LARGEST_STAKE * self.profits))


class Bookmaker:
    def __init__(self, prices: pd.DataFrame, match_ids: "pd.Series[str]") -> None:
        last = {match_id: board[SHARP] for match_id, _, board in boards(prices[prices["book"] == SHARP])}
        quotes = {key: (odds["a"], odds["b"], proportional(odds)["a"]) for key, odds in last.items() if is_sound(odds)}
        table = np.array([quotes.get(match_id, (np.nan,) * 3) for match_id in match_ids]).reshape(-1, 3)
        self._odds, self._p_a, self.priced = table[:, :2], table[:, 2], np.isfinite(table[:, 2])

    def __call__(self, examples: Examples) -> Floats:
        """Its own chance that `a` wins."""
        return self._p_a[examples.rows]

    def take(self, p_a: Floats, examples: Examples, rule: Rule = winner_by_kelly) -> Bets:
        picks = (p_a < 0.5).astype(int)
        odds = self._odds[examples.rows, picks]
        stakes = np.array(list(map(rule, np.maximum(p_a, 1 - p_a).tolist(), odds.tolist())))
        profits = stakes * np.where(picks == examples.won, odds - 1, -1)
        return Bets(stakes[stakes > 0], profits[stakes > 0])

    def loss(self, p_a: Floats, examples: Examples) -> float:
        """The ROI as a measure to minimise."""
        return -float(np.nan_to_num(self.take(p_a, examples).roi.value, nan=-1))
