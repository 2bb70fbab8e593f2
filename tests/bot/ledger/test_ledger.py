import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy.exc import DBAPIError

from bot.clock import SimulatedClock
from bot.core.wiring import Core
from bot.engine import Engine
from bot.events import Entry
from bot.ledger import database, tables
from bot.ledger.ledger import ledger_path, open_ledger
from bot.ledger.statement import read_ledger
from bot.venues.paper import PaperVenue
from bot.venues.recorded import RecordedVenue
from models.errors import UserError
from strategies.events import Fill
from tests.builders import EVENS, START, Desk, deposit, fill, fixture, hour, intent, quotes, result, settings, trade


def sql(home, statement):
    with closing(sqlite3.connect(ledger_path(home), isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


async def engine_on(ledger, venue=None):
    config = settings()
    core = Core(config.betting, config.zone, [entry.cause for entry in await ledger.entries()])
    return Engine(core, ledger, venue or PaperVenue(core, config.paper), SimulatedClock(START))


async def test_the_ledger_gives_back_all_that_the_core_booked(home):
    before, after = [fixture(), quotes()], [quotes(when=2, pinnacle=EVENS), result(), result("b", when=20, revision=1)]
    record = await trade(home, *before, fixture("n"), quotes("n", pinnacle=EVENS), *after)
    assert record.entries == Desk(*before, fill(11_36, 2.1), *after).said(Entry)
    assert (record.refusals, record.reached) == ({"edge too small": 1}, hour(20))


async def test_the_migrations_make_the_tables_as_declared(tmp_path):
    async with database.connect(tmp_path / "new.sqlite", use=database.Use.WRITE) as connection:
        drift = await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), tables.metadata)
        )
    assert drift == []
    assert ScriptDirectory(Path(database.__file__).with_name("migrations")).get_heads() == [tables.REVISION]


@pytest.mark.parametrize(("table", "column"), [("entries", "body"), ("postings", "amount")])
async def test_the_ledger_is_append_only(home, table, column):
    await trade(home, fixture(), quotes())
    for change in (f"UPDATE {table} SET {column} = 0", f"DELETE FROM {table}"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            sql(home, change)


@pytest.mark.parametrize(("currency", "mode"), [("EUR", "paper"), ("GBP", "live")])
async def test_a_ledger_keeps_its_currency_and_mode(home, currency, mode):
    await trade(home, fixture())
    with pytest.raises(UserError, match=f"paper ledger in GBP, and cannot be opened as {mode} in {currency}"):
        await open_ledger(ledger_path(home), currency, mode).__aenter__()


async def test_a_newer_or_damaged_ledger_is_refused(home):
    await trade(home, fixture())
    sql(home, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match=r"format 9999.*Upgrade"):
        await read_ledger(home, "GBP")
    ledger_path(home).write_text("no ledger here, " * 256)
    with pytest.raises(UserError, match="is damaged: file is not a database"):
        await read_ledger(home, "GBP")


async def test_a_failed_write_sends_no_order_and_is_booked_once_when_delivered_again(home):
    await trade(home, fixture())
    async with open_ledger(ledger_path(home), "GBP") as ledger:
        engine = await engine_on(ledger)
        await engine.see(fixture())
        sql(home, "CREATE TRIGGER full BEFORE INSERT ON postings BEGIN SELECT RAISE(ABORT, 'disk full'); END")
        with pytest.raises(DBAPIError, match="disk full"):
            await engine.see(quotes())
        assert sql(home, "SELECT kind FROM entries") == [("deposit",)]
        sql(home, "DROP TRIGGER full")
        await engine.see(quotes())
    assert sql(home, "SELECT kind FROM entries ORDER BY id") == [("deposit",), ("intent",), ("fill",)]


async def test_an_intent_is_on_disk_before_its_order_leaves_and_a_crash_then_costs_no_bet(home):
    class DeadLine:
        async def place(self, order):
            raise ConnectionError(sql(home, "SELECT body FROM entries"))

    await trade(home, fixture())
    async with open_ledger(ledger_path(home), "GBP") as ledger:
        engine = await engine_on(ledger, DeadLine())
        await engine.see(fixture())
        with pytest.raises(ConnectionError, match="1136"):
            await engine.see(quotes())
    record = await trade(home, fixture(), quotes(), result(), result())
    assert [(bet.stake, bet.profit) for bet in record.bankroll.bets.values()] == [(11_36, 12_50)]


async def test_cumulative_fills_count_once_across_a_restart(tmp_path):
    four = fill(4_00, done=False)
    for reports in ([deposit(), intent(), four, four], [four, fill(10_00), four]):
        async with open_ledger(ledger_path(tmp_path), "GBP") as ledger:
            engine = await engine_on(ledger, RecordedVenue())
            for report in reports:
                await engine.see(report)
    record = await read_ledger(tmp_path, "GBP")
    assert [entry.cause.matched for entry in record.entries if isinstance(entry.cause, Fill)] == [4_00, 10_00]
    assert record.bankroll.cash == 990_00
