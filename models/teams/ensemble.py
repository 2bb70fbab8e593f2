"""The fitted forecaster for soccer and hockey. The stack says who wins if either does, and a regression adds draws."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

import numpy as np

from models import gnn
from models.events import Fixture, Forecast, Market
from models.learner import Records
from models.logistic import chances
from models.scoring import Floats, two_way
from models.stack import TILT, Inputs, Stack, scaled
from models.teams import graph, inputs
from models.teams.events import TeamFixture
from models.teams.features import Features
from models.teams.kalman import DRAW_CURVE, PRICE
from models.teams.recipe import Recipe
from models.teams.state import TeamState

FEWEST_MATCHES = 3
STALE_DAYS, SUMMER_DAYS = 24, 160  # with no result in the division, in season and between seasons
FEWEST_DAYS_COVERED = 60


class Slate(NamedTuple):
    """Matches to forecast: their records, their features, and the graph as it stood on any day."""

    records: Records
    features: Features
    graph: Callable[[float], gnn.Graph]

    def only(self, rows: np.ndarray) -> "Slate":
        return Slate(self.records[rows], Features(*(table[rows] for table in self.features)), self.graph)

    def figure(self, name: str) -> Floats:
        return self.features.settings[name].astype(float)

    def inputs(self) -> Inputs:
        days, sides, always = self.records["day"], graph.numbers(self.records), np.ones((len(self.records), 1))
        rounds = gnn.rounds(graph.refreshed(days), self.graph, sides, always, self.figure("home"))
        return Inputs(days, self.figure("price_rating"), *inputs.matrices(self.features), rounds, self.figure("rating"))

    def rating_doubt(self, recipe: Recipe) -> Floats:
        """The standard deviation of the log-odds, from how well the gap between the two teams is known."""
        constants = recipe.ratings[PRICE]
        return np.asarray(np.sqrt(self.figure("spread") ** 2 + constants.price_noise) * constants.scale)

    def doubts(self) -> list[str]:
        """For each match, why its forecast cannot be trusted, if it cannot."""
        fewest = np.expm1(self.features.profiles["experience"].min(axis=1)).round()
        columns = (self.figure("days_behind"), self.figure("opening_weeks") == 1, self.figure("days_covered"), fewest)
        return list(map(_doubt, *(column.tolist() for column in columns)))


def _doubt(behind: float, between_seasons: bool, covered: float, matches: float) -> str:
    if covered < FEWEST_DAYS_COVERED:
        return "the history has too little of this league"
    if behind > (SUMMER_DAYS if between_seasons else STALE_DAYS):
        return f"history is stale: this league's last result is {behind:,.0f} days old"
    return f"a team has under {FEWEST_MATCHES} recent matches on record" if matches < FEWEST_MATCHES else ""


def draw_terms(slate: Slate, lead: Floats) -> list[Floats]:
    """The first is the log-odds of a draw by the ratings alone. The rest let a fit bend that."""
    mismatch = np.logaddexp(lead / 2, -lead / 2)
    by_rating = slate.figure("draws") - DRAW_CURVE * lead**2 - mismatch
    return [by_rating, np.ones(len(lead)), mismatch, lead**2 / 4, lead, slate.figure("goals") * mismatch]


class Ensemble(Stack[Recipe]):
    features = (*inputs.ODD, *inputs.EVEN)
    recipe_kind = Recipe

    def forecast(self, state: TeamState, fixture: Fixture, at: datetime) -> list[Forecast]:
        slate = self.slate(state, fixture, at)
        own = slate.inputs()
        found, even = self.stacked(own), scaled(self.parts["scales"], own.odd, own.even)[1]
        forecasts = []
        for market in fixture.markets:
            p, tilts = self.spread(slate, found["ensemble"], even, market), self.tilts(found[TILT], even, market)
            forecasts.append(
                Forecast(
                    happened_at=at,
                    known_at=at,
                    match_id=fixture.match_id,
                    market=market.name,
                    probabilities=dict(zip(market.outcomes, p[0].tolist(), strict=True)),
                    uncertainty=float(self.uncertainty(slate, even)[0]),
                    tilt=dict(zip(market.outcomes, tilts[0].tolist(), strict=True)),
                    doubt=slate.doubts()[0],
                )
            )
        return forecasts

    def slate(self, state: TeamState, fixture: Fixture, at: datetime) -> Slate:
        assert isinstance(fixture, TeamFixture)
        self.require_ratings(self.card.recipe.ratings, state.ratings)
        return Slate(*state.describe(fixture.a, fixture.b, fixture.billing, at), state.graph)

    def spread(self, slate: Slate, lead: Floats, even: Floats, market: Market) -> Floats:
        """From the log-odds of `a` against `b` to the chance of each of the market's outcomes."""
        if "draw" not in market.outcomes:
            return two_way(chances(lead))
        draw = chances(np.column_stack([*draw_terms(slate, lead), even]) @ self.parts["draw"]["weights"])
        return with_draws(draw, lead * self.parts["draw"]["in_time"])

    def uncertainty(self, slate: Slate, even: Floats) -> Floats:
        """The ratings' own, widened where closing prices have differed most from forecasts, as late in a season."""
        widening = self.parts["uncertainty"]["weights"]
        return np.asarray(slate.rating_doubt(self.card.recipe) * np.exp((widening[0] + even @ widening[1:]) / 2))

    def tilts(self, toward_a: Floats, even: Floats, market: Market) -> Floats:
        return by_outcome(toward_a, even @ self.parts["draw"]["tilt"], market)

    def drivers(self, slate: Slate) -> dict[str, float]:
        drivers = self.explain(slate.inputs(), map(inputs.topic, inputs.ODD))
        constants = self.card.recipe.ratings[PRICE]
        ground = float(slate.figure("home")[0] * slate.figure("home_edge")[0]) * constants.scale
        return drivers | {"Ratings": drivers["Ratings"] - ground, "Home ground": drivers["Home ground"] + ground}


def with_draws(draw: Floats, lead: Floats) -> Floats:
    return np.column_stack([(1 - draw) * chances(lead), draw, (1 - draw) * chances(-lead)])


def by_outcome(toward_a: Floats, toward_draw: Floats, market: Market) -> Floats:
    tilts = {"a": toward_a / 2, "draw": toward_draw, "b": -toward_a / 2}
    return np.column_stack([tilts[outcome] for outcome in market.outcomes])
