from dataclasses import replace
from datetime import timedelta
from math import isnan

import pytest

from models.tennis.events import Level
from tests.bot.history.files import MONDAY, PLAYERS, Match, knockout, write_results, write_tennismylife

MATCH = Match("Abe Alpha", "Ben Bravo")
YEARS_LATER = MONDAY + timedelta(weeks=5 * 52)


@pytest.mark.parametrize(
    ("level", "tourney_id", "name", "sport", "expected", "place"),
    [
        ("C", "2021-7", "Testville 2 CH", "atp", Level.CHALLENGER, "Testville"),
        ("C", "2021-W-W125-ATL-01A-2021", "Testville", "wta", Level.CHALLENGER, "Testville"),
        ("S", "2021-M-FU-ATL-01A-2021", "Atlantis F12", "atp", Level.ITF, "Atlantis"),
        ("15", "2021-M-ITF-ATL-01A-2021", "M15 Testville", "atp", Level.ITF, "Testville"),
        ("25", "2021-W-ITF-ATL-01A-2021", "Testville $25K", "wta", Level.ITF, "Testville"),
        ("D", "2021-D1", "Fed Cup G1 RR: ATL vs LEM", "wta", Level.TEAM, "Fed Cup"),
        ("PM", "2021-1", "Testville", "wta", Level.MASTERS, "Testville"),
        ("G", "2021-2", "Us Open", "atp", Level.SLAM, "US Open"),
    ],
)
def test_tour_and_level_come_from_the_rows(imported, tmp_path, level, tourney_id, name, sport, expected, place):
    match = replace(MATCH, level=level, tournament=name, cells={"tourney_id": tourney_id})
    misleading = "wta.csv" if sport == "atp" else "atp.csv"
    row = imported(write_results(tmp_path / misleading, [match]), sport=sport).matches.iloc[0]
    assert (row["level"], row["tournament"], row["headline"]) == (expected, place, expected >= Level.TOUR)


def test_a_bad_part_is_dropped_and_counted_and_the_result_kept(imported, tmp_path):
    spoilt = replace(MATCH, score="06-Apr", cells={"w_1stIn": 13, "w_1stWon": 21})
    row = imported(write_results(tmp_path / "r.csv", [spoilt])).matches.iloc[0]
    assert (row["result"], row["status"], row["periods"], row["first_won_b"]) == ("a", "completed", 2, 27)
    assert isnan(row["first_won_a"])
    assert isnan(row["games_a"])
    assert sum(count for what, count in imported.report.files.counts.items() if "dropped" in what) == 2


def test_the_extra_statistics_follow_their_player(imported, tmp_path):
    extras = {"w_ue": 20, "w_winners": 30, "w_netPt": 9, "w_netWon": 7, "w_1stSpeed": 190.5, "w_2ndSpeed": 150}
    row = imported(write_results(tmp_path / "r.csv", [replace(MATCH.reversed(), cells=extras)])).matches.iloc[0]
    fields = ("unforced_errors", "winners", "net_approaches", "net_won", "first_speed", "second_speed")
    assert [row[f"{field}_b"] for field in fields] == list(extras.values())


@pytest.mark.parametrize("change", [{"cells": {"tourney_id": "2021-other"}}, {"start": MONDAY + timedelta(7)}])
def test_a_match_under_two_ids_or_starts_is_one(imported, tmp_path, change):
    files = [write_results(tmp_path / "1.csv", [MATCH]), write_results(tmp_path / "2.csv", [replace(MATCH, **change)])]
    assert len(imported(files).matches) == 1


def test_two_matches_under_one_id_and_number_are_two(imported, tmp_path):
    other = Match("Cal Charlie", "Dan Delta")
    files = [write_results(tmp_path / "1.csv", [MATCH]), write_results(tmp_path / "2.csv", [other])]
    assert len(imported(files, files).matches) == 2


def test_a_rematch_in_one_week_has_its_own_id(imported, tmp_path):
    meetings = [replace(MATCH, round=name) for name in ("Q2", "RR", "F")]
    ids = imported(write_results(tmp_path / "r.csv", meetings)).matches["match_id"]
    assert [match_id.partition("bravo")[2] for match_id in ids] == ["-q", "", "-2"]


def test_a_later_namesake_is_marked(imported, tmp_path):
    namesake = replace(MATCH, start=YEARS_LATER, cells={"winner_id": 100_000})
    names = imported(write_results(tmp_path / "r.csv", [namesake, MATCH])).competitors["name"]
    assert names.to_dict() == {"abe-alpha": "Abe Alpha", "abe-alpha-2": "Abe Alpha (2)", "ben-bravo": "Ben Bravo"}


def test_careers_join_across_publishers_and_years(imported, tmp_path):
    respelt = replace(MATCH, start=YEARS_LATER, cells={"winner_name": "Abé ALPHA", "loser_name": "Ben Bravos"})
    child = replace(MATCH, start=YEARS_LATER + timedelta(28), cells={"winner_id": "K1D0", "winner_age": 17})
    files = [write_results(tmp_path / "s.csv", [MATCH]), write_tennismylife(tmp_path / "t.csv", [respelt, child])]
    matches = imported(files).matches
    assert list(matches["a"]) == ["abe-alpha", "abe-alpha", "abe-alpha-2"]
    assert set(matches["b"]) == {"ben-bravo"}


@pytest.mark.parametrize(("name", "player"), [("Olu Abe Dami Alpha", "abe-alpha"), ("Art Alpha", "art-alpha")])
def test_more_given_names_are_the_same_player_but_others_are_a_twin(imported, tmp_path, name, player):
    later = replace(MATCH, loser="Zed Zulu", start=YEARS_LATER, cells={"winner_name": name})
    files = [write_results(tmp_path / "s.csv", [MATCH]), write_tennismylife(tmp_path / "t.csv", [later])]
    assert imported(files).matches["a"].iloc[-1] == player


def test_a_match_in_both_publishers_is_one_and_shows_a_changed_name(imported, tmp_path):
    renamed = knockout([*PLAYERS[:-1], "Zed Zulu"])
    files = [write_results(tmp_path / "s.csv", knockout()[:4]), write_tennismylife(tmp_path / "t.csv", renamed)]
    history = imported(files)
    assert list(history.competitors["name"]) == PLAYERS
    assert list(history.matches["day"].dt.day) == [10, 10, 10, 10, 12, 12, 13]
    assert (history.matches["indoor"] == 0).all()
