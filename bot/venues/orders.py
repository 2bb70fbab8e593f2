"""An order at a real venue: our reference for it, what the venue says of it, and the states it goes through."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from hashlib import blake2b

from msgspec import Struct

from bot.events import at
from strategies.bets import Bet
from strategies.events import Authority, Fill, Intent, Settlement, Verdict

PREFIX = "fl"
NEVER_ARRIVED = "the order never reached the venue"


def reference(intent: Intent) -> str:
    """26 letters and digits. It holds the microsecond of the decision, so no other ledger's order shares it."""
    parts = (intent.ref, f"{intent.known_at.timestamp():.6f}", intent.market, intent.pick_id, intent.side, intent.stake)
    return PREFIX + blake2b(" ".join(map(str, parts)).encode(), digest_size=12).hexdigest()


class Report(Struct, frozen=True, kw_only=True):
    """An order as it stands. Amounts are running totals in minor units, so it may come twice or late."""

    reference: str
    matched: int
    odds: float | None = None  # the average over all that is matched
    done: bool  # no more can match
    voided: int = 0  # was matched, and has been taken back: `matched` leaves it out
    note: str = ""  # such as why it was refused


class Cleared(Struct, frozen=True, kw_only=True):
    """The venue's own settlement of a bet, which overrules any result feed."""

    reference: str
    verdict: Verdict
    winnings: int  # negative for a loss; before commission
    commission: int = 0  # this bet's share of what was charged on its market


class State(StrEnum):
    SENT = "sent"
    UNKNOWN = "unknown"  # it may or may not be at the venue, so its stake stays reserved and nothing else is bet
    OPEN = "open"  # at the venue, and more can match
    DONE = "done"  # matched, lapsed, cancelled or refused
    LOST = "lost"  # it never arrived, so its stake is free


class News(StrEnum):
    LISTED = "listed"  # a report with more to match
    COMPLETED = "completed"  # a report with no more
    SILENCE = "silence"  # no reply, a broken connection or a restart
    ABSENT = "absent"  # not at the venue, long after it could have arrived


TRANSITIONS: dict[State, dict[News, State]] = {
    State.SENT: {News.LISTED: State.OPEN, News.COMPLETED: State.DONE, News.SILENCE: State.UNKNOWN},
    State.UNKNOWN: {News.LISTED: State.OPEN, News.COMPLETED: State.DONE, News.ABSENT: State.LOST},
    State.OPEN: {News.COMPLETED: State.DONE},  # never absent: the venue has had it, and some may have matched
    State.DONE: {},
    State.LOST: {News.LISTED: State.OPEN, News.COMPLETED: State.DONE},  # the venue has the last word
}


def after(state: State, news: News) -> State:
    """News that the table does not list changes nothing."""
    return TRANSITIONS[state].get(news, state)


@dataclass
class Order:
    """Turns the venue's news, however late or often it comes, into each fill and settlement once."""

    intent: Intent
    state: State = State.SENT
    fill: Fill | None = None
    settlement: Settlement | None = None
    voided: int = 0
    silent_since: datetime | None = None

    @classmethod
    def of(cls, bet: Bet) -> "Order":
        """As the ledger knows it."""
        fill, settled = bet.fill, bet.settlement
        state = State.UNKNOWN if fill is None else State.DONE if fill.done else State.OPEN
        state = State.LOST if fill and fill.note == NEVER_ARRIVED else state
        return cls(bet.intent, state, fill, settled if settled and settled.by is Authority.VENUE else None)

    def is_booked(self, bet: Bet) -> bool:
        """Whether the ledger has the venue's latest settlement."""
        return not self.settlement or bool(bet.settlement and bet.settlement.rank >= self.settlement.rank)

    def on_silence(self, now: datetime) -> None:
        self.state, self.silent_since = after(self.state, News.SILENCE), now

    def on_absence(self, now: datetime) -> Fill | None:
        before, self.state = self.state, after(self.state, News.ABSENT)
        if self.state is before:
            return None
        self.fill = Fill(**at(now), ref=self.intent.ref, matched=0, odds=self.intent.odds, note=NEVER_ARRIVED)
        return self.fill

    def on_report(self, report: Report, now: datetime) -> Fill | None:
        last, found = self.fill, self.state is State.LOST
        if (
            last
            and not found
            and (report.voided, report.matched, report.done) <= (self.voided, last.matched, last.done)
        ):
            return None
        self.state, self.voided = after(self.state, News.COMPLETED if report.done else News.LISTED), report.voided
        done = self.state is State.DONE
        if last and (report.matched, done) == (last.matched, last.done):
            return None
        # To the ledger a finished order is final and a fill never shrinks, unless the report is an amendment.
        revision = last.revision + (last.done or report.matched < last.matched) if last else 0
        odds = report.odds if report.matched and report.odds else self.intent.odds
        self.fill = Fill(
            **at(now),
            ref=self.intent.ref,
            matched=report.matched,
            odds=odds,
            done=done,
            revision=revision,
            note=report.note,
        )
        return self.fill

    def on_cleared(self, cleared: Cleared, now: datetime) -> Settlement | None:
        """One that comes before the order's last report is passed over, and read again with the account."""
        last, said = self.settlement, (cleared.verdict, cleared.winnings, cleared.commission)
        if self.state is not State.DONE or (last and said == (last.verdict, last.winnings, last.commission)):
            return None
        self.settlement = Settlement(
            **at(now),
            ref=self.intent.ref,
            verdict=cleared.verdict,
            winnings=cleared.winnings,
            commission=cleared.commission,
            by=Authority.VENUE,
            revision=last.revision + 1 if last else 0,
            note=f"settled by {self.intent.book}",
        )
        return self.settlement
