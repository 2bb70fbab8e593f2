import json
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from datetime import date

import msgspec
import numpy as np
import pytest
from msgspec import structs
from typer.testing import CliRunner

from bot.cli.app import app
from bot.forecasting.recipes import keep_recipe, recipe_path, sport_at_home
from bot.forecasting.tuning import tune
from bot.period import Period
from models.bag import BagSettings
from models.errors import UserError
from models.gnn import GnnSettings
from models.sport import find_sport
from models.tennis.recipe import BUILT_IN
from models.tennis.tuning import RatingSearch

PERIOD = Period(date(2021, 1, 1), date(2022, 6, 30))
COMMAND = ["tune", "--sport", "atp", "--from", "2021-01-01", "--to", "2022-06-30"]
SPOILT = structs.replace(
    BUILT_IN["atp"],
    ratings=tuple(
        structs.replace(own, scale=own.scale * 2, drift=own.drift * 4, form_spread=own.form_spread * 4)
        for own in BUILT_IN["atp"].ratings
    ),
    bag=BagSettings(nets=3, hidden=4, epochs=2),
    gnn=GnnSettings(layers=2, width=4, epochs=1),
)


def run(home, history, trials, what="ratings", period=PERIOD, step=lambda _: None):
    """Always from the spoilt recipe, whatever was adopted."""
    return tune(home, find_sport("atp", msgspec.json.encode(SPOILT)), history, period, what, trials, step)


def stored(home):
    (path,) = (home / "studies").iterdir()
    with closing(sqlite3.connect(path)) as notebook:
        return notebook.execute("SELECT recipe, loss FROM trials ORDER BY number").fetchall()


@pytest.fixture
def fairline(home, tour, monkeypatch):
    monkeypatch.setattr("bot.history.store.load", lambda *_: tour)
    keep_recipe(home, "atp", SPOILT)
    return lambda *words: CliRunner().invoke(app, words, catch_exceptions=False)


def test_it_repairs_a_spoilt_recipe_and_keeps_it_from_the_days_it_saw(home, tour):
    found = run(home, tour, 250)
    assert found.adopted
    assert found.held_out.gap + found.held_out.gap_margin < 0
    assert found.searched.last < found.held_out.first <= found.held_out.last <= PERIOD.last
    matches = Period(found.held_out.first, found.held_out.last).of(tour.matches.query("status == 'completed'"))
    unspoilt = RatingSearch(tour, SPOILT).losses(BUILT_IN["atp"], matches).mean()
    assert found.held_out.best - unspoilt < (found.held_out.current - unspoilt) / 4

    tuned = sport_at_home(home, "atp", date(2022, 7, 1)).recipe
    assert tuned.chosen_until == PERIOD.last
    assert tuned.ratings[0].price_noise == tuned.ratings[0].price_scale == 0
    assert tuned.ratings[0].debut_itf == SPOILT.ratings[0].debut_itf  # this tour has no such matches
    assert tuned.bag == SPOILT.bag
    assert sport_at_home(home, "atp", PERIOD.last).recipe == BUILT_IN["atp"]


@pytest.mark.parametrize("most_for_tpe", [0, 1000])
def test_an_interrupted_study_resumes_and_comes_out_the_same(home, tour, tmp_path, monkeypatch, most_for_tpe):
    monkeypatch.setattr("bot.forecasting.tuning.MOST_FOR_TPE", most_for_tpe)

    def interrupt(step):
        if step.startswith("Trial 8 "):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(home, tour, 20, step=interrupt)
    assert len(stored(home)) == 7  # in the middle of a round
    assert msgspec.json.decode(stored(home)[0][0], type=type(SPOILT)) == SPOILT
    assert run(home, tour, 13) == run(tmp_path / "other", tour, 20)
    assert stored(home) == stored(tmp_path / "other")


@pytest.mark.parametrize(("what", "trials"), [("ratings", 20), ("networks", 2)])
def test_later_matches_change_nothing(home, tour, tmp_path, what, trials):
    later, matches = tour.matches["day"].dt.date > PERIOD.last, tour.matches.copy()
    matches.loc[later, "result"] = matches["result"].map({"a": "b", "b": "a"})
    matches.loc[later, "close"] = 1 - matches["close"]
    assert run(home, tour, trials, what) == run(tmp_path / "other", replace(tour, matches=matches), trials, what)
    assert len({loss for _, loss in stored(home)}) > 1
    assert run(home, replace(tour, matches=matches[~later]), 1, what).trials == trials + 1


def test_a_winner_that_loses_on_the_held_out_matches_is_not_adopted(home, tour):
    honest = run(home / "honest", tour, 60)
    late, matches = tour.matches["day"].dt.date >= honest.held_out.first, tour.matches.copy()
    # The spoilt recipe is overconfident, so let its favourites win every held-out match.
    search, asked = RatingSearch(tour, SPOILT), matches[late]
    upset = search.losses(SPOILT, asked) > np.log(2)
    matches.loc[asked.index[upset], "status"] = "retired"
    found = run(home, replace(tour, matches=matches), 60)
    assert found.searched.gap < 0 < found.held_out.gap
    assert not found.adopted
    assert not recipe_path(home, "atp").exists()


def test_the_command_continues_from_the_recipe_it_adopted(home, fairline):
    first = fairline(*COMMAND, "--trials", "60")
    assert "fairline train --sport atp" in first.stdout
    assert "Trial 2 of 60" in first.stderr
    second = json.loads(fairline(*COMMAND, "--trials", "3", "--json").stdout)
    assert second["trials"] == 63
    assert second["searched"]["current"] == min(loss for _, loss in stored(home)[:60])

    keep_recipe(home, "atp", BUILT_IN["atp"])
    assert "starts again" in fairline(*COMMAND, "--trials", "2").stderr
    assert len(stored(home)) == 2


def test_chosen_until_stops_at_the_end_of_the_history(home, tour):
    assert run(home, tour, 60, period=Period(PERIOD.first, date(2999, 1, 1))).adopted
    assert sport_at_home(home, "atp").recipe.chosen_until == tour.matches["day"].max().date()


@pytest.mark.parametrize(
    ("what", "first", "last", "message"),
    [
        ("weather", "2021-01-01", "2021-12-31", "Choose from: ratings, networks"),
        ("ratings", "2021-01-01", "2021-02-01", "too few to tune on"),
        ("ratings", "2030-01-01", "2030-12-31", "no completed atp matches"),
        ("networks", "2020-01-01", "2021-12-31", "too little atp history"),
    ],
)
def test_a_mistake_gets_a_message(fairline, what, first, last, message):
    with pytest.raises(UserError, match=message):
        fairline("tune", "--sport", "atp", "--what", what, "--from", first, "--to", last)


def test_a_damaged_study_gets_a_message(home, tour):
    run(home, tour, 1)
    next((home / "studies").iterdir()).write_text("not a database, " * 20)
    with pytest.raises(UserError, match="Delete it"):
        run(home, tour, 1)


def test_without_optuna_it_says_how_to_install_it(fairline, monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    with pytest.raises(UserError, match=r'pip install "\.\[tune\]"'):
        fairline(*COMMAND)
