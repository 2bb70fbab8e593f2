import pytest

from models.errors import UserError
from models.tennis.scoreline import FinalSet, Rules, Score, parse


@pytest.mark.parametrize(
    ("text", "final_set", "score"),
    [
        ("6-4 3-2 30-15", "tiebreak", Score(((6, 4),), (3, 2), (2, 1))),
        ("7-6(5), 2-2, AD-40", "tiebreak", Score(((7, 6),), (2, 2), (4, 3))),
        ("6-7 (5-7) 0:0 (love - 40)", "tiebreak", Score(((6, 7),), (0, 0), (0, 3))),
        ("6-6 5-3", "tiebreak", Score((), (6, 6), (5, 3))),
        ("6-6(15-15)", "tiebreak", Score((), (6, 6), (15, 15))),
        ("5-7", "tiebreak", Score(((5, 7),))),
        ("6-5 Deuce", "tiebreak", Score((), (6, 5), (3, 3))),
        ("6-4 4-6 6-6 8-5", "tiebreak-to-10", Score(((6, 4), (4, 6)), (6, 6), (8, 5))),
        ("6-4 4-6 7-6 (15-0)", "advantage", Score(((6, 4), (4, 6)), (7, 6), (1, 0))),
        ("6-4 4-6 12-12 3-1", "tiebreak-at-12", Score(((6, 4), (4, 6)), (12, 12), (3, 1))),
        ("6-4 4-6 [8-3]", "match-tiebreak", Score(((6, 4), (4, 6)), (0, 0), (8, 3))),
    ],
)
def test_scores_as_typed(text, final_set, score):
    assert parse(text, True, Rules(3, FinalSet(final_set))) == score


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "empty"),
        ("six-four", 'Cannot read "six-four"'),
        ("7-3", "cannot stand at 7-3"),
        ("8-6", "cannot stand at 8-6"),
        ("7-7", "cannot stand at 7-7"),
        ("6-4 30-15", "cannot stand at 30-15 in games"),
        ("6-4 6-4", "over at 2-0"),
        ("5-4 3-2", "5-4 is not over"),
        ("5-4 3-2 15-0", "5-4 is not over"),
        ("6-6 7-3", "tiebreak to 7"),
        ("6-6 AD-40", "tiebreak to 7"),
        ("1-1 AD-30", "only after deuce"),
        ("1-1 AD-AD", "only after deuce"),
    ],
)
def test_impossible_scores_name_the_cause(text, cause):
    with pytest.raises(UserError, match=cause):
        parse(text, True, Rules())


def test_serve_changes_every_two_points_in_a_tiebreak_and_its_opener_then_receives():
    score, servers = Score(games=(6, 6)), ""
    for _ in range(7):
        servers += "a" if score.a_serves else "b"
        score = score.after_point(True, Rules())
    assert servers == "abbaabb"
    assert score == Score(((7, 6),), a_serves=False)
