from math import isnan

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.history.tennis.scores import parse_score

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)
SETS = st.sampled_from([(6, 0), (6, 3), (6, 4), (7, 5), (7, 6), (12, 10)])


@pytest.mark.parametrize(
    ("text", "status", "counts"),
    [
        ("7-6(4) 3-6 [10-8]", "completed", (2, 1, 11, 12)),
        ("6-4 4-6 1-0(7)", "completed", (2, 1, 11, 10)),
        ("4-2 3-4(5) 4-1 4-3(2)", "completed", (3, 1, 15, 10)),
        ("6-3 2-1 RET", "retired", (1, 0, 8, 4)),
        ("6-5 ret.", "retired", (0, 0, 6, 5)),
        ("4-6 6-4 [3-1] RET", "retired", (1, 1, 10, 10)),
        ("6-4 2-1", "retired", (1, 0, 8, 5)),
        ("3-6 Def.", "retired", (0, 1, 3, 6)),
        ("6-4 Played and abandoned", "abandoned", (1, 0, 6, 4)),
    ],
)
def test_sets_and_games(text, status, counts):
    score = parse_score(text)
    assert (score.status, score[2:6], score.sound) == (status, counts, True)


@pytest.mark.parametrize("text", ["W/O", "Walkover", " w/o"])
def test_walkovers(text):
    assert parse_score(text).status == "walkover"


@pytest.mark.parametrize("text", ["6-Apr", "2021-06-04", "04/06/2021", "44351", "4-6 4-6"])
def test_an_impossible_score_is_not_counted(text):
    score = parse_score(text)
    assert (score.status, score.sound, isnan(score.games_w)) == ("completed", False, True)


@seeded
@given(st.lists(SETS, min_size=2, max_size=3), st.lists(SETS, max_size=1), st.sampled_from(["", "(5)"]))
def test_a_written_score_reads_back(won, lost, tiebreak):
    sets = [*(games[::-1] for games in lost), *won]
    score = parse_score(" ".join(f"{w}-{l}{tiebreak * (w + l == 13)}" for w, l in sets))  # noqa: E741
    assert score[2:6] == (len(won), len(lost), *map(sum, zip(*sets, strict=True)))


@seeded
@given(st.text("0123456789-()[] RETW/O.", max_size=20) | st.text(max_size=20))
def test_any_text_gives_a_consistent_score(text):
    score = parse_score(text)
    assert isnan(score.sets_w) or score.status != "completed" or score.sets_w > score.sets_l
    assert score.sound or isnan(score.games_w)
