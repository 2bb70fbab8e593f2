"""The bookmakers and exchanges that Fairline knows, and the terms on which each settles."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

SHARP = "pinnacle"


class Terms(Struct, frozen=True, forbid_unknown_fields=True):
    commission: Annotated[float, Meta(ge=0, lt=1)] = 0.0  # on net winnings in a market
    # How much must be played for a bet to stand after a retirement.
    retirement: Literal["any-play", "one-set", "full-match"] = "one-set"


# History files name a book by the prefix of its columns.
_PREFIXES = {
    "b365": "bet365",
    "b&w": "bwin",
    "bw": "bwin",
    "bfe": "betfair",
    "cb": "centrebet",
    "ex": "expekt",
    "gb": "gamebookers",
    "iw": "interwetten",
    "lb": "ladbrokes",
    "ps": SHARP,
    "sb": "sportingbet",
    "sj": "stanjames",
    "ub": "unibet",
    "vc": "betvictor",
    "wh": "williamhill",
}
_TERMS = {"bet365": Terms(retirement="full-match"), "betfair": Terms(commission=0.05)}


def book_name(typed: str) -> str:
    """A book's one name, from that name in any case or from its column prefix."""
    name = typed.strip().casefold()
    return _PREFIXES.get(name, name)


def is_known(book: str) -> bool:
    return book in _PREFIXES.values()


def usual_terms(book: str) -> Terms:
    return _TERMS.get(book, Terms())
