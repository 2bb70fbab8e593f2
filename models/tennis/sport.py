"""Tennis as the bot sees a sport."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

import msgspec

from models.errors import UserError
from models.events import MATCH, Market
from models.rows import facts, fixture_fields, result_fields
from models.saved import Saved
from models.scoring import Floats
from models.sport import Search, Sport, Study
from models.tennis.ensemble import MODELS, Ensemble
from models.tennis.events import Billing, Level, Play, Surface, TennisFixture, TennisResult
from models.tennis.recipe import BUILT_IN, Recipe
from models.tennis.state import TennisState

if TYPE_CHECKING:
    import pandas as pd

    from models.history import History


@dataclass
class Tennis:
    name: str
    recipe: Recipe
    market: Market = MATCH
    markets: tuple[Market, ...] = (MATCH,)
    models: tuple[str, ...] = MODELS
    baselines: tuple[str, ...] = ()
    zone: str = "UTC"
    first_month: int = 1
    details: tuple[str, ...] = ("surface", "best_of")
    breakdown: str = "surface"

    def new_state(self) -> TennisState:
        return TennisState(self.recipe.ratings)

    def load_state(self, saved: Saved) -> TennisState:
        return TennisState.load(saved)

    def load_model(self, saved: Saved) -> Ensemble:
        return Ensemble.load(saved)

    def can_fit(self, history: "History", cutoff: datetime) -> bool:
        from models.stacking import can_fit

        return can_fit(history.matches, cutoff, self.recipe)

    def study(self, history: "History") -> Study:
        from models.tennis.study import TennisStudy  # needs pandas, which forecasting does not

        return TennisStudy(history, self.recipe)

    def search(self, history: "History", what: str) -> Search:
        from models.tennis.tuning import RatingSearch
        from models.tuning import search

        return search(self, history, what, RatingSearch)

    def baseline(self, name: str, history: "History", matches: "pd.DataFrame", market: Market) -> Floats:
        raise KeyError(name)

    def winners(self, matches: "pd.DataFrame", market: Market) -> list[str]:
        return list(matches["result"].tolist())

    def gazetteer(self, matches: "pd.DataFrame") -> bytes:
        return b"{}"

    def fixture(self, fields: dict[str, Any], details: Mapping[str, str], gazetteer: bytes) -> TennisFixture:
        """Blanks are a hard court and three sets. Five sets are played at the Grand Slams."""
        if (best_of := details.get("best_of") or "3") not in ("3", "5"):
            raise UserError(f"A match is the best of 3 or 5 sets, not {best_of!r}.")
        surface, level = Surface.named(details.get("surface") or "hard"), Level.SLAM if best_of == "5" else Level.TOUR
        billing = Billing(surface=surface, best_of=int(best_of), level=level)
        return TennisFixture(**dict[str, Any](fields, league=fields["league"] or self.name.upper()), billing=billing)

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
