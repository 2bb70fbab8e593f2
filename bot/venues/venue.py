"""The shape of every venue."""

from typing import Protocol

from strategies.events import Fill, Intent


class Venue(Protocol):
    async def place(self, intent: Intent) -> list[Fill]:
        """Sends the order, and returns any reports that come at once."""

    async def reconcile(self, intent: Intent) -> list[Fill]:
        """What became of an order whose fate the ledger does not know."""
