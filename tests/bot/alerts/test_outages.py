"""A live bot whose ledger is locked, damaged or taken away under it."""

import asyncio
import sqlite3
from contextlib import asynccontextmanager, closing

import pytest

from bot.control.heartbeat import Vitals
from bot.failures import Backoff
from bot.journal import Journal
from bot.ledger.ledger import ledger_path
from bot.ledger.statement import read_ledger
from bot.outage import Outage
from models.errors import UserError
from models.events import Result
from tests.builders import fixture, result
from tests.fakes.exchange import ScriptedExchange
from tests.operating import operating, with_slack
from tests.rig import Rig, until


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr("bot.ledger.database.LOCK_WAIT", 0.05)
    monkeypatch.setattr("bot.modes.downtime.BACKOFF", Backoff(first=0.02, longest=0.05))


@asynccontextmanager
async def locked(path):
    with closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as database:
        await asyncio.to_thread(database.execute, "BEGIN IMMEDIATE")  # the bot may be in a commit
        yield


async def test_no_order_leaves_while_the_ledger_is_locked_and_none_is_left_half_made(home):
    rig = Rig(home, venue := ScriptedExchange(), staking="flat", flat_stake=0.01)
    async with rig.running():
        await rig.ready()
        await rig.send(fixture())
        async with locked(ledger_path(home, "live")):
            rig._feed.put_nowait(rig.prices())
            await until(lambda: rig.run.bot.trouble)
            assert "locked by another program" in Vitals(rig.run.bot).pulse().waiting_for
        await until(lambda: not rig.run.bot.trouble)
        await rig.ready()
        assert (venue.sent, rig.core.bankroll.bets) == ([], {})
        await rig.send(fixture(), rig.prices())
        await until(lambda: rig.bet().stake)
    assert ([bet.stake for bet in rig.record.bets], len(venue.sent)) == ([10_00], 1)
    assert (await rig.replayed()).entries == rig.record.entries


async def test_a_stop_during_an_outage_is_an_error_and_slack_hears_why(home, slack):
    holder = locked(ledger_path(home))
    with pytest.raises(Outage, match="locked"):  # noqa: PT012
        async with operating(home, with_slack(slack)) as bot:
            await bot.win()
            await slack.hears("WON")
            await holder.__aenter__()
            bot.offer("n")
            await slack.hears("Storage is down")
    await holder.__aexit__(None, None, None)
    assert slack.text.count("locked by another program") == 2
    assert [bet.intent.ref for bet in (await read_ledger(home, "GBP")).bankroll.bets.values()] == ["m/1"]


async def test_a_ledger_that_vanishes_in_an_outage_is_not_begun_again(home, slack):
    with pytest.raises(UserError, match="has vanished"):  # noqa: PT012
        async with operating(home, with_slack(slack)) as bot:
            await bot.win()
            await slack.hears("WON")
            async with locked(ledger_path(home)):
                bot.offer("n")
                await until(lambda: bot.bot.trouble)
                ledger_path(home).unlink()
                await slack.hears("has vanished")
    assert not ledger_path(home).exists()


async def test_what_was_committed_just_before_the_disk_filled_is_still_told_once(home, slack, monkeypatch):
    def write(journal, event, *booked, write=Journal.write):
        if isinstance(event, Result):
            raise OSError(28, "No space left on device")
        write(journal, event, *booked)

    monkeypatch.setattr(Journal, "write", write)
    async with operating(home, with_slack(slack)) as bot:
        bot.offer()
        await slack.hears("BET")
        bot.say(result())
        await slack.hears("Storage is working again")
    assert [slack.text.count(label) for label in ("BET:", "WON:", "No space left")] == [1, 1, 1]
