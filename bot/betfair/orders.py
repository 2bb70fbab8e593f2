"""Looks orders up by our reference, among the current and then the cleared, which is the way that they move."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from bot.betfair.messages import Size, Wire
from bot.betfair.session import BetfairError, Session
from bot.venues.orders import Cleared, Report
from strategies.events import Verdict
from strategies.money import MINOR, share_out, to_minor

STRATEGY = "fairline"  # marks our orders, so that the user's own can be left out
MOST_IDS = 250  # in one request
PAGE = 1000
AT_ONCE = 2  # a third such call in the queue is refused


class CurrentOrder(Wire, frozen=True):
    bet_id: str
    market_id: str
    status: str
    customer_order_ref: str = ""
    size_matched: Size = 0.0
    size_voided: Size = 0.0
    average_price_matched: float = 0.0

    @property
    def done(self) -> bool:
        return self.status in ("EXECUTION_COMPLETE", "EXPIRED")

    @property
    def report(self) -> Report:
        ref = self.customer_order_ref
        return report(ref, self.size_matched, self.average_price_matched, self.done, self.size_voided)


class ClearedOrder(Wire, frozen=True):
    """Or all those of one market, which alone have a commission."""

    market_id: str
    bet_id: str = ""
    customer_order_ref: str = ""
    bet_outcome: str = ""
    price_matched: float = 0.0
    size_settled: Size = 0.0
    size_cancelled: Size | None = None
    profit: float = 0.0  # before commission
    commission: Size = 0.0


class _Page(Wire, frozen=True):
    more_available: bool
    current_orders: tuple[CurrentOrder, ...] = ()
    cleared_orders: tuple[ClearedOrder, ...] = ()


def report(reference: str, matched: float, odds: float | None, done: bool, voided: float = 0.0) -> Report:
    """From sizes in currency. Betfair gives 0 for the price of nothing."""
    minor = to_minor(matched)
    return Report(reference=reference, matched=minor, odds=odds if minor else None, done=done, voided=to_minor(voided))


class Orders:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._turn = asyncio.Semaphore(AT_ONCE)

    async def current(self) -> list[CurrentOrder]:
        """Every one of Fairline's, whichever ledger it is in."""
        pages = await self._pages("listCurrentOrders", "customerStrategyRefs", [STRATEGY], orderProjection="ALL")
        return [order for page in pages for order in page.current_orders]

    async def look_up(
        self, stakes: Mapping[str, int], current: Sequence[CurrentOrder]
    ) -> tuple[list[Report], list[Cleared]]:
        """`stakes` are those asked, by reference. `current` has just been read."""
        reports = {order.customer_order_ref: order.report for order in current if order.customer_order_ref in stakes}
        settled = await self._by_reference("SETTLED", stakes.keys() - reports.keys())
        voided = await self._by_reference("VOIDED", stakes.keys() - reports.keys())
        cleared = await self._settlements(list(settled.values()))
        for ref, order in (voided | settled).items():
            taken_back = voided[ref].size_settled if ref in voided and ref in settled else 0.0
            matched = order.size_settled if order.price_matched else 0.0
            if not matched and ref not in settled:  # a void need not say how much it had been
                taken_back = stakes[ref] / MINOR
            reports[ref] = report(ref, matched, order.price_matched, True, taken_back)
            if ref not in settled:
                cleared.append(Cleared(reference=ref, verdict=Verdict.VOID, winnings=0))
        missing, dead = stakes.keys() - reports.keys(), defaultdict[str, int](int)
        for status in ("LAPSED", "CANCELLED"):
            for ref, order in (await self._by_reference(status, missing)).items():
                dead[ref] += to_minor(order.size_cancelled) if order.size_cancelled else stakes[ref]
        # Where only a part has died, the rest was matched, and is on its way from one list to the other.
        reports |= {ref: report(ref, 0, None, size >= stakes[ref]) for ref, size in dead.items()}
        return list(reports.values()), cleared

    async def _settlements(self, ours: Sequence[ClearedOrder]) -> list[Cleared]:
        """Commission is known only by market. It is shared among all the account's winners there, ours or not."""
        markets, shares = {order.market_id for order in ours}, dict[str, int]()
        everyone = await self._cleared("SETTLED", "marketIds", markets)
        for market in await self._cleared("SETTLED", "marketIds", markets, groupBy="MARKET"):
            bets = {bet.bet_id: to_minor(bet.profit) for bet in everyone if bet.market_id == market.market_id}
            shares |= share_out(to_minor(market.commission), dict(sorted(bets.items())))
        return [
            Cleared(
                reference=order.customer_order_ref,
                verdict=Verdict.WON
                if (order.profit > 0 if order.profit else order.bet_outcome == "WON")
                else Verdict.LOST,
                winnings=to_minor(order.profit),
                commission=shares[order.bet_id],
            )
            for order in ours
            if order.bet_id in shares
        ]

    async def _by_reference(self, status: str, references: Collection[str]) -> dict[str, ClearedOrder]:
        orders = await self._cleared(status, "customerOrderRefs", references)
        return {order.customer_order_ref: order for order in orders if order.customer_order_ref in references}

    async def _cleared(self, status: str, by: str, ids: Collection[str], **terms: Any) -> list[ClearedOrder]:
        pages = await self._pages("listClearedOrders", by, ids, betStatus=status, **terms)
        return [order for page in pages for order in page.cleared_orders]

    async def _pages(self, operation: str, by: str, ids: Collection[str], **terms: Any) -> list[_Page]:
        """With no ids there is no call, for an empty filter would list the whole account."""
        pages, listed = [], sorted(ids)
        for first in range(0, len(listed), MOST_IDS):
            terms[by], read, more = listed[first : first + MOST_IDS], 0, True
            while more:
                async with self._turn:
                    page = await self._session.call(operation, _Page, fromRecord=read, recordCount=PAGE, **terms)
                pages.append(page)
                count, more = len(page.current_orders) + len(page.cleared_orders), page.more_available
                if more and not count:
                    raise BetfairError("an empty page, with more to come")
                read += count
        return pages
