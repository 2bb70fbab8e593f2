"""The bars on real matches that fit in CI. `benchmarks/` has the long ones."""

import csv
import json
import os
import subprocess

import pandas as pd
import pytest

from tests.commands import FAIRLINE

SEASONS = ("--sport", "atp", "--from", "2021-01-01", "--to", "2022-12-31")
EVERY_MODEL = ("--models", "elo,rating,ann,gnn,ensemble,blend")
MID_WIMBLEDON = "2021-06-30"


def fairline(home, *arguments):
    environment = os.environ | {"FAIRLINE_HOME": str(home)}
    return subprocess.run([FAIRLINE, *map(str, arguments)], env=environment, stdout=subprocess.PIPE, check=True).stdout


@pytest.fixture(scope="module")
def imported(real_data, tmp_path_factory):
    home = tmp_path_factory.mktemp("real")
    fairline(home, "import", real_data / "tennis/results/atp", real_data / "tennis/odds/atp")
    return home


@pytest.fixture(scope="module")
def quality(imported):
    return json.loads(fairline(imported, "evaluate", *SEASONS, *EVERY_MODEL, "--csv", imported / "all.csv", "--json"))


def test_the_ensemble_is_near_the_market_and_the_networks_beat_elo(quality):
    loss = {model: scores["log_loss"] for model, scores in quality["overall"].items()}
    assert loss["market"] == pytest.approx(0.583, abs=0.001)
    assert loss["market"] - 0.005 < loss["ensemble"] <= 0.592  # much better than the market would mean a leak
    assert max(loss["ann"], loss["gnn"]) < loss["elo"]


def test_the_backtest_bets_on_the_blend_that_evaluate_scores(imported, quality):
    summary = json.loads(fairline(imported, "backtest", *SEASONS, "--csv", imported / "bets.csv", "--json"))
    bets = pd.read_csv(imported / "bets.csv").query("status != 'void'")
    assert summary["bets"] == len(bets) >= 200
    assert summary["roi"]["value"] == pytest.approx(bets["profit"].sum() / bets["stake"].sum())
    blend = pd.read_csv(imported / "all.csv").query("model == 'blend'").dropna(subset="odds_a")
    both = bets.merge(blend, on=["date", "a", "b"])
    assert len(both) > 0.95 * len(bets)
    assert both["p"].tolist() == pytest.approx(
        both["p_a"].where(both["selection"] == "a", both["p_b"]).tolist(), abs=1e-5
    )


def reverse_after(source, target, played_later):
    """Copies a results file, with winner and loser swapped in the rows chosen."""
    swaps = {"winner": "loser", "loser": "winner", "w": "l", "l": "w"}
    with source.open(newline="", encoding="utf-8") as old, target.open("w", newline="", encoding="utf-8") as new:
        reader = csv.DictReader(old)
        writer = csv.DictWriter(new, reader.fieldnames)
        writer.writeheader()
        for row in reader:
            parts = {name: name.partition("_") for name in row}
            swapped = {name: row[f"{swaps[side]}_{fact}"] for name, (side, _, fact) in parts.items() if side in swaps}
            writer.writerow(row | swapped if played_later(row) else row)


def test_dropping_later_files_and_reversing_later_results_changes_no_forecast(real_data, imported, quality, tmp_path):
    def played_later(row):
        wimbledon = row["tourney_name"] == "Wimbledon" and row["round"] in ("R32", "R16", "QF", "SF", "F")
        return wimbledon or row["tourney_date"] > "20210705"

    files = [*(real_data / "tennis/results/atp").glob("*matches*"), *(real_data / "tennis/odds/atp").iterdir()]
    for source in (file for file in files if file.name.endswith("2021.csv")):
        reverse_after(source, tmp_path / source.name, played_later)
    kept = [file for file in files if "2022" not in file.name and not file.name.endswith("2021.csv")]
    home, out = tmp_path / "home", tmp_path / "home" / "changed.csv"
    fairline(home, "import", *kept, *tmp_path.glob("*.csv"))
    fairline(home, "evaluate", *SEASONS, *EVERY_MODEL, "--csv", out)

    changed, original = pd.read_csv(out), pd.read_csv(imported / "all.csv").query("date < '2022'")
    early = [table[table["date"] <= MID_WIMBLEDON] for table in (changed, original)]
    assert len(early[0]) > 6000
    pd.testing.assert_frame_equal(*early, rtol=0, atol=1e-9)
    later = changed.merge(original, on=["date", "a", "b", "model"]).query("date > '2021-08' and model == 'ensemble'")
    assert (later["p_a_x"] - later["p_a_y"]).abs().mean() > 0.02
