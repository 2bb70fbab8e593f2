"""What a running bot says of itself, in a file that it renews every few seconds, for any other process to read."""

from datetime import datetime, timedelta
from pathlib import Path

import msgspec
from msgspec import Struct

FILE = "pulse.json"
BEAT = 2.0  # seconds
SILENT_AFTER = timedelta(seconds=90)  # a commit may wait a minute for its server


class FeedHealth(Struct, frozen=True):
    name: str
    state: str  # starting, up or down
    heard_at: datetime | None = None
    reason: str = ""
    note: str = ""
    rejected: int = 0


class Pulse(Struct, frozen=True, kw_only=True):
    at: datetime
    started_at: datetime
    mode: str
    strategy: str
    reached: datetime | None = None  # the bot's own time, which in a playback is long ago
    real_time: bool = True
    waiting_for: str = ""  # why it has stopped betting by itself
    markets: int = 0
    feeds: list[FeedHealth] = []


def read_pulse(home: Path) -> Pulse | None:
    try:
        return msgspec.json.decode((home / FILE).read_bytes(), type=Pulse)
    except (FileNotFoundError, ValueError):
        return None


def write_pulse(home: Path, pulse: Pulse | None) -> None:
    """None is a clean stop. It is not flushed to disk, since it is worthless after a crash."""
    if pulse is None:
        (home / FILE).unlink(missing_ok=True)
    else:
        draft, data = home / f".{FILE}", msgspec.json.encode(pulse)
        try:
            draft.write_bytes(data)
            draft.replace(home / FILE)
        except OSError:  # a full disk usually still lets a file be written over
            with (home / FILE).open("rb+") as file:
                file.write(data.ljust((home / FILE).stat().st_size))
