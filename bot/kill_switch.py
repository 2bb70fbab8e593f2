"""The kill switch and the pause are files in the home, so they outlive any process and need no config, ledger or bot.

Both stop new bets. A pause ends by itself, and the kill switch does not.
"""

import os
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from bot.home import replacing

HALTED, PAUSED = "halted", "paused"


class Stop(msgspec.Struct, frozen=True):
    by: str = ""
    until: datetime | None = None  # None for the kill switch


def stop_in_force(home: Path) -> Stop | None:
    for name in (HALTED, PAUSED):
        if os.access(f"{home}/{name}", os.F_OK):  # asked before every event, so the usual case raises nothing
            stop = _read(home / name)
            if stop and name == HALTED:
                return Stop(stop.by)
            if stop and (stop.until is None or datetime.now(UTC) < stop.until.astimezone(UTC)):
                return stop
    return None


def is_halted(home: Path) -> bool:
    return stop_in_force(home) is not None


def halt(home: Path, by: str = "") -> None:
    try:
        _write(home / HALTED, Stop(by))
    except OSError:  # a full disk usually still takes an empty file
        (home / HALTED).touch()


def pause(home: Path, until: datetime, by: str = "") -> None:
    _write(home / PAUSED, Stop(by, until))


def resume(home: Path) -> None:
    for name in (PAUSED, HALTED):
        (home / name).unlink(missing_ok=True)


def _read(path: Path) -> Stop | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Stop)
    except FileNotFoundError:
        return None
    except (OSError, ValueError):  # made by hand, or damaged: in doubt, no bets
        return Stop()


def _write(path: Path, stop: Stop) -> None:
    with replacing(path) as draft:
        draft.write_bytes(msgspec.json.encode(stop))
