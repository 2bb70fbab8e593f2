"""History files with a column of the wrong kind, or under another name."""

import csv
import io

import pytest

from bot.history.formats import READERS
from bot.history.reading import Tally
from bot.history.sources import Source
from models.errors import UserError
from tests.bot.history import files as tennis
from tests.bot.history.teams import files as teams

GAMES = teams.season()[:9]
NIGHT = 1012, "Boston,1,0,1,2,120,130", "Ottawa,1,1,1,3,-140,-150"
WRITERS = {
    "results": lambda path: tennis.write_results(path, tennis.knockout()),
    "odds": lambda path: tennis.write_odds(path, tennis.knockout()),
    "football-data": lambda path: teams.football_data(path, GAMES, Time="15:00", **teams.FAIR),
    "nhl": lambda path: teams.nhl_workbook(path, *[NIGHT] * 6),
    "plain": lambda path: teams.plain(path, GAMES, odds_home=1.9, odds_away=1.9),
}


def read(name, data):
    return next(filter(None, (reader(Source(name, data), Tally()) for reader in READERS.values())))[0].rows


@pytest.mark.parametrize(
    ("layout", "column", "cell", "wanted"),
    [
        ("results", "winner_name", "104925", "names"),
        ("results", "surface", "R32", "hard, clay, grass or carpet"),
        ("results", "score", "Hard", "scores"),
        ("results", "round", "90", "rounds"),
        ("results", "best_of", "90", "whole numbers from 1 to 5"),
        ("odds", "Round", "2021-06-07", "rounds"),
        ("odds", "Court", "Clay", "Indoor or Outdoor"),
        ("odds", "PSW", "0.55", "numbers from 1.0001"),
        ("football-data", "HomeTeam", "2", "names"),
        ("football-data", "FTHG", "1.85", "whole numbers"),
        ("football-data", "Time", "Ashby", "times of day"),
        ("football-data", "PSH", "6/4", "numbers"),
        ("nhl", "Close", "1.85", "American odds"),
        ("plain", "odds_home", "+150", "decimal odds"),
        ("plain", "home_goals", "two", "whole numbers"),
        ("plain", "date", "Ashby", "dates"),
    ],
)
def test_a_column_of_the_wrong_kind_is_refused_even_with_one_sound_cell(tmp_path, layout, column, cell, wanted):
    header, *rows = csv.reader(io.StringIO(WRITERS[layout](tmp_path / "file.csv").read_text()))
    for row in rows[:-1]:
        row[header.index(column)] = cell
    csv.writer(text := io.StringIO()).writerows([header, *rows])
    with pytest.raises(UserError, match=f"(?i)line [23]: column {column} should hold {wanted}.*, not '.*{cell[1:]}'"):
        read("2016.csv", text.getvalue().encode())


@pytest.mark.parametrize("name", ["saved 2026-01-04.csv", "04.01.2026", "export_2024_05"])
def test_the_day_of_a_download_is_not_taken_for_the_season(tmp_path, name):
    data = WRITERS["nhl"](tmp_path / "file").read_bytes()
    with pytest.raises(UserError, match="Name it after its season"):
        read(name, data)
    assert set(read(f"{name} nhl 2016-17", data)["day"].dt.year) == {2016}


@pytest.mark.parametrize(("name", "league"), [("download", "en.1"), ("new.2.json", "en.1"), ("ru.1.json", "ru.1")])
def test_a_renamed_openfootball_file_keeps_its_league(tmp_path, name, league):
    data = teams.openfootball(tmp_path / "file", GAMES, "Premier League 2020/21").read_bytes()
    assert set(read(name, data)["league"]) == {league}


@pytest.mark.parametrize("dated", [True, False])
def test_a_file_with_no_header_may_have_empty_columns_and_a_note(tmp_path, dated):
    data = teams.thesis(tmp_path / "file", GAMES, dated=dated).read_bytes()
    untidy = data.replace(b"\r\n", b",,\r\n") + b"From the thesis\r\n"
    assert read("file", untidy).equals(read("file", data))


def test_a_tournament_with_no_date_costs_only_its_own_rows(tmp_path):
    text = WRITERS["odds"](tmp_path / "file.csv").read_text()
    header, first, *_ = csv.reader(io.StringIO(text))
    undated = dict(zip(header, first, strict=True)) | {"Date": "", "Location": "Elsewhere", "Round": "1st Round"}
    assert len(read("file", (text + ",".join(undated.values())).encode())) == 7
