from datetime import date, timedelta

import pandas as pd
import pytest

from bot.history import store
from bot.history.importer import import_paths
from bot.history.teams.names import TeamNames
from tests.bot.history.teams.files import (
    FAIR,
    TOWNS,
    Game,
    challenge_rows,
    football_data,
    openfootball,
    plain,
    respelt,
    season,
    thesis,
    write,
)

# Nothing in the words links these to the towns.
NICKNAMES = dict(zip(TOWNS, ("Robins", "Millers", "Saints", "Foxes", "Quakers", "Tigers"), strict=True))
SATURDAY = date(2021, 3, 20)


def test_sources_that_spell_every_team_differently_give_one_row_a_match_in_any_order(soccer, tmp_path):
    earlier, games = season(2019), season(2020)
    abroad = [game._replace(day=game.day - timedelta(1)) for game in earlier + games]
    files = [
        football_data(tmp_path / "a.csv", games, **FAIR),
        write(tmp_path / "b.csv", challenge_rows(respelt(abroad, NICKNAMES))),
        openfootball(tmp_path / "c.json", respelt(games, {town: f"{town} Town FC" for town in TOWNS})),
        thesis(tmp_path / "d.csv", respelt(games, {town: town[::-1] for town in TOWNS}), "ENG1", dated=False),
    ]
    history, reversed_history = soccer(files), soccer(files[::-1])
    assert history.competitors["name"].tolist() == list(TOWNS)
    assert history.matches.groupby(["league", "division", "sources"]).size().to_dict() == {
        ("E0", "ENG1", "football-data openfootball challenge thesis"): len(games),
        ("ENG1", "ENG1", "challenge"): len(earlier),
    }
    assert set(history.matches["day"][len(earlier) :].dt.date) == {game.day for game in games}
    pd.testing.assert_frame_equal(history.matches, reversed_history.matches)


def test_ids_outlast_the_arrival_of_a_better_source(soccer, tmp_path):
    games = season()
    weak = write(tmp_path / "b.csv", challenge_rows(respelt(games, NICKNAMES)))
    better = football_data(tmp_path / "a.csv", [game._replace(day=game.day + timedelta(1)) for game in games], **FAIR)
    before, after = soccer(weak), soccer(weak, better)
    pd.testing.assert_frame_equal(before.matches[["match_id", "a", "b"]], after.matches[["match_id", "a", "b"]])
    assert after.competitors.loc["eng-robins", "name"] == "Ashby"
    assert set(after.prices["match_id"]) == set(after.matches["match_id"])


def test_a_weak_source_that_confuses_two_clubs_neither_joins_them_nor_repeats_their_matches(soccer, tmp_path):
    games = season(2019) + respelt(season(2020), {"Corfe": "Academy Corfe"})
    confused = write(tmp_path / "b.csv", challenge_rows(season(2019) + season(2020)))
    history = soccer([football_data(tmp_path / "a.csv", games), confused])
    assert (len(history.matches), len(history.competitors)) == (len(games), 7)


@pytest.mark.parametrize(
    ("old", "new", "div", "teams"),
    [
        ("Ashby", "Ashby", "E1", 6),  # relegated
        ("Ashby", "Ashby", "SP1", 12),  # another country
        ("Ashby Rvs", "Ashby Rovers", "E0", 6),
        ("Ashby", "Ashby Vale", "E0", 6),
        ("Ashby", "Ashby United", "E0", 7),  # as likely the town's other club
        ("Ashby", "Ashby B", "E0", 7),
    ],
)
def test_who_is_the_same_team_next_season(soccer, tmp_path, old, new, div, teams):
    spring = [game._replace(day=game.day + timedelta(weeks=20)) for game in respelt(season(2019), {"Ashby": old})]
    autumn = respelt(season(2020), {"Ashby": new})
    names = soccer([football_data(tmp_path / "a.csv", spring), football_data(tmp_path / "b.csv", autumn, div)])
    assert names.competitors["name"].nunique() == teams


def test_an_alias_follows_a_club_that_moves_and_keeps_its_match_ids(home, tmp_path):
    path = football_data(tmp_path / "a.csv", season(2019) + respelt(season(2020), {"Ashby": "Newtown Dons"}))
    import_paths(home, [path])
    before = store.load(home, "soccer")
    (home / "aliases.csv").write_text("alias,name\nAshby,Newtown Dons\n")
    import_paths(home, [path])
    after = store.load(home, "soccer")
    assert sorted(after.competitors["name"]) == [*TOWNS[1:], "Newtown Dons"]
    assert after.matches["match_id"].equals(before.matches["match_id"])


def test_franchises_move_and_the_first_jets_are_not_the_second(hockey, tmp_path):
    hosts = {1995: "Winnipeg Jets", 2009: "Atlanta", 2010: "Phoenix", 2015: "Winnipeg", 2016: "Arizonas", 2025: "Utah"}
    games = [Game(date(year, 1, 20), host, "Boston", (4, 1)) for year, host in hosts.items()]
    history = hockey(plain(tmp_path / "a.csv", games))
    jets, utah = "Winnipeg Jets", "Utah Mammoth"
    assert history.competitors["name"][history.matches["a"]].tolist() == [utah, jets, utah, jets, utah, utah]


