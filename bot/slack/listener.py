"""Socket Mode: Slack's commands come down a WebSocket that the bot opens, so no port is exposed."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import aiohttp
import msgspec
import structlog
from msgspec import Struct

from bot.alerts.settings import Slack
from bot.failures import IS_BACK, IS_DOWN, Backoff, describe
from bot.secrets import read_secret
from bot.slack.messages import Message, split
from bot.slack.webhook import Remedy, SlackError, new_session, post, secret_url
from models.errors import UserError

TOKEN = "SLACK_APP_TOKEN"
LINK = "The link for commands from Slack"
HEARTBEAT = 20.0  # seconds between pings, by which a dead connection is found
MOST_REPLIES = 5  # that a response URL takes
REMEMBERED = 1000  # requests
PASSING = ("ratelimited", "internal_error", "fatal_error", "service_unavailable", "request_timeout")

log = structlog.get_logger()


class Request(Struct, frozen=True):
    id: str  # the same when Slack sends it again
    user: str
    text: str
    reply_to: str


class _User(Struct):
    id: str = ""


class _Action(Struct):
    action_id: str = ""
    value: str = ""


class _Payload(Struct):
    """Of a slash command, or of a press on a button."""

    user_id: str = ""
    user: _User | None = None
    text: str = ""
    actions: list[_Action] = []
    trigger_id: str = ""
    response_url: str = ""


class _Envelope(Struct):
    type: str = ""
    envelope_id: str = ""
    reason: str = ""
    payload: Any = None


class _Opened(Struct):
    ok: bool
    url: str = ""
    error: str = ""


async def connect(session: aiohttp.ClientSession, home: Path, slack: Slack) -> aiohttp.ClientWebSocketResponse:
    if not (token := read_secret(home, TOKEN)).startswith("xapp-"):
        raise UserError(f"{TOKEN} must be an app-level token, which starts with xapp-.")
    reply = await post(session, f"{slack.api_url.rstrip('/')}/apps.connections.open", None, token)
    try:
        opened = msgspec.json.decode(reply, type=_Opened)
        if opened.ok:
            return await session.ws_connect(secret_url(opened.url, "Slack's socket"), heartbeat=HEARTBEAT)
    except (aiohttp.ClientError, OSError, msgspec.DecodeError) as error:
        raise SlackError(f"Slack's socket cannot be opened ({describe(error)}).") from None
    if opened.error in PASSING:
        raise SlackError(f"Slack answered {opened.error}.")
    raise SlackError(f"Slack answered {opened.error}. {TOKEN} needs the scope connections:write.", Remedy.MEND)


async def greet(session: aiohttp.ClientSession, home: Path, slack: Slack) -> None:
    """Connects, hears Slack's hello, and hangs up."""
    async with await connect(session, home, slack) as socket:
        try:
            async with asyncio.timeout(session.timeout.total):
                msgspec.json.decode(await socket.receive_str(), type=_Envelope)
        except (TimeoutError, TypeError, msgspec.DecodeError):
            raise SlackError("Slack's socket opened, but said no hello.") from None


class Listener:
    """`answer` is given each listed user's request once. None waits for another, so a halt never waits for a report."""

    def __init__(
        self,
        home: Path,
        slack: Slack,
        answer: Callable[[Request], Awaitable[list[Message]]],
        warn: Callable[[str], object],
        backoff: Backoff,
        timeout: float,
    ) -> None:
        self._home, self._slack, self._answer, self._warn = home, slack, answer, warn
        self._backoff, self._timeout = backoff, timeout
        self._seen: dict[str, None] = {}
        self._failures = 0
        self._warned = False

    async def run(self) -> None:
        backoff = self._backoff
        async with new_session(self._timeout) as session, asyncio.TaskGroup() as tasks:
            while True:
                try:
                    async with await connect(session, self._home, self._slack) as socket:
                        await self._listen(socket, lambda request: tasks.create_task(self._serve(session, request)))
                    await asyncio.sleep(backoff.first / 2)
                except (UserError, aiohttp.ClientError, OSError) as error:
                    known = error if isinstance(error, SlackError) else None
                    broken = known.remedy is Remedy.MEND if known else isinstance(error, UserError)
                    self._failures += 1
                    if not self._warned and (broken or self._failures >= backoff.alert_after):
                        self._warned = True
                        self._warn(f"{LINK}{IS_DOWN}: {describe(error)}")
                    pause = backoff.longest if broken else backoff.pause(self._failures)
                    await asyncio.sleep(max(pause, known.wait if known else 0))

    async def _listen(self, socket: aiohttp.ClientWebSocketResponse, start: Callable[[Request], object]) -> None:
        """Returns when Slack asks for a new connection, as it does every few hours."""
        async for frame in socket:
            try:
                envelope = msgspec.json.decode(frame.data, type=_Envelope)
            except (msgspec.DecodeError, TypeError, UnicodeError, RecursionError):
                continue
            if envelope.type == "disconnect":
                if envelope.reason == "link_disabled":
                    raise SlackError("Socket Mode has been switched off for the app.", Remedy.MEND)
                return
            if envelope.type == "hello":
                if self._warned:
                    self._warn(LINK + IS_BACK)
                self._failures, self._warned = 0, False
            if envelope.envelope_id:
                await socket.send_json({"envelope_id": envelope.envelope_id})  # at once: Slack waits 3 seconds
                if (request := _request(envelope)) and request.id not in self._seen:
                    self._seen = dict.fromkeys([*self._seen, request.id][-REMEMBERED:])
                    start(request)
        raise SlackError("The connection was closed.")

    async def _serve(self, session: aiohttp.ClientSession, request: Request) -> None:
        if request.user not in self._slack.users:
            self._warn(f"A command from Slack user {request.user} was refused: they are not among `users`")
            messages = split(f"You may not command this bot. Its owner can list your ID, {request.user}, in `users`.")
        else:
            try:
                messages = await self._answer(request)
            except UserError as error:
                messages = split(describe(error))
            except Exception as error:  # the next command may be the kill switch
                log.warning("A command from Slack failed", reason=describe(error))
                messages = split(f"That failed: {describe(error)}")
        if len(messages) > MOST_REPLIES:
            messages[MOST_REPLIES - 1 :] = split("The rest is too long for Slack. The command line shows it all.")
        try:
            for message in messages:
                await self._reply(session, request, message | {"response_type": "ephemeral", "replace_original": False})
        except SlackError as error:
            log.warning("A reply did not reach Slack", reason=str(error))

    async def _reply(self, session: aiohttp.ClientSession, request: Request, message: Message) -> None:
        url = secret_url(request.reply_to, "The response URL")
        try:
            await post(session, url, message)
        except SlackError as error:
            if error.remedy is not Remedy.RETRY:
                raise
            await asyncio.sleep(max(error.wait, self._backoff.first))
            await post(session, url, message)


def _request(envelope: _Envelope) -> Request | None:
    with suppress(msgspec.ValidationError):
        payload = msgspec.convert(envelope.payload, _Payload)
        name = payload.trigger_id or envelope.envelope_id
        if envelope.type == "slash_commands":
            return Request(name, payload.user_id, payload.text, payload.response_url)
        if envelope.type == "interactive" and payload.user and payload.actions:
            pressed = payload.actions[0]
            return Request(name, payload.user.id, f"{pressed.action_id} {pressed.value}", payload.response_url)
    return None
