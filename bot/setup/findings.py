"""What `doctor` reports."""

from typing import Literal

from msgspec import Struct

from bot.secrets import redact


class Finding(Struct, frozen=True):
    """A fault stops the bot from working as configured. With a warning it works, but less well than it could."""

    area: str
    level: Literal["ok", "warning", "fault"]
    said: str
    fix: str = ""


def ok(area: str, said: str) -> Finding:
    return Finding(area, "ok", redact(said))


def warning(area: str, said: str, fix: str) -> Finding:
    return Finding(area, "warning", redact(said), fix)


def fault(area: str, said: str, fix: str) -> Finding:
    return Finding(area, "fault", redact(said), fix)
