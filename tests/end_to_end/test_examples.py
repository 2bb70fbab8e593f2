"""Runs each command of the manual in a copy of one simulated home, with stand-ins for real names and dates."""

import asyncio
import re
import shlex
import shutil
import tarfile
from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from bot.cli.app import app
from bot.history.importer import import_paths
from strategies.events import Fill
from tests.bot.betfair.streams import match
from tests.bot.history.teams.files import Game, football_data
from tests.builders import at, deposit, fixture, hour, intent, quotes, result, shelve, write_journal
from tests.end_to_end.test_weekend import VALUE
from tests.entries import Shell
from tests.leagues import write_hockey, write_soccer
from tests.manual import PAGES, ROOT, blocks, commands
from tests.records import write_ledger

PERIOD = "--from 2022-01-01 --to 2022-01-21"
STAND_INS = {
    r"^why .*?(?= --|$)( --day \S+)?": "why Ashby",
    r"(?i)djokovic|halep|'Karolina Pliskova'": "'Player 01'",
    r"'R\. Nadal'|nadal": "'Player 02'",
    r"arsenal|toronto": "Ashby",
    r"'man utd'|canadiens": "Corley",
    r"--sport wta": "--sport atp",
    r"--date \S+": "--date 2022-07-01",
    r"(?<=--sport )(\w+) --from \S+ --to \S+": rf"\1 {PERIOD}",
    r"E0,D1": "E0,E1",
    r",hockey,": ",",  # which has no odds
    r"^backtest --sport hockey": "backtest --sport soccer",
    r"--books B365,PS": "--books PS",
    r"'~/Downloads/[\w-]+'": "downloads",
    r"^run(?!.*--(fixtures|journal))( --sport \S+)?.*": r"run\2 --from 2022-11-01 --speed 1e12",
}
# These wait for a person, take minutes, need real files or name another machine. `test_habits.py` parses them.
NOT_RUN = re.compile(r"init$|dashboard|demo|tune|reproduce|.*(--cluster|--broker|--database|://)")
EXAMPLES = list(dict.fromkeys(line for page in PAGES for line in commands(page) if not NOT_RUN.match(line)))


def prepare(home, line):
    assert CliRunner().invoke(app, line, env={"FAIRLINE_HOME": str(home)}, catch_exceptions=False).exit_code == 0


@pytest.fixture(scope="module")
def world(tmp_path_factory, tour):
    """A working folder, which is also the home."""
    home = shelve(tmp_path_factory.mktemp("manual"), tour)
    (home / "downloads").mkdir()
    soon = datetime.now(UTC).date() + timedelta(2)
    games = [Game(soon, *teams) for teams in (("Ashby", "Brimley"), ("Corton", "Dunwick"), ("Epley", "Froby"))]
    football_data(home / "downloads" / "fixtures.csv", games, **VALUE)
    import_paths(home, [write_soccer(home / "soccer.csv"), write_hockey(home / "hockey.csv")])
    for sport in ("hockey", "atp", "soccer"):
        prepare(home, f"train --sport {sport}")
    for sport in ("atp", "soccer"):
        prepare(home, f"backtest --sport {sport} {PERIOD}")
    (home / "fixtures.csv").write_text("date,league,a,b\n2023-01-02,ATP,Player 01,Player 02\n")
    for name in ("home.py", "mine.py"):
        (home / name).write_text(blocks(ROOT / "docs" / "strategies.md", "python")[0])
    (streams := home / "PRO/2021/Oct").mkdir(parents=True)
    (streams / "1.1").write_bytes(match())
    with tarfile.open(home / "data.tar", "w") as archive:
        archive.add(streams, "Oct")
    return home


def twelve_open_bets():
    yield deposit()
    for number in range(12):
        yield (order := intent(ref=f"{number}/1", a_name="Ashby"))
        yield Fill(**at(hour(2)), ref=order.ref, matched=order.stake, odds=order.odds)


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_runs(example, world, home, capsys, monkeypatch):
    shell, line = Shell(capsys, monkeypatch), example
    for real, simulated in STAND_INS.items():
        line = re.sub(real, simulated, line)
    monkeypatch.chdir(shutil.copytree(world, home))
    if re.match(r"picks|bets (confirm|decline)|run --fixtures", line):
        shell.lines("import", "downloads")
    if re.match(r"bets (confirm|decline)", line):
        shell.lines("picks", "--strategy", "price-only")
    elif re.match(r"bets|ledger|report|why|simulate", line):
        asyncio.run(write_ledger(home, twelve_open_bets()))
        for book in re.findall(r"--(?:from|book) (bet\w+)", line):
            shell.lines("ledger", "deposit", 100, "--book", book)
    elif "journal" in line:
        first = write_journal(home / "journal", deposit(), fixture(), quotes())
        write_journal(home / "journal", result())
        line = line.replace("FILE", str(first))
    assert shell.lines(*shlex.split(line)) or "--csv" in line
