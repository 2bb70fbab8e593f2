import json
from datetime import date

import pandas as pd
import pytest

from models.errors import UserError
from models.sport import find_sport
from strategies.prices import power
from tests.bot.history.teams.files import (
    FAIR,
    Game,
    challenge_rows,
    football_data,
    nhl_workbook,
    plain,
    season,
    thesis,
    write,
)

GAME = Game(date(2021, 3, 20), "Ashby", "Brimley", (2, 1))
LATER = GAME._replace(day=date(2025, 9, 20))
SHOOTOUT = ("1230", "Boston,1,0,1,2,150,140", "NYRangers,0,2,0,3,-170,-160")


def priced(prefix, *odds):
    return dict(zip((f"{prefix}H", f"{prefix}D", f"{prefix}A"), odds, strict=True))


def books(history):
    closing = history.prices["at"] == history.matches["starts_at"][0]
    return sorted(history.prices["book"][~closing]), sorted(history.prices["book"][closing])


def test_each_prefix_is_its_own_book_and_no_best_or_average_price_is_one(soccer, tmp_path):
    prefixes = ("P", "PSC", "VC", "VCC", "BF", "BFD", "BFE", "CL", "CLC", "Max", "MaxC", "Avg", "AvgC", "BbMx", "BbAv")
    columns = {column: odds for prefix in prefixes for column, odds in priced(prefix, 2.0, 3.9, 3.9).items()}
    early, closing = books(soccer(football_data(tmp_path / "a.csv", [GAME], **columns)))
    assert early == ["betfair", "betfairsportsbook", "betfred", "betvictor", "coral", "pinnacle"]
    assert closing == ["betvictor", "coral", "pinnacle"]


@pytest.mark.parametrize("first", range(4))
def test_the_close_is_the_best_later_price_that_there_is(soccer, tmp_path, first):
    choices = [("PSC", 1.5, 4.4, 7), ("AvgC", 1.7, 3.9, 5), ("PS", 2.0, 3.6, 4), ("B365", 2.5, 3.2, 3)][first:]
    columns = {column: odds for choice in choices for column, odds in priced(*choice).items()}
    match = soccer(football_data(tmp_path / "a.csv", [GAME], **columns)).matches.iloc[0]
    fair = power(dict(zip(("a", "draw", "b"), choices[0][1:], strict=True)))
    assert (match["close_a"], match["close_b"]) == pytest.approx((fair["a"], fair["b"]))
    assert match["close_is_sharp"] == (first == 0)


def test_totals_and_handicaps_come_from_the_latest_price_with_its_own_line(soccer, tmp_path):
    early = {"P>2.5": 1.5, "P<2.5": 2.7, "AHh": -0.5, "PAHH": 1.5, "PAHA": 2.7}
    late = {"AvgC>2.5": 1.9, "AvgC<2.5": 1.9, "AHCh": -0.75, "PCAHH": 1.95, "PCAHA": 1.95}
    match = soccer(football_data(tmp_path / "a.csv", [GAME], **early, **late)).matches.iloc[0]
    assert match[["goal_line", "over", "handicap", "cover"]].tolist() == pytest.approx([2.5, 0.5, -0.75, 0.5])


@pytest.mark.parametrize("exchange", [(1.2, 1.5, 1.8), (2.9, 3.6, 2.6), (2.4, 4.2, 4.4)])
def test_stale_and_implausible_prices_are_not_on_offer(soccer, tmp_path, exchange):
    columns = FAIR | priced("PSC", 1.5, 4.4, 7) | priced("B365", 1.9, 3.7, 3.7) | priced("BFE", *exchange)
    history = soccer(football_data(tmp_path / "a.csv", [LATER], **columns, **priced("BFEC", 2, 4, 4)))
    assert books(history) == (["bet365"], ["betfair"])
    assert history.matches.loc[0, ["odds_a", "close_a", "close_b"]].tolist() == pytest.approx([2.0, 0.5, 0.25])


def test_old_files_keep_their_ragged_rows_and_lose_only_their_bad_cells(soccer, imported, tmp_path):
    lines = (
        "Div,Date,HT,AT,FTHG,FTAG,HTHG,HTAG,HS,AS,B365H,B365D,B365A",
        "G1,01/02/04,Aris Café,Volos,1,0,3,0,9,4,0,3,4,,",
    )
    (tmp_path / "a.csv").write_bytes("\n".join([*lines, "G1,02/02/04,Volos,Patra,2,2", ",,,,,"]).encode("cp1252"))
    history = soccer(tmp_path / "a.csv")
    assert history.matches["day"].tolist() == [pd.Timestamp("2004-02-01"), pd.Timestamp("2004-02-02")]
    assert history.matches.loc[0, ["division", "goals_a", "shots_a", "result"]].tolist() == ["GRE1", 1, 9, "a"]
    assert history.matches["half_time_a"].isna().all()
    assert history.prices.empty
    assert imported.report.files.counts["Odds dropped, rows kept: impossible"] == 1


def test_results_that_have_lost_a_score_column_are_not_taken_for_fixtures(soccer, tmp_path):
    with pytest.raises(UserError, match="no column ftag"):
        soccer(football_data(tmp_path / "a.csv", [GAME._replace(goals=("", ""))], FTHG=1))


