"""The hierarchical Markov model: from each player's chance of winning a point on serve to the match, from any score.

Games, tiebreaks and sets are all one kind of race, so one walk serves them all. `first` and `second` are always `a`'s
chances of a step: when whoever opened the race serves, and when the other does.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.typing import NDArray

from models.kernel import kernel
from models.tennis.scoreline import GAME_POINTS, SET_GAMES, Count, Rules, Score, SetRule, plus

Floats = NDArray[np.float64]
Serves = tuple[float, float]  # `a`'s and `b`'s chances of winning a point on their own serve
Key = TypeVar("Key", int, Count)

# How far the day's gap between the players strays from the forecast: one standard deviation, in serve probability
# added to one and taken from the other. Chosen by benchmarks/in_play.py on ATP matches of 2011-2012.
FORM_SPREAD = 0.03
LONGEST = 50  # games each that an advantage set is followed for; who wins is exact even beyond them

_FORMS, _FORM_WEIGHTS = hermegauss(11)


@kernel
def _walk(steps: tuple[float, ...], now: float, start: Count, target: int, level: int, decider: float) -> Floats:
    """The chance of passing through each score of a race to `target` by two, which one step decides at `level` all.

    `a` wins the next step with chance `now`, and later ones by the repeating pattern `steps`. A further two rows hold
    the chance that `a`, then `b`, wins the race with the loser on each count.
    """
    grid = np.zeros((level + 4, level + 2))
    grid[start] = 1.0
    for a in range(start[0], level + 2):
        for b in range(start[1], level + 2):
            here = grid[a, b]
            if here == 0:
                continue
            if max(a, b) > level or (max(a, b) >= target and abs(a - b) >= 2):
                grid[level + 2 + (b > a), min(a, b)] += here
            else:
                chance = now if (a, b) == start else decider if a == b == level else steps[(a + b) % 4]
                grid[a + 1, b] += here * chance
                grid[a, b + 1] += here * (1 - chance)
    return grid


@kernel
def _two_clear(first: float, second: float) -> float:
    """From level, with a serve each in every two steps."""
    return first * second / (first * second + (1 - first) * (1 - second))


@kernel
def _walk_points(first: float, second: float, points: Count, target: int, level: int) -> Floats:
    steps, deuce = (first, second, second, first), _two_clear(first, second)
    now = deuce if points == (level, level) else steps[sum(points) % 4]
    return _walk(steps, now, points, target, level, deuce)


@kernel
def race(first: float, second: float, points: Count, target: int) -> float:
    """`a`'s chance of a tiebreak to `target`, or of a game: a race to 4 in which `first` and `second` are the same."""
    return float(_walk_points(first, second, points, target, max(target - 1, points[0], points[1]))[-2].sum())


@kernel
def _walk_games(first: float, second: float, games: Count, points: Count, level: int, tiebreak: int) -> Floats:
    """A set, with a tiebreak of so many points at `level` all, or 0 for none."""
    odd, even = race(first, first, (0, 0), GAME_POINTS), race(second, second, (0, 0), GAME_POINTS)
    server = second if sum(games) % 2 else first
    if games == (level, level):
        now = decider = race(first, second, points, tiebreak)
    else:
        now = race(server, server, points, GAME_POINTS)
        decider = race(first, second, (0, 0), tiebreak) if tiebreak else _two_clear(odd, even)
    return _walk((odd, even, odd, even), now, games, SET_GAMES, level, decider)


@kernel
def win_probability(serve_a: float, serve_b: float, best_of: int) -> float:
    """Before play, with a tiebreak in every set. Who serves first makes no difference."""
    won = float(_walk_games(serve_a, 1 - serve_b, (0, 0), (0, 0), SET_GAMES, 7)[-2].sum())
    if best_of == 5:
        return won**3 * (10 - 15 * won + 6 * won**2)
    return won**2 * (3 - 2 * won)


def _chances(serves: Serves, a_opens: bool) -> tuple[float, float]:
    return (serves[0], 1 - serves[1]) if a_opens else (1 - serves[1], serves[0])


def _set(
    serves: Serves, a_opens: bool, rule: SetRule, games: Count = (0, 0), points: Count = (0, 0), reach: int = 0
) -> Floats:
    level = max(*games, reach) + LONGEST if rule.tiebreak_at is None else rule.tiebreak_at
    return _walk_games(*_chances(serves, a_opens), games, points, level, rule.tiebreak_points)


def set_scores(serves: Serves, rules: Rules, score: Score) -> dict[Count, float]:
    """The chance of each final score in sets."""
    chances, played = {score.sets_won: 1.0}, len(score.sets)
    for number in range(played, rules.best_of):
        start = (score.games, score.points) if number == played else ((0, 0), (0, 0))
        won = float(_set(serves, score.a_opened(rules), rules.of_set(number), *start)[-2].sum())
        for sets in [sets for sets in chances if not rules.is_over(sets)]:
            here = chances.pop(sets)
            for a_won, chance in ((True, won), (False, 1 - won)):
                chances[plus(sets, a_won)] = chances.get(plus(sets, a_won), 0.0) + here * chance
    return chances


