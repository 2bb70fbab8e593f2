"""What a strategy is given, and what it answers. Staking and risk are not its business."""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from zlib import crc32

from msgspec import Struct

from models.events import Fixture, Forecast, Market, Probabilities
from strategies.blend import Blend, blended
from strategies.events import Side
from strategies.kelly import net_odds
from strategies.prices import Odds, is_sound
from strategies.quotes import Quotes
from strategies.reference import CONSENSUS, Reference, Viewed, reference, views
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
    quoted: Mapping[str, Quotes] = {}  # each book's latest word, at the user's books or not
    viewed: Viewed = {}  # kept by the market
    # Worked out when first asked for. Under None is the one that judges every book.
    _references: dict[str | None, Reference | None] = {}
    _fair: dict[str | None, Fair] = {}
    _nets: dict[Side, dict[str, Odds]] = {}
    _sound: dict[str, bool] = {}  # by book

    @property
    def minutes_to_start(self) -> int:
        """Each match turns its minute at a second of its own, or every market would be weighed afresh at once."""
        fixture = self.fixture
        return int((fixture.starts_at - self.at).total_seconds() + crc32(fixture.match_id.encode()) % 60) // 60

    @property
    def sides(self) -> tuple[Side, ...]:
        """Those on which there can be offers."""
        return (Side.BACK, Side.LAY) if self.lays else (Side.BACK,)

    @property
    def views(self) -> dict[str, Probabilities]:
        """The fair prices of each book whose own are sound."""
        return views(self.board, self.lays, self.rules.devig, self.viewed, without=())

    def offers(self, selection: str, side: Side = Side.BACK) -> Iterator[Offer]:
        """At the user's books, best first, but for any whose prices cannot all be right."""
        nets = self._nets.get(side) or self._net_prices(side)
        for net, book in sorted([(-own[selection], book) for book, own in nets.items() if selection in own]):
            quotes = self.open[book]
            if book not in self._sound:
                self._sound[book] = is_sound(quotes.books[book])
            if self._sound[book] and (odds := quotes.price(book, selection, side)):
                yield Offer(book, selection, side, odds, -net)

    def reference(self, judged: str) -> Reference | None:
        """The market's own view, by which to judge a price at the book `judged`."""
        known = self._references
        if None not in known and judged not in known:
            found = reference(self.board, self.rules.references, judged, self.lays, self.rules.devig, self.viewed)
            known[None if found and found.source != CONSENSUS else judged] = found
        return known[judged] if judged in known else known[None]

    def fair(self, judged: str) -> Fair | None:
        """The reference, blended with the forecast if there is one to trust."""
        if known := self._fair.get(None) or self._fair.get(judged):
            return known
        if not (found := self.reference(judged)):
            return None
        forecast = self.forecast
        if forecast is None or forecast.doubt or not self.blends:
            key, blend = judged if found.source == CONSENSUS else None, blended(found, forecast, self.blends)
        else:  # each book has its own weight in a blend, so none need be left out
            whole, others = self.reference("") or found, views(self.board, self.lays, self.rules.devig, self.viewed)
            key, blend = None, blended(whole, forecast, self.blends, others, self.minutes_to_start / 60)
        self._fair[key] = Fair(*blend)
        return self._fair[key]

    def _net_prices(self, side: Side) -> dict[str, Odds]:
        nets = self._nets[side] = {}
        for book, quotes in self.open.items():
            if side is Side.BACK or book in quotes.depth:
                prices = quotes.books[book] if side is Side.BACK else quotes.depth[book].lays
                if (commission := self.rules.terms_at(book).commission) or side is Side.LAY:
                    prices = {outcome: net_odds(odds, commission, side) for outcome, odds in prices.items()}
                nets[book] = prices
        return nets


class Strategy(Struct, frozen=True):
    """`choose` returns signals, best first. Of those that win on the same outcomes, only the first allowed is taken."""

    choose: Callable[[Opportunity], list[Signal] | Pass]
    uses_model: bool = True
    by_prices: bool = False  # its answer rests on prices and fair prices alone, and not on sizes or the time
