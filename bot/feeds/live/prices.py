"""From a source's prices to the core's quotes."""

from collections.abc import Callable, Mapping, Set
from datetime import datetime, timedelta
from functools import lru_cache
from typing import TypeVar

from bot.feeds.live.matches import markets_of
from bot.feeds.live.reports import DRAW, Place, Prices
from bot.feeds.live.resolver import Link
from bot.feeds.live.results import Nonsense
from strategies.prices import is_price
from strategies.quotes import Depth, Quotes

CLOCK_SLACK = timedelta(minutes=1)

Figure = TypeVar("Figure")


def quotes_of(
    source: str, prices: Prices, link: Link, now: datetime, reject: Callable[[str, object], None], left_out: Set[str]
) -> list[Quotes]:
    """One for each market that the books' outcomes show them to be in. A word with no prices goes to every market."""
    match, outcomes = link.match, {**link.sides, DRAW: DRAW}
    if prices.confirmed_at > now + CLOCK_SLACK:  # it would stay fresh until then, however often it was sent again
        raise Nonsense("prices dated in the future")
    if not (markets := _markets(match.sport, prices.market)):
        raise Nonsense("unknown market")
    boards: dict[str, tuple[dict[str, dict[str, float]], dict[str, Depth]]] = {}
    suspended = prices.suspended and tuple(book for book in prices.suspended if book not in left_out)
    for book, offered in prices.books.items():
        if book in left_out:
            continue
        odds = _renamed(offered, outcomes)
        market = markets.get(frozenset(odds))
        if market and len(odds) == len(offered) and all(map(is_price, odds.values())):
            books, depth = boards.setdefault(market, ({}, {}))
            books[book] = odds
            if deep := prices.depth.get(book):
                sizes = _renamed(deep.back_sizes, outcomes), _renamed(deep.lay_sizes, outcomes)
                depth[book] = Depth(_renamed(deep.lays, outcomes), *sizes)
        else:
            reject("bad price" if market else "wrong outcomes", f"{book}: {offered}")
            suspended += (book,)
    found = []
    for market in markets.values():
        if market in boards or suspended or prices.in_play:
            books, depth = boards.get(market) or ({}, {})
            quotes = Quotes(
                happened_at=min(prices.confirmed_at, now),
                known_at=now,
                source=source,
                match_id=match.id,
                market=market,
                books=books,
                depth=depth,
                suspended=suspended,
                in_play=match.in_play,
            )
            found.append(quotes)
    return found


def place_key(source: str, market: str, outcome: str) -> str:
    return f"{source}/{market}/{outcome}"


def places_of(source: str, prices: Prices, link: Link) -> dict[str, Place]:
    refs = _renamed(prices.selection_refs, {**link.sides, DRAW: DRAW})
    market = _markets(link.match.sport, prices.market).get(frozenset(refs))
    return {place_key(source, market, own): Place(prices.market_ref, ref) for own, ref in refs.items() if market}


@lru_cache
def _markets(sport: str, named: str) -> dict[frozenset[str], str]:
    """The names of those that a source may mean, by their outcomes."""
    return {frozenset(own.outcomes): own.name for own in markets_of(sport) if named in ("", own.name)}


def _renamed(by_name: Mapping[str, Figure], outcomes: Mapping[str, str]) -> dict[str, Figure]:
    renamed = {}  # a comprehension takes half as long again, four times on every tick
    for name, figure in by_name.items():
        if name in outcomes:
            renamed[outcomes[name]] = figure
    return renamed
