from datetime import date

import pandas as pd
import pytest

from tests.bot.history.teams.files import FAIR, Game, football_data, nhl_workbook, plain, season, write


def moments(history):
    return [f"{history.matches[name][0]:%m-%d %H:%M}" for name in ("opens_at", "starts_at", "known_at")]


@pytest.mark.parametrize(
    ("day", "more", "expected"),
    [
        ("2021-07-10", FAIR | {"Time": "20:00"}, ["07-09 13:00", "07-10 19:00", "07-10 22:59"]),  # summer time
        ("2021-01-11", FAIR | {"Time": "20:00"}, ["01-08 14:00", "01-11 20:00", "01-11 23:59"]),  # Monday
        ("2021-01-14", FAIR | {"Time": "7:45 PM"}, ["01-12 14:00", "01-14 19:45", "01-14 23:59"]),  # Thursday
        ("2021-01-01", FAIR | {"Time": "12:30"}, ["01-01 11:30", "01-01 12:30", "01-01 23:59"]),  # Friday lunchtime
        ("2021-03-28", FAIR, ["03-26 14:00", "03-28 14:00", "03-28 22:59"]),  # no time, and the clocks change
        ("2021-01-09", {"Time": "23:30"}, ["01-09 00:00", "01-09 23:30", "01-10 02:30"]),  # unpriced, and late
    ],
)
def test_when_a_soccer_match_is_priced_starts_and_is_known(soccer, tmp_path, day, more, expected):
    game = Game(date.fromisoformat(day), "Ashby", "Brimley", (1, 0))
    history = soccer(football_data(tmp_path / "a.csv", [game], **more))
    assert moments(history) == expected
    assert (history.prices["at"] == history.matches["opens_at"][0]).all()


def test_a_closing_price_is_never_offered_before_the_start(soccer, tmp_path):
    row = {"Country": "Denmark", "League": "Superliga", "Season": "2020/2021", "Date": "09/01/2021", "Time": "00:30"}
    row |= {"Home": "Aars", "Away": "Bov", "HG": 1, "AG": 0, "Res": "H", "PSCH": 2, "PSCD": 3.9, "PSCA": 3.9}
    history = soccer(write(tmp_path / "a.csv", [row]))
    assert moments(history) == ["01-08 23:30", "01-09 00:30", "01-09 23:59"]
    assert history.prices["at"].tolist() == history.matches["starts_at"].tolist()
    assert history.matches.loc[0, "league"] == "DNK1"
    assert history.matches[["opening_a", "odds_a"]].isna().all(axis=None)


def test_a_hockey_line_opens_at_noon_on_the_day_before(hockey, tmp_path):
    game = ("115", "Boston,1,0,1,2,150,140", "Ottawa,0,0,0,0,-170,-160")
    assert moments(hockey(nhl_workbook(tmp_path / "2021.csv", game))) == ["01-14 17:00", "01-16 00:00", "01-16 04:59"]


def test_a_users_own_odds_appear_only_on_the_day(soccer, tmp_path):
    games = [Game(date(2021, 1, 11), "Ashby", "Brimley", (1, 0))]
    own = plain(tmp_path / "own.csv", games, "E0", odds_home=2, odds_draw=3.5, odds_away=4)
    prices = soccer([own, football_data(tmp_path / "a.csv", games, **FAIR)]).prices
    assert dict(zip(prices["book"], prices["at"].dt.day, strict=True)) == {"pinnacle": 8, "book": 11}


def test_row_order_and_results_change_nothing_that_is_known_before_play(soccer, tmp_path):
    games = season()
    others = [game._replace(goals=game.goals[::-1]) for game in reversed(games)]
    first, second = (soccer(football_data(tmp_path / "a.csv", rows, **FAIR)) for rows in (games, others))
    before_play = first.matches.filter(regex="match_id|_at$|^[ab]$|rest|travelled").columns
    pd.testing.assert_frame_equal(first.matches[before_play], second.matches[before_play])
    pd.testing.assert_frame_equal(first.prices, second.prices)
    assert not first.matches["result"].equals(second.matches["result"])
