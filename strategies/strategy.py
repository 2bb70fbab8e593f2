"""What a strategy is given, and what it answers. Staking and risk are not its business."""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime

from msgspec import Struct

from models.events import Fixture, Forecast, Market, Probabilities
from strategies.blend import Blend, blended
from strategies.events import Side
from strategies.kelly import net_odds
from strategies.prices import Odds, is_sound
from strategies.quotes import Quotes
from strategies.reference import CONSENSUS, Reference, reference, views
from strategies.rules import Rules


class Offer(Struct, frozen=True):
    book: str
    selection: str
    side: Side
    odds: float
    net_odds: float  # what a unit of liability comes back as if the bet wins, after commission

    def wins_on(self, outcome: str) -> bool:
        return (outcome == self.selection) == (self.side is Side.BACK)

    def edge(self, probabilities: Probabilities) -> float:
        """Expected profit per unit of liability."""
        p = probabilities[self.selection]
        return (p if self.side is Side.BACK else 1 - p) * self.net_odds - 1


class Signal(Struct, frozen=True):
    """A wish to take `offer`, in the belief that the market's outcomes have these `probabilities`."""

    offer: Offer
    probabilities: Probabilities
    reason: str
    share: float | None = None  # of the limit per bet, to risk in place of the usual stake

    @property
    def edge(self) -> float:
        return self.offer.edge(self.probabilities)


class Pass(Struct, frozen=True):
    """Why there is no signal, and what came nearest to one."""

    reason: str
    nearest: Signal | None = None


class Fair(Struct, frozen=True):
    probabilities: Probabilities
    basis: str  # what they rest on, in words


class Opportunity(Struct):
    """All that a decision may know about one market at this moment."""

    at: datetime
    fixture: Fixture
    market: Market
    forecast: Forecast | None
    board: Mapping[str, Odds]  # the fresh back prices that can inform a reference, at the user's books or not
    lays: Mapping[str, Odds]
    open: Mapping[str, Quotes]  # the latest word from each book that the user can bet at now
    blends: Mapping[str, Blend]
    rules: Rules
    in_play: bool = False
    doubt: str = ""  # why a feed's prices may be another match's
    unmoved_since: Mapping[str, datetime] = {}  # for books whose latest word only confirmed their prices
    _references: dict[str | None, Reference | None] = {}  # by judged book; under None, one that judges them all
    _blend: Fair | None = None
    _by_side: dict[Side, list[tuple[str, Odds, float]]] = {}

    def offers(self, selection: str, side: Side = Side.BACK) -> Iterator[Offer]:
        """At the user's books, best first, but for any whose prices cannot all be right."""
        ranked = [
            (-net_odds(prices[selection], commission, side), book, prices[selection])
            for book, prices, commission in self._lines(side)
            if selection in prices
        ]
        for net, book, odds in sorted(ranked):
            if is_sound(self.open[book].books[book]):
                yield Offer(book, selection, side, odds, -net)

    def reference(self, judged: str) -> Reference | None:
        """The market's own view, by which to judge a price at the book `judged`."""
        known = self._references
        if None not in known and judged not in known:
            found = reference(self.board, self.rules.references, judged, self.lays, self.rules.devig)
            known[None if found and found.source != CONSENSUS else judged] = found
        return known[judged] if judged in known else known[None]

    def fair(self, judged: str) -> Fair | None:
        """The reference, blended with the forecast if there is one to trust."""
        if not (found := self.reference(judged)):
            return None
        if self.forecast is None or self.forecast.doubt or not self.blends:
            return Fair(*blended(found, self.forecast, self.blends))
        if self._blend is None:  # each book has its own weight in a blend, so none need be left out
            whole, others = self.reference("") or found, views(self.board, self.lays, self.rules.devig)
            hours = (self.fixture.starts_at - self.at).total_seconds() / 3600
            self._blend = Fair(*blended(whole, self.forecast, self.blends, others, hours))
        return self._blend

    def _lines(self, side: Side) -> list[tuple[str, Odds, float]]:
        if side not in self._by_side:
            terms_at = self.rules.terms_at
            self._by_side[side] = [
                (book, quotes.books[book] if side is Side.BACK else quotes.depth[book].lays, terms_at(book).commission)
                for book, quotes in self.open.items()
                if side is Side.BACK or book in quotes.depth
            ]
        return self._by_side[side]


class Strategy(Struct, frozen=True):
    """`choose` returns signals, best first. Of those that win on the same outcomes, only the first allowed is taken."""

    choose: Callable[[Opportunity], list[Signal] | Pass]
    uses_model: bool = True
