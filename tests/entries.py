"""The user's commands, and the commands as the user types them."""

import json
import sqlite3
import sys
from contextlib import closing
from itertools import count

import pytest

from bot.cli.app import main
from bot.core.commands import Amend, Answer, MoveCash, ResetDrawdown, Settle
from bot.events import at
from strategies.events import Verdict
from tests.builders import hour

_ids = count()


def _command(kind, when=20, **details):
    return kind(**at(hour(when)), id=f"c{next(_ids)}", **details)


def move(amount, source=None, target=None, when=20):
    return _command(MoveCash, when, amount=amount, source=source, target=target)


def settle(verdict, ref="m/1", returned=0):
    return _command(Settle, ref=ref, verdict=Verdict(verdict), returned=returned)


def amend(stake=None, odds=None, ref="m/1"):
    return _command(Amend, ref=ref, stake=stake, odds=odds)


def reset(when=20):
    return _command(ResetDrawdown, when)


def refusals(desk):
    return [answer.refusal for answer in desk.said(Answer) if answer.refusal]


def sql(path, script):
    """Behind the bot's back."""
    with closing(sqlite3.connect(path)) as database:
        for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            database.execute(f"DROP TRIGGER {name}")
        database.executescript(script)


class Shell:
    """Runs `fairline` in this process."""

    def __init__(self, capsys, monkeypatch):
        self._capsys, self._monkeypatch = capsys, monkeypatch

    def _run(self, args, code):
        self._monkeypatch.setattr(sys, "argv", ["fairline", *map(str, args)])
        with pytest.raises(SystemExit) as ending:
            main()
        said = self._capsys.readouterr()
        assert ending.value.code == code, said.err
        return said

    def lines(self, *args):
        return [" ".join(line.split()) for line in self._run(args, 0).out.splitlines()]

    def json(self, *args):
        return json.loads(self._run((*args, "--json"), 0).out)

    def error(self, *args):
        [line] = self._run(args, 1).err.splitlines()
        return line
