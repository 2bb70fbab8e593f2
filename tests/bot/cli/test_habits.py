import asyncio
import os
import re
import shlex
import subprocess
import sys
from io import StringIO

import pytest
import structlog
from rich.console import Console
from typer.testing import CliRunner

from bot.cli import terminal
from bot.cli.app import app, load
from bot.cli.catalogue import EXAMPLES, PANELS, examples
from bot.secrets import keep_secret
from tests.commands import FAIRLINE
from tests.entries import Shell
from tests.manual import PAGES, commands
from tests.records import muddle, write_ledger

NAMES = [name for summaries in PANELS.values() for name in summaries]
REPORT_NOTHING = {"demo", "init", "run", "dashboard", "alerts", "names add"}
COLOUR = re.compile(r"\x1b\[(\d+;)*[349]\d[;m]")


def every_command():
    for name in NAMES:
        yield (name,), (command := load(name))
        yield from (((name, part), own) for part, own in getattr(command, "commands", {}).items())


@pytest.mark.parametrize("example", sorted({*EXAMPLES, *(line for page in PAGES for line in commands(page))}))
def test_an_example_parses(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name, *words = shlex.split(example)
    command = load(name)
    if words and words[0] in getattr(command, "commands", {}):
        command = command.commands[words.pop(0)]
    context = command.make_context(name, words)
    assert not context.args
    assert not getattr(context, "_protected_args", None)


def test_every_command_shows_examples_and_takes_json_if_it_reports():
    without_json = set()
    for path, command in every_command():
        shown = CliRunner().invoke(app, [*path, "--help"], prog_name="fairline").stdout
        assert examples(*path), path
        assert f"fairline {examples(*path)[0]}" in " ".join(COLOUR.sub("", shown).split())
        if not any("--json" in option.opts for option in command.params):
            without_json.add(" ".join(path))
    assert without_json <= REPORT_NOTHING


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from bot.cli.app import load\n"
        f"for name in {NAMES}: load(name)\n"
        "print(*{'pandas', 'sqlalchemy', 'torch', 'aiohttp', 'numba', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""


def test_the_version_is_the_packages():
    assert re.fullmatch(r"fairline \d+\.\d+\.\d+\n", CliRunner().invoke(app, ["--version"]).stdout)


@pytest.mark.parametrize(("typed", "offered"), [("rep", "replay reproduce report"), ("bets confirm --st", "--stake")])
def test_the_shell_completes_commands_and_options(typed, offered):
    asked = {"_FAIRLINE_COMPLETE": "complete_bash", "COMP_WORDS": f"fairline {typed}"}
    variables = os.environ | asked | {"COMP_CWORD": str(len(typed.split()))}
    assert subprocess.run([FAIRLINE], env=variables, capture_output=True, text=True).stdout.split() == offered.split()


@pytest.mark.parametrize("arguments", ["report", "report --json"])
def test_a_reader_that_leaves_ends_the_command_quietly(home, arguments):
    asyncio.run(write_ledger(home, muddle(1)))
    reader, writer = os.pipe()
    os.close(reader)
    variables = os.environ | {"PYTHONUNBUFFERED": ""}
    done = subprocess.run([FAIRLINE, *arguments.split()], env=variables, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_no_color_is_obeyed(no_color, coloured):
    variables = os.environ | {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": no_color}
    done = subprocess.run([FAIRLINE, "report", "--day", "soon"], env=variables, capture_output=True, text=True)
    assert (done.stdout, "not a date" in done.stderr, bool(COLOUR.search(done.stderr))) == ("", True, coloured)


@pytest.mark.parametrize("options", [(), ("--json-logs",)])
def test_no_log_line_or_error_shows_a_secret(capsys, monkeypatch, options):
    shell, secret = Shell(capsys, monkeypatch), keep_secret("k3y-of/this-test")
    assert "[secret]" in shell.error(*options, "report", "--day", secret)
    try:
        raise OSError(f"cannot reach ?key={secret}")
    except OSError:
        structlog.get_logger().exception(f"Lost {secret}", urls=[secret])
    said = capsys.readouterr()
    assert (said.out, said.err.count("[secret]"), "k3y" in said.err) == ("", 3, False)


def test_a_step_that_counts_fills_the_bar(monkeypatch):
    screen = StringIO()
    monkeypatch.setattr(terminal, "err", Console(file=screen, force_terminal=True, width=80, _environ={}))
    with terminal.progress() as step:
        step("[red] 6 of 20")
    assert "25%" in screen.getvalue()
    assert "[red] 6 of 20" in screen.getvalue()
