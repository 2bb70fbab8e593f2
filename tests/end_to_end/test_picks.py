"""`fairline picks` from a fixtures file, the answers to it, and which ledger each command then finds."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from bot.config import load_config
from bot.history.importer import import_paths
from bot.modes.profiles import for_trading
from tests.bot.history.teams.files import Game, football_data
from tests.end_to_end.test_weekend import PRICES, VALUE
from tests.entries import Shell

PROFILES = Path(__file__).parents[2] / "config"


@pytest.fixture
def shell(capsys, monkeypatch):
    return Shell(capsys, monkeypatch)


def test_picks_are_made_once_answered_at_any_time_and_settled_in_a_ledger_of_their_own(
    home, tmp_path, shell, monkeypatch
):
    day = datetime.now(UTC).date() + timedelta(2)
    games = [Game(day, *teams) for teams in (("Ashby", "Brimley"), ("Corton", "Dunwick"), ("Epley", "Froby"))]
    import_paths(home, [football_data(tmp_path / "fixtures.csv", games, **VALUE)])
    picks = shell.json("picks", *PRICES)
    assert [(pick["number"], pick["book"], pick["odds"], pick["worst_odds"]) for pick in picks] == [
        (number, "bet365", 2.15, 2.04) for number in (1, 2, 3)
    ]
    assert (
        shell.lines("picks", *PRICES)[-1] == "Still to confirm or decline: 3 earlier picks, in `fairline bets --open`."
    )
    assert sum("to confirm" in line for line in shell.lines("bets")) == 3

    assert shell.json("bets", "confirm", 1, "--stake", "£8", "--odds", "11/10")["liability"] == 8
    assert shell.json("bets", "decline", 2)["liability"] == 0
    assert "not waiting to be confirmed" in shell.error("bets", "confirm", 1)
    import_paths(home, [football_data(tmp_path / "new.csv", [game._replace(goals=(1, 0)) for game in games], **VALUE)])
    assert shell.json("picks", *PRICES) == []
    shell.lines("bets", "confirm", 3, "--stake", 10)
    shell.lines("picks", *PRICES)
    assert [(bet["number"], bet["profit"]) for bet in shell.json("bets")] == [(1, 8.8), (3, 11.5)]
    assert shell.json("why", "Ashby")["ledger"] == "manual"
    assert (load_config(home, as_written=True).mode, list(home.glob("paper.ledger*"))) == ("paper", [])

    monkeypatch.setenv("FAIRLINE_MODE", "paper")
    assert shell.json("bets") == []


@pytest.mark.parametrize(
    ("profile", "arguments", "message"),
    [
        ("paper", ["picks"], "no prices to pick from"),
        ("paper", ["run", "--live"], '--live needs mode = "live"'),
        ("paper", ["bets", "confirm", 1], "no bet '1'"),
        ("live", ["picks"], "would repeat its bets"),
        ("live", ["run"], "fairline run --live"),
        ("live", ["run", "--live", "--fixtures"], "for paper trading"),
        ("manual", ["run", "--fresh"], "for paper trading"),
        ("manual", ["run", "--from", "2021-01-01"], "for paper trading"),
    ],
)
def test_a_command_that_does_not_suit_the_profile_opens_no_ledger(
    home, shell, monkeypatch, profile, arguments, message
):
    home.mkdir()
    (home / "fairline.toml").write_bytes((PROFILES / f"{profile}.toml").read_bytes())
    monkeypatch.setenv("FAIRLINE_MODE", "live")
    assert message in shell.error(*arguments)
    assert list(home.glob("*.ledger.*")) == []
    assert for_trading(load_config(home, as_written=True), live=profile == "live").mode == profile
