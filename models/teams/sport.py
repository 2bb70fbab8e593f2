"""Soccer and hockey as the bot sees a sport."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from models.events import Market
from models.rows import facts, fixture_fields, result_fields
from models.saved import Saved
from models.scoring import Floats
from models.sport import Search, Sport, Study
from models.teams.baselines import BASELINES, forecast
from models.teams.events import MARKETS, MONEYLINE, REGULATION, ZONES, Billing, Play, TeamFixture, TeamResult
from models.teams.gazetteer import Gazetteer
from models.teams.recipe import BUILT_IN, Recipe

if TYPE_CHECKING:
    import pandas as pd

    from models.history import History
    from models.teams.ensemble import Ensemble
    from models.teams.state import TeamState


@dataclass
class Teams:
    """Whatever needs numba or pandas is imported when first used: a backtest on prices alone does without numba."""

    name: str
    recipe: Recipe
    market: Market
    markets: tuple[Market, ...]
    zone: str
    models: tuple[str, ...] = ("rating", "price-rating", "linear", "ann", "gnn", "ensemble")
    baselines: tuple[str, ...] = tuple(BASELINES)
    first_month: int = 7
    details: tuple[str, ...] = ("neutral", "rest_a", "rest_b")
    breakdown: str = "league"

    def new_state(self) -> "TeamState":
        from models.teams.state import TeamState

        return TeamState(self.recipe.ratings)

    def load_state(self, saved: Saved) -> "TeamState":
        return self.new_state().load(saved)

    def load_model(self, saved: Saved) -> "Ensemble":
        from models.teams.ensemble import Ensemble

        return Ensemble.load(saved)

    def can_fit(self, history: "History", cutoff: datetime) -> bool:
        from models.stacking import can_fit

        return can_fit(history.matches, cutoff, self.recipe)

    def study(self, history: "History") -> Study:
        from models.teams.study import TeamStudy

        return TeamStudy(history, self.recipe)

    def search(self, history: "History", what: str) -> Search:
        from models.teams.tuning import RatingSearch
        from models.tuning import search

        return search(self, history, what, RatingSearch)

    def baseline(self, name: str, history: "History", matches: "pd.DataFrame", market: Market) -> Floats:
        chances = forecast(name, history.matches, matches, self.name)
        return chances if "draw" in market.outcomes else chances[:, [0, 2]] + chances[:, [1]] / 2

    def winners(self, matches: "pd.DataFrame", market: Market) -> list[str]:
        """A tie that stood leaves the moneyline with no winner, and unknown periods leave regulation with none."""
        result, lead = matches["result"].to_numpy(str), (matches["goals_a"] - matches["goals_b"]).to_numpy()
        if market != MONEYLINE:
            result = np.select([result == "", lead > 0, lead < 0, lead == 0], ["", "a", "b", "draw"], "")
        return list(np.where(np.isin(result, market.outcomes), result, "").tolist())

    def gazetteer(self, matches: "pd.DataFrame") -> bytes:
        return msgspec.json.encode(Gazetteer.of(matches))

    def fixture(self, fields: dict[str, Any], details: Mapping[str, str], gazetteer: bytes) -> TeamFixture:
        league, billing = Gazetteer.read(gazetteer).place(fields, details)
        return TeamFixture(**dict[str, Any](fields, league=league), markets=self.markets, billing=billing)

    def groups(self, matches: "pd.DataFrame") -> list[str]:
        return list(matches["league"].tolist())

    def fixtures(self, history: "History", matches: "pd.DataFrame") -> Iterator[TeamFixture]:
        for fields, billing in zip(fixture_fields(history, matches), facts(matches, Billing), strict=True):
            yield TeamFixture(**fields, markets=self.markets, billing=billing)

    def results(self, matches: "pd.DataFrame") -> Iterator[TeamResult]:
        winners = zip(*(self.winners(matches, market) for market in self.markets), strict=True)
        rows = result_fields(self.name, matches), winners, facts(matches, Billing), facts(matches, Play)
        for fields, own, billing, play in zip(*rows, strict=True):
            found = {market.name: winner for market, winner in zip(self.markets, own, strict=True) if winner}
            undecided = (REGULATION.name,) if MONEYLINE.name in found and REGULATION.name not in found else ()
            yield TeamResult(**fields, winners=found, undecided=undecided, billing=billing, play=play)


def build(name: str, recipe: bytes | None) -> Sport:
    chosen = msgspec.json.decode(recipe, type=Recipe) if recipe else BUILT_IN[name]
    return Teams(name, chosen, MARKETS[name][0], MARKETS[name], ZONES[name])
