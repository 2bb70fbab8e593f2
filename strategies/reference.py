"""What the market holds to be fair. Sources say that; accounts only say where a bet can go."""

from collections.abc import Mapping, Sequence
from statistics import fmean, median

from msgspec import Struct

from models.events import Probabilities
from strategies.books import SHARP
from strategies.prices import Odds, is_sound, normalise, power

CONSENSUS = "consensus"
USUAL_SOURCES = (SHARP, CONSENSUS)
OUTLIER = 0.08  # a book this far from the median probability has the wrong price, not another opinion


class Reference(Struct, frozen=True):
    source: str
    probabilities: Probabilities


def reference(board: Mapping[str, Odds], sources: Sequence[str], judged: str | None = None) -> Reference | None:
    """From the first source with a sound price. `board` has each book's odds on every outcome of one market.

    The book being `judged` stays out of the consensus, which it would drag toward its own price.
    """
    for source in sources:
        if source == CONSENSUS:
            # The sharp book is a source of its own, and `consensus` stands for having to do without it.
            views = [power(odds) for book, odds in board.items() if book not in (judged, SHARP) and is_sound(odds)]
            if agreed := _consensus(views):
                return Reference(source, agreed)
        elif source in board and is_sound(board[source]):
            return Reference(source, power(board[source]))
    return None


def _consensus(views: list[Probabilities]) -> Probabilities | None:
    if not views:
        return None
    middle = {outcome: median(view[outcome] for view in views) for outcome in sorted(views[0])}
    near = [view for view in views if all(abs(view[outcome] - p) <= OUTLIER for outcome, p in middle.items())]
    return normalise({outcome: fmean(view[outcome] for view in near) for outcome in middle}) if near else None
