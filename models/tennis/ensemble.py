"""The fitted forecaster: logistic regression, the bagged ANN and the GNN, stacked."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from models import bag
from models.errors import UserError
from models.events import MATCH, Fixture, Forecast
from models.logistic import chances
from models.saved import Arrays, Saved
from models.scoring import Floats
from models.tennis import gnn, inputs
from models.tennis.events import TennisFixture
from models.tennis.features import Features
from models.tennis.graph import Graph, refreshed
from models.tennis.recipe import Recipe
from models.tennis.records import DAY, Records
from models.tennis.state import TennisState
from models.tennis.tables import PRICE

MODELS = ("elo", "rating", "price-rating", "linear", "ann", "gnn", "ensemble")
TILT = "tilt"
STACKED = ("linear", "ann", "gnn")
FEATURES = (*inputs.ODD, *inputs.EVEN)
GNNS = ("gnn0", "gnn1")  # each trained on every other week
FARTHEST = 6.0  # standard deviations, past which an input is beyond anything seen in training
SUREST = 9.0  # log-odds

FEWEST_MATCHES = 5
STALE_DAYS, WINTER_DAYS = 21, 100  # with no result, in season and over the winter break
FEWEST_DAYS_COVERED = 60


class Card(Struct, kw_only=True):
    format: Literal[1]
    features: tuple[str, ...]
    cutoff: datetime
    matches: int
    recipe: Recipe  # with the seed


class Slate(NamedTuple):
    """Matches to forecast: their records, their features, and the graph as it stood on any day."""

    records: Records
    features: Features
    graph: Callable[[float], Graph]

    def only(self, rows: np.ndarray) -> "Slate":
        return Slate(self.records[rows], Features(*(table[rows] for table in self.features)), self.graph)

    def lead(self, figure: str) -> Floats:
        values = self.features.profiles[figure]
        return np.asarray(values[:, 0].astype(float) - values[:, 1])

    def weeks(self) -> list[tuple[np.ndarray, Graph, np.ndarray, Floats]]:
        """For each graph: the rows whose players are both in it, their nodes and their conditions."""
        settings, mondays, found = self.features.settings, refreshed(self.records["day"]), []
        conditions = np.column_stack([np.ones(len(settings)), *(settings[c] for c in ("clay", "grass", "five_sets"))])
        for monday in np.unique(mondays):
            rows, graph = np.flatnonzero(mondays == monday), self.graph(monday)
            nodes = graph.nodes(self.records["player"][rows])
            if (known := (nodes >= 0).all(axis=1)).any():
                found.append((rows[known], graph, nodes[known], conditions[rows[known]]))
        return found

    def uncertainty(self, recipe: Recipe) -> Floats:
        """The standard deviation of the log-odds, from how well the two players' ratings are known."""
        variance = self.features.profiles["price_spread"].sum(axis=1, dtype=float)
        return np.asarray(np.sqrt(variance) * recipe.ratings[PRICE].scale)

    def doubts(self) -> list[str]:
        """For each match, why its forecast cannot be trusted, if it cannot."""
        settings = self.features.settings
        fewest = np.expm1(self.features.profiles["experience"].min(axis=1)).round()
        columns = (self.records["day"], settings["days_behind"], settings["days_covered"], fewest)
        return list(map(_doubt, *(column.tolist() for column in columns)))


def _doubt(day: float, behind: float, covered: float, matches: float) -> str:
    today = datetime.fromtimestamp(day * DAY, UTC)
    winter = today.month == 12 or (today.month == 1 and today.day <= 14)
    if behind > (WINTER_DAYS if winter else STALE_DAYS):
        return f"history is stale: its last result is {behind:,.0f} days old"
    if covered < FEWEST_DAYS_COVERED:
        return "history is stale: most of the past year is missing"
    return f"a player has under {FEWEST_MATCHES} matches on record" if matches < FEWEST_MATCHES else ""


def scaled(scales: Arrays, odd: Floats, even: Floats) -> tuple[Floats, Floats]:
    odd, even = odd * scales["odd"], (even - scales["mean"]) * scales["even"]
    return odd.clip(-FARTHEST, FARTHEST), even.clip(-FARTHEST, FARTHEST)


class Ensemble:
    def __init__(self, card: Card, parts: dict[str, Arrays]) -> None:
        self.card = card
        self.parts = {
            part: {name: array.astype(float) for name, array in arrays.items()} for part, arrays in parts.items()
        }
        self._embedded: tuple[Graph, list[Floats]] | None = None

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
        if state.ratings != self.card.recipe.ratings:
            raise UserError("The model was trained with other rating constants. Run `fairline train` again.")
        sign = 1 if fixture.a < fixture.b else -1
        return Slate(*state.describe(fixture if sign > 0 else fixture.swapped(), at), state.graph), sign

    def log_odds(self, slate: Slate) -> dict[str, Floats]:
        """That `a` wins, by each of `MODELS`, and the `TILT` toward `a`."""
        odd, even = scaled(self.parts["scales"], *inputs.matrices(slate.features))
        anchor = slate.lead("price_rating")
        found = {
            "elo": (slate.lead("elo") + slate.lead("surface_elo")) / 2,
            "rating": slate.lead("rating"),
            "price-rating": anchor,
            "linear": np.column_stack([anchor, odd]) @ self.parts["linear"]["weights"],
            "ann": anchor + bag.forward(self.parts["bag"], odd, even).mean(axis=1),
            "gnn": self._gnn(slate),
            TILT: odd @ self.parts[TILT]["weights"],
        }
        stack = np.column_stack([found[member] for member in STACKED]) @ self.parts["stack"]["weights"]
        return found | {"ensemble": stack.clip(-SUREST, SUREST)}

    def drivers(self, slate: Slate) -> dict[str, float]:
        """One match's log-odds by topic. The linear member explains; the rest is what the networks add to it."""
        odd, weights = (
            scaled(self.parts["scales"], *inputs.matrices(slate.features))[0][0],
            self.parts["linear"]["weights"],
        )
        drivers = {"Ratings": float(slate.lead("price_rating")[0] * weights[0])}
        for name, share in zip(inputs.ODD, (odd * weights[1:]).tolist(), strict=True):
            drivers[inputs.topic(name)] = drivers.get(inputs.topic(name), 0.0) + share
        return drivers | {"Neural networks": float(self.log_odds(slate)["ensemble"][0]) - sum(drivers.values())}

    def _gnn(self, slate: Slate) -> Floats:
        log_odds = slate.lead("rating")  # stands where a player is outside the graph
        for rows, graph, nodes, conditions in slate.weeks():
            if self._embedded is None or self._embedded[0] is not graph:
                self._embedded = graph, [gnn.embed_graph(self.parts[name], graph) for name in GNNS]
            pairs = zip(GNNS, self._embedded[1], strict=True)
            log_odds[rows] = sum(gnn.read_out(self.parts[name], own, nodes, conditions) for name, own in pairs) / len(
                GNNS
            )
        return log_odds

    def save(self) -> Saved:
        arrays = {f"{part}.{name}": array for part, own in self.parts.items() for name, array in own.items()}
        return Saved.pack(self.card, arrays)

    @classmethod
    def load(cls, saved: Saved) -> "Ensemble":
        card, arrays = saved.unpack(Card)
        if card.features != FEATURES:
            raise UserError("it was trained on other features than this version of Fairline makes")
        parts: dict[str, Arrays] = {}
        for key, array in arrays.items():
            part, name = key.split(".")
            parts.setdefault(part, {})[name] = array
        return cls(card, parts)
