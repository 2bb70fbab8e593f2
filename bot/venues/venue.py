"""The shape of every venue."""

from collections.abc import Iterable
from datetime import datetime
from typing import Protocol

from strategies.events import Fill, Intent


class Venue(Protocol):
    async def place(self, intent: Intent) -> list[Fill]:
        """Sends the order, and returns any reports that come at once."""

    def due(self, before: datetime | None) -> Iterable[Fill]:
        """Reports that took time, and came before this moment. With none, all that are still to come."""

    async def reconcile(self, intent: Intent) -> list[Fill]:
        """What became of an order whose fate the ledger does not know."""
