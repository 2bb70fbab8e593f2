"""Soccer and hockey as the bot sees a sport."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any

from models.events import Market
from models.rows import facts, fixture_fields, result_fields
from models.teams.events import MARKETS, MONEYLINE, Billing, Play, TeamFixture, TeamResult

if TYPE_CHECKING:
    import pandas as pd

    from models.history import History


@dataclass
class Teams:
    name: str
    recipe: Any
    market: Market
    breakdown: str = "league"

    def groups(self, matches: "pd.DataFrame") -> list[str]:
        return list(matches["league"].tolist())

    def fixtures(self, history: "History", matches: "pd.DataFrame") -> Iterator[TeamFixture]:
        for fields, billing in zip(fixture_fields(history, matches), facts(matches, Billing), strict=True):
            yield TeamFixture(**fields, markets=MARKETS[self.name], billing=billing)

    def results(self, matches: "pd.DataFrame") -> Iterator[TeamResult]:
        rows = result_fields(self.name, matches), matches["result"].tolist(), facts(matches, Billing)
        for fields, result, billing, play in zip(*rows, facts(matches, Play), strict=True):
            yield TeamResult(**fields, winners=self._winners(result, play), billing=billing, play=play)

    def _winners(self, result: str, play: Play) -> dict[str, str]:
        """A tie that stood leaves the moneyline with no winner, and unknown periods leave regulation with none."""
        lead = play.goals[0] - play.goals[1]
        in_time = "a" if lead > 0 else "b" if lead < 0 else "draw" if lead == 0 else ""
        found = {market: result if market is MONEYLINE else in_time for market in MARKETS[self.name]}
        return {market.name: winner for market, winner in found.items() if result and winner in market.outcomes}


def build(name: str, recipe: bytes | None) -> Teams:
    from msgspec import defstruct

    return Teams(name, defstruct("Recipe", [("chosen_until", date, date(2014, 12, 31))])(), MARKETS[name][0])
