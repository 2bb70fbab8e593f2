"""One person's way to ask about a home's bot, and to tell it what to do. The bot need not be running.

The ledger's modules are imported late, so that the kill switch is quick.
"""

import asyncio
import getpass
from collections.abc import Callable, Coroutine
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import uuid4

from bot import kill_switch
from bot.control.health import Health, health_in, is_running, stopped
from bot.control.log import logged
from bot.control.reply import Reply
from bot.kill_switch import Stop
from models.errors import UserError

if TYPE_CHECKING:
    from bot.child import Child
    from bot.config import Config
    from bot.control.bets import Slip
    from bot.control.money import Status
    from bot.control.why import Why
    from bot.core.commands import Command
    from bot.reports.report import Report

Found = TypeVar("Found")

USUAL_PAUSE = timedelta(hours=1)
LONGEST_PAUSE = timedelta(days=30)
LONGEST_NOTE = 500


class Control:
    """`by` says who and through what, as in "ann (Slack)". A running bot passes its `config` and a `reader`.

    A command that cannot be done raises `UserError`. Those that change something are logged.
    """

    def __init__(self, home: Path, by: str, config: "Config | None" = None, reader: "Child | None" = None) -> None:
        self.home = home
        self.by = by
        self._config = config
        self._aside = reader or _in_a_thread

    @property
    def config(self) -> "Config":
        from bot.config import load_config

        if self._config is None:
            self._config = load_config(self.home)
        return self._config

    def health(self) -> Reply[Health]:
        health = health_in(self.home, self._zone)
        return Reply(health, health.summary)

    async def status(self) -> Reply["Status"]:
        from bot.control.money import status

        return await self._aside(status, self.home, self.config, self.health().data)

    async def open_bets(self) -> Reply[list["Slip"]]:
        from bot.control.bets import open_bets

        return await self._aside(open_bets, self.home, self.config)

    async def pnl(self, day: date | None = None) -> Reply["Report"]:
        """By default, of the day that the ledger has reached."""
        from bot.control.money import pnl

        return await self._aside(pnl, self.home, self.config, day)

    async def why(self, match: str, day: date | None = None, backtested: bool = False) -> Reply["Why"]:
        from bot.control.why import explain

        return await self._aside(explain, self.home, self.config, match, day, backtested)

    async def pause(self, length: timedelta = USUAL_PAUSE) -> Reply[Stop | None]:
        with logged(self.home, self.by, f"pause {length / timedelta(minutes=1):g}m"):
            if not timedelta(0) < length <= LONGEST_PAUSE:
                raise UserError(f"A pause can last up to {LONGEST_PAUSE.days} days. For longer, use the kill switch.")
            kill_switch.pause(self.home, datetime.now(UTC) + length, self.by)
        return self._stop()

    async def halt(self) -> Reply[Stop | None]:
        """The kill switch."""
        with logged(self.home, self.by, "halt"):
            kill_switch.halt(self.home, self.by)
        return self._stop()

    async def resume(self) -> Reply[Stop | None]:
        was_stopped = kill_switch.is_halted(self.home)
        with logged(self.home, self.by, "resume"):
            kill_switch.resume(self.home)
        return Reply(None, "Betting may resume." if was_stopped else "Betting was neither paused nor halted.")

    async def confirm(
        self, bet: str, stake: str | None = None, odds: str | None = None, note: str = ""
    ) -> Reply["Slip"]:
        """A manual bet was placed: as suggested, or at this stake and these odds. All are as typed."""
        from bot.control.bets import TO_CONFIRM, in_words, read_slip
        from bot.core.commands import Amend
        from strategies.money import read_amount
        from strategies.odds import read_odds

        config = self.config
        amount, price = read_amount(stake) if stake else None, read_odds(odds, config.odds_format) if odds else None
        slip = await self._aside(read_slip, self.home, config, bet)
        if slip.status != TO_CONFIRM:
            raise UserError(f"Bet {slip.number} is not waiting to be confirmed. `fairline bets amend` corrects a bet.")
        await self.order(Amend, note, ref=slip.ref, stake=amount, odds=price, first=True)
        slip = await self._aside(read_slip, self.home, config, slip.ref)
        text = f"Confirmed {in_words(slip)}." if slip.stake else f"Declined #{slip.number} ({slip.match})."
        return Reply(slip, text)

    async def decline(self, bet: str, note: str = "") -> Reply["Slip"]:
        """A manual bet was not placed, so its stake is free again."""
        return await self.confirm(bet, "0", note=note)

    async def order(self, kind: type["Command"], note: str = "", **details: Any) -> None:
        """Any command that moves money. Returns once it is in the ledger."""
        from bot.events import at
        from bot.ledger.teller import instruct
        from strategies.money import pretty

        if len(note) > LONGEST_NOTE:
            raise UserError(f"A note can have {LONGEST_NOTE} characters at most.")
        note = " ".join(note.encode(errors="replace").decode().split())
        command = kind(**at(datetime.now(UTC)), id=uuid4().hex[:16], by=self.by, note=note, **details)
        given = {name: value for name, value in details.items() if not isinstance(value, bool | None)}
        said = (f"{name}={pretty(value) if isinstance(value, int) else value}" for name, value in given.items())
        with logged(self.home, self.by, " ".join([kind.__name__.lower(), *said])):
            await instruct(self.home, self.config, command)

    @property
    def _zone(self) -> tzinfo:
        with suppress(UserError, OSError):  # a broken config must not stand in the way of a stop
            return self.config.zone
        return UTC

    def _stop(self) -> Reply[Stop | None]:
        stop = kill_switch.stop_in_force(self.home)
        text = f"{stopped(stop, self._zone)} Open bets still settle, and `resume` lifts it."
        with suppress(OSError):
            if not is_running(self.home):  # as when the shell's home is not the service's
                text += f"\nNo bot is running in {self.home}. One in another FAIRLINE_HOME is NOT stopped."
        return Reply(stop, text)


def at_terminal(home: Path, config: "Config | None" = None) -> Control:
    try:
        return Control(home, f"{getpass.getuser()} (CLI)", config)
    except (KeyError, OSError):  # a container's user may have no name
        return Control(home, "the CLI", config)


async def _in_a_thread(read: Callable[..., Coroutine[Any, Any, Found]], *arguments: object) -> Found:
    return await asyncio.to_thread(lambda: asyncio.run(read(*arguments)))
