"""Fills orders with no money at stake, against what is still on offer after the bet delay."""

from collections import deque
from collections.abc import Iterator
from datetime import datetime, timedelta

from bot.config import Paper
from bot.core.wiring import Core
from bot.events import at
from strategies.events import Fill, Intent, Side
from strategies.money import round_down, to_minor
from strategies.quotes import Quotes

LOWEST_ODDS = 1.01


class PaperVenue:
    def __init__(self, core: Core, terms: Paper) -> None:
        self._markets = core.markets
        self._bankroll = core.bankroll
        self._terms = terms
        self._delay = timedelta(seconds=terms.bet_delay_seconds)
        self._delayed: deque[Intent] = deque()

    async def place(self, intent: Intent) -> list[Fill]:
        quotes = self._quotes(intent, intent.known_at)
        if self._delay and quotes and not quotes.standing:
            self._delayed.append(intent)
            return []
        return [self._match(intent, intent.known_at)]

    def due(self, before: datetime | None) -> Iterator[Fill]:
        while self._delayed and (before is None or self._delayed[0].known_at + self._delay < before):
            intent = self._delayed.popleft()
            yield self._match(intent, intent.known_at + self._delay)

    async def reconcile(self, intent: Intent) -> list[Fill]:
        """The price was on offer when the intent was committed, so a crash costs no bet."""
        return [self._fill(intent, intent.stake, intent.known_at)]

    def _quotes(self, intent: Intent, now: datetime) -> Quotes | None:
        """None if the book has not been taking bets all the while since the order left."""
        market = self._markets.find(intent.match_id, intent.market)
        if market is None or market.in_play or now >= market.fixture.starts_at or market.fixture.a != intent.a:
            return None
        withdrawn = market.withdrawn_at.get(intent.book)
        return None if withdrawn and withdrawn >= intent.known_at else market.current.get(intent.book)

    def _match(self, intent: Intent, now: datetime) -> Fill:
        quotes, offer = self._quotes(intent, now), (intent.book, intent.selection, intent.side)
        price = quotes.price(*offer) if quotes else None
        if (
            quotes is None
            or price is None
            or (price < intent.odds if intent.side is Side.BACK else price > intent.odds)
        ):
            return self._fill(intent, 0, now)
        if (size := quotes.size(*offer)) is None:
            return self._fill(intent, intent.stake, now)
        # The feed knows nothing of paper bets, and goes on showing the money that they took.
        left = size - sum(stake for asked, stake in self._matched(intent) if asked in (price, intent.odds))
        return self._fill(intent, min(intent.stake, left), now)

    def _fill(self, intent: Intent, most: int, now: datetime) -> Fill:
        """Never at better odds than were asked."""
        matched = min(most, to_minor(self._terms.max_stake) - sum(stake for _, stake in self._matched(intent)))
        if intent.side is Side.BACK:
            odds = max(round(intent.odds * (1 - self._terms.slippage), 6), min(intent.odds, LOWEST_ODDS))
        else:  # worse odds are longer, and the stake gives way so that the liability stays within what was reserved
            odds = round(intent.odds * (1 + self._terms.slippage), 6)
            matched = min(matched, round_down(intent.stake * (intent.odds - 1) / (odds - 1)))
        return Fill(**at(now), ref=intent.ref, matched=max(matched, 0), odds=odds if matched > 0 else intent.odds)

    def _matched(self, intent: Intent) -> Iterator[tuple[float, int]]:
        """The odds asked and the stake matched, for each other order at this book on this side of the selection."""
        own = intent.book, intent.market, intent.pick_id, intent.side
        for bet in self._bankroll.on_match(intent.match_id):
            other = bet.intent
            if other.ref != intent.ref and (other.book, other.market, other.pick_id, other.side) == own:
                yield other.odds, bet.stake


class LivePaperVenue(PaperVenue):
    async def reconcile(self, intent: Intent) -> list[Fill]:
        """Live prices are not played again, so an order is missed unless its price has been in sight all along."""
        return await self.place(intent)
