"""What a strategy is given, and what it answers. Staking and risk are not its business."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from msgspec import Struct

from models.events import Fixture, Forecast, Market
from strategies.blend import Blend
from strategies.kelly import edge, net_odds
from strategies.prices import Odds, is_sound
from strategies.reference import Reference, reference
from strategies.rules import Rules


class Offer(Struct, frozen=True):
    book: str
    selection: str
    odds: float
    net_odds: float  # after commission


class Signal(Struct, frozen=True):
    """A wish to back `offer`, whose selection has chance `p`."""

    offer: Offer
    p: float
    reason: str

    @property
    def edge(self) -> float:
        return edge(self.p, self.offer.net_odds)


@dataclass(frozen=True)
class Opportunity:
    """All that is known about one market at this moment."""

    fixture: Fixture
    market: Market
    board: Mapping[str, Odds]  # every book's prices, whether or not the user can bet there
    forecast: Forecast | None
    blends: Mapping[str, Blend]  # by reference source
    rules: Rules

    def offers(self) -> Iterator[Offer]:
        """At the user's books, but for any whose prices cannot all be right."""
        for book in sorted(self.board):
            if (book in self.rules.books or not self.rules.books) and is_sound(self.board[book]):
                commission = self.rules.terms_at(book).commission
                for selection in self.market.outcomes:
                    odds = self.board[book][selection]
                    yield Offer(book, selection, odds, net_odds(odds, commission))

    def reference(self, judged: str) -> Reference | None:
        return reference(self.board, self.rules.references, judged)


class Strategy(Struct, frozen=True):
    """`choose` returns signals, best first, or else the reason for having none."""

    choose: Callable[[Opportunity], list[Signal] | str]
    uses_model: bool = True
