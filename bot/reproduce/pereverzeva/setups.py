"""Her four sets of matches, found in the imported history, with the networks that she chose for each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from bot.reproduce.pereverzeva.published import ALL, CHOSEN, NHL, ONE
from models.history import History
from models.scoring import Floats, Ints
from models.teams.baselines.games import Games
from models.teams.events import MARKETS
from models.teams.pereverzeva.settings import Design, Schedule

LAST_GER1, LAST_CHALLENGE = "2017-06-30", "2017-03-22"  # where her files end
CHOSEN_LEAGUES = 26
FEWEST_MATCHES = 200
ROUND = Schedule().stride  # matches a league

CHALLENGE_FILE = "the Soccer Prediction Challenge's results (international-soccer.parquet)"
NEEDS = {ONE: f"her GER1_all.csv or {CHALLENGE_FILE}", CHOSEN: CHALLENGE_FILE, ALL: CHALLENGE_FILE, NHL: "her NHL.csv"}

SOCCER = Design(convolutions=(8, 8, 8), hidden=(16,) * 4)
GNNS = {ONE: Design(convolutions=(4, 4)), CHOSEN: SOCCER, ALL: SOCCER, NHL: Design(10, (1, 1, 1), (4,) * 4)}


@dataclass(frozen=True)
class SetUp:
    name: str
    history: History  # of its own matches, all of them played

    @cached_property
    def games(self) -> Games:
        return Games.of(self.history.matches, self.history.matches)[0]

    @property
    def won(self) -> Ints:
        return self.games.rows["won"]

    @property
    def is_one_league(self) -> bool:
        return self.name in (ONE, NHL)

    @property
    def seeds(self) -> range:
        return range(5 if self.is_one_league else 3)

    @property
    def schedule(self) -> Schedule:
        """Hers, with far fewer and larger steps. Among many leagues, her lengths count for each league."""
        if self.is_one_league:
            return Schedule(stride=ROUND * (1 if self.name == ONE else 5), batch=40 * ROUND, effort=0.1)
        a_round = ROUND * self.games.divisions
        return Schedule(rate=0.01, stride=2 * a_round, window=40 * a_round, batch=10 * a_round, effort=0.04)

    def part(self, first: int, last: int = 100) -> slice:
        """Between two percentages of the matches."""
        return slice(len(self.won) * first // 100, len(self.won) * last // 100)

    def market(self) -> Floats:
        """Eq. 5.2 as corrected, averaged over the books' first prices. NaN without odds; a moneyline has no draw."""
        market, prices = MARKETS[self.history.sport][0], self.history.prices
        prices = prices[(prices["market"] == market.name) & prices["match_id"].isin(self.history.matches["match_id"])]
        implied = 1 / prices[[f"odds_{outcome}" for outcome in market.outcomes]].dropna()
        prices = prices.loc[implied.index]
        first = prices["at"] == prices.groupby("match_id")["at"].transform("min")
        fair = implied.div(implied.sum(axis=1), axis=0)[first].groupby(prices["match_id"]).mean()
        fair = fair.reindex(columns=["odds_a", "odds_draw", "odds_b"], fill_value=0.0)
        return np.asarray(fair.reindex(self.history.matches["match_id"]), float)


def set_ups(history: History) -> Iterator[SetUp]:
    played = history.matches.dropna(subset=["goals_a", "goals_b"]).query("status == 'completed'")
    for name, matches in (_soccer if history.sport == "soccer" else _hockey)(played).items():
        if len(matches) >= FEWEST_MATCHES:
            yield SetUp(name, replace(history, matches=matches))


def _soccer(played: pd.DataFrame) -> dict[str, pd.DataFrame]:
    hers = played["sources"].str.contains("thesis|challenge") & (played["day"] <= LAST_GER1)
    challenge = played[played["sources"].str.contains("challenge") & (played["day"] <= LAST_CHALLENGE)]
    largest = challenge.loc[challenge["tier"] == 1, "division"].value_counts().index[:CHOSEN_LEAGUES]
    return {
        ONE: played[hers & (played["division"] == "GER1")],
        CHOSEN: challenge[challenge["division"].isin(largest)],
        ALL: challenge,
    }


def _hockey(played: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {NHL: played[played["sources"].str.contains("thesis")]}
