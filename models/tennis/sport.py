"""Tennis as the bot sees a sport."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

import msgspec

from models.events import MATCH, Market
from models.rows import facts, fixture_fields, result_fields
from models.saved import Saved
from models.sport import Search, Sport, Study
from models.tennis.ensemble import MODELS, Ensemble
from models.tennis.events import Billing, Play, Surface, TennisFixture, TennisResult
from models.tennis.recipe import BUILT_IN, Recipe
from models.tennis.state import TennisState

if TYPE_CHECKING:
    import pandas as pd

    from models.history import History


FEWEST_LESSONS = 300


@dataclass
class Tennis:
    name: str
    recipe: Recipe
    market: Market = MATCH
    models: tuple[str, ...] = MODELS
    breakdown: str = "surface"

    def new_state(self) -> TennisState:
        return TennisState(self.recipe.ratings)

    def load_state(self, saved: Saved) -> TennisState:
        return TennisState.load(saved)

    def load_model(self, saved: Saved) -> Ensemble:
        return Ensemble.load(saved)

    def can_fit(self, history: "History", cutoff: datetime) -> bool:
        from models.tennis.study import lessons

        return bool(lessons(history.matches, cutoff, self.recipe).sum() >= FEWEST_LESSONS)

    def study(self, history: "History") -> Study:
        from models.tennis.study import TennisStudy  # needs pandas, which forecasting does not

        return TennisStudy(history, self.recipe)

    def search(self, history: "History", what: str) -> Search:
        from models.tennis.tuning import search

        return search(history, self.recipe, what)

    def groups(self, matches: "pd.DataFrame") -> list[str]:
        return [Surface(surface).name.lower() for surface in matches["surface"].tolist()]

    def fixtures(self, history: "History", matches: "pd.DataFrame") -> Iterator[TennisFixture]:
        for fields, billing in zip(fixture_fields(history, matches), facts(matches, Billing), strict=True):
            yield TennisFixture(**fields, billing=billing)

    def results(self, matches: "pd.DataFrame") -> Iterator[TennisResult]:
        rows = result_fields(self.name, matches), matches["result"].tolist(), facts(matches, Billing)
        for fields, result, billing, play in zip(*rows, facts(matches, Play), strict=True):
            yield TennisResult(**fields, winners={MATCH.name: result} if result else {}, billing=billing, play=play)


def build(name: str, recipe: bytes | None) -> Sport:
    return Tennis(name, msgspec.json.decode(recipe, type=Recipe) if recipe else BUILT_IN[name])
