import asyncio
import os
from itertools import chain, count

import msgspec
import pytest

from bot.events import Entry
from bot.feeds.journal import JournalPlayback
from bot.ledger import upkeep
from bot.ledger.ledger import ledger_path
from bot.ledger.statement import read_ledger
from bot.ledger.teller import instruct, only_writer
from bot.modes.paper import PaperRun
from bot.modes.replay import Replay
from models.errors import UserError
from strategies.events import POOL
from tests.builders import fixture, hour, quotes, result, settings, trade, write_journal
from tests.entries import amend, move, settle


class Rush(JournalPlayback):
    """After the first bet, more fixtures without end."""

    async def events(self, since, awaited):
        for event in chain((fixture(), quotes(when=0)), (fixture(str(number % 2000)) for number in count())):
            yield event


async def started(home, tmp_path, kind=JournalPlayback):
    """A bot that has placed a bet, and waits a year for its result."""
    playback = kind(write_journal(tmp_path, fixture(), quotes(when=0), result(when=9000)))
    entries = asyncio.Queue()
    run = PaperRun(home, settings(), playback, 1, lambda core: core.bus.subscribe(Entry, entries.put_nowait))
    bot = asyncio.create_task(run.trade())
    for _ in ("deposit", "intent", "fill"):
        await entries.get()
    return run, bot


async def test_a_running_bot_books_and_journals_the_users_entries(home, tmp_path):
    run, bot = await started(home, tmp_path)
    await instruct(home, settings(), amend(20_00))
    await asyncio.gather(*(instruct(home, settings(), own) for own in (settle("won"), move(50_00, POOL, "bwin"))))
    assert (await read_ledger(home, "GBP")).bankroll.available("unibet") == 972_00
    with pytest.raises(UserError, match=r"only 50\.00 free at bwin"):
        await instruct(home, settings(), move(51_00, "bwin"))
    run.stop()
    record = await bot
    assert (record.reached, list(home.glob("commands/paper/*"))) == (hour(0), [])
    assert (await upkeep.verify(ledger_path(home))).problems == []
    assert (await Replay(list(home.glob("journal/*"))).play()).entries == record.entries


async def test_with_no_bot_an_entry_takes_the_ledgers_time_and_the_next_run_respects_it(home):
    await trade(home, fixture(), quotes())
    await instruct(home, settings(), settle("void"))
    record = await trade(home, result())
    assert ([bet.status for bet in record.bets], record.entries[-1].known_at) == (["void"], hour(1))


async def test_a_bot_that_does_not_answer_is_left_no_command(home):
    with only_writer(home), pytest.raises(UserError, match="nothing was changed"):
        await instruct(home, settings(), move(5_00, None, POOL), patience=0)
    assert list(home.glob("commands/paper/*")) == []


async def test_a_command_outlives_the_bot_that_was_to_take_it(home):
    with only_writer(home):
        asking = asyncio.create_task(instruct(home, settings(), move(5_00, None, POOL)))
        await asyncio.sleep(0)
        assert len(list(home.glob("commands/paper/*"))) == 1
    await asking
    assert ((await read_ledger(home, "GBP")).bankroll.total, list(home.glob("commands/paper/*"))) == (5_00, [])


async def test_a_command_left_by_a_killed_process_is_not_carried_out_long_after(home, tmp_path):
    command = move(5_00, None, POOL)
    left = home / "commands" / "paper" / f"{command.id}.MoveCash"
    left.parent.mkdir(parents=True)
    left.write_bytes(msgspec.json.encode(command))
    os.utime(left, (0, 0))
    run, bot = await started(home, tmp_path)
    await instruct(home, settings(), move(1_00, None, POOL))
    run.stop()
    assert ((await bot).bankroll.capital, left.exists()) == (1001_00, False)


async def test_a_bot_that_is_never_idle_still_answers(home, tmp_path):
    run, bot = await started(home, tmp_path, Rush)
    await instruct(home, settings(), move(1_00, None, POOL))
    run.stop()
    assert (await bot).bankroll.capital == 1001_00
