"""From a source's prices to the core's quotes."""

from collections.abc import Callable, Mapping, Set
from datetime import datetime, timedelta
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
    markets = [own for own in markets_of(match.sport) if prices.market in ("", own.name)]
    if not markets:
        raise Nonsense("unknown market")
    boards: dict[str, dict[str, dict[str, float]]] = {own.name: {} for own in markets}
    suspended = [book for book in prices.suspended if book not in left_out]
    for book, offered in prices.books.items():
        if book in left_out:
            continue
        odds = _renamed(offered, outcomes)
        market = next((own.name for own in markets if odds.keys() == {*own.outcomes}), None)
        if market and len(odds) == len(offered) and all(map(is_price, odds.values())):
            boards[market][book] = odds
        else:
            reject("bad price" if market else "wrong outcomes", f"{book}: {offered}")
            suspended.append(book)
    depth = {
        book: Depth(*(_renamed(own, outcomes) for own in (deep.lays, deep.back_sizes, deep.lay_sizes)))  # type: ignore[arg-type]
        for book, deep in prices.depth.items()
    }
    return [
        Quotes(
            happened_at=min(prices.confirmed_at, now),
            known_at=now,
            source=source,
            match_id=match.id,
            market=market,
            books=books,
            depth={book: depth[book] for book in books if book in depth},
            suspended=tuple(suspended),
            in_play=match.in_play,
        )
        for market, books in boards.items()
        if books or suspended or prices.in_play
    ]


def place_key(source: str, market: str, outcome: str) -> str:
    return f"{source}/{market}/{outcome}"


def places_of(source: str, prices: Prices, link: Link) -> dict[str, Place]:
    refs = _renamed(prices.selection_refs, {**link.sides, DRAW: DRAW})
    return {
        place_key(source, market.name, outcome): Place(prices.market_ref, ref)
        for market in markets_of(link.match.sport)
        if prices.market in ("", market.name) and refs.keys() == {*market.outcomes}
        for outcome, ref in refs.items()
    }


def _renamed(by_name: Mapping[str, Figure], outcomes: Mapping[str, str]) -> dict[str, Figure]:
    return {outcomes[name]: figure for name, figure in by_name.items() if name in outcomes}
