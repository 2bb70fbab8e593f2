import asyncio

import pytest

from bot.ledger import upkeep
from bot.ledger.ledger import ledger_path
from bot.ledger.statement import read_ledger
from bot.ledger.teller import only_writer
from models.errors import UserError
from tests.builders import fixture, quotes, result, trade
from tests.entries import sql


@pytest.fixture
def ledger(home):
    """A deposit, an intent, its fill and its settlement."""
    asyncio.run(trade(home, fixture(), quotes(), result()))
    return ledger_path(home)


async def test_a_sound_ledger_verifies(ledger):
    assert await upkeep.verify(ledger) == upkeep.Audit("paper", "GBP", 4, [])


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ("UPDATE entries SET body = replace(body, 'unibet', 'bwin') WHERE id = 2", "Entry 2 was altered."),
        ("UPDATE entries SET body = '{' WHERE id = 3", "Entry 3 was altered."),
        ("UPDATE entries SET ref = 'x' WHERE id = 3", "Entry 3 does not match its event."),
        ("DELETE FROM entries WHERE id = 3", "Entry 3 is missing."),
        ("DELETE FROM entries WHERE id = 4", "The ledger did not end at entry 3 when it was written."),
        ("UPDATE postings SET amount = 1 WHERE entry_id = 4 AND account = 'cash'", "Entry 4 does not balance."),
        ("UPDATE postings SET amount = amount * 2 WHERE entry_id = 1", "Entry 1 does not match its event."),
        ("INSERT INTO postings VALUES (9, 'cash', 1)", "There are postings for entry 9, which does not exist."),
    ],
)
async def test_tampering_is_found(ledger, change, problem):
    sql(ledger, change)
    assert (await upkeep.verify(ledger)).problems == [problem]


async def test_a_damaged_ledger_takes_no_bet_and_makes_no_backup(home, ledger):
    sql(ledger, "UPDATE entries SET body = replace(body, '100000', '900000')")
    with pytest.raises(UserError, match="The ledger is damaged"):
        await trade(home, fixture("n"), quotes("n"))
    with pytest.raises(UserError, match="not backed up, since it is damaged: Entry 1 was altered"):
        await upkeep.back_up(home, None)
    assert list(home.glob("backups/*")) == []


async def test_a_restore_keeps_what_it_replaces_and_can_be_undone(home, ledger):
    backup, _ = await upkeep.back_up(home, None)
    early, late = await read_ledger(home, "GBP"), await trade(home, fixture("n", 20, 30), quotes("n", 21))
    replaced, _ = await upkeep.restore(home, backup, "GBP")
    assert await read_ledger(home, "GBP") == early != late
    await upkeep.restore(home, replaced, "GBP")
    assert await read_ledger(home, "GBP") == late
    assert len(list(home.glob("backups/*"))) == 3


async def test_a_restore_replaces_and_keeps_even_a_file_that_cannot_be_read(home, ledger):
    backup, _ = await upkeep.back_up(home, None)
    ledger.write_text("rubble" * 500)
    replaced, _ = await upkeep.restore(home, backup, "GBP")
    assert (replaced.read_text(), len((await read_ledger(home, "GBP")).bets)) == ("rubble" * 500, 1)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(b""), "is not a Fairline ledger"),
        (lambda path: path.write_text("entry,amount\n" * 99), "file is not a database"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "malformed"),
        (lambda path: sql(path, "DROP TABLE cover"), "is not a Fairline ledger"),
        (lambda path: sql(path, "DELETE FROM entries WHERE id = 2"), "damaged: Entry 2 is missing"),
        (lambda path: sql(path, "UPDATE cover SET currency = 'EUR'"), "a paper ledger in EUR, not a paper one in GBP"),
    ],
)
async def test_a_bad_backup_is_not_restored(home, ledger, tmp_path, spoil, message):
    before, (backup, _) = await read_ledger(home, "GBP"), await upkeep.back_up(home, tmp_path / "copy")
    spoil(backup)
    with pytest.raises(UserError, match=message) as refusal:
        await upkeep.restore(home, backup, "GBP")
    assert str(backup) in str(refusal.value)
    assert await read_ledger(home, "GBP") == before


async def test_a_backup_replaces_nothing_and_a_restore_waits_for_the_bot(home, ledger):
    with pytest.raises(UserError, match="already exists"):
        await upkeep.back_up(home, ledger)
    with only_writer(home):
        backup, _ = await upkeep.back_up(home, None)
        with pytest.raises(UserError, match="Stop it first"):
            await upkeep.restore(home, backup, "GBP")
