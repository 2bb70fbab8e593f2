"""Plays the feed events of a journal. Money and halts are left out: they belong to the run that recorded it."""

from collections.abc import Set
from datetime import datetime
from pathlib import Path

from bot.core.commands import Command
from bot.core.scorer import Scorer
from bot.events import Halt, Pause
from bot.feeds.playback import Feed
from bot.journal import read_journal
from strategies.events import MoneyEvent


class JournalPlayback:
    def __init__(self, path: Path) -> None:
        opening, events = read_journal(path)
        self.sports, self.start = opening.sports, opening.known_at
        self.end = max((event.known_at for event in events), default=self.start)
        self._path = path

    async def events(self, since: datetime, awaited: Set[str]) -> Feed:
        """All before `since` passes at once, which restores the state."""
        for event in read_journal(self._path)[1]:
            if not isinstance(event, Command | Halt | Pause | MoneyEvent):
                yield event

    def stopped(self, scorer: Scorer, reached: datetime) -> None:
        """The journal has its own snapshot."""
