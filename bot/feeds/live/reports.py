"""What an adapter says, under its source's own names. Sides go by name, never by position."""

from datetime import datetime

from msgspec import Struct

from models.events import Status
from strategies.quotes import Depth

DRAW = "draw"  # the outcome's name, beside those of the two sides
TENNIS = "tennis"  # for a source that does not say which tour


class Listing(Struct, frozen=True, kw_only=True):
    """A match as one source lists it. Sent alone, it announces the match or moves its start."""

    sport: str  # one of `models.sport.SPORTS`, or TENNIS
    home: str  # in tennis, either player
    away: str
    starts_at: datetime  # aware
    key: str = ""  # the source's id for the match
    league: str = ""  # a code such as E0, or the name of a league or tournament
    rough: bool = False  # the start may be hours out: enough to tell the match by, but not to bet on it
    details: dict[str, str] = {}  # of `Sport.details`, such as surface and best_of


class Prices(Struct, frozen=True, kw_only=True):
    """As `Quotes`, but each outcome is `listing.home`, `listing.away` or DRAW.

    A book with a bad price, or with other outcomes than the market's, is withdrawn and counted.
    """

    listing: Listing
    confirmed_at: datetime  # by the source. An old quote that is sent again keeps its old time
    books: dict[str, dict[str, float]]  # book -> outcome -> decimal odds to back
    market: str = ""  # if blank, the sport's market that has these outcomes
    depth: dict[str, Depth] = {}
    suspended: tuple[str, ...] = ()
    in_play: bool = False
    # A venue's own ids, which `LiveFeeds.locate` gives back.
    market_ref: str = ""
    selection_refs: dict[str, str] = {}  # by outcome


class Score(Struct, frozen=True, kw_only=True):
    """How a match ended. One that differs from the same source's last is a correction."""

    listing: Listing
    status: Status = Status.COMPLETED
    winner: str = ""  # in tennis, who advances; in hockey, who won after any overtime
    goals: dict[str, int] = {}  # by side, in 90 minutes or regulation only
    periods: int = 0  # sets or periods completed
    minutes: int = 0  # played before an abandonment
    ended_at: datetime | None = None
    revision: int = 0  # the source's own, if it has them: a lower one than its last is ignored
    sender: str = ""  # if the feed carries several sources, which can then dispute but not correct one another
    play: dict[str, dict[str, float]] = {}  # field of the sport's `Play`, such as games or aces -> side -> count


Report = Listing | Prices | Score


def listing_of(report: Report) -> Listing:
    return report if isinstance(report, Listing) else report.listing


class Place(Struct, frozen=True):
    """Where a source has a selection."""

    market_ref: str
    selection_ref: str
