"""The matches that a running bot is looking at, and what it makes of each."""

from datetime import datetime
from heapq import nsmallest

from msgspec import Struct

from bot.config import Config
from bot.control.reply import counted
from bot.core.markets import OpenMarket
from bot.core.wiring import Core
from strategies.events import Intent, Refusal, backing
from strategies.money import pretty
from strategies.odds import show_odds

MOST = 150


class Upcoming(Struct, kw_only=True):
    """The chances are the pick's: that of the largest bet, or else of the offer that came nearest to one."""

    id: str
    match: str
    league: str
    market: str
    starts_at: datetime
    started: bool
    pick: str
    book: str
    price: str
    model_p: float | None
    market_p: float | None
    blend_p: float | None
    edge: float | None
    backed: bool
    reason: str


def upcoming(core: Core, config: Config, now: datetime) -> list[Upcoming]:
    """Soonest first, and then those that wait for a result."""

    def order(market: OpenMarket) -> tuple[bool, float, str]:
        fixture = market.fixture
        return fixture.starts_at <= now, abs((fixture.starts_at - now).total_seconds()), fixture.match_id

    return [_describe(market, core, config, now) for market in nsmallest(MOST, core.markets, order)]


def _describe(market: OpenMarket, core: Core, config: Config, now: datetime) -> Upcoming:
    fixture, name = market.fixture, market.market.name
    bets = [bet for bet in core.bankroll.on_match(fixture.match_id) if bet.risked and bet.intent.market == name]
    view: Intent | Refusal
    if bets:
        main = max(bets, key=lambda bet: bet.risked)
        view, more = main.intent, f", and {counted(len(bets) - 1, 'other bet')}" if len(bets) > 1 else ""
        reason = f"{pretty(main.stake + main.unmatched)} {'asked' if main.pending else 'staked'}{more}: {view.reason}"
    else:
        view = market.refuse(now, "", **market.grounds or _favourite(market))
        reason = market.refusal or ("not matched" if core.bankroll.on_match(fixture.match_id) else "no price yet")
    return Upcoming(
        id=fixture.match_id,
        match=fixture.title,
        league=fixture.league,
        market=name,
        starts_at=fixture.starts_at,
        started=fixture.starts_at <= now,
        pick=backing(view),
        book=view.book,
        price=show_odds(view.odds, config.odds_format) if view.odds else "",
        model_p=view.model_p,
        market_p=view.reference_p,
        blend_p=view.p,
        edge=view.edge,
        backed=bool(bets),
        reason=reason,
    )


def _favourite(market: OpenMarket) -> dict[str, object]:
    if market.forecast is None:
        return {}
    selection, p = max(market.forecast.probabilities.items(), key=lambda pair: pair[1])
    return {"selection": selection, "model_p": p}
