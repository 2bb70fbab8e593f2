"""Books money events in the bankroll, and settles bets when their result comes."""

from bot.core.bus import Bus
from bot.core.markets import Markets
from bot.events import Entry, Fault, at
from models.events import Result
from strategies.bankroll import Bankroll
from strategies.events import Fill, MoneyEvent
from strategies.rules import Rules
from strategies.settlement import settle


class Bookkeeper:
    def __init__(self, bus: Bus, markets: Markets, bankroll: Bankroll, rules: Rules) -> None:
        self._bus = bus
        self._markets = markets
        self._bankroll = bankroll
        self._rules = rules

    def on_money(self, event: MoneyEvent) -> None:
        if isinstance(event, Fill) and event.ref not in self._bankroll.bets:
            self._bus.publish(Fault(**at(event.known_at), message=f"A fill came for an unknown bet, {event.ref}"))
        elif (postings := self._bankroll.book(event)) is not None:
            self._bus.publish(Entry(**at(event.known_at), cause=event, postings=postings))

    def on_result(self, result: Result) -> None:
        if not (bets := self._bankroll.on_match(result.match_id)):
            return
        intent = bets[0].intent
        if {intent.a, intent.b} != {result.a, result.b}:
            message = f"The result of {intent.title} names other competitors, so its bets stay open"
            self._bus.publish(Fault(**at(result.known_at), message=message))
            return
        for settlement in settle(bets, result, self._rules.terms_at, self._markets.close_p):
            self._bus.publish(settlement)
