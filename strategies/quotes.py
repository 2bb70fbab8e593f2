"""Prices as events."""

from datetime import datetime

from msgspec import Struct, field

from models.events import Event
from strategies.events import Side


class Depth(Struct, frozen=True):
    """What an exchange shows beside its back prices, by outcome. A size left out is unknown."""

    lays: dict[str, float] = {}
    back_sizes: dict[str, int] = {}  # the backer's stake that can be matched, in minor units
    lay_sizes: dict[str, int] = {}


class Quotes(Event, frozen=True, kw_only=True):
    """Prices on one market. Each book's replace its last, and `happened_at` is when the source last confirmed them."""

    source: str
    match_id: str
    market: str
    books: dict[str, dict[str, float]]  # book -> outcome -> decimal odds to back
    depth: dict[str, Depth] = field(default_factory=dict)  # by book
    suspended: tuple[str, ...] = ()  # books that take no bets until they quote again
    in_play: bool = False  # play may begin before the listed start
    # From a history file. They neither go stale nor move during a bet delay, and are weighed only as they appear.
    standing: bool = False
    doubt: str = ""  # why these may be another match's prices, as when a name fits two players

    def is_stale(self, now: datetime, max_age_seconds: float) -> bool:
        return not self.standing and (now - self.happened_at).total_seconds() > max_age_seconds

    def price(self, book: str, selection: str, side: Side) -> float | None:
        if side is Side.BACK:
            return self.books[book][selection]
        return self.depth[book].lays.get(selection) if book in self.depth else None

    def size(self, book: str, selection: str, side: Side) -> int | None:
        if (depth := self.depth.get(book)) is None:
            return None
        return (depth.back_sizes if side is Side.BACK else depth.lay_sizes).get(selection)


class Coupon(Event, frozen=True, kw_only=True):
    """Prices on several markets that arrived together. Their bets are sized together, and committed as one."""

    quotes: tuple[Quotes, ...]
