"""Takes alerts from the outbox to Slack, at the pace that Slack allows."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from aiohttp import ClientSession

from bot.alerts.alert import Alert, warning
from bot.alerts.outbox import Letter, Outbox
from bot.clock import utc_now
from bot.config import Config
from bot.failures import IS_BACK, IS_DOWN, Backoff
from bot.slack.messages import LONGEST_SECTION, MOST_BLOCKS, Block, Message, escape, plain, section, split
from bot.slack.webhook import Remedy, SlackError, new_session, post_alert, webhook_url
from models.errors import UserError

MOST_LINES = MOST_BLOCKS // 2 - 2  # each may have a block of buttons
LINK = "The link to Slack"
LATE = timedelta(minutes=5)  # after this, a line says when it happened


class Pace(NamedTuple):
    """In seconds."""

    gap: float = 1.1  # between messages
    timeout: float = 10.0
    last_call: float = 5.0  # for what is left when the bot stops
    backoff: Backoff = Backoff()


class Courier:
    """`complain` is for what cannot be said through Slack itself."""

    def __init__(
        self, home: Path, config: Config, outbox: Outbox, complain: Callable[[Alert], object], pace: Pace
    ) -> None:
        self._home, self._config, self._outbox = home, config, outbox
        self._complain, self._pace = complain, pace
        self._failures = 0
        self._complained = False

    async def run(self, stopping: asyncio.Event) -> None:
        """Once `stopping` is set, it goes on only while there is something to send and Slack takes it."""
        async with new_session(self._pace.timeout) as session:
            while True:
                letters = self._outbox.ready(utc_now(), stopping.is_set())
                if not letters and stopping.is_set():
                    return
                pause = await self._send(session, letters) if letters else 0.0
                if pause and stopping.is_set():
                    return
                if letters:
                    await asyncio.sleep(self._pace.gap)
                with suppress(TimeoutError):
                    async with asyncio.timeout(pause if letters else self._pace.gap):
                        await stopping.wait()

    async def _send(self, session: ClientSession, letters: list[Letter]) -> float:
        """One message. Returns how long to back off for."""
        outbox, backoff = self._outbox, self._pace.backoff
        dropped = 0 if letters[0].alert.message else outbox.contents.dropped
        message, letters = compose(self._config, letters, dropped, utc_now())
        posted = [(letter, letter.count) for letter in letters]
        try:
            await post_alert(session, webhook_url(self._home), message)  # read afresh, so a mended one needs no restart
        except UserError as error:
            remedy, wait = (error.remedy, error.wait) if isinstance(error, SlackError) else (Remedy.MEND, 0.0)
            if remedy is not Remedy.DROP:
                self._failures += 1
                if wait:
                    outbox.close_until(utc_now() + timedelta(seconds=wait))
                if not self._complained and (remedy is Remedy.MEND or self._failures >= backoff.alert_after):
                    self._complained, news = True, f"{LINK}{IS_DOWN}, so alerts are waiting. {error}"
                    self._complain(warning(utc_now(), news, "slack", local=True))
                return backoff.longest if remedy is Remedy.MEND else backoff.pause(self._failures)
            self._complain(warning(utc_now(), f"A message was refused. {error}", "slack", local=True))
            if "blocks" in message:  # its text has the news, or a report's totals
                bare = {field: value for field, value in message.items() if field != "blocks"}
                outbox.put(Alert(at=utc_now(), level="warning", label="slack", news="", message=bare), utc_now())
        if self._complained:
            self._complain(warning(utc_now(), LINK + IS_BACK, "slack", local=True))
        self._failures, self._complained = 0, False
        outbox.done(posted, utc_now(), dropped)
        return 0.0


def compose(config: Config, letters: list[Letter], dropped: int, now: datetime) -> tuple[Message, list[Letter]]:
    """One message, and those of the letters that it holds."""
    if whole := letters[0].alert.message:
        return whole, letters[:1]
    lines = [f"{dropped:,} alerts were dropped, as the outbox was full."] * bool(dropped)
    blocks, taken = [section(line) for line in lines], list[Letter]()
    for letter in [letter for letter in letters if not letter.alert.message][:MOST_LINES]:
        line, alert = _line(config, letter, now), letter.alert
        answerable = alert.pick and config.slack and config.slack.users and not _expired(alert, now)
        more = [section(line), _buttons(alert.pick)] if answerable else [section(line)]
        text = "\n".join([*lines, line])
        if taken and (len(escape(text)) > LONGEST_SECTION or len(split(text, blocks + more)) > 1):
            break
        lines, blocks, taken = [*lines, line], blocks + more, [*taken, letter]
    return split("\n".join(lines), blocks if len(blocks) > len(lines) else ())[0], taken


def _line(config: Config, letter: Letter, now: datetime) -> str:
    alert, when = letter.alert, f"{letter.alert.at.astimezone(config.zone):%a %H:%M}"
    label = "PICK, now too late to place" if _expired(alert, now) else alert.label.upper()
    aside = f" ({letter.count:,} times since {when})" if letter.count > 1 else f" ({when})" * (now - alert.at > LATE)
    return f"[{config.mode}] {label}: {alert.words}{aside}"


def _expired(alert: Alert, now: datetime) -> bool:
    return alert.expires is not None and now >= alert.expires


def _buttons(ref: str) -> Block:
    choices = {"confirm": "Placed as shown", "decline": "Not placed"}
    buttons = [{"type": "button", "action_id": act, "text": plain(text), "value": ref} for act, text in choices.items()]
    return {"type": "actions", "elements": buttons}
