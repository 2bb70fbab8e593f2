import json
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from bot.cli.app import app
from bot.history import store
from bot.history.importer import import_paths
from bot.reproduce import run
from bot.reproduce.pereverzeva import published as her
from bot.reproduce.pereverzeva import setups, study, tables
from models.errors import UserError
from models.teams.pereverzeva.settings import Schedule
from tests.goals import reversed_on, seasons

NAMES = np.array(["".join(letters).title() for letters in product(("ash", "elm", "oak"), ("by", "ford", "ton"), "aeo")])


@pytest.fixture(autouse=True)
def brief(monkeypatch):
    monkeypatch.setattr(setups.SetUp, "schedule", Schedule(rate=0.01, stride=60, batch=360, effort=0.1))


def write(path, matches, league, header):
    lead = (matches["goals_a"] - matches["goals_b"]).astype(int)
    columns = {
        "Sea": matches["day"].dt.year - (matches["day"].dt.month < 7),
        "Lge": league,
        "Date": matches["day"].dt.strftime("%d/%m/%Y"),
        "HT": NAMES[matches["a"].str[1:].astype(int)],
        "AT": NAMES[matches["b"].str[1:].astype(int)],
        "HS": matches["goals_a"].astype(int),
        "AS": matches["goals_b"].astype(int),
        "GD": lead,
        "WDL": np.sign(lead).map({1: "W", 0: "D", -1: "L"}),
    }
    pd.DataFrame(columns | ({} if header else {"Country": "Somewhere"})).to_csv(path, header=header, index=False)
    return path


@pytest.fixture
def hockey(home, tmp_path):
    import_paths(home, [write(tmp_path / "NHL.csv", seasons([2010, 2011], goals=2.6), "NHL", header=False)])
    return next(setups.set_ups(store.load(home, "hockey")))


def test_with_the_challenges_file_it_prints_every_soccer_table(home, tmp_path):
    matches = seasons([2015, 2016, 2017], tiers=2)
    import_paths(home, [write(tmp_path / "challenge.csv", matches, matches["league"], header=True)])
    result = CliRunner().invoke(app, ["reproduce", "pereverzeva", "--no-search", "--json"])
    found = json.loads(result.stdout)
    rows = {name: table["rows"] for name, table in found["tables"].items()}
    sizes = {row["Set-up"]: row["Matches"] for row in rows["matches"]}
    assert sizes == {her.ONE: 264, her.CHOSEN: 264, her.ALL: 528}  # her files end before the third season
    home_row = next(row for row in rows["accuracy"] if (row["Set-up"], row["Model"]) == (her.ONE, her.HOME))
    judged = matches[matches["tier"] == 1][:264][-27:]
    assert home_row["Last 10%"]["value"] == pytest.approx(100 * (judged["goals_a"] > judged["goals_b"]).mean(), abs=8)
    assert sum(row[pick] for row in rows["confusion"] for pick in tables.OUTCOMES) == pytest.approx(52)
    assert [len(rows[name]) for name in ("weighted", "layers", "variants", "fixed", "ranking")] == [4, 4, 5, 4, 13]
    assert [note for note in found["notes"] if "left out" in note] == [
        "The set-up NHL is left out: it needs her NHL.csv."
    ]
    assert (home / "reports" / "pereverzeva.png").read_bytes().startswith(b"\x89PNG")


def test_with_her_hockey_file_alone_it_names_what_is_missing(hockey):
    said = CliRunner().invoke(app, ["reproduce", "Pereverzeva", "--no-search"]).stdout
    assert "44.9" in said
    assert "GER1 is left out: it needs her GER1_all.csv" in said
    assert "Table 5.2" not in said
    assert max(len(line) for line in said.splitlines() if not line.startswith("- ")) <= 80


def test_without_her_matches_it_says_what_to_import(home):
    with pytest.raises(UserError, match=r"GER1_all\.csv"):
        run("pereverzeva", home, False, lambda step: None)


def test_the_search_never_sees_the_tested_matches(hockey):
    matches, trial = hockey.history.matches, (setups.GNNS[her.NHL], hockey.schedule)

    def loss(changed_from):
        changed = reversed_on(matches, np.arange(len(matches)) >= changed_from)
        return study.validation_loss(replace(hockey, history=replace(hockey.history, matches=changed)), trial)

    first_tested = hockey.part(80).start
    assert loss(len(matches)) == loss(first_tested) != loss(first_tested - 1)


def test_the_market_is_the_mean_of_the_first_prices_normalised(hockey):
    one, two = hockey.history.matches["match_id"][-2:]
    quotes = [(one, 0, 1.5, 2.25), (one, 0, 1.9, 1.9), (one, 1, 9.0, 1.05), (two, 0, 2.0, np.nan)]
    prices = pd.DataFrame(quotes, columns=["match_id", "at", "odds_a", "odds_b"]).assign(market="moneyline")
    market = replace(hockey, history=replace(hockey.history, prices=prices)).market()
    assert market[-2] == pytest.approx([0.55, 0, 0.45])
    assert np.isnan(np.delete(market, -2, axis=0)).all()


def test_standard_errors_over_matches_and_seeds():
    right = (np.arange(520) < [[262], [272], [282]]).astype(float)
    assert f"{tables.measure(right):.4f}" == "0.5231 ± 0.0219 ± 0.0111"
    assert f"{tables.measure(right[1:2]):+.3f}" == "+0.523 ± 0.022"
    assert tables.gap(tables.measure(right), 0.474) == pytest.approx(2, abs=0.01)


def test_her_ger1_slice_has_the_results_in_her_confusion_matrix(real_data, home):
    import_paths(home, [real_data / "thesis" / "GER1_all.csv"])
    (ger1,) = setups.set_ups(store.load(home, "soccer"))
    assert (len(ger1.won), ger1.games.teams) == her.SIZES[her.ONE]
    assert np.bincount(ger1.won[ger1.part(80, 90)]) == pytest.approx(np.sum(her.CONFUSION[her.WEIGHTED_GNN], 1))
