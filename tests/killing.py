"""Kills a real-money bot again and again while a faulty Betfair takes its orders, then compares their books."""

import asyncio
import multiprocessing
import os
import random
import sys
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from string import ascii_lowercase

from bot.journal import journal_folder
from bot.ledger.statement import read_ledger
from bot.modes.replay import Replay
from bot.venues.orders import NEVER_ARRIVED, reference
from models.errors import UserError
from strategies.events import Authority
from strategies.money import to_minor
from tests.fakes.betfair import SECRETS, FakeBetfair

FUNDS, STAKE = 100_000, 10
PATIENCE = 60  # seconds, which only a failure takes
PRELOADED = ("cli.app", "cli.trading", "modes.sources", "modes.plans", "betfair.exchange", "alerts.service")

CONFIG = f"""
mode = "live"
sports = ["atp"]
bankroll = {FUNDS}

[betting]
strategy = "keen.py"
staking = "flat"
flat_stake = {STAKE / FUNDS}

[orders]
retry_seconds = 0.05
reconcile_seconds = 0.5
"""
KEEN = """
from strategies.strategy import Signal

def choose(opportunity):
    return [Signal(offer, {"a": 0.6, "b": 0.4}, "keen") for offer in opportunity.offers("a")]

USES_MODEL = False
"""


def _bot(home):
    from bot.cli.app import main

    os.environ.update(SECRETS, FAIRLINE_HOME=str(home))
    with (home / "output").open("a") as output:
        for stream in (1, 2):
            os.dup2(output.fileno(), stream)
    sys.argv = ["fairline", "run", "--live"]
    main()


