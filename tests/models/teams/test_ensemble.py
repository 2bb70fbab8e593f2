from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

from bot.forecasting.evaluation import evaluate
from bot.forecasting.trainer import Trainer
from bot.history import store
from bot.history.importer import import_paths
from bot.period import Period
from bot.reports.quality import quality
from models.errors import UserError
from models.sport import find_sport
from models.teams.events import MONEYLINE, REGULATION
from tests.leagues import CUTOFF, mirrored, write_hockey, write_soccer
from tests.tennis import state_after

SOCCER, HOCKEY = find_sport("soccer"), find_sport("hockey")
MODELS = (*SOCCER.models, "blend")


def forecasts(home, history, sport=SOCCER, models=MODELS, market=None):
    return evaluate(home, sport, history, Period(CUTOFF.date()), models, market or sport.market, lambda step: None)


@pytest.fixture(scope="module")
def season(leagues_home, soccer):
    return forecasts(leagues_home, soccer)


@pytest.fixture(scope="module")
def trained(soccer):
    return Trainer(SOCCER, soccer).train(CUTOFF)


def distance(table, soccer):
    """From the closing prices, which in this simulation are the truth."""
    both = table.merge(soccer.matches[["match_id", "close_a"]])
    return (both["p_a"] - both["close_a"]).abs().groupby(both["model"]).mean()


def test_every_model_learns_the_teams_and_the_blend_improves_on_the_earlier_price(season, soccer):
    errors = distance(season, soccer)
    matches = soccer.matches[soccer.matches["opens_at"] > CUTOFF]
    assert errors.max() < 0.6 * (matches["close_a"] - matches["close_a"].mean()).abs().mean()
    assert errors["ensemble"] < errors["rating"]
    assert errors["blend"] < 0.8 * (matches["opening_a"] - matches["close_a"]).abs().mean()
    assert season[["p_a", "p_draw", "p_b"]].sum(axis=1).to_numpy() == pytest.approx(1)
    assert season["p_draw"].mean() == pytest.approx((1 - matches["close_a"] - matches["close_b"]).mean(), abs=0.01)


def test_changing_a_rounds_results_shots_and_closing_odds_changes_none_of_its_forecasts(home, soccer, season):
    day = soccer.matches["day"].iloc[-150]
    changed = forecasts(home, mirrored(soccer, soccer.matches["day"] == day))
    chances, so_far = ["match_id", "model", "p_a", "p_draw", "p_b"], season["date"] <= day.date()
    pd.testing.assert_frame_equal(changed.loc[so_far, chances], season.loc[so_far, chances], check_exact=True)
    assert (changed["p_a"] != season["p_a"])[~so_far].all()


def test_a_live_forecast_is_the_one_that_evaluate_scores(soccer, season, trained):
    match = soccer.matches[-100:][:1]
    (fixture,) = SOCCER.fixtures(soccer, match)
    state = state_after(soccer.matches[soccer.matches["known_at"] < fixture.known_at], SOCCER)
    (forecast,) = SOCCER.load_model(trained.model).forecast(state, fixture, fixture.known_at)
    (row,) = season[(season["match_id"] == fixture.match_id) & (season["model"] == "ensemble")].to_dict("records")
    assert forecast.probabilities == pytest.approx({side: row[f"p_{side}"] for side in ("a", "draw", "b")}, abs=1e-6)


@pytest.mark.parametrize(
    ("changes", "days", "doubt"),
    [({}, 0, ""), ({"a": "nobody"}, 0, "a team has under"), ({}, 40, "history is stale")],
)
def test_a_forecast_is_doubted_without_fresh_history_of_both_teams(soccer, trained, changes, days, doubt):
    (fixture,) = SOCCER.fixtures(soccer, soccer.matches[-200:][:1])
    state = state_after(soccer.matches[soccer.matches["known_at"] < fixture.known_at], SOCCER)
    when, model = fixture.known_at + timedelta(days), SOCCER.load_model(trained.model)
    (forecast,) = model.forecast(state, structs.replace(fixture, **changes), when)
    assert forecast.doubt.startswith(doubt)
    assert bool(forecast.doubt) == bool(doubt)


