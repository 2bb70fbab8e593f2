"""The shape of a venue that takes real money. An adapter only translates: it keeps no ledger and never resends."""

from collections.abc import AsyncGenerator, Sequence
from typing import Protocol

from msgspec import Struct

from bot.venues.orders import Cleared, Report
from strategies.events import Intent


class Account(Struct, frozen=True, kw_only=True):
    """The venue's own books. Amounts are minor units."""

    currency: str
    available: int
    exposure: int = 0  # held against open bets, 0 or more
    delayed: bool = False  # its prices come late, as with a delayed key
    reports: Sequence[Report] = ()  # one for each order asked about that it has, open or cleared
    cleared: Sequence[Cleared] = ()


class Exchange(Protocol):
    """A `UserError` says that the user must act, as on a wrong password. Any other error is a doubt, and is retried."""

    book: str
    patience: float  # the seconds for which an order that got no reply can still turn up

    async def place(self, intent: Intent) -> Report:
        """Sends the order once, under `reference(intent)`, to match at once or not at all as far as the venue can.

        A sure refusal is a report with nothing matched, `done`, and a note. If the order may have arrived, it raises.
        """

    async def cancel(self, intent: Intent) -> None:
        """Whatever is unmatched of this one order. The outcome comes as a report."""

    def reports(self) -> AsyncGenerator[Report | Cleared | None, None]:
        """One connection's news. None once it is subscribed, and whenever the account is worth reading again.

        It ends or raises when the connection is lost, and is then called again.
        """

    async def reconcile(self, intents: Sequence[Intent]) -> Account:
        """Funds, and all that is known of these orders. It raises if any part cannot be read.

        An order left out is taken never to have arrived.
        """
