"""One match in full: who wins, by what score, in how many games, and why."""

from datetime import datetime

from msgspec import Struct

from models.tennis.ensemble import Ensemble
from models.tennis.events import TennisFixture
from models.tennis.markov import Matchup
from models.tennis.scoreline import Rules, Score
from models.tennis.state import TennisState


class Preview(Struct):
    """Everything is from `a`'s side. With a score, `p_a`, `p_b`, the sets and the games are from that point on."""

    a: str
    b: str
    p_a: float
    p_b: float
    p_a_before_play: float
    uncertainty: float  # standard deviation of the log-odds before play
    doubt: str
    set_scores: dict[str, float]
    total_games: dict[int, float]
    drivers: dict[str, float]  # log-odds before play by topic, largest first; they sum to the whole


def preview(
    model: Ensemble, state: TennisState, fixture: TennisFixture, at: datetime, rules: Rules, score: Score | None
) -> Preview:
    (forecast,), (slate, sign) = model.forecast(state, fixture, at), model.slate(state, fixture, at)
    before = forecast.probabilities
    matchup = Matchup.priced_at(before["a"], float(slate.features.settings["serve_level"][0]), rules)
    p_a = matchup.win(score) if score else before["a"]
    drivers = sorted(model.drivers(slate).items(), key=lambda driver: -abs(driver[1]))
    return Preview(
        a=fixture.a_name,
        b=fixture.b_name,
        p_a=p_a,
        p_b=1 - p_a if score else before["b"],
        p_a_before_play=before["a"],
        uncertainty=forecast.uncertainty,
        doubt=forecast.doubt,
        set_scores={
            f"{a}-{b}": p for (a, b), p in sorted(matchup.set_scores(score).items(), key=lambda s: s[0][1] - s[0][0])
        },
        total_games=matchup.total_games(score),
        drivers={topic: sign * share for topic, share in drivers},
    )
