from dataclasses import replace
from datetime import timedelta
from itertools import combinations, pairwise

import pytest
from pandas.testing import assert_frame_equal

from tests.bot.history.files import MONDAY, PLAYERS, Match, knockout, write_odds, write_results

FIXTURE = ["match_id", "a", "b", "day", "opens_at", "starts_at", "known_at"]


@pytest.fixture
def timed(imported, tmp_path):
    def run(results, odds=()):
        files = [write_results(tmp_path / "r.csv", results)]
        return imported([*files, write_odds(tmp_path / "o.csv", odds)] if odds else files).matches

    return run


def run_of(rounds, **tournament):
    return [Match("Abe Alpha", other, name, **tournament) for name, other in zip(rounds, PLAYERS[1:], strict=False)]


def offsets(matches):
    return [(day.date() - MONDAY).days for day in matches["day"]]


def test_a_linked_match_fills_its_real_day(timed):
    match = Match("Abe Alpha", "Ben Bravo", day=2)
    row = timed([match], [match]).iloc[0]
    assert row["opens_at"].isoformat() == "2021-06-09T00:00:00+00:00"
    assert row["known_at"].isoformat() == "2021-06-09T23:59:59+00:00"


@pytest.mark.parametrize(
    ("rounds", "level", "days"),
    [
        (["Q1", "Q2", "R32", "R16", "QF", "SF", "F"], "A", [-2, -1, 1, 3, 4, 5, 6]),
        (["R128", "R64", "R32", "R16", "QF", "SF", "F"], "G", [1, 3, 5, 7, 9, 11, 13]),
    ],
)
def test_days_are_estimated_from_start_and_round(timed, rounds, level, days):
    assert offsets(timed(run_of(rounds, level=level))) == days


def test_an_estimate_lies_between_the_real_days_around_it(timed):
    qualifier, first, second, third = run_of(["Q3", "R32", "R16", "QF"])
    real = [replace(first, day=0), replace(third, day=2)]
    assert offsets(timed([qualifier, first, second, third], real)) == [-1, 0, 1, 2]


def test_an_estimate_follows_the_previous_tournament(timed):
    final = Match("Abe Alpha", "Ben Bravo", "F", day=7)
    next_week = Match("Abe Alpha", "Cal Charlie", "Q1", start=MONDAY + timedelta(7), tournament="Nextville")
    assert offsets(timed([final, next_week], [final])) == [7, 7]


@pytest.mark.parametrize("days", [(5, 5, 6), (5, 6, 5), (4, 4, 3)])
def test_rounds_keep_their_order_whatever_days_the_file_gives(timed, days):
    matches = [replace(match, day=day) for match, day in zip(run_of(["QF", "SF", "F"]), days, strict=True)]
    rows = timed(matches, matches)
    assert list(rows["round"]) == [8, 4, 2]
    for earlier, later in pairwise(rows.itertuples()):
        assert earlier.opens_at < earlier.starts_at < earlier.known_at < later.opens_at
        assert earlier.day < later.day or later.opens_at - earlier.known_at == timedelta(seconds=1)


def test_round_robin_matches_of_unknown_order_do_not_see_each_other(timed):
    group = [Match(*pair, "RR", level="F") for pair in combinations(PLAYERS[:4], 2)]
    overrun = Match("Abe Alpha", "Hal Hotel", "F", day=11, start=MONDAY - timedelta(7), level="G", tournament="Slam")
    matches = timed([overrun, *group, Match(*PLAYERS[:2], "F", level="F")], [overrun])
    robin = matches[matches["round"] == 0]
    assert robin["opens_at"].max() < robin["known_at"].min()
    assert robin["known_at"].max() < matches["opens_at"].max()


def test_row_order_and_match_numbers_mean_nothing(timed):
    assert_frame_equal(timed(knockout()[::-1], knockout()[4::-1]), timed(knockout(), knockout()[:5]))


def test_who_won_changes_no_id_or_moment(timed):
    matches = [*knockout(), *knockout(PLAYERS[::-1], start=MONDAY + timedelta(7), level="C", tournament="Nextville")]
    reversed_later = [match.reversed() if place >= 4 else match for place, match in enumerate(matches)]
    before, after = timed(matches, matches[2:7]), timed(reversed_later, reversed_later[2:7])
    assert_frame_equal(before[FIXTURE], after[FIXTURE])
    assert_frame_equal(before[:4], after[:4])


def test_later_files_change_no_earlier_match(timed):
    odds_only = Match("Abe Alpha", "Ned Newcomer", start=MONDAY + timedelta(21), tournament="Nextville")
    later = knockout(["Al Alpha", "Ned Newcomer", *PLAYERS[2:]], start=MONDAY + timedelta(364))
    before = timed(knockout(), [*knockout(), odds_only])
    after = timed([*knockout(), *later], [*knockout(), odds_only, *later])
    assert_frame_equal(after[:8], before.replace("n-newcomer", "ned-newcomer"))  # the results give a fuller name