def total_games(serves: Serves, rules: Rules, score: Score) -> dict[int, float]:
    """The chance of each total, counting the games already played, and a tiebreak as one."""
    so_far, totals = sum(map(sum, score.sets)), defaultdict[int, float](float)
    a_opened_match = score.a_opened(rules) == (so_far % 2 == 0)

    @cache
    def endings(number: int, a_opens: bool) -> list[tuple[bool, int, float]]:
        rule = rules.of_set(number)
        start = (score.games, score.points) if number == len(score.sets) else ((0, 0), (0, 0))
        ends = _set(serves, a_opens, rule, *start)[-2:]
        return [(not side, _length(lost, rule), ends[side, lost]) for side, lost in np.argwhere(ends > 1e-15).tolist()]

    states = {(score.sets_won, so_far): 1.0}
    while states:
        before, states = states, defaultdict(float)
        for (sets, games), here in before.items():
            if rules.is_over(sets):
                totals[games] += float(here)
                continue
            for a_won, length, chance in endings(sum(sets), a_opened_match == (games % 2 == 0)):
                states[plus(sets, a_won), games + length] += here * chance
    return dict(totals)


def _length(lost: int, rule: SetRule) -> int:
    """Games in a set whose loser won so many."""
    return lost + (lost + 1 if lost == rule.tiebreak_at else max(lost + 2, SET_GAMES))


def likelihood(serves: Serves, rules: Rules, score: Score) -> float:
    """The chance that a match passes through this score."""
    a_opens, rule = score.a_opened(rules), rules.of_set(len(score.sets))
    first, second = _chances(serves, a_opens)
    if not rule.is_tiebreak(score.games):
        first = second = second if sum(score.games) % 2 else first
    target = rule.points_to_win(score.games)
    chance = _walk_points(first, second, (0, 0), target, max(target, *score.points))[score.points]
    chance *= _set(serves, a_opens, rule, reach=max(score.games))[score.games]
    for number, games in reversed(list(enumerate(score.sets))):
        a_opens ^= sum(games) % 2 == 1
        chance *= _set(serves, a_opens, rules.of_set(number), reach=max(games))[games]
    return float(chance)


@dataclass(frozen=True)
class Matchup:
    """Prices averaged over the players' form on the day, of which the score so far is evidence.

    With a `spread` of 0 this is the plain model of independent, identical points. No score means before the toss.
    """

    serves: Serves
    rules: Rules
    spread: float = FORM_SPREAD

    @classmethod
    def priced_at(cls, p_a: float, serve_level: float, rules: Rules, spread: float = FORM_SPREAD) -> "Matchup":
        """The one that `a` wins with chance `p_a`, where the two serve probabilities average `serve_level`."""
        gap, step = 0.0, min(serve_level, 1 - serve_level)
        while True:  # bisection
            matchup, step = cls((serve_level + gap, serve_level - gap), rules, spread), step / 2
            miss = p_a - matchup.win(Score())
            if abs(miss) < 1e-7 or step < 1e-9:
                return matchup
            gap += step if miss > 0 else -step

    def win(self, score: Score | None = None) -> float:
        return sum(chance for (a, b), chance in self.set_scores(score).items() if a > b)

    def set_scores(self, score: Score | None = None) -> dict[Count, float]:
        days = self._days(score or Score())  # who serves first changes only the number of games
        return _mix([(weight, set_scores(serves, self.rules, at)) for weight, serves, at in days])

    def total_games(self, score: Score | None = None) -> dict[int, float]:
        starts = [score] if score else [Score(a_serves=True), Score(a_serves=False)]
        days = (day for start in starts for day in self._days(start))
        return _mix([(weight, total_games(serves, self.rules, at)) for weight, serves, at in days])

    def _days(self, score: Score) -> Iterator[tuple[float, Serves, Score]]:
        """Each form that the day may have brought, weighted by how well it explains the score."""
        for form, prior in zip(_FORMS * self.spread, _FORM_WEIGHTS, strict=True) if self.spread else [(0.0, 1.0)]:
            a, b = (min(max(float(serve), 0.01), 0.99) for serve in (self.serves[0] + form, self.serves[1] - form))
            yield float(prior) * likelihood((a, b), self.rules, score), (a, b), score


def _mix(parts: list[tuple[float, dict[Key, float]]]) -> dict[Key, float]:
    total, mixed = sum(weight for weight, _ in parts), defaultdict[Key, float](float)
    for weight, chances in parts:
        for outcome, chance in chances.items():
            mixed[outcome] += weight / total * chance
    return dict(sorted(mixed.items()))
