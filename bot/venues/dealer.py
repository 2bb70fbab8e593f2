"""Real orders, from the moment that they leave until the venue has settled them. No order is ever sent twice."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import aclosing, suppress
from datetime import datetime, timedelta

import structlog

from bot.clock import Clock
from bot.config import Config
from bot.core.wiring import Core
from bot.events import Fault, Pause, at
from bot.failures import describe
from bot.venues import funds
from bot.venues.exchange import Account, Exchange
from bot.venues.orders import PREFIX, Cleared, Order, Report, State, reference
from models.errors import UserError
from models.events import Event
from strategies.bankroll import Bankroll
from strategies.bets import Bet
from strategies.events import Authority, Fill, Intent

RECONCILING, STOPPING = "reconciling with the venue", "the bot is stopping"
FRESH_FOR = timedelta(seconds=2)  # a decision that has waited longer, as for a sleep or a slow disk, is dropped
LONGEST_REST = timedelta(seconds=10)  # for an order that a venue leaves open, though it was asked not to
WATCHED_FOR = timedelta(hours=48)  # after the last word on a bet, in case the venue changes its mind
ALERT_AFTER = 3  # failures in a row
LONGEST_BACKOFF = 30  # times `retry_seconds`

log = structlog.get_logger()


class Dealer:
    """The engine's venue. It never makes the engine wait: all that it learns goes to `tell`.

    Betting is paused unless the order stream is up, the account has been read since the last doubt, and the fate of
    every order is known.
    """

    def __init__(self, exchange: Exchange, config: Config, clock: Clock, tell: Callable[[Event], object]) -> None:
        self.pause = RECONCILING
        self._exchange, self._config, self._clock, self._tell = exchange, config, clock, tell
        self._bankroll = Bankroll()
        self._orders: dict[str, Order] = {}  # by reference
        self._sending: set[asyncio.Task[None]] = set()
        self._wake, self._checked = asyncio.Event(), asyncio.Event()
        self._doubts, self._resolved = 1, 0  # counted, since one can arise while the account is being read
        self._streaming = self._stopping = False
        self._unfit = ""  # what is wrong with the account
        self._alerted: set[str] = set()
        self._refusals = 0  # in a row

    async def open(self, bankroll: Bankroll) -> None:
        """Takes over the ledger's orders, or refuses an account that is unfit. An old ledger can wait for the venue."""
        self._bankroll, now = bankroll, self._clock.now()
        for bet in filter(self._is_watched, bankroll.bets.values()):
            self._orders[reference(bet.intent)] = order = Order.of(bet)
            order.on_silence(min(now, bet.intent.known_at + FRESH_FOR + timedelta(seconds=self._reply_seconds)))
        try:
            account = await self._read([])
        except UserError:
            raise
        except Exception as error:
            if not bankroll.funded:
                raise UserError(f"The account at {self._exchange.book} cannot be read: {describe(error)}") from error
        else:
            funds.require_fit(account, self._config, opening=not bankroll.funded)

    def follow(self, core: Core) -> None:
        self._bankroll = core.bankroll

    async def place(self, intent: Intent) -> list[Fill]:
        late = self._clock.now() - intent.known_at > FRESH_FOR
        if reason := self.pause or "the decision was too old" * late:
            return [Fill(**at(intent.known_at), ref=intent.ref, matched=0, odds=intent.odds, note=reason)]
        self._orders[reference(intent)] = order = Order(intent)
        self._sending.add(task := asyncio.create_task(self._send(order)))
        task.add_done_callback(self._sending.discard)
        return []

    async def reconcile(self, intent: Intent) -> list[Fill]:
        """`run` does that, while the feeds go on."""
        return []

    def due(self, before: datetime | None) -> Iterable[Fill]:
        return ()

    def doubt(self) -> None:
        self._doubts += 1
        self._wake.set()
        self._review()

    async def read_again(self) -> None:
        """Returns once the account has been read. Betting waits for it too."""
        self.doubt()
        wanted = self._doubts
        while self._resolved < wanted:
            self._checked.clear()
            await self._checked.wait()

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._listen())
                tasks.create_task(self._keep_checking())
        finally:
            for task in self._sending:
                task.cancel()

    async def close(self) -> None:
        """Hears out the orders in flight and cancels what is unmatched. The next start takes up what that leaves."""
        self._stopping = True
        self._review()
        if self._sending:
            await asyncio.wait(self._sending)
        if self._unfinished:
            with suppress(Exception):
                await self._check()

    @property
    def _reply_seconds(self) -> float:
        return self._config.orders.reply_seconds

    @property
    def _unfinished(self) -> list[Order]:
        return [order for order in self._orders.values() if order.state in (State.OPEN, State.UNKNOWN)]

    async def _send(self, order: Order) -> None:
        try:
            async with asyncio.timeout(self._reply_seconds):
                self._hear(report := await self._exchange.place(order.intent))
        except Exception as error:
            log.warning("An order got no answer, so it is looked up", ref=order.intent.ref, reason=describe(error))
            order.on_silence(self._clock.now())
            self.doubt()
        else:
            self._count_refusal(report)

    def _count_refusal(self, report: Report) -> None:
        """A closed account, or one at its loss limit, reads as well as any other."""
        self._refusals = self._refusals + 1 if report.note and not report.matched else 0
        if not self._refusals:
            self._alerted.discard("refusals")
        elif self._refusals >= ALERT_AFTER:
            self._alert("refusals", f"Order after order at {self._exchange.book} is refused: {report.note}")

    async def _listen(self) -> None:
        failures = 0
        while True:
            reason = "the connection was closed"
            try:
                async with aclosing(self._exchange.reports()) as reports:
                    async for news in reports:
                        if news:
                            self._hear(news)
                        elif self._streaming:
                            self._wake.set()
                        else:  # only a reading made from now on is sure to have missed nothing
                            self._streaming, failures = True, 0
                            self._alerted.discard("stream")
                            self.doubt()
            except Exception as error:
                reason = describe(error)
            self._streaming, failures = False, failures + 1
            self.doubt()
            await self._back_off("stream", failures, f"The order stream from {self._exchange.book} is down", reason)

    async def _keep_checking(self) -> None:
        failures, pace = 0, self._config.orders
        while True:
            self._wake.clear()
            try:
                await self._check()
            except Exception as error:
                failures += 1
                self.doubt()
                trouble = f"The orders at {self._exchange.book} cannot be read"
                await self._back_off("check", failures, trouble, describe(error))
                continue
            failures = 0
            self._alerted.discard("check")
            with suppress(TimeoutError):
                async with asyncio.timeout(pace.retry_seconds if self._unfinished else pace.reconcile_seconds):
                    await self._wake.wait()

    async def _back_off(self, kind: str, failures: int, trouble: str, reason: str) -> None:
        log.info(trouble, reason=reason, failures=failures)
        if failures >= ALERT_AFTER:
            self._alert(kind, f"{trouble} ({reason}). Open bets stay reserved, and betting is paused")
        await asyncio.sleep(self._config.orders.retry_seconds * min(2 ** min(failures - 1, 10), LONGEST_BACKOFF))

    async def _check(self) -> None:
        await self._cancel_remainders()
        bets, doubts, asked_at = self._bankroll.bets, self._doubts, self._clock.now()
        self._orders = {key: order for key, order in self._orders.items() if self._is_watched(bets[order.intent.ref])}
        asked = list(self._orders.values())
        account = await self._read([order.intent for order in asked])
        for report in account.reports:
            self._hear(report)
        for cleared in account.cleared:
            self._hear(cleared)
        too_long_ago = asked_at - timedelta(seconds=self._exchange.patience)
        for order in asked:
            if order.silent_since and order.silent_since < too_long_ago and (fill := order.on_absence(asked_at)):
                self._tell(fill)
        unbooked = {order.intent.ref for order in asked if not order.is_booked(self._bankroll.bets[order.intent.ref])}
        self._unfit, fault = funds.unfit(account, self._config, self._bankroll, unbooked)
        if fault:
            self._alert("account", f"{fault} Betting is paused")
        else:
            self._alerted.discard("account")
        self._resolved = max(self._resolved, doubts)
        self._checked.set()
        self._review()

    async def _read(self, intents: list[Intent]) -> Account:
        async with asyncio.timeout(self._reply_seconds):
            return await self._exchange.reconcile(intents)

    async def _cancel_remainders(self) -> None:
        """An order left standing is taken only once its price has become a bad one."""
        rested = self._clock.now() - LONGEST_REST
        for order in self._unfinished:
            if order.state is State.OPEN and (self._stopping or order.intent.known_at <= rested):
                try:
                    async with asyncio.timeout(self._reply_seconds):
                        await self._exchange.cancel(order.intent)
                except Exception as error:  # it is tried again, and the account must still be read
                    log.warning("An order could not be cancelled", ref=order.intent.ref, reason=describe(error))

    def _hear(self, news: Report | Cleared) -> None:
        if (order := self._orders.get(news.reference)) is None:
            if news.reference.startswith(PREFIX) and isinstance(news, Report):
                self._alert("stranger", f"{self._exchange.book} has a Fairline order that is not in this ledger")
            return
        before, now = order.state, self._clock.now()
        if event := order.on_report(news, now) if isinstance(news, Report) else order.on_cleared(news, now):
            self._tell(event)
        if order.state is not before:
            self._review()
            if order.state is State.OPEN:
                self._wake.set()

    def _review(self) -> None:
        unknown = any(order.state is State.UNKNOWN for order in self._orders.values())
        unsure = unknown or not self._streaming or self._resolved < self._doubts
        if (pause := STOPPING if self._stopping else RECONCILING if unsure else self._unfit) != self.pause:
            self.pause = pause
            self._tell(Pause(**at(self._clock.now()), reason=pause))

    def _is_watched(self, bet: Bet) -> bool:
        last = bet.settlement
        if bet.pending or (bet.stake and not (last and last.by >= Authority.VENUE)):
            return True
        return self._clock.now() - (last or bet.fill or bet.intent).known_at < WATCHED_FOR

    def _alert(self, kind: str, message: str) -> None:
        """Once for each spell of trouble."""
        if kind not in self._alerted:
            self._alerted.add(kind)
            self._tell(Fault(**at(self._clock.now()), message=message))
