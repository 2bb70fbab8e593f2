"""An order at a real venue: our reference for it, what the venue says of it, and the states it goes through."""

from enum import StrEnum
from hashlib import blake2b

from msgspec import Struct

from strategies.events import Intent, Verdict

PREFIX = "fl"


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


class News(StrEnum):
    LISTED = "listed"  # a report with more to match
    COMPLETED = "completed"  # a report with no more
    SILENCE = "silence"  # no reply, a broken connection or a restart
    ABSENT = "absent"  # not at the venue, long after it could have arrived


TRANSITIONS: dict[State, dict[News, State]] = {
    State.SENT: {News.LISTED: State.OPEN, News.COMPLETED: State.DONE, News.SILENCE: State.UNKNOWN},
    State.UNKNOWN: {News.LISTED: State.OPEN, News.COMPLETED: State.DONE, News.ABSENT: State.DONE},
    State.OPEN: {News.COMPLETED: State.DONE},  # never absent: the venue has had it, and some may have matched
    State.DONE: {},
}


def after(state: State, news: News) -> State:
    """News that the table does not list changes nothing."""
    return TRANSITIONS[state].get(news, state)
