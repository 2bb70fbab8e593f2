import asyncio

import numpy as np
import pytest

from bot.ledger import index, ledger
from bot.ledger.daybook import COLUMNS, Daybook
from bot.ledger.index import index_path, open_daybook
from bot.ledger.ledger import find_ledger
from bot.ledger.statement import read_ledger
from bot.ledger.upkeep import back_up, restore
from models.errors import UserError
from strategies.bankroll import Bankroll
from tests.entries import sql
from tests.homes import HOMES, copy_home
from tests.records import muddle, write_ledger


@pytest.fixture(autouse=True)
def _small_ledgers_have_an_index(monkeypatch):
    for module in (index, ledger):
        monkeypatch.setattr(module, "WORTH_AN_INDEX", 50)


async def reads_as_its_entries(home):
    whole = (await read_ledger(home, "GBP")).daybook
    async with open_daybook(find_ledger(home)) as reading:
        assert reading.book.labels == whole.labels
        for name in COLUMNS:
            np.testing.assert_array_equal(getattr(reading.book.rows, name), getattr(whole.rows, name), name)


def indexed(home):
    return len(index._load(index_path(find_ledger(home)))[0])


@pytest.mark.parametrize("seed", range(4))
def test_the_daybook_agrees_with_the_bankroll(seed):
    bankroll = Bankroll()
    book = Daybook().extended([event for event in muddle(seed) if bankroll.book(event) is not None])
    bets = book.standing(len(book))
    assert (book.totals[-1], bets.reserved.sum()) == (bankroll.total, bankroll.liability)
    assert bets.profit[np.argsort(bets.bet)].tolist() == [bet.profit for bet in bankroll.bets.values()]
    assert 5000_00 * book.growth(len(book)) == pytest.approx([total for _, total in bankroll.curve], abs=1)


async def test_a_writer_leaves_an_index_and_later_entries_are_added_to_it(home):
    events = list(muddle(1))
    await write_ledger(home, events[:150])
    kept = indexed(home)
    await write_ledger(home, events[150:180])
    assert indexed(home) == kept > 140
    await reads_as_its_entries(home)
    await write_ledger(home, events[180:])
    assert indexed(home) > kept + 50
    await reads_as_its_entries(home)


@pytest.mark.parametrize(
    "spoil", [lambda _: b"", lambda data: data[:-900], lambda data: data[:-900] + bytes(900), lambda _: b"\xff" * 99]
)
async def test_a_damaged_index_is_made_again(home, spoil):
    await write_ledger(home, muddle(1))
    sound = (path := index_path(find_ledger(home))).read_bytes()
    path.write_bytes(spoil(sound))
    await reads_as_its_entries(home)
    assert path.read_bytes() == sound


@pytest.mark.parametrize("name", HOMES)
async def test_an_earlier_releases_index_gives_todays_figures(home, name):
    """If not, a column's meaning has changed, and `index.FORMAT` must change with it."""
    assert index_path(find_ledger(copy_home(name, home))).stat().st_size
    await reads_as_its_entries(home)


async def test_the_index_of_another_ledger_is_not_believed(home, tmp_path):
    await write_ledger(home, muddle(1))
    await write_ledger(other := tmp_path / "other", muddle(2, count=100))
    index_path(find_ledger(home)).write_bytes(index_path(find_ledger(other)).read_bytes())
    await reads_as_its_entries(home)
    await restore(home, (await back_up(other, None))[0], "GBP")
    assert indexed(home) == indexed(other)
    await reads_as_its_entries(home)


@pytest.mark.parametrize("damage", ["DELETE FROM entries WHERE id = 1", "UPDATE entries SET body = '{' WHERE id = 5"])
def test_a_damaged_ledger_gives_no_figures(home, damage):
    async def read():
        async with open_daybook(find_ledger(home)):
            pass

    asyncio.run(write_ledger(home, muddle(1, count=20)))
    sql(find_ledger(home), damage)
    with pytest.raises(UserError, match="damaged"):
        asyncio.run(read())
