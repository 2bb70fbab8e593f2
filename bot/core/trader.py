"""Weighs a market whenever its prices or forecast change: strategy, stake, risk controls, then intent or refusal."""

from datetime import datetime

from bot.core.bus import Bus
from bot.core.markets import Markets, OpenMarket
from bot.events import ModelSwap, at
from models.events import Forecast
from strategies.bankroll import Bankroll
from strategies.blend import Blend
from strategies.catalogue import find_strategy
from strategies.controls import usual_controls
from strategies.controls.control import Proposal
from strategies.events import Intent, Refusal, Side
from strategies.quotes import Quotes
from strategies.rules import Rules
from strategies.staking import stake_for
from strategies.strategy import Opportunity


class Trader:
    def __init__(self, bus: Bus, markets: Markets, bankroll: Bankroll, rules: Rules, since: datetime | None) -> None:
        self._bus = bus
        self._markets = markets
        self._bankroll = bankroll
        self._rules = rules
        self._since = since
        self._strategy = find_strategy(rules.strategy)
        self._controls = usual_controls()
        self._blends: dict[str, dict[str, Blend]] = {}

    def on_model_swap(self, swap: ModelSwap) -> None:
        self._blends[swap.sport] = swap.blends

    def on_news(self, news: Quotes | Forecast) -> None:
        market, now = self._markets.find(news.match_id, news.market), news.known_at
        if not (market and market.takes_bets(now)) or (self._since and now < self._since):
            return
        # Kelly sizes the whole position, so a second bet on the market would stake the same edge twice.
        if any(bet.risked and bet.intent.market == news.market for bet in self._bankroll.on_match(news.match_id)):
            return
        decision = self._decide(market, now)
        if isinstance(decision, Intent):
            self._bus.publish(decision)
        elif decision != market.refusal:
            market.refusal = decision
            self._bus.publish(Refusal(**at(now), match_id=news.match_id, market=news.market, reason=decision))

    def _decide(self, market: OpenMarket, now: datetime) -> Intent | str:
        """The best signal that the controls allow, or why the very best was refused."""
        blends = self._blends.get(market.fixture.sport, {})
        opportunity = Opportunity(market.fixture, market.market, market.board, market.forecast, blends, self._rules)
        signals = self._strategy.choose(opportunity)
        if isinstance(signals, str):
            return signals
        reasons = []
        for signal in signals:
            reference = opportunity.reference(judged=signal.offer.book)
            reference_p = reference.probabilities[signal.offer.selection] if reference else None
            proposal = Proposal(now, market.fixture.match_id, signal, reference_p, self._bankroll, self._rules)
            stake = stake_for(proposal, self._controls)
            if isinstance(stake, int):
                return self._intent(market, proposal, stake)
            reasons.append(stake)
        return reasons[0] if reasons else "no signal"

    def _intent(self, market: OpenMarket, proposal: Proposal, stake: int) -> Intent:
        fixture, offer = market.fixture, proposal.signal.offer
        return Intent(
            **at(proposal.at),
            ref=f"{fixture.match_id}/{len(self._bankroll.on_match(fixture.match_id)) + 1}",
            match_id=fixture.match_id,
            sport=fixture.sport,
            league=fixture.league,
            starts_at=fixture.starts_at,
            a=fixture.a,
            b=fixture.b,
            a_name=fixture.a_name,
            b_name=fixture.b_name,
            market=market.market.name,
            selection=offer.selection,
            side=Side.BACK,
            book=offer.book,
            odds=offer.odds,
            stake=stake,
            p=proposal.signal.p,
            model_p=market.forecast.probabilities[offer.selection] if market.forecast else None,
            reference_p=proposal.reference_p,
            strategy=self._rules.strategy,
            reason=proposal.signal.reason,
        )
