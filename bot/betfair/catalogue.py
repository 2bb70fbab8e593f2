"""What Betfair has on offer, with the names that the stream leaves out, and what it says of the account."""

import asyncio
from collections.abc import AsyncIterator, Collection
from datetime import datetime, timedelta

from bot.betfair.listings import MARKETS, SPORTS, sides
from bot.betfair.messages import Moment, RunnerDefinition, Wire
from bot.betfair.session import Session
from bot.feeds.live.reports import DRAW, TENNIS, Listing
from models.errors import UserError
from models.events import Market

PROJECTION = ("EVENT", "COMPETITION", "RUNNER_DESCRIPTION", "MARKET_START_TIME")  # none counts toward the data limit
MOST_RESULTS = 1000
AT_A_TIME = 50  # markets are taken in, between which the stream has its turn
TOURS = ("atp", "wta")


class _Named(Wire, frozen=True):
    id: str = ""
    name: str = ""


class _Runner(Wire, frozen=True):
    selection_id: int
    runner_name: str = ""
    sort_priority: int = 0


class _Market(Wire, frozen=True):
    market_id: str
    market_start_time: Moment | None = None
    total_matched: float = 0.0
    runners: tuple[_Runner, ...] = ()
    event: _Named = _Named()
    competition: _Named = _Named()
    is_market_data_delayed: bool = False  # in a book


class _Competition(Wire, frozen=True):
    competition: _Named


class _Rate(Wire, frozen=True):
    currency_code: str
    rate: float = 1.0


class Funds(Wire, frozen=True):
    available_to_bet_balance: float
    exposure: float = 0.0


class Listed(Wire, frozen=True):
    """A market, with its selections under the names of its `listing`."""

    listing: Listing
    market: Market
    selections: dict[str, int]
    refs: dict[str, str]  # the same as text
    traded: float


async def catalogue(session: Session, sports: Collection[str], now: datetime) -> dict[str, Listed]:
    """By market id: the busiest that are yet to start, as many as the key may follow."""
    own, found = session.settings, {}
    wanted = {TENNIS if sport in TOURS else sport for sport in sports}
    terms: dict[str, object] = {"inPlayOnly": False}
    if own.competitions:
        if not (competitions := await _competitions(session)):
            return {}
        terms["competitionIds"] = competitions
    for (event_type, market_type), market in MARKETS.items():
        if SPORTS[event_type] in wanted:
            kind = {"eventTypeIds": [event_type], "marketTypeCodes": [market_type]}
            async for entry in _entries(session, terms | kind, now + timedelta(hours=own.hours_ahead)):
                if listed := _listed(entry, SPORTS[event_type], market):
                    found[entry.market_id] = listed
    ranked = sorted(found, key=lambda market_id: (-found[market_id].traded, found[market_id].listing.starts_at))
    return {market_id: found[market_id] for market_id in sorted(ranked[: own.max_markets])}


async def is_delayed(session: Session) -> bool | None:
    """Whether this key's prices come late, which any market's book says. None while there is no market to ask."""
    markets = await session.call("listMarketCatalogue", list[_Market], filter={"eventTypeIds": [*SPORTS]}, maxResults=1)
    books = markets and await session.call("listMarketBook", list[_Market], marketIds=[markets[0].market_id])
    return books[0].is_market_data_delayed if books else None


async def account_currency(session: Session) -> str:
    return (await session.call("getAccountDetails", _Rate, "account")).currency_code


async def funds(session: Session) -> Funds:
    return await session.call("getAccountFunds", Funds, "account")


async def to_the_pound(session: Session, currency: str) -> float:
    if currency == "GBP":
        return 1.0
    for rate in await session.call("listCurrencyRates", list[_Rate], "account", fromCurrency="GBP"):
        if rate.currency_code == currency:
            return rate.rate
    raise UserError(f"Betfair has no rate for {currency}, so its sizes cannot be used. Choose another `currency`.")


async def _entries(session: Session, terms: dict[str, object], until: datetime) -> AsyncIterator[_Market]:
    """The busiest that one reply holds. If more are wanted, all of them, a page at a time in order of start."""
    paged, starts = session.settings.max_markets > MOST_RESULTS, {"to": until}
    while True:
        page = await session.call(
            "listMarketCatalogue",
            list[_Market],
            filter=terms | {"marketStartTime": starts},
            marketProjection=PROJECTION,
            sort="FIRST_TO_START" if paged else "MAXIMUM_TRADED",
            maxResults=MOST_RESULTS,
        )
        for number, entry in enumerate(page, 1):
            yield entry
            if number % AT_A_TIME == 0:
                await asyncio.sleep(0.001)
        if not (paged and len(page) == MOST_RESULTS and (last := page[-1].market_start_time)):
            return
        # Others may start with the last one. Only a whole page of them is stepped over.
        starts["from"] = last if last != page[0].market_start_time else last + timedelta(seconds=1)


async def _competitions(session: Session) -> list[str]:
    """The ids of those chosen. One that is out of season is not listed."""
    chosen = {name.strip().casefold() for name in session.settings.competitions}
    listed = await session.call("listCompetitions", list[_Competition], filter={"eventTypeIds": [*SPORTS]})
    return [own.id for entry in listed if chosen & {(own := entry.competition).id, own.name.casefold()}]


def _listed(entry: _Market, sport: str, market: Market) -> Listed | None:
    runners = [
        RunnerDefinition(runner.selection_id, sort_priority=runner.sort_priority, name=runner.runner_name)
        for runner in entry.runners
    ]
    if not (entry.market_start_time and (found := sides(market, runners, entry.event.name))):
        return None
    home, away = found["a"].name, found["b"].name
    if not home or not away or home == away or (sport == TENNIS and "/" in home + away):  # doubles
        return None
    names = {"a": home, "b": away, "draw": DRAW}
    listing = Listing(
        sport=sport,
        home=home,
        away=away,
        starts_at=entry.market_start_time,
        key=entry.event.id,
        league=entry.competition.name,
    )
    selections = {names[outcome]: runner.id for outcome, runner in found.items()}
    refs = {name: str(selection) for name, selection in selections.items()}
    return Listed(listing, market, selections, refs, entry.total_matched)
