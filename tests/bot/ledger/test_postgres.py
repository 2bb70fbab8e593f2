"""The ledger on a real PostgreSQL."""

import asyncio

import asyncpg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bot.config import load_config
from bot.events import Entry, at
from bot.failures import Backoff
from bot.ledger import ledger as ledgers
from bot.ledger import postgres as connections
from bot.ledger import tables, upkeep
from bot.ledger.ledger import find_ledger, ledger_path, open_ledger
from bot.ledger.statement import read_ledger
from bot.modes.plans import retire_ledger
from models.errors import UserError
from strategies.events import Deposit
from tests.builders import EVENS, START, fixture, quotes, result, trade
from tests.entries import Shell
from tests.records import muddle, write_ledger
from tests.rig import Rig, until
from tests.servers import PASSWORD, free_port

DAY = (fixture(), quotes(), fixture("n", a="c", a_name="Zoë 'C'; --"), quotes("n", pinnacle=EVENS), result())
DROP_LINE = "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE application_name = 'fairline'"


def point(home, url, mode="paper"):
    home.mkdir(exist_ok=True)
    (home / "fairline.toml").write_text(f'mode = "{mode}"\ndatabase = "{url}"\n')
    return home


@pytest.fixture
def url(postgres, home, monkeypatch):
    monkeypatch.setenv("DATABASE_PASSWORD", PASSWORD)
    monkeypatch.setattr(connections, "LOCK_WAIT", "200ms")
    point(home, url := asyncio.run(postgres.new_database()))
    return url


@pytest.fixture
def shell(capsys, monkeypatch):
    return Shell(capsys, monkeypatch)


async def pay(ledger, ref, amount=5_00):
    cause = Deposit(**at(START), ref=ref, amount=amount)
    ledger.record(Entry(**at(START), cause=cause, postings={"cash": amount, "capital": -amount}))
    await ledger.commit(START)


def test_every_command_says_what_it_says_on_sqlite(url, home, tmp_path, shell, monkeypatch):
    said = []
    for own in (home, tmp_path / "sqlite"):
        monkeypatch.setenv("FAIRLINE_HOME", str(own))
        assert "no bets yet" in shell.lines("report")[0]
        assert "no ledger yet" in shell.error("ledger", "verify")
        asyncio.run(trade(own, *DAY))
        shell.lines("ledger", "export", own / "postings.csv")
        commands = (["report"], ["bets"], ["why", "m"], ["why", "n"], ["ledger", "verify"], ["ledger", "deposit", 5])
        said.append([*(shell.json(*command) for command in commands), (own / "postings.csv").read_text()])
    assert said[0] == said[1]
    assert said[0][4] == {"mode": "paper", "currency": "GBP", "entries": 4, "problems": []}
    assert not ledger_path(home).exists()


def test_a_report_from_an_index_says_what_it_says_on_sqlite(url, home, tmp_path, shell, monkeypatch):
    for module in ("index", "ledger"):
        monkeypatch.setattr(f"bot.ledger.{module}.WORTH_AN_INDEX", 50)
    said, events = [], list(muddle(1))
    for own in (home, tmp_path / "sqlite"):
        monkeypatch.setenv("FAIRLINE_HOME", str(own))
        for part in (events[:-20], events[-20:]):
            asyncio.run(write_ledger(own, part))
        assert (own / "paper.ledger.index").exists()
        said.append(shell.json("report", "--all"))
    assert said[0] == said[1]


async def test_the_tables_are_as_declared_and_append_only(url, home, postgres):
    await trade(home, *DAY)
    async with open_ledger(find_ledger(home), "GBP") as ledger:
        drift = await ledger.connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), tables.metadata)
        )
    assert [(change, table, column.name) for change, _, table, column in drift] == [
        ("remove_column", "refusals", "rowid")
    ]
    for change in ("UPDATE {}.entries SET body = ''", "DELETE FROM {}.postings", "TRUNCATE {}.postings"):
        with pytest.raises(asyncpg.RaiseError, match="append-only"):
            await postgres.sql(url, change.format("fairline_paper"))
    await postgres.sql(url, "SET session_replication_role = replica; UPDATE fairline_paper.entries SET body = '{}'")
    assert (await upkeep.verify(find_ledger(home))).problems[0] == "Entry 1 was altered."
    with pytest.raises(UserError, match="damaged"):
        await trade(home, fixture())


def test_the_modes_never_mix(url, home, shell, tmp_path):
    modes = {"paper": 1, "manual": 20, "live": 300}
    for mode, amount in modes.items():
        point(home, url, mode)
        shell.lines("ledger", "deposit", amount)
        shell.lines("ledger", "backup", tmp_path / mode)
    assert {mode: asyncio.run(read_ledger(home, "GBP", mode)).bankroll.total / 100 for mode in modes} == modes
    assert "a paper ledger in GBP, not a live one" in shell.error("ledger", "restore", tmp_path / "paper")


async def test_one_writer_at_a_time_even_from_two_homes(url, home, tmp_path):
    await trade(home, *DAY)
    other, (backup, _) = point(tmp_path / "other", url), await upkeep.back_up(home, None)
    async with open_ledger(find_ledger(home), "GBP"), open_ledger(find_ledger(other, "live"), "GBP", "live"):
        for writing in (trade(other, fixture()), upkeep.restore(other, backup, "GBP")):
            with pytest.raises(UserError, match="another home is writing"):
                await writing
        assert len((await read_ledger(other, "GBP")).bets) == 1
    assert len((await trade(other, fixture("o", 20, 30), quotes("o", 21))).bets) == 2