def test_the_model_has_its_say_early_and_none_at_the_close(trained):
    close, *_, early = trained.blends["90 minutes/pinnacle"].by_time
    assert (close.hours, early.hours > 12) == (0, True)
    assert early.model > 0
    assert close.tilt < 0.5


def test_with_shuffled_results_and_no_prices_no_model_beats_the_base_rates(home, soccer):
    played = ["result", "goals_a", "goals_b", "shots_a", "shots_b", "on_target_a", "on_target_b"]
    matches = soccer.matches.assign(**dict.fromkeys(("close_a", "close_b", "opening_a", "opening_b"), np.nan))
    matches[played] = matches[played].sample(frac=1, random_state=0).set_axis(matches.index)
    table = forecasts(home, replace(soccer, matches=matches, prices=soccer.prices[:0]), models=SOCCER.models)
    shares = table["result"].value_counts(normalize=True)
    scores = quality(table, SOCCER.market, []).overall
    assert min(scores[model].log_loss for model in SOCCER.models) > -(shares * np.log(shares)).sum() - 0.005


def test_hockey_has_both_markets_from_goals_alone(leagues_home):
    history = store.load(leagues_home, "hockey")
    final, in_time = (forecasts(leagues_home, history, HOCKEY, ["ensemble"], own) for own in (MONEYLINE, REGULATION))
    assert (set(final["result"]), final["p_draw"].max()) == ({"a", "b"}, 0)
    assert quality(final, MONEYLINE, []).overall["ensemble"].log_loss < 0.675
    assert in_time["p_draw"].mean() == pytest.approx((in_time["result"] == "draw").mean(), abs=0.03)
    assert ((in_time["p_a"] < final["p_a"]) & (in_time["p_b"] < final["p_b"])).all()


def test_tuning_scores_the_ratings_that_forecasts_use(soccer):
    search, matches = SOCCER.search(soccer, "ratings"), soccer.matches[-400:]
    play, price, *styles = SOCCER.recipe.ratings
    deaf = structs.replace(SOCCER.recipe, ratings=(play, structs.replace(price, price_noise=50.0), *styles))
    assert search.losses(SOCCER.recipe, matches).mean() < search.losses(deaf, matches).mean()
    assert {"ratings.0.drift", "ratings.1.price_noise"} <= set(search.ranges(SOCCER.recipe))


def test_hockey_that_does_not_mark_overtime_still_expects_draws_and_is_not_scored_on_them(home, tmp_path):
    games = pd.read_csv(write_hockey(tmp_path / "all.csv")).drop(columns="overtime")
    games.assign(odds_home=2.4, odds_draw=4.0, odds_away=2.6).to_csv(tmp_path / "final.csv", index=False)
    import_paths(home, [tmp_path / "final.csv"])
    history = store.load(home, "hockey")
    assert history.prices.empty
    with pytest.raises(UserError, match="no regulation score"):
        forecasts(home, history, HOCKEY, ["ensemble"], REGULATION)
    study = HOCKEY.study(history)
    table = study.forecasts(study.fit(CUTOFF)[0], history.matches["match_id"][-100:].tolist(), REGULATION)
    assert table["draw"].mean() == pytest.approx(0.21, abs=0.05)
    assert {own.undecided for own in HOCKEY.results(history.matches)} == {(), ("regulation",)}


def test_an_exchange_teaches_the_tilt_and_the_blend_where_there_is_no_pinnacle(home, tmp_path):
    path = write_soccer(tmp_path / "soccer.csv")
    path.write_text(path.read_text().replace(",PS", ",BFE"))
    import_paths(home, [path])
    history = store.load(home, "soccer")
    assert history.matches["opening_a"].notna().mean() > 0.9
    assert "bet365" in Trainer(SOCCER, history).train(CUTOFF).blends["90 minutes/exchange"].by_time[-1].books
