import csv
import json
import os
import subprocess
from dataclasses import replace
from math import log

import pandas as pd
import pytest

from bot.forecasting.directory import Directory
from models.errors import UserError
from tests.builders import shelve
from tests.commands import FAIRLINE

NAMES = {"sim-0": "Abe Alpha", "sim-1": "Ann Bravo", "sim-2": "Amy Bravo", "sim-3": "=Cal [red]Charlie"}
SEASON = ("--from", "2022-01-01", "--to", "2022-12-31")


@pytest.fixture(scope="module")
def trained(tmp_path_factory, tour):
    names = pd.DataFrame({"name": tour.competitors["name"].to_dict() | NAMES})
    home = shelve(tmp_path_factory.mktemp("trained"), replace(tour, competitors=names))
    subprocess.run([FAIRLINE, "train", "--sport", "atp", "--until", "2021-12-31"], env=at_home(home), check=True)
    return home


def at_home(home):
    return os.environ | {"FAIRLINE_HOME": str(home)}


@pytest.fixture(scope="module")
def fairline(trained):
    def run(command, *arguments, ok=True, home=trained):
        line = [FAIRLINE, command, "--sport", "atp", *map(str, arguments)]
        done = subprocess.run(line, env=at_home(home), capture_output=True, text=True)
        assert (done.returncode == 0) == ok, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def predict(fairline, *arguments):
    return json.loads(fairline("predict", *arguments, "--date", "2022-12-01", "--json").stdout)


def test_predict_gives_figures_that_agree_with_each_other(fairline):
    match = predict(fairline, "alpha", "Bravo, Ann", "--best-of", 5)
    assert (match["a"], match["b"], match["doubt"]) == ("Abe Alpha", "Ann Bravo", "")
    assert list(match["set_scores"]) == ["3-0", "3-1", "3-2", "2-3", "1-3", "0-3"]
    assert sum(list(match["set_scores"].values())[:3]) == pytest.approx(match["p_a"], abs=1e-5)
    assert sum(match["total_games"].values()) == pytest.approx(1)
    assert sum(match["drivers"].values()) == pytest.approx(log(match["p_a"] / match["p_b"]))
    assert predict(fairline, "ANN BRAVO", "A. Alpha", "--best-of", 5)["p_b"] == match["p_a"]


def test_predict_prices_a_match_in_play(fairline):
    serving, receiving = (
        predict(fairline, "alpha", "ann bravo", "--score", "6-4 5-5 40-0", "--server", who) for who in ("alpha", "B")
    )
    assert serving["p_a"] > serving["p_a_before_play"] < receiving["p_a"] != serving["p_a"]
    assert set(serving["set_scores"]) == {"2-0", "2-1", "1-2"}


def test_predict_shows_names_as_text_and_says_when_history_is_stale(fairline):
    done = fairline("predict", "alpha", "=Cal [red]Charlie", "--date", "2024-06-01")
    assert "Abe Alpha v =Cal [red]Charlie, hard, best of 3" in done.stdout
    assert "stale" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("predict", "alpha", "Bravo A."), "could be A"),
        (("predict", "alpha", "Ann Brvao"), "Did you mean Ann Bravo"),
        (("predict", "alpha", "Abe Alpha"), "Both names mean Abe Alpha"),
        (("predict", "alpha"), "Give two names"),
        (("predict", "alpha", "ann bravo", "--surface", "ice"), "not a surface"),
        (("predict", "alpha", "ann bravo", "--best-of", 4), "best of 3 or 5"),
        (("predict", "alpha", "ann bravo", "--score", "9-2"), "9-2"),
        (("predict", "--fixtures", "absent.csv"), "No such file"),
        (("evaluate", *SEASON, "--models", "oracle"), "no model 'oracle'"),
        (("evaluate", *SEASON, "--league", "NHL"), "no league 'NHL'"),
        (("evaluate", *SEASON, "--csv", "absent/out.csv"), "folder does not exist"),
        (("evaluate", "--from", "2030-01-01", "--to", "2030-02-01"), "They run from 2020-01-07"),
        (("evaluate", "--from", "01/02/2022", "--to", "2022-03-01"), "not a date"),
        (("train", "--until", "2020-02-01"), "too little"),
        (("train", "--sport", "chess"), "no sport 'chess'"),
        (("ratings", "--date", "2001-01-01"), "no match in the year"),
    ],
)
def test_a_mistake_gets_one_clear_message(fairline, arguments, message):
    done = fairline(*arguments, ok=False)
    assert message in done.stderr
    assert not done.stdout


def test_predict_says_what_to_do_first(fairline, home, tour):
    assert "fairline import" in fairline("predict", "a", "b", home=home, ok=False).stderr
    assert "fairline train --sport atp" in fairline("predict", "a", "b", home=shelve(home, tour), ok=False).stderr


