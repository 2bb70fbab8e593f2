"""Opens a ledger's database and brings its tables up to date."""

import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from enum import Enum
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, event, inspect, select, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from bot.ledger.places import Place, Schema, signpost
from bot.ledger.postgres import engine_for
from bot.ledger.tables import REVISION, cover, metadata
from bot.outage import database_fault
from models.errors import TooNew, UserError

MOMENTS = (-1e10, 1e11)  # seconds since 1970
LOCK_WAIT = 5.0  # seconds for another program to let go of the file
RESTORE = "`fairline ledger restore FILE` replaces it with the last journal's, or a backup."


class Use(Enum):
    """What a connection is for, with the SQLite pragmas that suit it."""

    READ = ()
    WRITE = ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON")
    THROWAWAY = ("journal_mode=MEMORY", "synchronous=OFF")  # a new file, worth nothing after a crash


@asynccontextmanager
async def connect(place: Place, use: Use) -> AsyncIterator[AsyncConnection]:
    async with reach(place, use) as connection:
        async with connection.begin():
            tables = await connection.run_sync(_table_names)
            if "cover" not in tables and (tables or use is Use.READ):
                raise UserError(f"{place} is not a Fairline ledger.")
            if not tables and isinstance(place, Schema):
                _require_no_other(place)
            await build(connection, place, use)
            if await connection.scalar(select(cover.c.mode).where(~cover.c.reached.between(*MOMENTS))):
                raise fault_of(place, ValueError("it has reached an impossible time"))
        yield connection


@asynccontextmanager
async def reach(place: Place, use: Use) -> AsyncIterator[AsyncConnection]:
    """Whatever tables it has."""
    engine = engine_for(place, use is not Use.READ) if isinstance(place, Schema) else _sqlite(place, use)
    try:
        async with engine.connect() as connection:
            yield connection
    except DBAPIError as error:
        raise fault_of(place, error.orig or error) from error
    finally:
        await engine.dispose()


def fault_of(place: Place, error: BaseException) -> UserError:
    return database_fault(f"The ledger {place}", error, RESTORE)


async def exists(place: Place) -> bool:
    if isinstance(place, Path):
        return place.exists()
    async with reach(place, Use.READ) as connection:
        return bool(await connection.run_sync(_table_names))


async def build(connection: AsyncConnection, place: Place, use: Use) -> None:
    """In the caller's transaction."""
    if isinstance(place, Schema) and use is not Use.READ:
        if await connection.scalar(text("SELECT current_schema()")) is None:  # IF NOT EXISTS would need the right to
            await connection.execute(text(f"CREATE SCHEMA {place.name}"))
        place.home.mkdir(parents=True, exist_ok=True)
        signpost(place.home, place.mode).write_text(place.url, encoding="utf-8")
    await connection.run_sync(_create if use is Use.THROWAWAY else _migrate)


def _require_no_other(schema: Schema) -> None:
    sign = signpost(schema.home, schema.mode)
    if sign.exists() and (last := sign.read_text(encoding="utf-8")) != schema.url:
        raise UserError(
            f"The {schema.mode} ledger is in {last}, and {schema.url} has none. Set `database` back, or move it with "
            f"`fairline ledger backup` and `restore`. To begin a new one, delete {sign}."
        )


def _table_names(connection: Connection) -> list[str]:
    return inspect(connection).get_table_names()


def _sqlite(path: Path, use: Use) -> AsyncEngine:
    engine = create_async_engine(
        URL.create("sqlite+aiosqlite", database=str(path)), connect_args={"timeout": LOCK_WAIT}
    )

    @event.listens_for(engine.sync_engine, "connect")
    def set_up(driver: Any, _: object) -> None:
        driver.isolation_level = None  # the driver's own transactions leave out reads and table changes
        try:
            for pragma in (*use.value, "table_info(cover)"):  # the last reads the schema
                driver.cursor().execute(f"PRAGMA {pragma}")
        except UnicodeDecodeError as error:  # of SQLite's complaint, which quotes the damage
            raise sqlite3.DatabaseError("malformed database schema") from error

    @event.listens_for(engine.sync_engine, "begin")
    def begin(connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN" if use is Use.READ else "BEGIN IMMEDIATE")

    return engine


def _create(connection: Connection) -> None:
    """Without Alembic, which takes longer to import than a short backtest takes to run."""
    metadata.create_all(connection)
    connection.execute(text(f"CREATE TABLE alembic_version AS SELECT '{REVISION}' AS version_num"))


def _migrate(connection: Connection) -> None:
    stamped = inspect(connection).has_table("alembic_version")
    if (found := stamped and connection.scalar(text("SELECT version_num FROM alembic_version"))) == REVISION:
        return
    from alembic import command, config, util  # slow to import, and seldom needed

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "bot.ledger:migrations")
    try:
        command.upgrade(settings, REVISION)
    except util.CommandError as error:
        if str(found).isdecimal() and int(str(found)) > int(REVISION):
            raise TooNew("The ledger", found, REVISION) from error
        raise UserError(f"The ledger is damaged: it has no known format. {RESTORE}") from error
