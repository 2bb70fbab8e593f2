import json
from datetime import date

import pandas as pd
import pytest

from bot.forecasting.fixtures_file import forecast_file
from bot.forecasting.predictor import Predictor
from models.teams.events import REGULATION
from tests.commands import fairline

SOCCER = ("--sport", "soccer")
SEASON = ("--from", "2021-07-01", "--to", "2022-06-30")


@pytest.fixture(scope="module")
def trained(leagues_home):
    fairline(leagues_home, "train", *SOCCER)
    return leagues_home


def test_predict_prices_three_outcomes_and_home_is_worth_something(trained):
    line = ("predict", "ashby fc", "Corley", *SOCCER, "--date", "2022-05-01", "--json")
    home, neutral = (json.loads(fairline(trained, *line, *more).stdout) for more in ((), ["--neutral"]))
    chances = home["markets"]["90 minutes"]
    assert (home["a"], home["league"], sum(chances.values())) == ("Ashby", "E0", pytest.approx(1))
    assert chances["a"] > neutral["markets"]["90 minutes"]["a"] + 0.03 > chances["b"]
    assert home["goals"] == pytest.approx(2.8, abs=0.5)


def test_a_fixtures_file_skips_unknown_teams_and_says_who_was_promoted(trained, tmp_path):
    fixtures, out = tmp_path / "fixtures.csv", tmp_path / "out.csv"
    rows = ("E0,Frowick,Ashby", "E0,Nowhere,Ashby", ",Ashby,Frowick")
    fixtures.write_text("\n".join(["date,league,a,b", *(f"2022-08-20,{row}" for row in rows)]))
    assert "line 3" in fairline(trained, "predict", *SOCCER, "--fixtures", fixtures, "--csv", out).stderr
    table = pd.read_csv(out)
    assert table[["league", "a"]].to_numpy().tolist() == [["E0", "Frowick"], ["E0", "Ashby"]]
    assert table["p_b"][0] > 0.5 < table["p_a"][1]


def test_ratings_rank_a_league_and_follow_a_team(trained):
    (table,) = json.loads(fairline(trained, "ratings", *SOCCER, "--league", "e1", "--json").stdout).values()
    strengths = [row["rating"]["strength"] for row in table]
    assert (len(table), sum(strengths)) == (12, pytest.approx(0, abs=0.01))
    assert strengths == sorted(strengths, reverse=True)
    outings = json.loads(fairline(trained, "ratings", table[0]["team"], *SOCCER, "--top", 3, "--json").stdout)
    assert (len(outings), outings[-1]["rating"]["strength"]) == (3, pytest.approx(strengths[0], abs=0.03))


def test_the_backtest_stakes_on_the_blend_that_evaluate_scores_and_beats_the_close(trained, tmp_path):
    said = fairline(trained, "evaluate", *SOCCER, *SEASON, "--csv", tmp_path / "all.csv").stdout
    assert all(words in said for words in ("By league", "2021/22", "RPS"))
    summary = fairline(trained, "backtest", *SOCCER, *SEASON, "--csv", tmp_path / "bets.csv", "--json").stdout
    bets = pd.read_csv(tmp_path / "bets.csv")
    both = bets.merge(pd.read_csv(tmp_path / "all.csv").query("model == 'blend'"), on=["date", "a", "b"])
    assert len(both) == len(bets) > 50
    assert both["p"].tolist() == pytest.approx([row[f"p_{row['selection']}"] for _, row in both.iterrows()], abs=1e-5)
    assert json.loads(summary)
    assert (bets["odds"] * bets["close_p"]).mean() > 1.02


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("predict", "Ashby", "Corley", "--surface", "clay"), "--surface does not apply to soccer"),
        (("predict", "Ashby", "Corley", "--date", "2001-01-01"), "The history begins on 2017-08-26"),
        (("ratings", "--league", "Z9"), "It has: E0, E1"),
        (("evaluate", *SEASON, "--market", "regulation"), "Choose from: 90 minutes"),
    ],
)
def test_a_mistake_gets_one_clear_message(trained, arguments, message):
    assert message in fairline(trained, *arguments, *SOCCER, ok=False).stderr


def test_a_hockey_file_knows_who_plays_two_nights_running(leagues_home, tmp_path):
    fairline(leagues_home, "train", "--sport", "hockey")
    games, predictor = tmp_path / "games.csv", Predictor(leagues_home, "hockey")
    games.write_text("Date,HomeTeam,AwayTeam,rest_a\n05/06/2022,Corby,Dunby,n/a\nTwo games")
    assert [row["date"] for row in forecast_file(predictor, games, REGULATION, print)] == [date(2022, 6, 5)]
    games.write_text("Date,HomeTeam,AwayTeam\n2022-05-20,Corby,Dunby\n2022-05-19,Ashby,Corby")
    rows = forecast_file(predictor, games, REGULATION, print)
    assert [(row["a"], row["p_draw"] > 0.1) for row in rows] == [("Corby", True), ("Ashby", True)]
    billing = predictor.fixture("Corby", "Dunby", date(2022, 5, 20), {}).billing
    assert (billing.rest, billing.travelled[0]) == ((1, 57), 1)  # the last round was on 24 March
    assert predictor.fixture("Corby", "Dunby", date(2021, 10, 6), {}).billing.rest == (1, 1)