def test_only_fame_settles_a_shared_surname_and_only_for_a_person(home):
    directory = Directory(home, NAMES, {"sim-1": 500, "sim-2": 3})
    assert directory.find("bravo", by_fame=True) == "sim-1"
    with pytest.raises(UserError, match="could be Ann Bravo or Amy Bravo"):
        directory.find("bravo")
    with pytest.raises(UserError, match="could be"):
        Directory(home, NAMES, {"sim-1": 500, "sim-2": 60}).find("bravo", by_fame=True)


def test_a_fixtures_file_echoes_names_and_skips_unknown_ones(fairline, tmp_path):
    fixtures, out = tmp_path / "fixtures.csv", tmp_path / "out.csv"
    fixtures.write_text(
        "This week\n\nDate;League;A;B;Surface;Best_Of\n"
        "25.11.2022;ATP;ann bravo;Alpha A.;Clay;3,0\n"
        "25.11.2022;ATP;Nobody Known;Alpha A.;;\n"
        "20.11.2022;ATP;=Cal [red]Charlie;Amy Bravo;;5\n",
        encoding="utf-8-sig",
    )
    done = fairline("predict", "--fixtures", fixtures, "--csv", out)
    assert "line 5: Nobody called 'Nobody Known'" in done.stderr
    first, second = rows(out)
    assert [first[name] for name in ("date", "a", "b", "result", "p_draw")] == [
        "2022-11-25",
        "ann bravo",
        "Alpha A.",
        "",
        "0",
    ]
    assert second["a"] == "'=Cal [red]Charlie"
    alone = fairline("predict", "ann bravo", "alpha", "--surface", "clay", "--date", "2022-11-25", "--json")
    assert float(first["p_a"]) == pytest.approx(json.loads(alone.stdout)["p_a"])


def test_a_past_fixture_does_not_see_its_own_result(fairline, home, tour, trained):
    final = tour.matches.iloc[-1]
    earlier = shelve(home, replace(tour, matches=tour.matches[:-1]))
    (earlier / "models").symlink_to(trained / "models")
    arguments = ("predict", final["a"], final["b"], "--date", final["day"].date(), "--json")
    with_it, without = (json.loads(fairline(*arguments, home=own).stdout)["p_a"] for own in (trained, earlier))
    assert with_it == pytest.approx(without)


def test_evaluate_agrees_with_its_own_file(fairline, tour, tmp_path):
    out, plot = tmp_path / "forecasts.csv", tmp_path / "quality.png"
    quality = json.loads(fairline("evaluate", *SEASON, "--csv", out, "--plot", plot, "--json").stdout)
    table = pd.read_csv(out)
    assert ",".join(table) == "date,league,a,b,result,model,p_a,p_draw,p_b,odds_a,odds_draw,odds_b"
    completed = ((tour.matches["day"] >= "2022") & (tour.matches["status"] == "completed")).sum()
    assert table["model"].value_counts().to_dict() == {"blend": completed, "ensemble": completed}
    own = table[table["model"] == "blend"]
    won, market = own["result"] == "a", own["odds_b"] / (own["odds_a"] + own["odds_b"])
    gaps = (market.where(won, 1 - market) / own["p_a"].where(won, own["p_b"])).map(log)
    assert quality["overall"]["blend"]["gap"] == pytest.approx(gaps.mean())
    assert quality["overall"]["blend"]["gap_margin"] == pytest.approx(1.96 * gaps.sem())
    assert set(quality["breakdowns"]["surface"]) == {"clay", "grass", "hard"}
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert f"{gaps.mean():+.4f} ± " in fairline("evaluate", *SEASON).stdout


def test_ratings_rank_the_winners_high_and_trace_a_career(fairline, tour):
    table = json.loads(fairline("ratings", "--date", "2021-12-31", "--top", 96, "--json").stdout)
    year = tour.matches[tour.matches["day"].dt.year == 2021]
    wins = year["a"].where(year["result"] == "a", year["b"]).map(tour.competitors["name"]).value_counts()
    best, worst = ([wins.get(row["player"], 0) for row in part] for part in (table[:10], table[-10:]))
    assert sum(best) > 4 * sum(worst)

    career = json.loads(fairline("ratings", "alpha", "--top", 1000, "--json").stdout)
    assert len(career) == (tour.matches[["a", "b"]] == "sim-0").sum().sum()
    assert career[0]["rating"]["deviation"] > 2 * career[-1]["rating"]["deviation"]
    assert "Abe Alpha, going into each match" in fairline("ratings", "alpha", "--surface", "clay").stdout
