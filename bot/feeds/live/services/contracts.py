"""Contracts that pay 1 or nothing, as prices."""

from collections.abc import Mapping
from typing import NamedTuple

from bot.feeds.live.adapter import Line
from bot.feeds.live.reports import Listing, Prices
from strategies.reference import WIDEST_SPREAD

MOST_PAGES = 40


class Contract(NamedTuple):
    """Its best bid and ask, and the taker's fee at that ask."""

    bid: float
    ask: float
    fee: float


def as_prices(
    book: str, listing: Listing, contracts: Mapping[str, Contract | None], line: Line, in_play: bool = False
) -> Prices:
    """The odds are what a buyer gets after the fee. A market that is shut, empty or thin has no opinion to give."""
    odds = {}
    for outcome, own in contracts.items():
        if own and not (0 <= own.bid <= own.ask <= 1 and own.fee >= 0):
            line.reject("bad price", own)
        elif own and own.bid > 0 and own.ask + own.fee < 1 and own.ask - own.bid <= WIDEST_SPREAD + 1e-9:
            odds[outcome] = 1 / (own.ask + own.fee)
    if len(odds) < len(contracts):
        return Prices(listing=listing, confirmed_at=line.now(), books={}, suspended=(book,), in_play=in_play)
    return Prices(listing=listing, confirmed_at=line.now(), books={book: odds}, in_play=in_play)