def test_a_shootout_is_a_regulation_draw_and_a_moneyline_win(hockey, tmp_path):
    january = ("102", "Ottawa,0,0,0,0,NL,NL", "Boston,1,1,1,3,NL,NL")
    history = hockey(nhl_workbook(tmp_path / "nhl odds 2016-17.csv", SHOOTOUT, january))
    first, second = find_sport("hockey").results(history.matches)
    assert (first.a, first.play.goals) == ("nhl-new-york-rangers", (2, 2))
    assert first.winners == {"moneyline": "a", "regulation": "draw"}
    assert (first.play.goal_line, first.play.over > 0.55) == (6, True)
    assert history.matches["day"].dt.date.tolist() == [date(2016, 12, 30), date(2017, 1, 2)]
    assert (second.billing.rest[0], second.billing.travelled[0]) == (3, 1)
    assert history.prices[["odds_a", "odds_b"]].to_numpy().ravel() == pytest.approx([1 + 100 / 170, 2.5, 1.625, 2.4])


def test_a_workbook_whose_year_cannot_be_told_is_refused(hockey, tmp_path):
    with pytest.raises(UserError, match="Name it after its season"):
        hockey(nhl_workbook(tmp_path / "download.csv", SHOOTOUT))


def test_a_missing_row_does_not_pair_the_wrong_teams(hockey, tmp_path):
    path = nhl_workbook(tmp_path / "2016-17.csv", ("1230", "Ottawa,0,0,0,0,NL,NL", "Dallas,1,1,1,3,NL,NL"), SHOOTOUT)
    lines = path.read_text().splitlines()
    path.write_text("\n".join(lines[:1] + lines[2:]))
    assert hockey(path).matches[["a", "b"]].to_numpy().tolist() == [["nhl-new-york-rangers", "nhl-boston-bruins"]]


def test_goals_of_minus_one_are_a_fixture_and_no_draw(soccer, tmp_path):
    rows = challenge_rows([GAME, Game(date(2021, 3, 27), "Brimley", "Ashby", (-1, -1))], "JPN2")
    pd.DataFrame(rows).to_parquet(tmp_path / "any")
    history = soccer(tmp_path / "any")
    assert history.matches[["league", "country", "tier", "result"]].to_numpy().tolist() == [["JPN2", "JPN", 2, "a"]]
    assert history.fixtures["a"].tolist() == ["jpn-brimley"]


def test_rows_whose_dates_are_lost_keep_their_order(soccer, tmp_path):
    games = season(2003) + season(2004)
    history = soccer(thesis(tmp_path / "a.csv", games, dated=False))
    names = history.competitors["name"]
    assert list(zip(names[history.matches["a"]], names[history.matches["b"]], strict=True)) == [g[1:3] for g in games]
    assert set(history.matches.groupby("day").size()) == {3}


@pytest.mark.parametrize(
    "facts",
    [
        {"team1": "Ashby", "team2": "Brimley", "score": {"ft": [1, 1], "ht": [0, 1], "et": [2, 1], "p": [5, 4]}},
        {"team1": "Ashby", "team2": "Brimley", "score": [1, 1]},
        {"team1": {"key": "ash", "name": "Ashby"}, "team2": {"name": "Brimley"}, "score1": 1, "score2": 1},
    ],
)
def test_openfootball_in_each_of_its_shapes(soccer, tmp_path, facts):
    awarded = {"date": "2021-03-21", "team1": "Corfe", "team2": "Frome", "score": {"ft": [3, 0]}, "status": "awarded"}
    text = json.dumps({"name": "Liga 2020/21", "rounds": [{"matches": [{"date": "2021-03-20"} | facts, awarded]}]})
    (tmp_path / "de.2.json").write_text(text)
    found = soccer(tmp_path / "de.2.json").matches[["league", "division", "a", "result"]]
    assert found.to_numpy().tolist() == [["de.2", "GER2", "ger-ashby", "draw"]]
    (tmp_path / "de.2.json").write_text(text[:-9])
    with pytest.raises(UserError, match="not sound openfootball JSON"):
        soccer(tmp_path / "de.2.json")


def test_a_plain_file_holds_any_league_and_keeps_two_and_three_way_prices_apart(hockey, tmp_path):
    game = {"date": "2021-03-20", "league": "Liiga", "sport": "Hockey", "country": "Finland", "home": "Aura"}
    game |= {"away": "Oulu", "home_goals": 2, "away_goals": 3, "overtime": "SO"}
    offers = [
        {"book": "Unibet", "odds_home": 1.8, "odds_away": 2},
        {"odds_home": 2.3, "odds_draw": 4, "odds_away": 2.7},
    ]
    history = hockey(write(tmp_path / "a.csv", [game | offer for offer in offers]))
    found = history.matches[["league", "division", "goals_a", "goals_b", "result"]]
    assert found.to_numpy().tolist() == [["Liiga", "FIN1", 2, 2, "b"]]
    assert history.prices[["book", "market"]].to_numpy().tolist() == [["book", "regulation"], ["unibet", "moneyline"]]


def test_a_one_goal_game_that_may_have_had_overtime_has_no_regulation_result(hockey, tmp_path):
    [result] = find_sport("hockey").results(hockey(plain(tmp_path / "a.csv", [GAME])).matches)
    assert result.winners == {"moneyline": "a"}


@pytest.mark.parametrize(("column", "message"), [("sport", "soccer or hockey"), ("overtime", "yes or no")])
def test_a_plain_cell_that_would_have_to_be_guessed_is_refused(hockey, tmp_path, column, message):
    with pytest.raises(UserError, match=f"line 2: {column} should be {message}"):
        hockey(plain(tmp_path / "a.csv", [GAME], **{column: "maybe"}))