async def test_a_lost_connection_or_reply_books_once(url, home, postgres):
    async with open_ledger(find_ledger(home), "GBP") as ledger:
        await postgres.sql(url, DROP_LINE)
        await pay(ledger, "after a drop")
        write = ledger._write

        async def lose_the_reply(*arguments):
            ledger._write = write
            await write(*arguments)
            await ledger.connection.invalidate()
            raise ConnectionResetError

        ledger._write = lose_the_reply
        await pay(ledger, "unanswered")
        await pay(ledger, "last")
        with pytest.raises(UserError, match="another home"):  # the lock came back with the connection
            await trade(home)
    assert [entry.cause.ref for entry in (await read_ledger(home, "GBP")).entries] == [
        "after a drop",
        "unanswered",
        "last",
    ]


async def test_a_writer_stops_if_it_was_overtaken_or_the_server_stays_away(url, home, postgres, monkeypatch):
    monkeypatch.setattr(ledgers, "PAUSES", (0, 0))
    async with open_ledger(find_ledger(home), "GBP") as ledger:
        await postgres.sql(url, DROP_LINE)
        record = await trade(home, *DAY)
        with pytest.raises(UserError, match="Something else has written"):
            await pay(ledger, "stale")
        assert await read_ledger(home, "GBP") == record
        await postgres.sql(postgres.url(), f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")
        with pytest.raises(UserError, match=r"server was lost.*does not exist"):
            await ledger.commit(START)


async def test_a_restore_can_be_undone_and_a_fresh_start_keeps_the_old_ledger(url, home):
    early, (backup, _) = await trade(home, *DAY), await upkeep.back_up(home, None)
    late = await trade(home, fixture("o", 20, 30), quotes("o", 21))
    replaced, _ = await upkeep.restore(home, backup, "GBP")
    assert await read_ledger(home, "GBP") == early != late
    await upkeep.restore(home, replaced, "GBP")
    assert await read_ledger(home, "GBP") == late
    assert await read_ledger(await asyncio.to_thread(retire_ledger, home), "GBP") == late
    assert (await read_ledger(home, "GBP")).entries == []


async def test_a_changed_setting_starts_no_second_ledger_and_a_restore_moves_it(url, home):
    record = await trade(point(home, ""), *DAY)
    with pytest.raises(UserError, match="still a file"):
        await trade(point(home, url), fixture())
    kept, _ = await upkeep.restore(home, ledger_path(home), "GBP")
    assert await read_ledger(home, "GBP") == record
    with pytest.raises(UserError, match="`database` is not set"):
        await trade(point(home, ""), fixture())
    await upkeep.restore(home, kept, "GBP")
    assert await read_ledger(home, "GBP") == record


async def test_a_url_that_names_an_empty_database_starts_no_second_ledger(url, home, postgres):
    record, (backup, _) = await trade(home, *DAY), await upkeep.back_up(home, None)
    with pytest.raises(UserError, match="has none"):
        await trade(point(home, await postgres.new_database()), fixture())
    await upkeep.restore(home, backup, "GBP")
    assert await read_ledger(home, "GBP") == record


def test_the_password_goes_to_another_machine_only_over_checked_tls_unless_the_url_says(url, home, shell, monkeypatch):
    monkeypatch.setattr(connections, "THIS_MACHINE", ())
    assert "`sslmode`" in shell.error("report")
    point(home, f"{url}?sslmode=disable")
    assert "no bets" in shell.lines("report")[0].lower()


async def test_a_live_bot_waits_for_a_server_that_refuses_it_and_then_bets_on(url, home, postgres, monkeypatch):
    monkeypatch.setattr(ledgers, "PAUSES", (0,))
    monkeypatch.setattr("bot.modes.downtime.BACKOFF", Backoff(first=0.02, longest=0.05))
    rig, allow = Rig(home), f"ALTER DATABASE {url.rpartition('/')[2]} ALLOW_CONNECTIONS"
    async with rig.running():
        await rig.send(fixture())
        await postgres.sql(postgres.url(), f"{allow} false")
        await postgres.sql(postgres.url(), DROP_LINE)
        rig._feed.put_nowait(rig.prices())
        await until(lambda: "cannot be reached" in rig.run.bot.trouble)
        await postgres.sql(postgres.url(), f"{allow} true")
        await until(lambda: not rig.run.bot.trouble)
        await rig.send(fixture(), rig.prices())
        await rig.wait(6)
    assert [bet.intent.ref for bet in (await read_ledger(home, "GBP")).bets] == ["m/1"]


def test_a_server_that_cannot_be_used_gets_one_message(url, home, shell, monkeypatch):
    point(home, f"postgresql://fairline@127.0.0.1:{free_port()}/none")
    assert "cannot be reached" in shell.error("report")
    point(home, url)
    monkeypatch.setenv("DATABASE_PASSWORD", "not the password")
    assert shell.error("report") == f"Error: {url} refused the password. Set the secret DATABASE_PASSWORD."


@pytest.mark.parametrize(
    "typed",
    [
        "postgresql://me:hunter2@127.0.0.1/bets",
        "postgres://me:hunter2/#@127.0.0.1/bets",
        "postgresql://127.0.0.1/bets?password=hunter2",
        "mysql://me:hunter2@127.0.0.1/bets",
        "postgresql://127.0.0.1:hunter2/bets",
    ],
)
def test_a_password_in_the_url_is_refused_and_not_repeated(home, typed):
    with pytest.raises(UserError, match="`database` must") as refusal:
        load_config(point(home, typed))
    assert "hunter2" not in str(refusal.value)


def test_the_usual_spellings_of_a_url_are_taken(home):
    for scheme in ("postgres", "postgresql+asyncpg"):
        assert load_config(point(home, f"{scheme}://me@[::1]:5433/b")).database == "postgresql://me@[::1]:5433/b"
