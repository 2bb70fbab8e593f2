"""Recorded events, played as if they were happening now."""

from collections.abc import AsyncGenerator, Set
from datetime import datetime
from typing import Protocol

from bot.core.scorer import Scorer
from models.events import Event

Feed = AsyncGenerator[Event, None]


class Playback(Protocol):
    sports: tuple[str, ...]
    start: datetime
    end: datetime

    def events(self, since: datetime, awaited: Set[str]) -> Feed:
        """From `since` on, that moment included, after the fixtures and prices of the markets then open.

        `awaited` are the matches with open bets, whose results are wanted even if they came earlier.
        """

    def stopped(self, scorer: Scorer, reached: datetime) -> None:
        """A chance to keep what will make a restart quick."""