class Trial:
    """Each bot is a real process running the real command, forked from one that has done the slow imports."""

    def __init__(self, folder, seed):
        self.counts, self.home = Counter(), folder / "home"
        self._luck = random.Random(seed)
        self._betfair = FakeBetfair(folder / "betfair", FUNDS, seed=seed)
        self._forks = multiprocessing.get_context("forkserver")
        self._forks.set_forkserver_preload([__name__, "aiosqlite", *(f"bot.{name}" for name in PRELOADED)])
        self._open, self._seen = [], set()

    async def run(self, kills):
        """Counts each way in which the ledger and the venue could differ."""
        async with self._betfair as betfair:
            self.home.mkdir()
            (self.home / "keen.py").write_text(KEEN)
            (self.home / "fairline.toml").write_text(CONFIG + betfair.toml(late_order_seconds=1, catalogue_seconds=0.3))
            betfair.drop_requests, betfair.drop_replies, betfair.late_orders = 0.05, 0.2, 0.1
            betfair.repeat_messages, betfair.reply_delay = 0.3, 0.02
            betfair.duplicate_seconds = 0  # or Betfair's own guard would hide an order that was sent twice
            for _ in range(kills):
                await self._kill_one()
            await self._finish()
            return await self._differences()

    async def _kill_one(self):
        betfair, luck, arrived = self._betfair, self._luck, asyncio.Event()
        self._list_more()
        betfair.on_order = lambda _: arrived.set()
        on_an_order, fuse = luck.random() < 0.6, luck.random()
        bot, moving = self._start(), asyncio.create_task(self._move_markets())
        try:
            if on_an_order:
                await asyncio.wait_for(arrived.wait(), PATIENCE)
            await asyncio.sleep(0.03 * fuse**3 if on_an_order else 1.5 * fuse)
            assert bot.is_alive(), (self.home / "output").read_text()[-2000:]
        finally:
            bot.kill()
            moving.cancel()
            await asyncio.to_thread(bot.join)
        self._count(await self._bets())

    def _start(self):
        (bot := self._forks.Process(target=_bot, args=[self.home])).start()
        return bot

    def _list_more(self):
        """Some close while the bot is down."""
        while len(self._open) > 6:
            self._close(self._open.pop(0))
        for _ in range(3):
            names = [" ".join("".join(self._luck.choices(ascii_lowercase, k=8)).title() for _ in "ab") for _ in "ab"]
            self._open.append(market := self._betfair.list_market(*names, datetime.now(UTC) + timedelta(hours=3)))
            self._offer(market)

    def _close(self, market):
        self._betfair.close(market, self._luck.choice([*market.runners, *market.runners, None]))

    def _offer(self, market):
        """Often there is less than the bot was shown, so that an order is matched in part."""
        back = self._luck.choice([1.96, 1.97, 1.98])
        self._betfair.offer(market, dict.fromkeys(market.runners, (back, 2.04)))
        if self._luck.random() < 0.4:
            for offer in market.offers.values():
                offer[1] = self._luck.choice([0, 4])

    async def _move_markets(self):
        while True:
            await asyncio.sleep(0.1)
            self._offer(self._luck.choice(self._open))

    async def _bets(self):
        with suppress(UserError):  # killed while it was making the ledger
            return list((await read_ledger(self.home, "GBP", "live")).bankroll.bets.values())
        return []

    def _count(self, bets):
        """Only orders of the bot just killed count, and not those that it inherited."""
        at_venue = {order.reference for order in self._betfair.orders}
        unfinished = [bet for bet in bets if bet.pending and bet.intent.ref not in self._seen]
        unheard = [bet for bet in unfinished if not bet.fill]
        self._seen.update(bet.intent.ref for bet in bets)
        self.counts["kills"] += 1
        self.counts["kills with an order in flight"] += bool(unfinished)
        self.counts["kills that left the venue an order with no report in the ledger"] += any(
            reference(bet.intent) in at_venue for bet in unheard
        )
        self.counts["kills that left the ledger an order which the venue lacked"] += any(
            reference(bet.intent) not in at_venue for bet in unheard
        )

    async def _finish(self):
        await asyncio.sleep(2 * self._betfair.late_seconds)
        for market in self._open:
            self._close(market)
        self._betfair.calls.clear()
        bot = self._start()
        try:
            async with asyncio.timeout(PATIENCE):
                while not self._betfair.calls["getAccountFunds"] or not all(map(_is_over, await self._bets())):  # noqa: ASYNC110
                    await asyncio.sleep(0.1)
        finally:
            bot.terminate()
            await asyncio.to_thread(bot.join)
        assert bot.exitcode == 0, (self.home / "output").read_text()[-2000:]

    async def _differences(self):
        record, orders = await read_ledger(self.home, "GBP", "live"), self._betfair.orders
        bets = {reference(bet.intent): bet for bet in record.bankroll.bets.values()}
        theirs = {order.reference: (to_minor(order.matched), to_minor(order.profit or 0)) for order in orders}
        ours = {key: (bet.stake, bet.profit + bet.commission) for key, bet in bets.items()}
        matched = Counter()
        for order in orders:
            matched[order.market.id] += order.matched
        self.counts["orders in the ledger"] = len(bets)
        self.counts["orders at the venue"] = len(orders)
        self.counts["matched in part"] = sum(0 < bet.stake < bet.intent.stake for bet in bets.values())
        self.counts["given up as never having arrived"] = sum(bet.fill.note == NEVER_ARRIVED for bet in bets.values())
        replayed = await Replay(list(journal_folder(self.home, "live").glob("*.journal"))).play()
        return {
            "orders sent twice": len(orders) - len(theirs),
            "orders that the ledger lacks": len(theirs.keys() - ours.keys()),
            "bets whose stake or winnings differ": sum(own != theirs.get(key, (0, 0)) for key, own in ours.items()),
            "markets bet on twice over": sum(total > 1.1 * STAKE for total in matched.values()),
            "pence between the ledger and the account": abs(record.bankroll.cash - to_minor(self._betfair.balance)),
            "entries that a replay of the journals changes": abs(len(replayed.entries) - len(record.entries))
            + sum(one != other for one, other in zip(replayed.entries, record.entries, strict=False)),
        }


def _is_over(bet):
    return not bet.pending and (not bet.stake or (bet.settled and bet.settlement.by is Authority.VENUE))
