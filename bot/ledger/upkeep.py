"""Checks a ledger, copies it and puts a copy back. A copy is an SQLite file, wherever the ledger is."""

import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct
from sqlalchemy import select, text
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.events import Entry, at
from bot.home import replacing
from bot.journal import is_journal, read_ledger_in
from bot.ledger import database, tables
from bot.ledger.database import Use, build, connect, exists, fault_of, reach
from bot.ledger.index import refresh_index
from bot.ledger.ledger import Ledger, balances, chosen_place, find_ledger, insert, ledger_path, open_ledger
from bot.ledger.places import Place, Schema, signpost
from bot.ledger.statement import reading
from bot.ledger.teller import only_writer
from bot.outage import LOCKED, Outage
from models.errors import UserError
from strategies.bankroll import Bankroll

ENDINGS = ("-wal", "-shm", "")  # of an SQLite database's files


class Audit(Struct):
    mode: str
    currency: str
    entries: int
    problems: list[str]


async def verify(place: Place) -> Audit:
    """Works on a copy, which a running bot cannot change halfway through."""
    with TemporaryDirectory(prefix="fairline-") as folder:
        return await _checked_copy(place, Path(folder, "copy"))


async def back_up(home: Path, target: Path | None, mode: str = "paper") -> tuple[Path, Audit]:
    target = target or _unused(home, mode)
    if target.exists():
        raise UserError(f"{target} already exists, and a backup replaces nothing.")
    with replacing(target) as draft:
        audit = _sound(await _checked_copy(find_ledger(home, mode), draft), "The ledger was not backed up")
    return target, audit


async def restore(home: Path, backup: Path, currency: str, mode: str = "paper") -> tuple[Path | None, Audit]:
    """From a backup, a journal or a folder's last. It is also how a ledger moves between databases.

    Also returns where the ledger that it replaced is kept.
    """
    place, file = chosen_place(home, mode), ledger_path(home, mode)
    with (
        only_writer(home, "A bot is running on this ledger. Stop it first.", mode=mode),
        TemporaryDirectory() as folder,
    ):
        source = await _write_out(journal, Path(folder, "journal")) if (journal := _last_journal(backup)) else backup
        audit = _sound(await _checked_copy(source, copy := Path(folder, "copy")), f"{backup} was not restored")
        if (audit.mode, audit.currency) != (mode, currency):
            raise UserError(f"{backup} is a {audit.mode} ledger in {audit.currency}, not a {mode} one in {currency}.")
        if isinstance(place, Schema):
            kept = await replace_schema(place, copy, _unused(home, mode, "-replaced"))
            moved = _keep(file, _unused(home, mode, "-moved"))
            for ending in ENDINGS:
                file.with_name(file.name + ending).unlink(missing_ok=True)
            await refresh_index(place)
            return kept or moved, audit
        kept = _keep(file, _unused(home, mode, "-replaced"))
        try:
            _copy(copy, file)
        except sqlite3.DatabaseError as error:
            raise UserError(f"{backup} was not restored: {error}. The ledger as it was is {kept}.") from error
        signpost(home, mode).unlink(missing_ok=True)
    await refresh_index(place)
    return kept, audit


async def replace_schema(schema: Schema, source: Path | None, kept: Path) -> Path | None:
    """In one transaction, once what it held is safe in `kept`. With no `source`, it is left empty."""
    async with reach(schema, Use.WRITE) as connection:
        if found := await exists(schema):
            with replacing(kept) as draft:
                await _download(schema, draft)
        async with connection.begin():
            await connection.execute(text(f"DROP TABLE IF EXISTS {', '.join(tables.metadata.tables)}, alembic_version"))
            if source:
                await build(connection, schema, Use.WRITE)
                async with connect(source, Use.READ) as old:
                    await _copy_rows(old, connection)
    return kept if found else None


def _last_journal(path: Path) -> Path | None:
    if (last := max(path.glob("*.journal"), default=path)).is_dir():
        raise UserError(f"{path} is a folder with no journal in it. Name a backup, a journal or the journals' folder.")
    return last if is_journal(last) else None


async def _write_out(journal: Path, target: Path) -> Path:
    """Nothing is decided again, since a changed strategy would put the old fills to other bets."""
    opening, causes, reached = read_ledger_in(journal)
    bankroll = Bankroll()
    async with open_ledger(target, opening.config.currency, opening.config.mode) as ledger:
        for cause in causes:
            if (postings := bankroll.book(cause)) is None:
                raise UserError(f"{journal} was not restored, since it is damaged: {cause.ref} cannot be booked.")
            ledger.record(Entry(**at(cause.known_at), cause=cause, postings=postings))
        await ledger.commit(reached)
    return target


def _keep(path: Path, kept: Path) -> Path | None:
    if not path.exists():
        return None
    try:
        with replacing(kept) as draft:
            _copy(path, draft)
    except sqlite3.DatabaseError as error:
        if isinstance(fault := fault_of(path, error), Outage):
            raise fault from error
        for ending in ENDINGS:  # too damaged for SQLite to read, so it is moved as it lies
            with suppress(FileNotFoundError):
                Path(f"{path}{ending}").replace(f"{kept}{ending}")
    return kept


async def _checked_copy(place: Place, copy: Path) -> Audit:
    try:
        if isinstance(place, Schema):
            await _download(place, copy)
        else:
            _copy(place, copy)
        with closing(sqlite3.connect(copy)) as file:
            file.execute("PRAGMA journal_mode=DELETE")  # one file, with no log beside it
        async with reading(copy) as ledger:
            return await _audit(ledger)
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        raise fault_of(place, error) from error
    except UserError as error:
        raise UserError(str(error).replace(str(copy), str(place))) from error


async def _audit(ledger: Ledger) -> Audit:
    columns = tables.entries.c
    async with ledger.connection.begin():
        checks = await ledger.connection.scalars(text("PRAGMA integrity_check"))
        problems = [f"SQLite says: {' '.join(check.split())}" for check in checks if check != "ok"]
        stored, labels = await ledger.postings(), await ledger.rows(select(columns.ref).order_by(columns.id))
    if problems := problems + await ledger.broken_seals():
        return Audit(ledger.mode, ledger.currency, len(labels), problems)
    bankroll = Bankroll()
    for number, event in enumerate(await ledger.events(), 1):
        postings = stored.pop(number, {})
        if bankroll.book(event) != postings or labels[number - 1].ref != event.ref:
            balanced = balances(postings)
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
    wait = database.LOCK_WAIT
    with closing(sqlite3.connect(source, wait)) as old, closing(sqlite3.connect(target, wait)) as new:
        old.backup(new, progress=_give_up_if_locked)


def _give_up_if_locked(status: int, _left: int, _pages: int) -> None:
    """Or the copy would try for ever."""
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise Outage(f"The ledger {LOCKED}")


async def _download(schema: Schema, target: Path) -> None:
    async with connect(schema, Use.READ) as old, connect(target, Use.WRITE) as new, new.begin():
        await _copy_rows(old, new)


async def _copy_rows(old: AsyncConnection, new: AsyncConnection) -> None:
    for table in tables.metadata.sorted_tables:
        rows = await old.execute(select(table).order_by(*(table.primary_key or [tables.ROWID])))
        await insert(new, table, [tuple(row) for row in rows])


def _unused(home: Path, mode: str, label: str = "") -> Path:
    stem = f"{mode}-{datetime.now(UTC):%Y%m%d-%H%M%S}{label}"
    names = (home / "backups" / f"{stem}{f'-{number}' * (number > 1)}.sqlite" for number in count(1))
    return next(name for name in names if not name.exists())
