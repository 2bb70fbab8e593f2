"""The fitted tennis forecaster: the stack, on tennis's features, beside the ratings."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from models import gnn
from models.days import DAY, monday
from models.events import MATCH, Fixture, Forecast
from models.learner import Records
from models.logistic import chances
from models.scoring import Floats
from models.stack import TILT, Inputs, Stack
from models.tennis import inputs
from models.tennis.events import TennisFixture
from models.tennis.features import Features
from models.tennis.recipe import Recipe
from models.tennis.state import TennisState
from models.tennis.tables import PRICE

MODELS = ("elo", "rating", "price-rating", "linear", "ann", "gnn", "ensemble")
FEWEST_MATCHES = 5
STALE_DAYS, WINTER_DAYS = 21, 100  # with no result, in season and over the winter break
FEWEST_DAYS_COVERED = 120
LONGEST_ABSENCE = 600  # days on which the tour went on


class Slate(NamedTuple):
    """Matches to forecast: their records, their features, and the graph as it stood on any day."""

    records: Records
    features: Features
    graph: Callable[[float], gnn.Graph]

    def only(self, rows: np.ndarray) -> "Slate":
        return Slate(self.records[rows], Features(*(table[rows] for table in self.features)), self.graph)

    def lead(self, figure: str) -> Floats:
        values = self.features.profiles[figure]
        return np.asarray(values[:, 0].astype(float) - values[:, 1])

    def inputs(self) -> Inputs:
        settings, days = self.features.settings, self.records["day"]
        conditions = np.column_stack([np.ones(len(days)), *(settings[c] for c in ("clay", "grass", "five_sets"))])
        rounds = gnn.rounds(monday(days), self.graph, self.records["player"], conditions, np.zeros(len(days)))
        return Inputs(days, self.lead("price_rating"), *inputs.matrices(self.features), rounds, self.lead("rating"))

    def uncertainty(self, recipe: Recipe) -> Floats:
        """The standard deviation of the log-odds, from how well the two players' ratings are known."""
        variance = self.features.profiles["price_spread"].sum(axis=1, dtype=float)
        return np.asarray(np.sqrt(variance) * recipe.ratings[PRICE].scale)

    def doubts(self) -> list[str]:
        """For each match, why its forecast cannot be trusted, if it cannot."""
        settings = self.features.settings
        fewest = np.expm1(self.features.profiles["experience"].min(axis=1)).round()
        away = np.expm1(self.features.profiles["layoff"].max(axis=1))
        columns = (self.records["day"], settings["days_behind"], settings["days_covered"], fewest, away)
        return list(map(_doubt, *(column.tolist() for column in columns)))


def _doubt(day: float, behind: float, covered: float, matches: float, away: float) -> str:
    today = datetime.fromtimestamp(day * DAY, UTC)
    winter = today.month == 12 or (today.month == 1 and today.day <= 14)
    if behind > (WINTER_DAYS if winter else STALE_DAYS):
        return f"history is stale: its last result is {behind:,.0f} days old"
    if covered < FEWEST_DAYS_COVERED:
        return "history is stale: most of the past year is missing"
    if matches >= FEWEST_MATCHES and away > LONGEST_ABSENCE:
        return "a player has not been seen for two seasons"
    return f"a player has under {FEWEST_MATCHES} matches on record" if matches < FEWEST_MATCHES else ""


class Ensemble(Stack[Recipe]):
    features = (*inputs.ODD, *inputs.EVEN)
    recipe_kind = Recipe

    def forecast(self, state: TennisState, fixture: Fixture, at: datetime) -> list[Forecast]:
        slate, sign = self.slate(state, fixture, at)
        found = self.log_odds(slate)
        lead, tilt = sign * found["ensemble"], sign * float(found[TILT][0]) / 2
        return [
            Forecast(
                happened_at=at,
                known_at=at,
                match_id=fixture.match_id,
                market=MATCH.name,
                probabilities={"a": float(chances(lead)[0]), "b": float(chances(-lead)[0])},
                uncertainty=float(slate.uncertainty(self.card.recipe)[0]),
                tilt={"a": tilt, "b": -tilt},
                doubt=slate.doubts()[0],
            )
        ]

    def slate(self, state: TennisState, fixture: Fixture, at: datetime) -> tuple[Slate, int]:
        """With the players in one fixed order, so that not even rounding can favour a side; -1 if that swapped them."""
        assert isinstance(fixture, TennisFixture)
        self.require_ratings(self.card.recipe.ratings, state.ratings)
        sign = 1 if fixture.a < fixture.b else -1
        return Slate(*state.describe(fixture if sign > 0 else fixture.swapped(), at), state.graph), sign

    def log_odds(self, slate: Slate) -> dict[str, Floats]:
        """That `a` wins, by each of `MODELS`, and the `TILT` toward `a`."""
        ratings = {
            "elo": (slate.lead("elo") + slate.lead("surface_elo")) / 2,
            "rating": slate.lead("rating"),
            "price-rating": slate.lead("price_rating"),
        }
        return ratings | self.stacked(slate.inputs())

    def drivers(self, slate: Slate) -> dict[str, float]:
        return self.explain(slate.inputs(), map(inputs.topic, inputs.ODD))
