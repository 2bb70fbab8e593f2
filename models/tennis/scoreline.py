"""The rules of scoring, and a score as people type it."""

import re
from enum import StrEnum
from typing import NamedTuple

from models.errors import UserError

Count = tuple[int, int]  # `a`'s, then `b`'s

GAME_POINTS, SET_GAMES = 4, 6


class SetRule(NamedTuple):
    tiebreak_at: int | None  # games all; None to play on until two clear
    tiebreak_points: int

    def is_over(self, games: Count) -> bool:
        return _two_clear(games, SET_GAMES) or (self.tiebreak_at is not None and max(games) > self.tiebreak_at)

    def is_tiebreak(self, games: Count) -> bool:
        return games == (self.tiebreak_at, self.tiebreak_at)

    def is_possible(self, games: Count) -> bool:
        """Whether the set was still open a game earlier."""
        earlier = (max(games) - 1, min(games)) if games[0] != games[1] else games
        return not self.is_over(earlier)

    def points_to_win(self, games: Count) -> int:
        return self.tiebreak_points if self.is_tiebreak(games) else GAME_POINTS


class FinalSet(StrEnum):
    TIEBREAK = "tiebreak"  # to 7 at 6-6, like any other set
    TIEBREAK_TO_10 = "tiebreak-to-10"  # at 6-6
    TIEBREAK_AT_12 = "tiebreak-at-12"  # to 7
    ADVANTAGE = "advantage"
    MATCH_TIEBREAK = "match-tiebreak"  # to 10, in place of the set


_SET_RULES = {
    FinalSet.TIEBREAK: SetRule(6, 7),
    FinalSet.TIEBREAK_TO_10: SetRule(6, 10),
    FinalSet.TIEBREAK_AT_12: SetRule(12, 7),
    FinalSet.ADVANTAGE: SetRule(None, 0),
    FinalSet.MATCH_TIEBREAK: SetRule(0, 10),
}


class Rules(NamedTuple):
    best_of: int = 3
    final_set: FinalSet = FinalSet.TIEBREAK

    def of_set(self, sets_played: int) -> SetRule:
        return _SET_RULES[self.final_set if sets_played == self.best_of - 1 else FinalSet.TIEBREAK]

    def is_over(self, sets: Count) -> bool:
        return max(sets) > self.best_of // 2


class Score(NamedTuple):
    sets: tuple[Count, ...] = ()  # the games of each completed set
    games: Count = (0, 0)
    points: Count = (0, 0)  # counted 0, 1, 2, 3
    a_serves: bool = True  # the next point

    @property
    def sets_won(self) -> Count:
        won = sum(a > b for a, b in self.sets)
        return won, len(self.sets) - won

    def a_opened(self, rules: Rules) -> bool:
        """Whether `a` served the first game of the set in play."""
        in_tiebreak = rules.of_set(len(self.sets)).is_tiebreak(self.games)
        changes = sum(self.games) + in_tiebreak * ((sum(self.points) + 1) // 2)
        return self.a_serves == (changes % 2 == 0)

    def after_point(self, a_won: bool, rules: Rules) -> "Score":
        rule, points = rules.of_set(len(self.sets)), plus(self.points, a_won)
        if not _two_clear(points, rule.points_to_win(self.games)):
            changes = rule.is_tiebreak(self.games) and sum(points) % 2 == 1
            return Score(self.sets, self.games, points, self.a_serves != changes)
        games = plus(self.games, a_won)
        a_serves = self.a_opened(rules) == (sum(games) % 2 == 0)
        if rule.is_over(games):
            return Score((*self.sets, games), a_serves=a_serves)
        return Score(self.sets, games, a_serves=a_serves)


def plus(count: Count, a_won: bool) -> Count:
    return count[0] + a_won, count[1] + (not a_won)


def _two_clear(count: Count, target: int) -> bool:
    return max(count) >= target and abs(count[0] - count[1]) >= 2


_PAIR = re.compile(r"(\d{1,2}|ad?)-(\d{1,2}|ad?)")
_TIEBREAK_NOTE = re.compile(
    r"\b(7-6|6-7|13-12|12-13)\s*\((\d+|(?!(0|15|30|40)-(0|15|30|40)\))\d+-\d+)\)"
)  # 7-6(5), 7-6(7-5)
_CALLS = {"0": 0, "15": 1, "30": 2, "40": 3, "a": 4, "ad": 4}
_EXAMPLE = 'Write sets, games and points with the first player on the left, as in "6-4 3-2 30-15".'


def parse(text: str, a_serves: bool, rules: Rules) -> Score:
    """A match still in play: completed sets, then games, then points, of which the last may be left out."""
    pairs, score = _pairs(text), Score(a_serves=a_serves)
    while pairs:
        rule = rules.of_set(len(score.sets))
        if rule.tiebreak_at == 0 and len(pairs) == 1:  # a match tiebreak has no games to give
            return score._replace(points=_points(pairs[0], score.games, rule))
        games = _games(pairs.pop(0), rule)
        if not rule.is_over(games):
            if len(pairs) > 1:
                raise UserError(f"The set at {games[0]}-{games[1]} is not over, so only its points may follow it.")
            return score._replace(games=games, points=_points(pairs[0], games, rule) if pairs else (0, 0))
        score = score._replace(sets=(*score.sets, games))
        if rules.is_over(score.sets_won):
            raise UserError(f"A best-of-{rules.best_of} match is over at {'-'.join(map(str, score.sets_won))} in sets.")
    return score


def _pairs(text: str) -> list[tuple[str, str]]:
    plain = re.sub(r"\s*[-:\N{EN DASH}]\s*", "-", text.casefold()).replace("deuce", "40-40").replace("love", "0")
    pairs = []
    for word in re.findall(r"[^\s,;()\[\]]+", _TIEBREAK_NOTE.sub(r"\1 ", plain)):
        if not (found := _PAIR.fullmatch(word)):
            raise UserError(f'Cannot read "{word}" in the score. {_EXAMPLE}')
        pairs.append((found[1], found[2]))
    if not pairs:
        raise UserError(f"The score is empty. {_EXAMPLE}")
    return pairs


def _games(pair: tuple[str, str], rule: SetRule) -> Count:
    if not ("".join(pair).isdigit() and rule.is_possible(games := (int(pair[0]), int(pair[1])))):
        raise UserError(f"This set cannot stand at {'-'.join(pair).upper()} in games. {_EXAMPLE}")
    return games


def _points(pair: tuple[str, str], games: Count, rule: SetRule) -> Count:
    shown = "-".join(pair).upper()
    if rule.is_tiebreak(games):
        if not "".join(pair).isdigit() or _two_clear(points := (int(pair[0]), int(pair[1])), rule.tiebreak_points):
            raise UserError(f"A tiebreak to {rule.tiebreak_points} cannot still be in play at {shown}.")
        return points
    if not set(pair) <= set(_CALLS):
        raise UserError(f"The set at {games[0]}-{games[1]} is not over, and {shown} is no score in a game. {_EXAMPLE}")
    points = _CALLS[pair[0]], _CALLS[pair[1]]
    if GAME_POINTS in points and min(points) != _CALLS["40"]:
        raise UserError(f"A game cannot stand at {shown}: advantage comes only after deuce, as AD-40 or 40-AD.")
    return points
