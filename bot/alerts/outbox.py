"""Alerts that wait for Slack: which go next, and the file in which they outlive the bot."""

import asyncio
import threading
from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path

import msgspec
import structlog
from msgspec import Struct

from bot.alerts.alert import Alert
from bot.alerts.settings import RANKS
from bot.config import Config
from bot.home import replacing

CAPACITY = 500
REMEMBERED = timedelta(days=2)  # that an alert was sent

log = structlog.get_logger()


class Letter(Struct):
    alert: Alert
    due: datetime
    count: int = 1


class Contents(Struct):
    letters: list[Letter] = []
    sent: dict[str, datetime] = {}  # by name, of those that have one
    dropped: int = 0  # for want of room, since Slack was last told so
    heard: datetime | None = None  # every alert up to this moment has been put in
    closed_until: datetime | None = None  # as Slack asked


def outbox_path(home: Path, mode: str) -> Path:
    return home / "alerts" / f"{mode}.json"


def read_outbox(path: Path) -> Contents:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Contents)
    except FileNotFoundError:
        return Contents()
    except (msgspec.DecodeError, UnicodeDecodeError, OSError):
        log.warning("The outbox cannot be read, so any alerts that waited in it are lost", path=str(path))
        return Contents()


class Outbox:
    """`put` touches only memory. `keep` writes the file, in a thread."""

    def __init__(self, home: Path, config: Config) -> None:
        assert config.slack
        self._path = outbox_path(home, config.mode)
        self.contents = read_outbox(self._path)
        self._slack, self._zone = config.slack, config.zone
        self._gather = timedelta(seconds=config.slack.gather_seconds)
        self._repeat = timedelta(minutes=config.alerts.repeat_minutes)
        self._changed = asyncio.Event()
        self._writing = threading.Lock()
        self._version = self._written = 0

    def put(self, alert: Alert, now: datetime) -> None:
        box, name = self.contents, _name(alert)
        box.heard = max(box.heard or alert.at, alert.at)
        self._changed.set()
        if alert.answers:  # a pick that came after its answer might be placed twice
            box.letters = [letter for letter in box.letters if letter.alert.pick != alert.answers]
        if RANKS[alert.level] < RANKS[self._slack.level] and not alert.message:
            return
        if alert.repeats:  # the last word on a feed that has died again must not be that it works
            box.letters = [letter for letter in box.letters if not letter.alert.clears(alert.news)]
        if name and (same := next((letter for letter in box.letters if _name(letter.alert) == name), None)):
            same.count += alert.repeats
        elif not (alert.once and name in box.sent):
            due = now if alert.level == "urgent" else now + self._gather
            due = max(due, box.sent[name] + self._repeat) if name in box.sent else due
            for letter in box.letters:
                if alert.clears(letter.alert.news):  # nor may an outage be told after its end
                    letter.due = min(letter.due, due)
            box.letters.append(Letter(alert, due))
        if len(box.letters) > CAPACITY:
            least = min(range(CAPACITY + 1), key=lambda place: _worth(box.letters[place].alert))
            box.dropped += box.letters.pop(least).count

    def ready(self, now: datetime, closing: bool = False) -> list[Letter]:
        """The most urgent first. They stay in the outbox until they are `done`."""
        box = self.contents
        if box.closed_until and now < box.closed_until:
            return []
        quiet = self._slack.is_quiet(now.astimezone(self._zone).time())
        free = [letter for letter in box.letters if not quiet or letter.alert.level == "urgent"]
        soon = now + self._gather
        if not any(letter.due <= (soon if closing else now) for letter in free):
            return []
        # Others go along with one that is due, unless they are still counting their repeats.
        going = [letter for letter in free if letter.due <= (now if letter.alert.repeats and not closing else soon)]
        return sorted(going, key=lambda letter: -RANKS[letter.alert.level])

    def done(self, posted: Iterable[tuple[Letter, int]], now: datetime, dropped: int = 0) -> None:
        """Each letter with its count as it was posted: more may have come since."""
        box = self.contents
        for letter, count in posted:
            letter.count, letter.due = letter.count - count, now + self._repeat
            if name := _name(letter.alert):
                box.sent.pop(name, None)
                box.sent[name] = now
            if letter.alert.is_all_clear:  # so the next outage is news
                box.sent = {name: when for name, when in box.sent.items() if not letter.alert.clears(name)}
                for waiting in box.letters:
                    if letter.alert.clears(waiting.alert.news):
                        waiting.due = now
        box.letters = [letter for letter in box.letters if letter.count]
        box.sent = {name: when for name, when in list(box.sent.items())[-4 * CAPACITY :] if now - when < REMEMBERED}
        box.dropped -= dropped
        self._changed.set()

    def close_until(self, moment: datetime) -> None:
        self.contents.closed_until = moment
        self._changed.set()

    async def keep(self) -> None:
        while await self._changed.wait():
            await self.save()

    async def save(self) -> None:
        self._changed.clear()
        self._version += 1
        await asyncio.to_thread(self._write, msgspec.json.encode(self.contents), self._version)

    def _write(self, data: bytes, version: int) -> None:
        with self._writing:
            if version < self._written:  # a thread goes on when its task is cancelled
                return
            self._written = version
            try:
                with replacing(self._path) as draft:
                    draft.write_bytes(data)
            except OSError as error:  # a full disk is just when Slack should still hear
                log.warning("The outbox cannot be saved", reason=error.strerror)


def _name(alert: Alert) -> str:
    return alert.once or (alert.news if alert.repeats else "")


def _worth(alert: Alert) -> tuple[bool, bool, int]:
    return alert.level == "urgent", bool(alert.message or alert.pick), RANKS[alert.level]
