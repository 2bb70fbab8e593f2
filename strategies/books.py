"""The bookmakers and exchanges that Fairline knows, and the terms on which each settles."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

SHARP = "pinnacle"
EXCHANGES = frozenset({"betdaq", "betfair", "matchbook", "smarkets"})  # where a bet can also be laid
READ_ONLY = frozenset({"kalshi", "polymarket"})  # their prices inform a reference, and are never bet at


class Terms(Struct, frozen=True, forbid_unknown_fields=True):
    commission: Annotated[float, Meta(ge=0, lt=1)] = 0.0  # on net winnings in a market
    # How much must be played for a bet to stand after a retirement.
    retirement: Literal["any-play", "one-set", "full-match"] = "one-set"
    # A bet is void if its match starts this much later than was listed. Tennis has no such limit.
    postponement_hours: Annotated[float, Meta(gt=0, le=1e5)] = 72.0
    # An abandoned soccer match stands, at its score, from this minute on.
    abandonment_minutes: Annotated[int, Meta(ge=1, le=90)] = 90


# History files name a book by the prefix of its columns.
PREFIXES = {
    "1xb": "1xbet",
    "b365": "bet365",
    "b&w": "bwin",
    "bf": "betfairsportsbook",
    "bfd": "betfred",
    "bfe": "betfair",
    "bmgm": "betmgm",
    "bs": "bluesquare",
    "bv": "betvictor",
    "bw": "bwin",
    "cb": "centrebet",
    "cl": "coral",
    "ex": "expekt",
    "gb": "gamebookers",
    "iw": "interwetten",
    "lb": "ladbrokes",
    "p": SHARP,
    "ps": SHARP,
    "sb": "sportingbet",
    "sj": "stanjames",
    "so": "sportingodds",
    "sy": "stanleybet",
    "ub": "unibet",
    "vc": "betvictor",
    "wh": "williamhill",
}
BOOKS = frozenset(PREFIXES.values()) | EXCHANGES | READ_ONLY | {"vegas"}  # the one line in the NHL workbooks
_USUAL = Terms()
_TERMS = dict.fromkeys(EXCHANGES, Terms(commission=0.05)) | {
    "bet365": Terms(retirement="full-match"),
    SHARP: Terms(postponement_hours=12, abandonment_minutes=85),
}


def book_name(typed: str) -> str:
    """A book's one name, from that name in any case and spacing, or from its column prefix."""
    name = typed.strip().casefold()
    joined = name.replace(" ", "")
    return PREFIXES.get(name) or (joined if joined in BOOKS else name)


def is_known(book: str) -> bool:
    return book in BOOKS


def usual_terms(book: str) -> Terms:
    return _TERMS.get(book, _USUAL)
