"""A ledger, read back whole."""

from collections import Counter
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

from bot.events import Entry
from bot.ledger.database import Use, exists
from bot.ledger.daybook import Daybook
from bot.ledger.ledger import Ledger, find_ledger, open_ledger
from bot.ledger.places import Place
from strategies.bankroll import Bankroll
from strategies.bets import Bet


@dataclass(repr=False)  # asyncio.run spells out its result in passing, which would take as long as reading it
class Statement:
    currency: str
    entries: list[Entry]
    refusals: Counter[str] = field(default_factory=Counter)
    reached: datetime | None = None

    @cached_property
    def bankroll(self) -> Bankroll:
        return Bankroll(entry.cause for entry in self.entries)

    @cached_property
    def daybook(self) -> Daybook:
        return Daybook().extended([entry.cause for entry in self.entries])

    @cached_property
    def bets(self) -> list[Bet]:
        """Those that were matched."""
        return [bet for bet in self.bankroll.bets.values() if bet.stake]


async def statement(ledger: Ledger) -> Statement:
    return Statement(ledger.currency, await ledger.entries(), await ledger.refusals(), ledger.reached)


def reading(place: Place) -> AbstractAsyncContextManager[Ledger]:
    """Safe while a bot is running."""
    return open_ledger(place, None, use=Use.READ)


async def read_ledger(home: Path, currency: str, mode: str = "paper") -> Statement:
    """A home with no ledger has an empty statement in `currency`."""
    if not await exists(place := find_ledger(home, mode)):
        return Statement(currency, [])
    async with reading(place) as ledger:
        return await statement(ledger)
