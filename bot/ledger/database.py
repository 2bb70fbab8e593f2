"""Opens the ledger's SQLite file and brings its tables up to date."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, event, inspect, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from bot.ledger.tables import REVISION
from models.errors import UserError


@asynccontextmanager
async def connect(path: Path, writer: bool) -> AsyncIterator[AsyncConnection]:
    engine = create_async_engine(URL.create("sqlite+aiosqlite", database=str(path)))

    @event.listens_for(engine.sync_engine, "connect")
    def set_up(driver: Any, _: object) -> None:
        driver.isolation_level = None  # the driver's own transactions leave out reads and table changes
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
            driver.cursor().execute(f"PRAGMA {pragma}")

    @event.listens_for(engine.sync_engine, "begin")
    def begin(connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writer else "BEGIN")

    try:
        async with engine.connect() as connection:
            async with connection.begin():
                await connection.run_sync(_migrate)
            yield connection
    except DBAPIError as error:
        raise UserError(f"The ledger {path} cannot be used: {error.orig}.") from error
    finally:
        await engine.dispose()


def _migrate(connection: Connection) -> None:
    stamped = inspect(connection).has_table("alembic_version")
    if stamped and connection.scalar(text("SELECT version_num FROM alembic_version")) == REVISION:
        return
    from alembic import command, config, util  # slow to import, and seldom needed

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "bot.ledger:migrations")
    try:
        command.upgrade(settings, REVISION)
    except util.CommandError as error:
        raise UserError("This ledger was written by a newer Fairline. Upgrade to open it.") from error
