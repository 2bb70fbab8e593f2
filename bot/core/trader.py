"""Weighs markets whenever their prices or forecast change: gates, strategy, stakes, then an intent or a refusal."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from bot.core.bus import Bus
from bot.core.markets import Markets, OpenMarket
from bot.events import Fault, Halt, ModelSwap, Pause, Tick, at
from models.events import Forecast
from strategies.bankroll import Bankroll
from strategies.blend import Blend
from strategies.books import READ_ONLY
from strategies.catalogue import find_strategy
from strategies.controls import GATES
from strategies.events import Intent
from strategies.quotes import Coupon, Quotes
from strategies.reference import SHARP_BOOKS, books_behind
from strategies.rules import Rules
from strategies.staking import Decision, Staker
from strategies.strategy import Opportunity, Pass, Signal

Key = tuple[str, str]  # match and market
QUIET_FOR = timedelta(hours=6)  # after an alert about a source: one that is polled seldom is stale between polls


class Trader:
    def __init__(self, bus: Bus, markets: Markets, bankroll: Bankroll, rules: Rules, since: datetime | None) -> None:
        self._bus = bus
        self._markets = markets
        self._bankroll = bankroll
        self._rules = rules
        self._since = since
        self._strategy = find_strategy(rules.strategy)
        self._name = Path(rules.strategy).name
        self._staker = Staker(bankroll, rules)
        self.blends: dict[str, dict[str, Blend]] = {}
        # Doing without the sharp book means that nothing learns from its price.
        self._unseen = {*SHARP_BOOKS}.difference(*map(books_behind, rules.references))
        self._confirmed: dict[str, Quotes] = {}  # each live source's freshest word
        self._lagging: set[str] = set()
        self._pauses: set[str] = set()  # every reason so far, since one can follow another
        self._alerted: dict[str, datetime] = {}

    @property
    def halted(self) -> bool:
        return self._staker.kill_switch.on

    @property
    def pause(self) -> str:
        return self._staker.kill_switch.pause

    def on_pause(self, pause: Pause) -> None:
        """A quiet market may not be quoted again for minutes, so those that were kept waiting are weighed now."""
        self._staker.kill_switch.pause = pause.reason
        if pause.reason:
            self._pauses.add(pause.reason)
        else:
            self._decide([market for market in self._markets if market.refusal in self._pauses], pause.known_at)

    def forget_pauses(self) -> None:
        for market in self._markets if self._pauses else ():
            if market.refusal in self._pauses:
                market.refusal = ""

    def on_tick(self, tick: Tick) -> None:
        self._watch_sources(tick.known_at)

    def on_halt(self, halt: Halt) -> None:
        self._staker.kill_switch.on = halt.on
        self._staker.kill_switch.reason = "paused" if halt.until else "kill switch"

    def on_model_swap(self, swap: ModelSwap) -> None:
        self.blends[swap.sport] = swap.blends

    def on_news(self, news: Quotes | Forecast) -> None:
        self._weigh((news,), news.known_at)

    def on_coupon(self, coupon: Coupon) -> None:
        self._weigh(coupon.quotes, coupon.known_at)

    def _weigh(self, news: Sequence[Quotes | Forecast], now: datetime) -> None:
        if self._since and now <= self._since and self._is_old(news, now):
            return
        moved = {}
        for item in news:
            if isinstance(item, Quotes) and not item.standing:
                last = self._confirmed.get(item.source, item)
                self._confirmed[item.source] = item if item.happened_at >= last.happened_at else last
            market = self._markets.find(item.match_id, item.market)
            if market and (isinstance(item, Quotes) or self._open_books(market, now)):
                moved[item.match_id, item.market] = market
        if self._confirmed:
            self._watch_sources(now)
        self._decide(moved.values(), now)

    def _decide(self, moved: Iterable[OpenMarket], now: datetime) -> None:
        markets, keen = {}, {}
        for market in moved:
            if now >= market.fixture.starts_at:
                continue
            opportunity = self._opportunity(market, now)
            answer = self._ask(market, opportunity)
            if isinstance(answer, Pass):
                self._refuse(market, opportunity, answer.reason, answer.nearest)
            else:
                key = market.fixture.match_id, market.market.name
                markets[key], keen[key] = market, (opportunity, answer)
        if keen:
            self._stake(markets, keen)

    def _ask(self, market: OpenMarket, opportunity: Opportunity) -> list[Signal] | Pass:
        """Most of an exchange's updates move only sizes, which leaves a pass on its prices standing."""
        for gate in GATES:
            if reason := gate(opportunity):
                return Pass(reason)
        seen, board, books = None, opportunity.board, opportunity.open
        if self._strategy.by_prices and opportunity.lays and books.keys() <= board.keys():
            blend = (opportunity.blends, opportunity.minutes_to_start) if opportunity.forecast else ()
            seen = (*board, None, *books, opportunity.forecast, *blend)
            if market.passed and market.passed[0] == seen:
                return market.passed[1]
        answer = self._strategy.choose(opportunity) or Pass("no signal")
        market.passed = (seen, answer) if seen and isinstance(answer, Pass) else None
        return answer

    def _stake(self, markets: dict[Key, OpenMarket], keen: dict[Key, tuple[Opportunity, list[Signal]]]) -> None:
        """A market that gets no bet is refused for the reason that its best signal was."""
        refused: dict[Key, Decision] = {}
        for decision in self._staker.decide(keen.values()):
            key = decision.opportunity.fixture.match_id, decision.opportunity.market.name
            if decision.stake:
                markets[key].refusal = ""
                self._bus.publish(self._intent(decision))
            else:
                refused.setdefault(key, decision)
        for key, decision in refused.items():
            self._refuse(markets[key], decision.opportunity, decision.reason, decision.signal, decision.wanted)

    def _open_books(self, market: OpenMarket, now: datetime) -> dict[str, Quotes]:
        """A file does not say how long its price lasted, so news that came after it must not be bet against it."""
        books, offers = self._rules.books, {}
        for book, quotes in market.current.items():
            allowed = book not in READ_ONLY and (not books or book in books)
            if allowed and (not quotes.standing or quotes.happened_at == now):
                offers[book] = quotes
        return offers

    def _opportunity(self, market: OpenMarket, now: datetime) -> Opportunity:
        board, lays, max_age = {}, {}, self._rules.max_age_seconds
        for book, quotes in (quoted := market.current).items():
            if book not in self._unseen and (quotes.standing or not quotes.is_stale(now, max_age)):
                board[book] = quotes.books[book]
                if book in quotes.depth:
                    lays[book] = quotes.depth[book].lays
        return Opportunity(
            at=now,
            fixture=market.fixture,
            market=market.market,
            forecast=market.forecast if self._strategy.uses_model else None,
            board=board,
            lays=lays,
            open=self._open_books(market, now),
            blends=self.blends.get(market.fixture.sport, {}),
            rules=self._rules,
            in_play=market.in_play,
            doubt="; ".join(market.doubts.values()),
            unmoved_since=market.unmoved_since,
            quoted=quoted,
            viewed=market.viewed,
        )

    def _watch_sources(self, now: datetime) -> None:
        """One alert when a source falls behind, however many markets it prices. With none left, it may be silent."""
        lagging = {name for name, word in self._confirmed.items() if word.is_stale(now, self._rules.max_age_seconds)}
        for name in sorted(lagging - self._lagging):
            if self._alerted.get(name, now - QUIET_FOR) <= now - QUIET_FOR and self._is_needed(name, now):
                self._alerted[name] = now
                self._bus.publish(Fault(**at(now), message=f"The prices from {name} are stale, so they are not used"))
        self._lagging = lagging

    def _is_needed(self, source: str, now: datetime) -> bool:
        coming = (market for market in self._markets if now < market.fixture.starts_at and not market.in_play)
        return any(quotes.source == source for market in coming for quotes in market.quoted.values())

    def _is_old(self, news: Sequence[Quotes | Forecast], now: datetime) -> bool:
        """A restart sees its last moment again. What led to a bet then has been dealt with, all of it."""
        return now != self._since or any((item.match_id, item.market) in self._bet_before_restart for item in news)

    @cached_property
    def _bet_before_restart(self) -> set[Key]:
        intents = (bet.intent for bet in self._bankroll.bets.values())
        return {(intent.match_id, intent.market) for intent in intents if intent.known_at == self._since}

    def _refuse(
        self,
        market: OpenMarket,
        opportunity: Opportunity,
        reason: str,
        nearest: Signal | None,
        wanted: int | None = None,
    ) -> None:
        """Having nothing to add to a bet is no refusal."""
        market.looked_at = opportunity.at
        if nearest is not market.nearest:  # which it is, while a pass stands
            market.nearest, market.grounds = nearest, _grounds(opportunity, nearest) if nearest else {}
        if reason == market.refusal:
            return
        held = self._bankroll.on_match(market.fixture.match_id)
        if not any(bet.reserved and bet.intent.market == market.market.name for bet in held):
            market.refusal = reason
            self._bus.publish(market.refuse(opportunity.at, reason, wanted=wanted, **market.grounds))

    def _intent(self, decision: Decision) -> Intent:
        fixture = decision.opportunity.fixture
        return Intent(
            **at(decision.opportunity.at),
            **_grounds(decision.opportunity, decision.signal),
            ref=f"{fixture.match_id}/{len(self._bankroll.on_match(fixture.match_id)) + 1}",
            match_id=fixture.match_id,
            sport=fixture.sport,
            league=fixture.league,
            starts_at=fixture.starts_at,
            a=fixture.a,
            b=fixture.b,
            a_name=fixture.a_name,
            b_name=fixture.b_name,
            market=decision.opportunity.market.name,
            stake=decision.stake,
            strategy=self._name,
            reason=decision.signal.reason,
            wanted=decision.wanted,
            cut_by=decision.reason,
        )


def _grounds(opportunity: Opportunity, signal: Signal) -> dict[str, Any]:
    """What an intent and a refusal both say of their offer."""
    offer, forecast = signal.offer, opportunity.forecast
    reference = opportunity.reference(offer.book)
    return {
        "selection": offer.selection,
        "side": offer.side,
        "book": offer.book,
        "odds": offer.odds,
        "p": signal.probabilities[offer.selection],
        "model_p": forecast.probabilities[offer.selection] if forecast else None,
        "reference_p": reference.probabilities[offer.selection] if reference else None,
        "reference": reference.source if reference else "",
        "edge": signal.edge,
    }
