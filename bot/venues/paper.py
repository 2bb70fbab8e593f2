"""Fills orders with no money at stake, against the prices on offer."""

from bot.config import Paper
from bot.core.markets import Markets
from bot.events import at
from strategies.events import Fill, Intent
from strategies.money import to_minor

LOWEST_ODDS = 1.01


class PaperVenue:
    def __init__(self, markets: Markets, terms: Paper) -> None:
        self._markets = markets
        self._terms = terms

    async def place(self, intent: Intent) -> list[Fill]:
        market = self._markets.find(intent.match_id, intent.market)
        offered = market.board.get(intent.book, {}).get(intent.selection) if market else None
        if offered is None or offered < intent.odds:
            return [Fill(**at(intent.known_at), ref=intent.ref, matched=0, odds=intent.odds)]
        return [self._fill(intent, offered)]

    async def reconcile(self, intent: Intent) -> list[Fill]:
        """The price was on offer when the intent was committed, so a crash costs no bet."""
        return [self._fill(intent, intent.odds)]

    def _fill(self, intent: Intent, offered: float) -> Fill:
        odds = max(round(offered * (1 - self._terms.slippage), 6), min(offered, LOWEST_ODDS))
        matched = min(intent.stake, to_minor(self._terms.max_stake))
        return Fill(**at(intent.known_at), ref=intent.ref, matched=matched, odds=odds)
