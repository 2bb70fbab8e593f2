"""Books money events in the bankroll, and settles bets when their result comes."""

from datetime import datetime

from msgspec import structs

from bot.core.bus import Bus
from bot.core.markets import Markets
from bot.events import Entry, Fault, at
from models.events import Result
from strategies.bankroll import Bankroll
from strategies.events import Fill, MoneyEvent
from strategies.prices import is_price
from strategies.rules import Rules
from strategies.settlement import settle


class Bookkeeper:
    def __init__(self, bus: Bus, markets: Markets, bankroll: Bankroll, rules: Rules) -> None:
        self._bus = bus
        self._markets = markets
        self._bankroll = bankroll
        self._rules = rules
        self._held: dict[str, tuple[Result, dict[str, float | None]]] = {}  # by match, with each bet's close

    def on_money(self, event: MoneyEvent) -> None:
        if (postings := self._bankroll.book(event)) is not None:
            self._bus.publish(Entry(**at(event.known_at), cause=event, postings=postings))

    def on_fill(self, fill: Fill) -> None:
        bet = self._bankroll.bets.get(fill.ref)
        if bet and fill.matched <= bet.stake + bet.unmatched and (is_price(fill.odds) or not fill.matched):
            self.on_money(fill)
            self._settle(bet.intent.match_id, fill.known_at)
        else:
            self._bus.publish(Fault(**at(fill.known_at), message=f"A fill for {fill.ref} fits no order: not booked"))

    def on_result(self, result: Result) -> None:
        if not (intents := [bet.intent for bet in self._bankroll.on_match(result.match_id)]):
            return
        if {intents[0].a, intents[0].b} != {result.a, result.b}:
            message = f"The result of {intents[0].title} names other competitors, so its bets stay open"
            self._bus.publish(Fault(**at(result.known_at), message=message))
            return
        closes = {intent.ref: self._markets.close_p(intent) for intent in intents}
        earlier, closes = self._held.get(result.match_id, (result, closes))
        self._held[result.match_id] = result if result.revision > earlier.revision else earlier, closes
        self._settle(result.match_id, result.known_at)

    def _settle(self, match_id: str, now: datetime) -> None:
        """A result waits for the last word on every order, or a fill that it overtook would never be settled."""
        bets = self._bankroll.on_match(match_id)
        if match_id in self._held and not any(bet.pending for bet in bets):
            result, closes = self._held.pop(match_id)
            for settlement in settle(bets, structs.replace(result, known_at=now), self._rules.terms_at, closes):
                self._bus.publish(settlement)
