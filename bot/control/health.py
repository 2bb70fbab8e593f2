"""Whether the bot is working, in one word and one sentence."""

from datetime import UTC, datetime, tzinfo
from enum import StrEnum
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec import Struct

from bot.control.pulse import SILENT_AFTER, Pulse, read_pulse
from bot.control.reply import counted
from bot.kill_switch import Stop, stop_in_force


class State(StrEnum):
    BETTING = "betting"
    DEGRADED = "degraded"  # a feed is down
    WAITING = "waiting"  # by its own choice, as while it reconciles
    PAUSED = "paused"
    HALTED = "halted"
    STUCK = "stuck"
    STOPPED = "stopped"


class Health(Struct, frozen=True):
    state: State
    summary: str
    alive: bool  # running and answering, whether or not it may bet
    stop: Stop | None
    pulse: Pulse | None


def health_in(home: Path, zone: tzinfo) -> Health:
    """As another process sees it."""
    pulse, stop = read_pulse(home), stop_in_force(home)
    if pulse is None or not is_running(home):
        ended = f" It ended without warning after {clock(pulse.at, zone)}." if pulse else ""
        return Health(State.STOPPED, f"No bot is running.{ended} {stopped(stop, zone)}".strip(), False, stop, None)
    return health_of(pulse, stop, zone)


def health_of(pulse: Pulse, stop: Stop | None, zone: tzinfo) -> Health:
    if datetime.now(UTC) - pulse.at > SILENT_AFTER:
        why = f": {pulse.waiting_for}" if pulse.waiting_for else ""
        return Health(State.STUCK, f"The bot has not answered since {clock(pulse.at, zone)}{why}.", False, stop, pulse)
    down = [feed.name for feed in pulse.feeds if feed.state == "down"]
    trouble = f"The {' and '.join(down)} {'feeds are' if down[1:] else 'feed is'} down." if down else ""
    if stop:
        state, summary = State.PAUSED if stop.until else State.HALTED, f"{stopped(stop, zone)} {trouble}"
    elif pulse.waiting_for:
        state, summary = State.WAITING, f"No bets for now: {pulse.waiting_for}. {trouble}"
    elif down:
        state, summary = State.DEGRADED, f"The bot is running. {trouble}"
    else:
        state, summary = State.BETTING, f"The bot is running, and following {counted(pulse.markets, 'market')}."
    return Health(state, summary.strip(), True, stop, pulse)


def stopped(stop: Stop | None, zone: tzinfo) -> str:
    if stop is None:
        return ""
    by = f" by {stop.by}" if stop.by else ""
    return f"Betting is paused{by} until {clock(stop.until, zone)}." if stop.until else f"Betting is halted{by}."


def clock(moment: datetime, zone: tzinfo) -> str:
    local = moment.astimezone(zone)
    return f"{local:%H:%M %Z}" + ("" if local.date() == datetime.now(zone).date() else f" on {local:%Y-%m-%d}")


def is_running(home: Path) -> bool:
    """The lock goes with the process, even after kill -9."""
    if not (lock := home / "run.lock").exists():  # one made by root would shut the bot out
        return False
    try:
        with FileLock(lock).acquire(timeout=0):
            return False
    except Timeout:
        return True
