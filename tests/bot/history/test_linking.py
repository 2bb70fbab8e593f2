from dataclasses import replace
from datetime import timedelta
from math import isnan

import pytest

from bot.history import store
from bot.history.importer import import_paths
from tests.bot.history.files import MONDAY, PLAYERS, Match, knockout, write_odds, write_results

LATER = MONDAY + timedelta(weeks=10)


@pytest.fixture
def linked(imported, tmp_path):
    def run(results, odds):
        return imported([write_results(tmp_path / "r.csv", results), write_odds(tmp_path / "o.csv", odds)])

    return run


def pinnacle(history):
    """Each priced match's players, with their odds."""
    rows = history.matches.merge(history.prices.query("book == 'pinnacle'"))
    return [{row.a: row.odds_a, row.b: row.odds_b} for row in rows.itertuples()]


def test_odds_stay_with_their_players_when_the_sources_disagree(linked):
    match = Match("Zed Zulu", "Abe Alpha", odds=(1.234, 4.56))
    for told in (match, match.reversed()):
        history = linked([match], [told])
        assert pinnacle(history) == [{"zed-zulu": 1.234, "abe-alpha": 4.56}]
        assert list(history.matches["result"]) == ["b"]


@pytest.mark.parametrize("cell", [0, "1.00", "5..5", 42586])
def test_a_bad_price_is_dropped_and_counted(linked, imported, cell):
    match = Match("Abe Alpha", "Ben Bravo", odds=("2,25", cell))
    [odds] = pinnacle(linked([match], [match]))
    assert odds["abe-alpha"] == 2.25
    assert isnan(odds["ben-bravo"])
    assert imported.report.files.counts["Odds dropped, rows kept: impossible"] == 2


def test_a_changed_surname_is_learnt_from_opponents_and_scores(linked):
    walkover = Match("Abe Alpha", "Ben Bravo", start=LATER, score="W/O", tournament="Nextville")
    renamed = [*knockout(["Abe Maiden", *PLAYERS[1:]]), replace(walkover, winner="Abe Maiden")]
    history = linked([*knockout(), walkover], renamed)
    assert len(pinnacle(history)) == len(history.matches) == 8
    assert list(history.competitors["name"]) == PLAYERS


def test_odds_on_another_player_are_not_linked(linked):
    *earlier, final = knockout()
    history = linked(knockout(), [*earlier, replace(final, loser="Gus Golf")])
    assert (len(pinnacle(history)), len(history.matches)) == (6, 7)


def test_sisters_are_told_apart_by_their_opponents(linked):
    matches = [Match("Kara Twin", "Abe Alpha", odds=(1.1, 7)), Match("Kris Twin", "Ben Bravo", odds=(3, 1.4))]
    assert pinnacle(linked(matches, matches)) == [
        {"kara-twin": 1.1, "abe-alpha": 7},
        {"kris-twin": 3, "ben-bravo": 1.4},
    ]


def test_a_rematch_in_a_week_without_results_is_a_match_of_its_own(linked):
    final = knockout()[-1]
    rematch = replace(final, round="R32", day=1, score="7-5 7-5", start=MONDAY + timedelta(7), tournament="Nextville")
    history = linked(knockout(), [rematch])
    assert list(history.matches["close"].notna()) == [False] * 7 + [True]
    assert len(history.competitors) == 8


def test_odds_carry_on_where_results_stop(linked):
    history = linked(knockout()[:5], knockout())
    assert len(pinnacle(history)) == len(history.matches) == 7


def test_a_date_in_the_wrong_year_is_replaced_by_an_estimate(linked):
    *earlier, final = knockout()
    history = linked(knockout(), [*earlier, replace(final, day=371)])
    assert len(pinnacle(history)) == 7
    assert history.matches["day"].max().date() == MONDAY + timedelta(6)


