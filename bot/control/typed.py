"""Commands as people type them in a chat."""

import re
from datetime import date, datetime, timedelta

from bot.control.control import USUAL_PAUSE, Control
from bot.control.reply import Reply
from bot.period import parse_day
from models.errors import UserError

LONGEST_LINE = 300
UNITS = {"m": "minutes", "h": "hours", "d": "days"}
LENGTH = re.compile(r"(\d{1,6}(?:\.\d+)?) ?(m|mins?|minutes?|h|hrs?|hours?|d|days?)?", re.ASCII)
DAYS_AGO = {"today": 0, "yesterday": 1}
HELP = """status: is it working, and has it an edge?
bets: the open ones
pnl [yesterday, or 2025-06-30]: a day's profit
why NAME: why there was a bet on a match, or was none
pause [30m]: no new bet for that long, or for an hour
halt: the kill switch, with no new bet until you resume
resume
confirm BET [STAKE] [at ODDS]: you placed a manual bet
decline BET: you did not"""


async def obey(control: Control, line: str) -> Reply[object]:
    if len(line) > LONGEST_LINE:
        raise UserError(f"A command can have {LONGEST_LINE} characters at most.")
    verb, *words = line.split() or ["help"]
    match verb.casefold().strip("/`*_.,!?"), words:
        case "bets", ["confirm" | "decline", *_]:  # as a pick's alert has it
            return await obey(control, " ".join(words))
        case "status", []:
            return await control.status()
        case "bets" | "open", [] | ["bets"]:
            return await control.open_bets()
        case "pnl" | "p&l" | "report", [] | [_]:
            return await control.pnl(_day(control, words[0]) if words else None)
        case "why", [_, *_]:
            return await control.why(" ".join(words))
        case "pause", _:
            return await control.pause(read_length(" ".join(words)))
        case "halt" | "kill" | "stop", _:  # whatever follows: in doubt, stop
            return await control.halt()
        case "resume", []:
            return await control.resume()
        case ("confirm", [bet, "at" | "@", odds]):
            return await control.confirm(bet, odds=odds)
        case ("confirm", [bet, stake, "at" | "@", odds]):
            return await control.confirm(bet, stake, odds)
        case "confirm", [_] | [_, _]:
            return await control.confirm(*words)
        case "decline", [bet]:
            return await control.decline(bet)
        case "help", _:
            return Reply(None, HELP)
    raise UserError(f"That is not a command. These are:\n{HELP}")


def read_length(text: str) -> timedelta:
    """Such as 30m, 2 hours or 1d. A bare number is minutes."""
    if not text.strip():
        return USUAL_PAUSE
    if not (found := LENGTH.fullmatch(text.strip().casefold().removeprefix("for "))):
        raise UserError(f"{text!r} is not a length of time, so nothing was paused. Write it as 30m, 2h or 1d.")
    return timedelta(**{UNITS[(found[2] or "m")[0]]: float(found[1])})


def _day(control: Control, text: str) -> date:
    if (ago := DAYS_AGO.get(text.casefold())) is not None:
        return datetime.now(control.config.zone).date() - timedelta(ago)
    return parse_day(text)
