"""One match in full: each market's chances, the goals to expect, and why."""

from datetime import datetime

from msgspec import Struct

from models.events import Probabilities
from models.teams.ensemble import Ensemble
from models.teams.events import TeamFixture
from models.teams.state import TeamState


class Preview(Struct):
    a: str
    b: str
    league: str
    markets: dict[str, Probabilities]
    goals: float
    uncertainty: float  # standard deviation of the log-odds
    doubt: str
    drivers: dict[str, float]  # log-odds of `a` against `b` by topic, largest first; they sum to the whole


def preview(model: Ensemble, state: TeamState, fixture: TeamFixture, at: datetime) -> Preview:
    forecasts, slate = model.forecast(state, fixture, at), model.slate(state, fixture, at)
    return Preview(
        a=fixture.a_name,
        b=fixture.b_name,
        league=fixture.league,
        markets={forecast.market: forecast.probabilities for forecast in forecasts},
        goals=float(slate.figure("goals")[0]),
        uncertainty=forecasts[0].uncertainty,
        doubt=forecasts[0].doubt,
        drivers=dict(sorted(model.drivers(slate).items(), key=lambda driver: -abs(driver[1]))),
    )
