"""Plays the feed events of a journal. Fills and deposits are left out: they belong to the run that recorded it."""

from collections.abc import Set
from datetime import datetime
from pathlib import Path

from bot.core.scorer import Scorer
from bot.feeds.playback import Feed
from bot.journal import read_journal
from strategies.events import MoneyEvent, Quotes


class JournalPlayback:
    def __init__(self, path: Path) -> None:
        opening, _ = read_journal(path)
        self.sports, self.start = opening.sports, opening.known_at
        self.end: datetime | None = None
        self._path = path

    async def events(self, since: datetime, awaited: Set[str]) -> Feed:
        """All before `since` but its prices passes at once, which restores the state and can place no bet."""
        for event in read_journal(self._path)[1]:
            if not isinstance(event, MoneyEvent) and (event.known_at >= since or not isinstance(event, Quotes)):
                yield event

    def stopped(self, scorer: Scorer, reached: datetime) -> None:
        """The journal has its own snapshot."""