def test_one_game_in_two_zones_is_one_and_consecutive_nights_are_two(hockey, tmp_path):
    def file(name, *days):
        return plain(tmp_path / name, [Game(day, "Chicago", "Dallas", (4, 1)) for day in days])

    chicago = file("a.csv", "2021-02-25 19:30-06:00", "2021-02-26 19:30-06:00")
    europe = thesis(tmp_path / "c.csv", [Game(date(2021, 2, day), "Chicago", "Dallas", (4, 1)) for day in (27,)], "NHL")
    starts = hockey([chicago, file("b.csv", "2021-02-26T01:30Z"), europe]).matches["starts_at"]
    assert starts.tolist() == [pd.Timestamp("2021-02-26T01:30Z"), pd.Timestamp("2021-02-27T01:30Z")]


def test_a_fixture_stays_apart_until_its_result_takes_its_id_and_its_odds(soccer, tmp_path):
    listed = [Game(SATURDAY, "Ashby FC", "Brimley"), Game(SATURDAY, "Corfe", "Dunmow")]
    fixtures = football_data(tmp_path / "fixtures.csv", listed, Time="15:00", **FAIR)
    before = soccer(fixtures)
    assert (len(before.matches), len(before.prices), len(before.fixtures), len(before.fixture_prices)) == (0, 0, 2, 2)
    played = [Game(SATURDAY + timedelta(1), "Ashby FC", "Brimley", (1, 0))]
    after = soccer(fixtures, football_data(tmp_path / "E0.csv", played, Time="12:00"))
    assert [*after.matches["match_id"], *after.fixtures["match_id"]] == before.fixtures["match_id"].tolist()
    assert after.matches.loc[0, ["starts_at", "odds_a"]].tolist() == [pd.Timestamp("2021-03-21T12:00Z"), 2.0]
    played.append(Game(SATURDAY + timedelta(7), "Dunmow", "Ashby FC", (0, 0)))
    later = soccer(fixtures, football_data(tmp_path / "E0.csv", played))
    assert later.fixtures.empty
    assert pd.isna(later.matches.loc[1, "rest_a"]), "a match that was called off tires nobody"


def test_two_legs_under_one_date_are_two_matches(soccer, tmp_path):
    legs = [Game(SATURDAY, "Ashby", "Brimley", (1, 0)), Game(SATURDAY, "Brimley", "Ashby", (2, 2))]
    assert len(soccer(write(tmp_path / "a.csv", challenge_rows(legs))).matches) == 2


def test_a_later_download_corrects_a_score_and_a_day(soccer, tmp_path):
    first, second = Game(SATURDAY, "Ashby", "Brimley", (1, 0)), Game(SATURDAY, "Corfe", "Dunmow", (2, 2))
    right = [first._replace(goals=(1, 1)), second._replace(day=SATURDAY + timedelta(1))]
    matches = soccer(
        football_data(tmp_path / "a.csv", [first, second]), football_data(tmp_path / "b.csv", right)
    ).matches
    assert list(zip(matches["result"], matches["day"].dt.day, strict=True)) == [("draw", 20), ("draw", 21)]


CLUBS = {
    "eng": "Man United, Man City, Leeds, Nott'm Forest, QPR, Everton, Tottenham, Newcastle, Sheffield United, "
    "Sheffield Weds, Wolves, Oxford|Oxford United",
    "chl": "Everton (CHL)|Everton",
    "ger": "Bayern Munich, Dortmund, M'gladbach, Ein Frankfurt, Schalke 04",
    "spa": "Real Madrid, Real Madrid B, Ath Madrid, Barcelona|FC Barcelona, Barcelona B",
    "ita": "Inter, Roma, Juventus, Juve Stabia",
    "ecu": "FC Barcelona (ECU)|FC Barcelona",
    "nhl": "Toronto Maple Leafs|Toronto, New York Rangers, New York Islanders",
}


@pytest.mark.parametrize(
    ("typed", "league", "meant"),
    [
        *((typed, "", ["Man United"]) for typed in ("Man Utd", "Manchester United FC", "MAN  UNITED", "Red Devils")),
        ("Leeds United", "", ["Leeds"]),
        ("Nottingham Forest", "", ["Nott'm Forest"]),
        ("Queens Park Rangers", "", ["QPR"]),
        ("Sheffield Wednesday", "", ["Sheffield Weds"]),
        ("Juve", "", ["Juventus"]),
        ("Spurs", "", ["Tottenham"]),
        *((typed, "", ["Bayern Munich"]) for typed in ("Bayern", "FC Bayern München")),
        ("Borussia Mönchengladbach", "", ["M'gladbach"]),
        ("Eintracht Frankfurt", "", ["Ein Frankfurt"]),
        ("Schalke", "", ["Schalke 04"]),
        ("Atlético de Madrid", "", ["Ath Madrid"]),
        ("FC Barcelona", "", ["Barcelona"]),
        ("Maple Leafs", "NHL", ["Toronto Maple Leafs"]),
        ("NY Rangers", "", ["New York Rangers"]),
        ("Everton", "", ["Everton"]),
        ("Everton", "CHL1", ["Everton (CHL)"]),
        ("Sheffield", "", ["Sheffield United", "Sheffield Weds"]),
        ("New York", "", ["New York Rangers", "New York Islanders"]),
        *(
            (typed, "", [])
            for typed in ("Newcastle Jets", "Inter Miami", "Romania", "Leeds U21", "Oxford City", "", "?")
        ),
        ("Leeds", "SP1", []),
    ],
)
def test_names_as_people_type_them(typed, league, meant):
    spellings = {f"{country}-{one}": one for country, clubs in CLUBS.items() for one in clubs.split(", ")}
    names = {team: spelt.split("|")[0] for team, spelt in spellings.items()}
    index = TeamNames(names, spellings, {"Red Devils": "Man Utd"})
    assert [names[team] for team in index.find(typed, league)] == meant
    assert names[index.suggest("Totenham")[0]] == "Tottenham"
