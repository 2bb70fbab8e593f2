"""Betfair as a venue. An order is sent once; if its fate is in any doubt, that is raised and it is looked up."""

from collections import Counter
from collections.abc import AsyncGenerator, Callable, Container, Sequence

import aiohttp

from bot.betfair.catalogue import account_currency, funds
from bot.betfair.feed import MarketFeed
from bot.betfair.ladder import on_ladder
from bot.betfair.listings import BETFAIR
from bot.betfair.messages import Size, Wire
from bot.betfair.orders import STRATEGY, Orders, report
from bot.betfair.session import EXPIRED, AccessError, BetfairError, Session
from bot.betfair.stream import open_stream
from bot.failures import describe
from bot.feeds.live.reports import Place
from bot.venues.exchange import Account
from bot.venues.orders import Cleared, Report, reference
from strategies.events import Intent
from strategies.money import MINOR, pretty, to_minor

MIN_STAKES = {"AUD": 5, "BRL": 5, "CAD": 2, "DKK": 15, "HKD": 10, "NOK": 10, "NZD": 2, "RON": 5, "SEK": 15, "SGD": 2}
# A call that fails with one of these was turned away at the door. After any other, the order may exist.
TURNED_AWAY = (
    *EXPIRED,
    *("DSC-0018", "INVALID_INPUT_DATA", "REQUEST_SIZE_EXCEEDS_LIMIT", "TOO_MANY_REQUESTS", "TOO_MUCH_DATA"),
)
DOUBTS = {"BET_IN_PROGRESS", "DUPLICATE_TRANSACTION", "ERROR_IN_MATCHER", "SERVICE_UNAVAILABLE", "TIMEOUT"}

Locate = Callable[[str, str, str, str], Place | None]  # source, match, market, outcome


class _Outcome(Wire, frozen=True):
    status: str
    error_code: str = ""
    order_status: str = ""
    size_matched: Size = 0.0
    average_price_matched: float = 0.0


class _Execution(Wire, frozen=True):
    status: str
    error_code: str = ""
    instruction_reports: tuple[_Outcome, ...] = ()


