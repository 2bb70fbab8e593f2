import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from bot.cli.app import app
from bot.reproduce import run, sipko
from bot.reproduce.sipko import choosing
from bot.reproduce.sipko.bookmaker import Bookmaker
from bot.reproduce.sipko.study import Study, Tuning
from models.errors import UserError
from models.tennis.simulation import simulate_tour
from models.tennis.sipko import network
from models.tennis.sipko.examples import Examples
from models.tennis.sipko.inputs import PLAIN


@pytest.fixture(scope="module")
def history():
    whole = simulate_tour(range(2004, 2016))
    return replace(whole, matches=whole.matches[whole.matches["day"].dt.month <= 3])


def with_rows(history, keep):
    return replace(history, matches=history.matches[keep(history.matches)])


@pytest.fixture
def reproduce(history, monkeypatch):
    monkeypatch.setattr(sipko, "load", lambda home, sport: history)
    monkeypatch.setattr(network, "MOST_EPOCHS", 15)

    def invoke(*options):
        result = CliRunner().invoke(app, ["reproduce", "sipko", *options], catch_exceptions=False)
        assert result.exit_code == 0
        return result.stdout

    return invoke


def test_every_model_beats_a_coin_and_none_beats_the_market(reproduce):
    report = json.loads(reproduce("--json"))
    for period in ("test", "later"):
        losses = {row["Model"]: row["Log loss"]["value"] for row in report["tables"][f"{period}_forecasts"]["rows"]}
        assert len(losses) == 6
        assert losses["Pinnacle"] == min(losses.values())
        assert max(losses.values()) < np.log(2)
        for row in report["tables"][f"{period}_roi"]["rows"]:
            assert row["Kelly"]["low"] < row["Kelly"]["value"] < row["Kelly"]["high"]
    assert any("lacks" in note and "A1S" in note for note in report["notes"])


def test_his_figures_are_printed_beside_ours(reproduce):
    printed = reproduce("--no-search")
    assert all(text in printed for text in ("Table 4.1", "0.5743", "Table 7.1", "+4.35%", "2015-2015"))
    assert re.search(r"Bagged ANN +0\.\d{4} ± 0\.\d{4} +\+0\.\d{4} ± 0\.\d{4} +\d\d\.\d% ± \d\.\d\n", printed)
    assert not [line for line in printed.splitlines() if len(line) > 80 and not line.startswith("- ")]


def test_the_test_years_change_no_choice(history):
    matches = history.matches
    reversed_later = matches["result"].where(matches["day"] < "2013", matches["result"].map({"a": "b", "b": "a"}))
    other = replace(history, matches=matches.assign(result=reversed_later))
    designs = [choosing.choose(Study(each), search=False, step=str) for each in (history, other)]
    assert designs[0] == designs[1]


def test_the_features_that_public_files_lack_are_used_when_present(history):
    rng, matches = np.random.default_rng(0), history.matches.copy()
    for side in "ab":
        merit = matches[f"first_won_{side}"] / matches[f"first_in_{side}"].clip(lower=1)
        extra = {"winners": 40 * merit, "unforced_errors": 40 - 30 * merit, "net_approaches": 20, "net_won": 20 * merit}
        extra |= {"first_speed": 150 + 50 * merit, "second_speed": rng.normal(150, 5, len(matches))}
        matches = matches.assign(**{f"{name}_{side}": values for name, values in extra.items()})
    rare = ("UE", "WIS", "NA", "A1S", "A2S")
    assert not set(rare) & set(choosing.trial(Study(history), Tuning(), PLAIN).features)
    trial = choosing.trial(Study(replace(history, matches=matches)), Tuning(), rare)
    assert trial.features == rare
    assert trial.log_loss < 0.68


def test_bets_by_hand():
    odds = {"odds_a": [2.0, 1.25, 9.0], "odds_b": [1.9, 4.0, 9.0], "odds_draw": np.nan}
    prices = pd.DataFrame({"match_id": list("xyz"), "market": "match", "book": "pinnacle", **odds})
    bookmaker = Bookmaker(prices.assign(at=pd.Timestamp("2013", tz="UTC")), pd.Series(list("wxyz")))
    assert bookmaker.priced.tolist() == [False, True, True, False]
    bets = bookmaker.take(np.array([0.6, 0.3]), Examples(np.array([1, 2]), None, None, won=np.array([1, 1])))
    assert bets.stakes == pytest.approx([0.2, 0.6])
    assert bets.profits == pytest.approx([-0.2, 1.8])
    assert (bets.roi.value, bets.bankroll) == pytest.approx((2.0, 100 * 0.98 * 1.18))


def test_missing_data_is_named(history, home):
    with pytest.raises(UserError, match="too few in 2004, 2005"):
        Study(with_rows(history, lambda matches: matches["day"] >= "2006"))
    with pytest.raises(UserError, match="Pinnacle's odds for 2009-2010"):
        Study(replace(history, prices=history.prices[history.prices["book"] != "pinnacle"]))
    with pytest.raises(UserError, match="fairline import"):
        run("Sipko", home, search=True, step=str)
    with pytest.raises(UserError, match=r"Choose from:.*sipko"):
        run("nobody", home, search=True, step=str)
