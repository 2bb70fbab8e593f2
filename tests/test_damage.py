"""Each stored file, spoilt at random: a command gives the right answer or one line of error, never another answer."""

import os
import random
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from bot.cli.app import main
from bot.events import at
from bot.journal import Opening, write_whole
from tests.builders import START, deposit, settings
from tests.entries import Shell, sql
from tests.homes import HOMES, copy_home

TRIALS = 12
PREDICT = "predict Ashby Ashley --sport soccer --date 2022-01-04 --json"
CASES = {
    "paper.ledger.sqlite": ("report --json", "bets --json", "ledger --json", "why Ashby"),
    "feeds.sqlite": ("names --json",),
    "history/manifest.json": (PREDICT,),
    "models/soccer.*": (PREDICT,),
}
CACHES = {"paper.ledger.index": ("report --json",), "snapshots/*": (PREDICT,)}


@pytest.fixture
def fairline(home, capsys, monkeypatch):
    def run(command):
        monkeypatch.setattr(sys, "argv", ["fairline", *command.split()])
        with pytest.raises(SystemExit) as ending:
            main()
        said = capsys.readouterr()
        return said.err.splitlines()[-1] if ending.value.code else said.out

    copy_home(HOMES[-1], home)
    return run


def spoilt(data, luck):
    if luck.random() < 0.2:
        return data[: luck.randrange(1, len(data))]
    place = luck.choice([place for place in luck.sample(range(len(data)), 200) if data[place]])
    return data[:place] + bytes([data[place] ^ 1 << luck.randrange(8)]) + data[place + 1 :]


@pytest.mark.parametrize(("pattern", "commands"), (CASES | CACHES).items())
def test_damage_gives_no_wrong_answer(home, fairline, pattern, commands):
    luck, right, errors = random.Random(0), [fairline(command) for command in commands], set()
    assert not any(answer.startswith("Error") for answer in right)
    for _ in range(TRIALS):
        shutil.rmtree(home)
        path = luck.choice(sorted(copy_home(HOMES[-1], home).glob(pattern)))
        path.write_bytes(spoilt(path.read_bytes(), luck))
        errors |= {
            said for command, answer in zip(commands, right, strict=True) if (said := fairline(command)) != answer
        }
    assert [said for said in errors if not (said.startswith("Error: ") and "damaged" in said)] == []
    assert bool(errors) == (pattern in CASES)


def test_damaged_history_is_named(home, fairline):
    for path in home.glob("history/*.parquet"):
        path.write_bytes(path.read_bytes()[:-1])
    assert "parquet is damaged" in fairline("train --sport soccer")


@pytest.mark.parametrize(
    ("script", "command"),
    [
        ("UPDATE entries SET body = replace(body, '\"matched\":1000', '\"matched\":9000')", ("why", "Ashby")),
        ("UPDATE postings SET amount = amount + 1 WHERE entry_id = 1 AND amount > 0", ("ledger", "export", "out.csv")),
        ("UPDATE alembic_version SET version_num = '0 01'", ("report",)),
        ("UPDATE postings SET account = x'00' WHERE entry_id = 1 AND amount > 0", ("ledger", "verify")),
        ("UPDATE cover SET reached = 1e300", ("report",)),
    ],
)
def test_a_changed_figure_in_the_ledger_is_not_believed(home, capsys, monkeypatch, script, command):
    monkeypatch.chdir(copy_home(HOMES[-1], home))
    sql(home / "paper.ledger.sqlite", script)
    assert "damaged" in Shell(capsys, monkeypatch).error(*command)


def test_an_emptied_ledger_is_not_begun_again_and_a_backup_mends_it(home, fairline):
    right = fairline("ledger --json")
    fairline(f"ledger backup {home}/copy")
    (home / "paper.ledger.sqlite").write_bytes(b"")
    assert "it is empty" in fairline("ledger deposit 5")
    fairline(f"ledger restore {home}/copy")
    assert fairline("ledger --json") == right


def test_a_ledger_that_lacks_the_end_of_its_last_page_shows_no_settled_bet_as_open(home, fairline):
    os.truncate(path := home / "paper.ledger.sqlite", path.stat().st_size - 2700)
    assert "cut short" in fairline("why Ashby")


@pytest.mark.parametrize("command", ["report", "ledger verify", "ledger deposit 5"])
def test_damage_that_sqlite_cannot_put_into_words_is_named(home, fairline, command):
    path = home / "paper.ledger.sqlite"
    path.write_bytes(path.read_bytes().replace(b"CREATE TABLE cover", b"CREATE T\xffBLE cover"))
    assert "damaged" in fairline(command)


def test_a_ruined_ledger_with_no_backup_is_made_again_from_the_journal(home, fairline):
    commands = ("bets --json", "ledger --json", "report --json", "ledger verify --json")
    right = list(map(fairline, commands))
    (home / "paper.ledger.sqlite").write_bytes(b"rubble" * 1000)
    assert fairline(f"ledger restore {home}/journal").startswith("Restored, up to entry 13.")
    assert list(map(fairline, commands)) == right


def test_a_folder_with_no_journal_or_a_journal_without_its_whole_opening_restores_nothing(home, fairline):
    opening = Opening(**at(START), config=settings(currency="EUR"), sports=(), booked=2)
    write_whole(journal := home / "short.journal", opening, [deposit()])
    assert "no journal in it" in fairline(f"ledger restore {home}/models")
    assert "lacks part of the ledger" in fairline(f"ledger restore {journal}")
    assert "13 entries" in fairline("ledger verify")


@pytest.mark.parametrize(
    "command", ["report", "ledger deposit 5", "ledger verify", "ledger backup", "ledger restore copy"]
)
def test_a_lock_is_named_and_not_waited_on_for_ever(home, fairline, monkeypatch, command):
    monkeypatch.setattr("bot.ledger.database.LOCK_WAIT", 0.01)
    monkeypatch.chdir(home)
    fairline("ledger backup copy")
    with closing(sqlite3.connect("paper.ledger.sqlite", isolation_level=None)) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        assert "locked by another program" in fairline(command)
    assert "13 entries" in fairline("ledger verify")


def test_a_damaged_refusal_hides_no_bet(home, fairline):
    sql(home / "paper.ledger.sqlite", "UPDATE refusals SET body = '{'")
    assert "won +11.76" in fairline("why Ashby")
