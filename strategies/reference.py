"""What the market holds to be fair. Sources say that; accounts only say where a bet can go."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from math import fsum
from statistics import median

from msgspec import Struct

from models.events import Probabilities
from strategies.books import EXCHANGES, SHARP
from strategies.prices import DEVIG, Devig, Odds, is_sound, normalise, overround

EXCHANGE, CONSENSUS = "exchange", "consensus"
USUAL_SOURCES = (SHARP, EXCHANGE, CONSENSUS)
CLOSING = timedelta(hours=3)  # before the start. An earlier price is no close
CLOSING_SOURCES = (SHARP, EXCHANGE)
# The NHL workbooks quote one unnamed Las Vegas line, which is as sharp a price as hockey history has.
SHARP_BOOKS = (SHARP, "vegas")
_BUSIEST_FIRST = ("betfair", *sorted(EXCHANGES - {"betfair"}))

OUTLIER = 0.08  # a book this far from the median probability has the wrong price, not another opinion
WIDEST_SPREAD = 0.04  # in probability. An exchange with more between back and lay has no opinion yet.
WIDEST_BACKS = 1.05  # the same for an overround, where only its back prices are known


Viewed = dict[str, tuple[Odds, Odds | None, Probabilities | None]]  # by book: its backs and lays, and their view


class Reference(Struct, frozen=True):
    source: str  # a book, or `exchange` or `consensus`
    probabilities: Probabilities


def books_behind(source: str) -> Sequence[str]:
    """Those that can speak for a single-book source, best first."""
    return SHARP_BOOKS if source == SHARP else _BUSIEST_FIRST if source == EXCHANGE else (source,)


def reference(
    board: Mapping[str, Odds],
    sources: Sequence[str],
    judged: str | None = None,
    lays: Mapping[str, Odds] | None = None,
    devig: Devig = "power",
    known: Viewed | None = None,
) -> Reference | None:
    """From the first source with a sound price. `board` has each book's back odds on every outcome of one market.

    The book being `judged` stays out of the consensus, which it would drag toward its own price.
    """
    known = {} if known is None else known
    for source in sources:
        if source == CONSENSUS:
            if agreed := consensus([view for book, view in views(board, lays, devig, known).items() if book != judged]):
                return Reference(source, agreed)
            continue
        for book in books_behind(source):
            if book in board and (view := _view(book, board[book], lays, devig, known)):
                return Reference(source if source == EXCHANGE else book, view)
    return None


def views(
    board: Mapping[str, Odds],
    lays: Mapping[str, Odds] | None,
    devig: Devig,
    known: Viewed | None = None,
    without: Sequence[str] = SHARP_BOOKS,
) -> dict[str, Probabilities]:
    """Each sound book's fair prices. The sharp book is a source of its own, and these stand for doing without it.

    A tick moves one book, so `known` keeps the others' from one call to the next.
    """
    found, known = {}, {} if known is None else known
    for book, backs in board.items():
        if book not in without and (view := _view(book, backs, lays, devig, known)):
            found[book] = view
    return found


def _view(book: str, backs: Odds, lays: Mapping[str, Odds] | None, devig: Devig, known: Viewed) -> Probabilities | None:
    own = lays.get(book) if lays else None
    if (last := known.get(book)) is None or last[0] is not backs or last[1] is not own:
        last = known[book] = backs, own, _fair_prices(book, backs, own, devig)
    return last[2]


def _fair_prices(book: str, backs: Odds, lays: Odds | None, devig: Devig) -> Probabilities | None:
    if not is_sound(backs):
        return None
    if not lays or len(lays) != len(backs):
        return None if book in EXCHANGES and overround(backs) > WIDEST_BACKS else DEVIG[devig](backs)
    middles = {}
    for outcome, price in backs.items():
        if not 0 <= (spread := 1 / price - 1 / lays[outcome]) <= WIDEST_SPREAD:
            return None
        middles[outcome] = 1 / price - spread / 2
    return normalise(middles)


def consensus(views: list[Probabilities]) -> Probabilities | None:
    """The mean of the books near their median."""
    if not views:
        return None
    near = views
    for outcome in views[0]:
        chances = [view[outcome] for view in views]
        if max(chances) - min(chances) > OUTLIER:
            middle = median(chances)
            near = [view for view in near if abs(view[outcome] - middle) <= OUTLIER]
    return normalise({outcome: fsum([view[outcome] for view in near]) for outcome in views[0]}) if near else None