class BetfairExchange:
    book = BETFAIR

    def __init__(self, session: Session, feed: MarketFeed, locate: Locate) -> None:
        self.patience = session.settings.late_order_seconds
        self._session = session
        self._feed = feed
        self._locate = locate
        self._orders = Orders(session)
        self._currency = ""
        self._just_sent: set[str] = set()  # references that no reconciliation has asked about yet
        self._taken: set[str] = set()  # markets with a Fairline order that the ledger lacks, as after a restore
        self._asked: Container[str] = ()  # the references of the ledger's orders, at the last reconciliation
        self._turns = Counter[str]()  # orders sent, by market

    async def place(self, intent: Intent) -> Report:
        """It carries the market's version, so Betfair lapses it if play has begun since the prices that we saw."""
        ref = reference(intent)
        try:
            await self._session.credentials()
            least = to_minor(self._session.settings.min_stake or MIN_STAKES.get(await self._account_currency(), 1))
        except Exception as error:  # whatever it was, no order has left
            return _refused(ref, describe(error))
        place = self._locate(BETFAIR, intent.match_id, intent.market, intent.pick_id)
        if not place or (version := self._feed.version(place.market_ref)) is None:
            return _refused(ref, "the market is not open on Betfair's stream")
        if place.market_ref in self._taken:
            return _refused(ref, "the market has a Fairline order that is not in this ledger")
        if (price := on_ladder(intent.odds, intent.side)) is None:
            return _refused(ref, f"Betfair has no price as good as {intent.odds:g}")
        if intent.stake < least:
            return _refused(ref, f"under Betfair's minimum stake of {pretty(least)}")
        # Betfair cancels at once what it cannot match, so nothing is left standing if the bot then dies.
        # Its definition says that a `persistenceType` beside this can be refused.
        limit = {"timeInForce": "FILL_OR_KILL", "minFillSize": least / MINOR}
        instruction = {
            "orderType": "LIMIT",
            "selectionId": int(place.selection_ref),
            "side": intent.side.upper(),
            "limitOrder": {"size": intent.stake / MINOR, "price": price, **limit},
            "customerOrderRef": ref,
        }
        self._just_sent.add(ref)
        self._turns[place.market_ref] += 1
        try:
            execution = await self._session.call(
                "placeOrders",
                _Execution,
                marketId=place.market_ref,
                marketVersion={"version": version},
                instructions=[instruction],
                # Two bots that see one price give the same, and Betfair takes only the first in any minute.
                customerRef=f"{STRATEGY}-{place.market_ref}-{self._turns[place.market_ref]}",
                customerStrategyRef=STRATEGY,
            )
        except (AccessError, aiohttp.ClientConnectorError, BetfairError) as error:
            if isinstance(error, BetfairError) and error.code not in TURNED_AWAY:
                raise
            return _refused(ref, describe(error))
        return _placed(ref, execution)

    async def cancel(self, intent: Intent) -> None:
        """By market and bet, since a call that names neither cancels every order on the account."""
        for order in await self._orders.current():
            if order.customer_order_ref == reference(intent) and not order.done:
                bets = [{"betId": order.bet_id}]
                await self._session.call("cancelOrders", _Execution, marketId=order.market_id, instructions=bets)

    async def reports(self) -> AsyncGenerator[Report | Cleared | None, None]:
        """Each connection starts afresh. Its image has only open orders, so the account is then read again."""
        async with open_stream(self._session) as stream:
            terms = {"customerStrategyRefs": [STRATEGY], "includeOverallPosition": False}
            stream.subscribe("orderSubscription", orderFilter=terms)
            look = True
            while True:
                message = await stream.next()
                look |= message.ct == "SUB_IMAGE"
                for market in message.oc or ():
                    look |= bool(market.closed)
                    for order in (order for runner in market.orc or () for order in runner.uo or ()):
                        if order.matched and self._is_stray(order.reference):
                            self._taken.add(market.id)
                        if order.matched and not order.average:  # the price asked would be a guess
                            look = True
                        elif order.reference:
                            done = order.status == "EC"
                            yield report(order.reference, order.matched, order.average, done, order.voided)
                if look and message.segment_type in (None, "SEG_END"):
                    look = False
                    yield None

    async def reconcile(self, intents: Sequence[Intent]) -> Account:
        self._asked = stakes = {reference(intent): intent.stake for intent in intents}
        self._just_sent -= stakes.keys()
        before, current = set(self._taken), await self._orders.current()
        strays = [
            own for own in current if self._is_stray(own.customer_order_ref) and (own.size_matched or not own.done)
        ]
        self._taken = self._taken - before | {own.market_id for own in strays}  # the stream may know of a newer one
        reports, cleared = await self._orders.look_up(stakes, current)
        reports += [own.report for own in strays]
        money = await funds(self._session)
        return Account(
            currency=await self._account_currency(),
            available=to_minor(money.available_to_bet_balance),
            exposure=abs(to_minor(money.exposure)),
            delayed=await self._feed.delayed(),
            reports=reports,
            cleared=cleared,
        )

    def _is_stray(self, ref: str | None) -> bool:
        return bool(ref) and ref not in self._just_sent and ref not in self._asked

    async def _account_currency(self) -> str:
        self._currency = self._currency or await account_currency(self._session)
        return self._currency


def _placed(ref: str, execution: _Execution) -> Report:
    own = execution.instruction_reports[0] if execution.instruction_reports else _Outcome(execution.status)
    if doubts := DOUBTS & {execution.status, execution.error_code, own.status, own.error_code}:
        raise BetfairError(min(doubts))
    if own.status == "FAILURE":
        reason = own.error_code if own.error_code not in ("", "ERROR_IN_ORDER") else execution.error_code
        return _refused(ref, f"Betfair answered {reason or own.status}")
    if own.status != "SUCCESS" or not execution.instruction_reports:
        raise BetfairError(own.status)
    return report(ref, own.size_matched, own.average_price_matched, own.order_status not in ("EXECUTABLE", "PENDING"))


def _refused(ref: str, why: str) -> Report:
    return Report(reference=ref, matched=0, done=True, note=why)
