"""Tennis as the bot sees a sport."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from models.events import MATCH, Market, Status
from models.saved import Saved
from models.sport import Search, Sport, Study
from models.tennis.ensemble import MODELS, Ensemble
from models.tennis.events import Billing, Play, Surface, TennisFixture, TennisResult
from models.tennis.recipe import BUILT_IN, Recipe
from models.tennis.state import TennisState

if TYPE_CHECKING:
    import pandas as pd

    from models.history import History

Facts = TypeVar("Facts", Billing, Play)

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
        names = history.competitors["name"].to_dict()
        columns = _columns(matches, "match_id", "league", "a", "b", "opens_at", "starts_at")
        for (match_id, league, a, b, opens_at, starts_at), billing in zip(
            columns, _facts(matches, Billing), strict=True
        ):
            yield TennisFixture(
                happened_at=opens_at,
                known_at=opens_at,
                match_id=match_id,
                sport=self.name,
                league=league,
                starts_at=starts_at,
                a=a,
                b=b,
                a_name=names[a],
                b_name=names[b],
                billing=billing,
            )

    def results(self, matches: "pd.DataFrame") -> Iterator[TennisResult]:
        columns = _columns(matches, "match_id", "a", "b", "known_at", "status", "result", "periods")
        for row, billing, play in zip(columns, _facts(matches, Billing), _facts(matches, Play), strict=True):
            match_id, a, b, known_at, status, result, periods = row
            yield TennisResult(
                happened_at=known_at,
                known_at=known_at,
                match_id=match_id,
                sport=self.name,
                a=a,
                b=b,
                status=Status(status),
                winners={MATCH.name: result} if result else {},
                periods=periods,
                billing=billing,
                play=play,
            )


def _columns(matches: "pd.DataFrame", *names: str) -> Iterator[tuple[Any, ...]]:
    columns = (matches[name].dt.to_pydatetime() if name.endswith("_at") else matches[name] for name in names)
    return zip(*(column.tolist() for column in columns), strict=True)


def _facts(matches: "pd.DataFrame", kind: type[Facts]) -> Iterator[Facts]:
    names = kind.__struct_fields__
    columns = (
        matches[name].tolist() if name in matches else _columns(matches, f"{name}_a", f"{name}_b") for name in names
    )
    for values in zip(*columns, strict=True):
        yield msgspec.convert(dict(zip(names, values, strict=True)), kind)


def build(name: str, recipe: bytes | None) -> Sport:
    return Tennis(name, msgspec.json.decode(recipe, type=Recipe) if recipe else BUILT_IN[name])
