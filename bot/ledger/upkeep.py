"""Checks a ledger's file, copies it and puts a copy back."""

import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct
from sqlalchemy import select, text

from bot.home import replacing
from bot.ledger import tables
from bot.ledger.ledger import Ledger, ledger_path
from bot.ledger.statement import reading
from bot.ledger.teller import only_writer
from models.errors import UserError
from strategies.bankroll import Bankroll


class Audit(Struct):
    mode: str
    currency: str
    entries: int
    problems: list[str]


async def verify(path: Path) -> Audit:
    """Works on a copy, which a running bot cannot change halfway through."""
    with TemporaryDirectory(prefix="fairline-") as folder:
        return await _checked_copy(path, Path(folder, path.name))


async def back_up(home: Path, target: Path | None) -> tuple[Path, Audit]:
    target = target or _unused(home, "")
    if target.exists():
        raise UserError(f"{target} already exists, and a backup replaces nothing.")
    with replacing(target) as draft:
        audit = _sound(await _checked_copy(ledger_path(home), draft), "The ledger was not backed up")
    return target, audit


async def restore(home: Path, backup: Path, currency: str) -> tuple[Path | None, Audit]:
    """Also returns where the ledger that it replaced is kept."""
    path = ledger_path(home)
    with only_writer(home, "A bot is running on this ledger. Stop it first."), TemporaryDirectory() as folder:
        audit = _sound(await _checked_copy(backup, copy := Path(folder, "copy")), f"{backup} was not restored")
        if (audit.mode, audit.currency) != ("paper", currency):
            raise UserError(f"{backup} is a {audit.mode} ledger in {audit.currency}, not a paper one in {currency}.")
        kept = _keep(path, _unused(home, "-replaced"))
        try:
            _copy(copy, path)
        except sqlite3.DatabaseError as error:
            raise UserError(f"{backup} was not restored: {error}. The ledger as it was is {kept}.") from error
    return kept, audit


def _keep(path: Path, kept: Path) -> Path | None:
    if not path.exists():
        return None
    try:
        with replacing(kept) as draft:
            _copy(path, draft)
    except sqlite3.DatabaseError:  # too damaged for SQLite to read, so it is moved as it lies
        for ending in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                Path(f"{path}{ending}").replace(f"{kept}{ending}")
    return kept


async def _checked_copy(path: Path, copy: Path) -> Audit:
    try:
        _copy(path, copy)
        with closing(sqlite3.connect(copy)) as database:
            database.execute("PRAGMA journal_mode=DELETE")  # one file, with no log beside it
        async with reading(copy) as ledger:
            return await _audit(ledger)
    except sqlite3.DatabaseError as error:
        raise UserError(f"The ledger {path} cannot be used: {error}.") from error
    except UserError as error:
        raise UserError(str(error).replace(str(copy), str(path))) from error


async def _audit(ledger: Ledger) -> Audit:
    columns = tables.entries.c
    async with ledger.connection.begin():
        checks = await ledger.connection.scalars(text("PRAGMA integrity_check"))
        problems = [f"SQLite says: {check}" for check in checks if check != "ok"]
        stored, labels = await ledger.postings(), await ledger.rows(select(columns.ref).order_by(columns.id))
    if problems := problems + await ledger.broken_seals():
        return Audit(ledger.mode, ledger.currency, len(labels), problems)
    bankroll = Bankroll()
    for number, event in enumerate(await ledger.events(), 1):
        postings = stored.pop(number, {})
        if bankroll.book(event) != postings or labels[number - 1].ref != event.ref:
            balanced = all(isinstance(amount, int) for amount in postings.values()) and not sum(postings.values())
            problems.append(f"Entry {number} " + ("does not match its event." if balanced else "does not balance."))
    problems += [f"There are postings for entry {number}, which does not exist." for number in stored]
    return Audit(ledger.mode, ledger.currency, len(labels), problems)


def _sound(audit: Audit, outcome: str) -> Audit:
    if audit.problems:
        raise UserError(f"{outcome}, since it is damaged: {audit.problems[0]}")
    return audit


def _copy(source: Path, target: Path) -> None:
    """In one transaction, whoever else has either file open."""
    source.stat()  # SQLite would make a missing file
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


def _unused(home: Path, label: str) -> Path:
    stem = f"paper-{datetime.now(UTC):%Y%m%d-%H%M%S}{label}"
    names = (home / "backups" / f"{stem}{f'-{number}' * (number > 1)}.sqlite" for number in count(1))
    return next(name for name in names if not name.exists())
