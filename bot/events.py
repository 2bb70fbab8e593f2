"""The bot's own events, beside those of `models.events` and `strategies.events`."""

from datetime import datetime
from typing import TypedDict

from models.events import Event
from models.saved import Saved
from strategies.bankroll import Postings
from strategies.blend import Blend
from strategies.events import MoneyEvent


class Snapshot(Event, frozen=True, kw_only=True):
    """The player state that a sport starts from."""

    sport: str
    state: Saved


class ModelSwap(Event, frozen=True, kw_only=True):
    """From now on, forecast with this model and blend with these weights."""

    sport: str
    model: Saved
    blends: dict[str, Blend]


class Entry(Event, frozen=True, kw_only=True):
    """A money event that was news to the bankroll, with its postings."""

    cause: MoneyEvent
    postings: Postings


class Halt(Event, frozen=True, kw_only=True):
    """The user stopped betting, or let it go on. With `until` it is a pause, and without it the kill switch."""

    on: bool
    by: str = ""  # who stopped it
    until: datetime | None = None


class Pause(Event, frozen=True, kw_only=True):
    """The bot's own stop, such as while it reconciles. With no reason, betting goes on."""

    reason: str


class Tick(Event, frozen=True, kw_only=True):
    """Only the time, which moves on whether or not a feed speaks."""


class Gap(Event, frozen=True, kw_only=True):
    """The bot was stopped or asleep until now, so no price counts until its source confirms it again."""


class Recap(Event, frozen=True, kw_only=True):
    """What a new journal must say of matches that have ended, since their fixtures and prices are gone."""

    finished: dict[str, datetime]  # by match, oldest first
    closes: dict[str, float | None]  # by bet, where the result waits on an order


class Fault(Event, frozen=True, kw_only=True):
    message: str


class Times(TypedDict):
    happened_at: datetime
    known_at: datetime


def at(moment: datetime) -> Times:
    """The times of an event that is known as it happens."""
    return {"happened_at": moment, "known_at": moment}
