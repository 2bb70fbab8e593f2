"""Every release opens whole the homes that earlier ones wrote, and refuses a later one's files by name."""

import json
from datetime import UTC, datetime

import msgspec
import pytest

from bot.alerts.outbox import outbox_path, read_outbox
from bot.config import load_config
from bot.control.log import latest
from bot.feeds.live.resolver import Resolver
from bot.feeds.live.services.credits import Budget
from bot.forecasting import files, snapshots
from bot.forecasting.recipes import sport_at_home
from bot.forecasting.trained import fetch_model, model_path
from bot.history import store
from bot.history.importer import import_paths
from bot.jobs.scheduler import Done
from bot.journal import read_journal
from bot.kill_switch import Stop, stop_in_force
from bot.modes import recap
from bot.modes.plans import Plan, last_plan
from bot.modes.replay import Replay
from models.errors import TooNew
from tests.entries import Shell, sql
from tests.homes import HOMES, copy_home

NOW = datetime(2022, 1, 3, 12, tzinfo=UTC)
BETS = [
    ("Ashby", 10, "won", 11.76),
    ("Abe Alpha", 10, "lost", -10),
    ("Ashton", 10, "void", 0),
    ("Brimby", 10, "open", 0),
]
# By folder, as the release that wrote it gave them.
CHANCES = {"1": {"atp": 0.474, "soccer": 0.472}}


@pytest.fixture(params=HOMES)
def name(request, home):
    copy_home(request.param, home)
    return request.param


@pytest.fixture
def shell(capsys, monkeypatch):
    return Shell(capsys, monkeypatch)


def test_the_ledger_verifies_adds_up_and_takes_more(name, shell):
    assert shell.json("ledger", "verify") == {"mode": "paper", "currency": "EUR", "entries": 13, "problems": []}
    assert [(bet["a"], bet["stake"], bet["status"], bet["profit"] or 0) for bet in shell.json("bets")] == BETS
    assert shell.json("report")["closing_bankroll"] == 2001.76
    assert any("edge too small" in line for line in shell.lines("why", "Cal Charlie"))
    accounts = shell.json("ledger", "deposit", 5)["accounts"]
    assert {book: own["cash"] for book, own in accounts.items()} == {"pool": 1846.76, "unibet": 150}


async def test_the_journal_replays_to_the_ledgers_bets(name, home):
    record = await Replay([path := home / "journal" / "000001.journal"]).play()
    assert [(bet.intent.a_name, bet.stake / 100, bet.status, bet.profit / 100) for bet in record.bets] == BETS
    assert record.bankroll.total == 2001_76
    kinds = [type(event).__name__ for event in read_journal(path)[1]]
    assert (kinds.count("Snapshot"), kinds.count("ModelSwap")) == (2, 2)
    assert recap.fetch(home / "journal" / "markets")[0].a_name == "Brimby"


def test_the_history_loads_and_is_built_again_from_its_rows(name, home, tmp_path):
    before = {sport: store.load(home, sport) for sport in store.sports(home)}
    assert {sport: len(history.matches) for sport, history in before.items()} == {"atp": 154, "soccer": 108}
    (tmp_path / "E0.csv").write_text("Div,Date,HomeTeam,AwayTeam,FTHG,FTAG\nE0,25/12/2021,The Millers,Ashley,1,0\n")
    import_paths(home, [tmp_path / "E0.csv"])
    after = store.load(home, "soccer").matches["match_id"].tolist()
    assert after[:-1] == before["soccer"].matches["match_id"].tolist()
    assert len(store.load(home, "atp").matches) == 154  # which the new alias has had rebuilt too


def test_the_models_forecast_as_they_did(name, home, shell):
    saved, _ = files.fetch(home / "snapshots" / "soccer-latest.json", snapshots.About)
    assert len(sport_at_home(home, "soccer").load_state(saved).log) == 108
    assert "90 minutes/pinnacle" in fetch_model(model_path(home, "soccer"))[0].blends
    soccer = shell.json("predict", "The Millers", "Ashley", "--sport", "soccer", "--date", "2022-01-04")
    atp = shell.json("predict", "Abe Alpha", "Ben Bravo", "--sport", "atp", "--date", "2022-01-04")
    found = {"atp": atp["p_a"], "soccer": soccer["markets"]["90 minutes"]["a"]}
    assert (soccer["a"], found) == ("Ashby", pytest.approx(CHANCES[name], abs=0.005))


def test_the_settings_and_the_bots_own_notes_are_read(name, home):
    config, notes = load_config(home), Resolver(home, {})
    assert (config.currency, config.bankroll, config.betting.terms["unibet"].commission) == ("EUR", 2000, 0.02)
    assert sport_at_home(home, "soccer").recipe.bag.nets == 2
    assert (stop_in_force(home), last_plan(home)) == (Stop("the simulation"), Plan(("atp", "soccer"), True))
    decided = {match.a_name: match.versions()[0].winners for match in notes.matches.values() if match.stories}
    assert decided == {"Ashby": {"90 minutes": "a"}, "Abe Alpha": {"match": "b"}}
    assert ([held.name for held in notes.held.values()], Budget(home, 500).spent(NOW)) == (["Nowhere Rovers"], 7)
    assert [letter.alert.news for letter in read_outbox(outbox_path(home, "paper")).letters] == ["A simulated alert"]
    assert msgspec.json.decode((home / "jobs" / "paper.json").read_bytes(), type=Done).ran["reconcile"].hour == 15
    assert [given.command for given in latest(home, 1)] == ["halt"]


def _json(path):
    path.write_text(json.dumps({"format": 99, "unheard of": []}))


PREDICT = ("predict", "Ashby", "Ashley", "--sport", "soccer")
LATER = {
    "paper.ledger.sqlite": (
        lambda path: sql(path, "UPDATE alembic_version SET version_num = '99'"),
        ("ledger", "deposit", 5),
    ),
    "feeds.sqlite": (lambda path: sql(path, "PRAGMA user_version = 99"), ("names",)),
    "history/manifest.json": (_json, PREDICT),
    "models/soccer.json": (_json, PREDICT),
    "journal/000001.journal": (lambda path: path.write_text("fairline journal 99\n"), ("replay", "journal")),
    "fairline.toml": (lambda path: path.write_text("unheard_of = 1\nversion = 99"), ("report",)),
}


@pytest.mark.parametrize("file", LATER)
def test_a_later_releases_file_is_refused_and_left_as_it_is(home, shell, monkeypatch, file):
    monkeypatch.chdir(copy_home(HOMES[-1], home))
    rewrite, command = LATER[file]
    rewrite(home / file)
    before, said = (home / file).read_bytes(), shell.error(*command)
    assert ("has format 99" in said, said.endswith("Upgrade Fairline to open it.")) == (True, True), said
    assert (home / file).read_bytes() == before


def test_a_later_releases_snapshot_is_made_again(home, shell):
    copy_home(HOMES[-1], home)
    _json(path := home / "snapshots" / "soccer-latest.json")
    with pytest.raises(TooNew):
        files.fetch(path, snapshots.About)
    chance = shell.json(*PREDICT, "--date", "2022-01-04")["markets"]["90 minutes"]["a"]
    assert chance == pytest.approx(CHANCES[HOMES[-1]]["soccer"], abs=0.005)
