"""From a source's score to a story, and from a match's stories to the core's results."""

from datetime import datetime
from math import isfinite
from typing import Any

from msgspec import structs

from bot.feeds.live.matches import Match, Story, is_tennis, markets_of
from bot.feeds.live.reports import DRAW, Score
from models.events import MATCH, UNKNOWN, Pair, Result, Status
from models.teams import events as teams
from models.tennis import events as tennis

MOST_GOALS = 40
_PERIODS = {"soccer": 2, "hockey": 3}


class Nonsense(ValueError):
    """Its text is one of a few fixed phrases, by which rejections are counted."""


def story_of(score: Score, sport: str, sides: dict[str, str]) -> Story:
    if score.winner and score.winner not in sides:
        raise Nonsense("the winner is neither side")
    winner, goals = sides.get(score.winner, ""), _pair(score.goals, sides)
    if score.goals and not (goals and max(goals) <= MOST_GOALS):
        raise Nonsense("impossible score")
    fields = _counts(sport) - {"goals"}
    play = {name: pair for name, counts in score.play.items() if name in fields and (pair := _pair(counts, sides))}
    if is_tennis(sport):
        winners = {MATCH.name: winner} if winner and score.status is not Status.ABANDONED else {}
        play = _credible(play)
    else:
        in_time = goals and ("a" if goals[0] > goals[1] else "b" if goals[0] < goals[1] else DRAW)
        if in_time and winner and in_time not in (winner, DRAW) and sport == "hockey":
            raise Nonsense("the winner and the score disagree")
        two_way = winner or (in_time if in_time != DRAW else "")
        said = {own.name: in_time if DRAW in own.outcomes else two_way for own in markets_of(sport)}
        winners = {market: outcome for market, outcome in said.items() if outcome}
        play |= {"goals": goals} if goals else {}
    if not winners and score.status in (Status.COMPLETED, Status.RETIRED):
        raise Nonsense("no winner")
    completed = score.status is Status.COMPLETED
    return Story(
        status=score.status,
        winners=winners,
        undecided=tuple(own.name for own in markets_of(sport) if completed and own.name not in winners),
        periods=score.periods or _PERIODS.get(sport, 0) * completed,
        minutes=score.minutes,
        play=play,
        revision=score.revision,
    )


def story_in_files(result: Result, first: str) -> Story:
    """`first` is the history's id for the live match's side `a`."""
    turn = {} if result.a == first else {"a": "b", "b": "a"}
    winners = {market: turn.get(outcome, outcome) for market, outcome in result.winners.items()}
    completed = result.status is Status.COMPLETED
    undecided = tuple(own.name for own in markets_of(result.sport) if completed and own.name not in winners)
    return Story(status=result.status, winners=winners, undecided=undecided, periods=result.periods)


def results_of(
    match: Match, fixture: tennis.TennisFixture | teams.TeamFixture, rated: bool, now: datetime
) -> list[Result]:
    """More than one if the sources disagree. Only the first is rated."""
    found: list[Result] = []
    for story in match.versions():
        fields: dict[str, Any] = structs.asdict(story) | {"revision": match.revision, "rated": rated and not found}
        fields |= {"match_id": match.id, "sport": match.sport, "a": match.a, "b": match.b, "billing": fixture.billing}
        fields |= {"happened_at": match.ended_at or now, "known_at": now}
        counts, close = fields.pop("play"), match.close or UNKNOWN
        if is_tennis(match.sport):
            found.append(tennis.TennisResult(**fields, play=tennis.Play(**counts, close=close[0])))
        else:
            play = teams.Play(**counts, close=close, close_is_sharp=match.close_is_sharp)
            found.append(teams.TeamResult(**fields, play=play))
    return found


def _counts(sport: str) -> set[str]:
    blank = structs.asdict(tennis.Play() if is_tennis(sport) else teams.Play())
    return {name for name, default in blank.items() if isinstance(default, tuple)} - {"opening", "close"}


def _pair(counts: dict[str, Any], sides: dict[str, str]) -> Pair | None:
    if counts.keys() != sides.keys() or not all(
        isinstance(own, int | float) and isfinite(own) and own >= 0 for own in counts.values()
    ):
        return None
    by_side = {sides[name]: float(count) for name, count in counts.items()}
    return by_side["a"], by_side["b"]


def _credible(play: dict[str, Pair]) -> dict[str, Pair]:
    """Serve counts that cannot all be true are dropped, and the result is kept."""
    counts = (play.get(name, UNKNOWN) for name in ("serve_points", "first_in", "first_won", "second_won"))
    for points, first_in, first_won, second_won in zip(*counts, strict=True):
        if (
            points == 0
            or first_in > points
            or first_won > first_in
            or second_won > points - first_in
            or first_won + second_won > points
        ):
            return {name: pair for name, pair in play.items() if name in ("sets", "games")}
    return play
