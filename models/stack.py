"""The forecaster that every sport shares: logistic regression, the bagged ANN and the GNN, stacked.

Each gives the log-odds that `a` wins, given that one side does.
"""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Generic, Literal, NamedTuple, Self, TypeVar

import numpy as np
from msgspec import Struct

from models import bag, gnn
from models.bag import BagSettings
from models.errors import UserError
from models.gnn import GnnSettings, Graph, Round
from models.saved import Arrays, Saved
from models.scoring import Floats

TILT = "tilt"
STACKED = ("linear", "ann", "gnn")
GNNS = ("gnn0", "gnn1")  # each trained on every other round
FARTHEST = 6.0  # standard deviations, past which an input is beyond anything seen in training
SUREST = 9.0  # log-odds


class Training(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The hyper-parameters in a sport's recipe."""

    chosen_until: date = date(2014, 12, 31)  # forecasts up to this day are not out of sample
    seed: int = 0
    years: int = 12  # of matches to train on
    half_life: float = 6.0  # years, of a training match's weight
    # A result is a noisy teacher, so targets are partly the closing probability of the same, long finished, match.
    price_share: float = 0.4
    graph_price_share: float = 0.7
    ridge: float = 300.0
    stack_ridge: float = 300.0
    tilt_ridge: float = 1500.0
    bag: BagSettings = BagSettings()
    gnn: GnnSettings = GnnSettings()


Recipe = TypeVar("Recipe", bound=Training)


class Card(Struct, Generic[Recipe], kw_only=True):
    format: Literal[1]
    features: tuple[str, ...]
    cutoff: datetime
    matches: int
    recipe: Recipe  # with the seed


class Inputs(NamedTuple):
    """By match. `odd` columns change sign when the sides swap, and `even` ones do not."""

    days: Floats
    anchor: Floats  # the best rating's log-odds, from which the linear member and the bag start
    odd: Floats
    even: Floats
    rounds: list[Round]
    off_graph: Floats  # stands for the GNN where a side is outside the graph


def scaled(scales: Arrays, odd: Floats, even: Floats) -> tuple[Floats, Floats]:
    odd = odd * scales["odd"].astype(odd.dtype)
    even = ((even - scales["mean"]) * scales["even"]).astype(even.dtype)
    return odd.clip(-FARTHEST, FARTHEST, out=odd), even.clip(-FARTHEST, FARTHEST)


class Stack(Generic[Recipe]):
    features: tuple[str, ...]  # that this version makes
    recipe_kind: type[Recipe]

    def __init__(self, card: Card[Recipe], parts: dict[str, Arrays]) -> None:
        self.card = card
        self.parts = {
            part: {name: array.astype(float) for name, array in arrays.items()} for part, arrays in parts.items()
        }
        self._embedded: tuple[Graph, list[Floats]] | None = None

    def stacked(self, inputs: Inputs) -> dict[str, Floats]:
        """By each of `STACKED` and by the `ensemble`, with the `TILT` toward `a`."""
        odd, even = scaled(self.parts["scales"], inputs.odd, inputs.even)
        found = {
            "linear": np.column_stack([inputs.anchor, odd]) @ self.parts["linear"]["weights"],
            "ann": inputs.anchor + bag.forward(self.parts["bag"], odd, even).mean(axis=1),
            "gnn": self._gnn(inputs),
            TILT: odd @ self.parts[TILT]["weights"],
        }
        stack = np.column_stack([found[member] for member in STACKED]) @ self.parts["stack"]["weights"]
        return found | {"ensemble": stack.clip(-SUREST, SUREST)}

    def explain(self, inputs: Inputs, topics: Iterable[str]) -> dict[str, float]:
        """One match's log-odds by topic. The linear member explains; the rest is what the networks add to it."""
        odd, weights = scaled(self.parts["scales"], inputs.odd, inputs.even)[0][0], self.parts["linear"]["weights"]
        drivers = {"Ratings": float(inputs.anchor[0] * weights[0])}
        for topic, share in zip(topics, (odd * weights[1:]).tolist(), strict=True):
            drivers[topic] = drivers.get(topic, 0.0) + share
        return drivers | {"Neural networks": float(self.stacked(inputs)["ensemble"][0]) - sum(drivers.values())}

    def require_ratings(self, trained: object, present: object) -> None:
        if trained != present:
            raise UserError("The model was trained with other rating constants. Run `fairline train` again.")

    def _gnn(self, inputs: Inputs) -> Floats:
        log_odds = inputs.off_graph.copy()
        for own in inputs.rounds:
            if self._embedded is None or self._embedded[0] is not own.graph:
                self._embedded = own.graph, [gnn.embed_graph(self.parts[name], own.graph) for name in GNNS]
            pairs = zip(GNNS, self._embedded[1], strict=True)
            views = [gnn.read_out(self.parts[name], found, *own[2:]) for name, found in pairs]
            log_odds[own.rows] = sum(views) / len(views)
        return log_odds

    def save(self) -> Saved:
        arrays = {f"{part}.{name}": array for part, own in self.parts.items() for name, array in own.items()}
        return Saved.pack(self.card, arrays)

    @classmethod
    def load(cls, saved: Saved) -> Self:
        card, arrays = saved.unpack(Card[cls.recipe_kind])  # type: ignore[name-defined]
        if card.features != cls.features:
            raise UserError("it was trained on other features than this version of Fairline makes")
        parts: dict[str, Arrays] = {}
        for key, array in arrays.items():
            part, name = key.split(".")
            parts.setdefault(part, {})[name] = array
        return cls(card, parts)