def test_odds_alone_make_a_history(imported, tmp_path):
    spellings = ["Del Test J.M.", "Del Test J. M.", "Twin Ka.", "Twin Kr.", "Twin K."]
    matches = [Match(name, "Abe Alpha", start=MONDAY + timedelta(21 * n)) for n, name in enumerate(spellings)]
    history = imported(write_odds(tmp_path / "o.xlsx", matches, "WTA"), sport="wta")
    assert list(history.competitors["name"]) == ["Alpha A.", "Del Test J.M.", "Twin Ka.", "Twin Kr."]
    assert imported.report.sports["wta"].held == {"Twin K.": ["Twin Ka.", "Twin Kr."]}


def test_a_newcomer_is_not_taken_for_a_long_gone_namesake(linked):
    old = Match("Abe Alpha", "Ben Bravo", level="C")
    history = linked([old], [Match("Al Alpha", "Cal Charlie", start=MONDAY + timedelta(weeks=400))])
    assert history.matches["a"].nunique() == 2


def seasons(players, *years):
    return [match for year in years for match in knockout(players, start=MONDAY + timedelta(weeks=52 * year))]


def test_careers_run_from_odds_through_results_to_odds_again(linked):
    history = linked(seasons(PLAYERS, 1), seasons(["Abe Maiden", *PLAYERS[1:]], 0, 1, 2))
    assert list(history.competitors["name"]) == PLAYERS
    assert len(pinnacle(history)) == len(history.matches) == 21


def test_careers_run_from_odds_to_results_that_have_none(linked):
    assert list(linked(seasons(PLAYERS, 1), seasons(PLAYERS, 0)).competitors["name"]) == PLAYERS


@pytest.mark.parametrize(
    "later",
    [
        [Match("Al Alpha", "Cal Charlie", start=LATER, level="C", cells={"winner_rank": 900})],
        [Match("Al Alpha", "Cal Charlie", start=LATER), Match("Abe Alpha", "Dan Delta", start=LATER)],
        [Match("Al Alpha", "Cal Charlie", start=MONDAY + timedelta(weeks=400))],
    ],
    ids=["far from the tour", "one of two", "years later"],
)
def test_a_doubtful_namesake_does_not_inherit_a_career(linked, later):
    assert linked(later, [Match("Abe Alpha", "Ben Bravo")]).matches["a"].iloc[0] == "a-alpha"


def test_a_player_who_reaches_the_tour_takes_over_the_spelling_but_not_the_past(linked):
    minor = Match("Abe Alpha", "Cal Charlie", start=LATER, level="C", cells={"winner_rank": 900})
    first = Match("Abe Alpha", "Ben Bravo", tournament="Nextville")
    history = linked([minor, *seasons(PLAYERS, 1)], [first, *seasons(PLAYERS, 2)])
    assert list(history.matches["a"].iloc[[0, -1]]) == ["a-alpha", "abe-alpha"]
    assert len(history.matches) == 16


@pytest.mark.parametrize(("age", "player"), [(17, "abe-alpha"), (31, "a-alpha")])
def test_a_junior_of_the_last_results_is_found_in_odds_years_later(linked, age, player):
    minor = [Match("Abe Alpha", other, level="C", cells={"winner_age": age}) for other in PLAYERS[1:3]]
    history = linked(minor, [Match("Abe Alpha", "Zed Zulu", start=MONDAY + timedelta(weeks=7 * 52))])
    assert history.matches["a"].iloc[-1] == player


def test_real_files_link(real_data, home):
    files = [path for path in (real_data / "tennis").rglob("*201[5-8].*") if "qual" not in path.name]
    report = import_paths(home, files)
    for sport, least in (("atp", 0.995), ("wta", 0.985)):
        [count] = [n for what, n in report.sports[sport].counts.items() if what.startswith("Odds rows linked to")]
        assert count >= least * report.files.counts[f"Rows read: {sport} odds"]
    history = store.load(home, "wta")
    matches = history.matches.merge(history.prices.query("book == 'pinnacle'").dropna(subset=["odds_a", "odds_b"]))
    assert (matches["headline"] & (matches["status"] == "completed")).sum() >= 9_200
    assert 0.63 < ((matches["odds_a"] < matches["odds_b"]) == (matches["result"] == "a")).mean() < 0.72
