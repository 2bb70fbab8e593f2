"""Books money events in the bankroll, and settles bets when their result comes."""

from datetime import datetime, timedelta

from msgspec import structs

from bot.core.bus import Bus
from bot.core.commands import Answer, Command, carry_out
from bot.core.markets import Markets
from bot.events import Entry, Fault, Recap, at
from models.errors import UserError
from models.events import Event, Result
from strategies import settlement
from strategies.bankroll import Bankroll
from strategies.bets import Bet
from strategies.events import Authority, Fill, MoneyEvent, Settlement, Verdict
from strategies.money import liability, pretty
from strategies.prices import is_price
from strategies.rules import Rules

OVERDUE_HOURS = 48
ROUNDING = 1.01  # a venue rounds its average odds
ROUNDS = timedelta(hours=1)  # between looks at the open bets

Closes = dict[str, float | None]  # by bet


class Bookkeeper:
    def __init__(self, bus: Bus, markets: Markets, bankroll: Bankroll, rules: Rules) -> None:
        self._bus = bus
        self._markets = markets
        self._bankroll = bankroll
        self._terms_at = rules.terms_at
        self._max_overlay = rules.max_overlay
        self._obeying = False  # while a user's command is carried out
        self._held: dict[str, tuple[list[Result], Closes]] = {}  # by match
        self._overdue: set[str] = set()
        self.next_round: datetime | None = None

    @property
    def held(self) -> list[Result]:
        return [result for results, _ in self._held.values() for result in results]

    @property
    def closes(self) -> Closes:
        return {ref: close for _, closes in self._held.values() for ref, close in closes.items()}

    def on_recap(self, recap: Recap) -> None:
        for _, closes in self._held.values():
            closes |= {ref: recap.closes.get(ref) for ref in closes}

    def on_money(self, event: MoneyEvent) -> None:
        if (postings := self._bankroll.book(event)) is not None:
            now = event.known_at
            self._bus.publish(Entry(happened_at=now, known_at=now, cause=event, postings=postings))
        elif isinstance(event, Settlement) and event.ref not in self._bankroll.bets:
            self._alert(event.known_at, f"A settlement for {event.ref} fits no bet: not booked")

    def on_settlement(self, settled: Settlement) -> None:
        """A venue's statement does not know the closing price, and may be the only word on the match."""
        if settled.by is Authority.VENUE and settled.close_p is None and (bet := self._bankroll.bets.get(settled.ref)):
            settled = structs.replace(settled, close_p=self._markets.close_p(bet.intent))
        self.on_money(settled)

    def on_fill(self, fill: Fill) -> None:
        bet = self._bankroll.bets.get(fill.ref)
        if bet and bet.fill and fill.revision < bet.fill.revision:  # overtaken by an amendment
            return
        fits = bet and (fill.revision or not bet.settled or fill.matched <= bet.stake)
        if bet and fits and (is_price(fill.odds) or not fill.matched):
            self.on_money(fill)
            if not self._obeying:
                self._query(bet, self._bankroll.bets[fill.ref], fill.known_at)
            self._release(bet.intent.match_id, fill.known_at)
        else:
            self._alert(fill.known_at, f"A fill for {fill.ref} fits no order: not booked")

    def on_result(self, result: Result) -> None:
        if not (bets := self._bankroll.on_match(result.match_id)):
            return
        first = bets[0].intent
        if {first.a, first.b} != {result.a, result.b}:
            self._alert(result.known_at, f"The result of {first.title} names other competitors, so its bets stay open")
            return
        for bet in bets:
            self._void_if_postponed(bet, result.known_at)
        closes = {bet.intent.ref: self._markets.close_p(bet.intent) for bet in bets}
        self._held.setdefault(result.match_id, ([], closes))[0].append(result)
        self._release(result.match_id, result.known_at)

    def on_time(self, event: Event) -> None:
        """Any event tells the time, which is all that a postponed or an overdue bet is waiting for."""
        now, due = event.known_at, self.next_round
        if due and now < due:
            return
        self.next_round = now + ROUNDS
        for bet in [bet for bet in self._bankroll.open.values() if bet.intent.starts_at < now]:
            intent = bet.intent
            if self._void_if_postponed(bet, now) or intent.ref in self._overdue:
                continue
            # After a restart, the results that were missed are yet to come.
            if due and now - self._starts_at(bet) >= timedelta(hours=OVERDUE_HOURS):
                self._overdue.add(intent.ref)
                late = f"Bet {intent.ref} on {intent.title} is still open {OVERDUE_HOURS} hours after the start"
                remedy = "confirm` or `decline` answers" if bet.pending else "settle` settles"
                self._alert(now, f"{late}. `fairline bets {remedy} it")

    def on_command(self, command: Command) -> None:
        refusal, self._obeying = "", True
        try:
            for event in carry_out(command, self._bankroll, self._terms_at):
                self._bus.publish(event)
        except UserError as error:
            refusal = str(error)
        finally:
            self._obeying = False
        self._bus.publish(Answer(**at(command.known_at), id=command.id, refusal=refusal))

    def _query(self, before: Bet, bet: Bet, now: datetime) -> None:
        """What a venue says was matched is booked, even if it is not what the controls allowed."""
        intent = bet.intent
        if not bet.stake or (bet.stake, bet.odds) == (before.stake, before.odds):
            return
        allowed, risked = liability(intent.side, intent.stake, intent.odds), liability(intent.side, bet.stake, bet.odds)
        too_far = max(bet.odds / intent.odds, intent.odds / bet.odds) > self._max_overlay
        if bet.stake > intent.stake or risked > allowed * ROUNDING + 1 or too_far:
            asked, got = f"{pretty(intent.stake)} at {intent.odds:g}", f"{pretty(bet.stake)} at {bet.odds:g}"
            news = f"Bet {intent.ref} on {intent.title} was asked for {asked} but matched for {got}"
            self._alert(now, f"{news}, which risks {pretty(risked)}. It is booked: check it at {intent.book}")

    def _release(self, match_id: str, now: datetime) -> None:
        """A result is held until the last word on every order, or a fill that it overtook would never be settled."""
        if match_id not in self._held:
            return
        results, closes = self._held[match_id]
        if not any(bet.pending for bet in self._bankroll.on_match(match_id)):
            del self._held[match_id]
        for result in sorted(results, key=lambda result: -result.revision):
            rulings = {
                bet.intent.ref: ruling
                for bet in self._bankroll.on_match(match_id)
                if bet.stake and not bet.pending
                if (ruling := settlement.on_result(bet, result, self._terms_at(bet.intent.book)))
            }
            self._settle(match_id, rulings, now, closes)
            for ref, ruling in rulings.items():
                if ruling.verdict is Verdict.DISPUTED:
                    self._alert(now, f"Results disagree ({ruling.note}), so bet {ref} stays open until you settle it")

    def _void_if_postponed(self, bet: Bet, now: datetime) -> bool:
        intent = bet.intent
        if bet.pending or not bet.stake:
            return False
        if ruling := settlement.on_postponement(bet, self._starts_at(bet), now, self._terms_at(intent.book)):
            self._settle(intent.match_id, {intent.ref: ruling}, now, {})
        return ruling is not None

    def _settle(self, match_id: str, rulings: dict[str, settlement.Ruling], now: datetime, closes: Closes) -> None:
        for event in settlement.settle(self._bankroll.on_match(match_id), rulings, self._terms_at, now, closes):
            self._bus.publish(event)

    def _starts_at(self, bet: Bet) -> datetime:
        """As last listed."""
        market = self._markets.find(bet.intent.match_id, bet.intent.market)
        return market.fixture.starts_at if market else bet.intent.starts_at

    def _alert(self, now: datetime, message: str) -> None:
        self._bus.publish(Fault(**at(now), message=message))
