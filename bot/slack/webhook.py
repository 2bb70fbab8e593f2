"""Posts one message to a webhook, and says what a failure calls for. The URL is a secret."""

import ipaddress
from enum import Enum, auto
from math import isfinite
from pathlib import Path
from urllib.parse import urlsplit

import aiohttp

from bot.failures import describe
from bot.secrets import keep_secret, read_secret
from bot.slack.messages import Message
from models.errors import UserError

WEBHOOK = "SLACK_WEBHOOK_URL"
LONGEST_WAIT = 3600.0  # seconds


class Remedy(Enum):
    RETRY = auto()
    DROP = auto()  # this message will never be taken
    MEND = auto()  # none will, until the user has mended the set-up


class SlackError(UserError):
    """`wait` is the seconds that Slack asked for."""

    def __init__(self, message: str, remedy: Remedy = Remedy.RETRY, wait: float = 0.0) -> None:
        super().__init__(describe(UserError(message)))
        self.remedy = remedy
        self.wait = wait


def webhook_url(home: Path) -> str:
    url = secret_url(read_secret(home, WEBHOOK).strip("<>"), WEBHOOK)
    if "/triggers/" in url or "/workflows/" in url:
        raise UserError(f"{WEBHOOK} belongs to Workflow Builder. Fairline needs an app's incoming webhook.")
    return url


def secret_url(url: str, name: str) -> str:
    """Whoever has it can use it, so it is hidden from now on, and never crosses a network unencrypted."""
    try:
        parts = urlsplit(keep_secret(url))
        host, _ = parts.hostname or "", parts.port
        local = parts.scheme in ("http", "ws") and (host == "localhost" or ipaddress.ip_address(host).is_loopback)
        if host and " " not in url and (local or parts.scheme in ("https", "wss")):
            if len(rest := parts._replace(scheme="", netloc="").geturl()) > 12:
                keep_secret(rest)
            return url
    except ValueError:
        pass
    raise SlackError(f"{name} must be the whole https:// URL, as Slack gives it.", Remedy.MEND)


def new_session(timeout: float) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=timeout), trust_env=True)


async def post(session: aiohttp.ClientSession, url: str, message: Message | None, token: str = "") -> bytes:
    """Returns the start of the reply."""
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        async with session.post(url, json=message, headers=headers, allow_redirects=False) as reply:
            body = b""
            while len(body) < 2**14 and (more := await reply.content.readany()):
                body += more
    except TimeoutError:
        raise SlackError("Slack did not answer in time.") from None
    except (aiohttp.ClientError, OSError, ValueError) as error:
        raise SlackError(f"Slack cannot be reached ({describe(error)}).") from None
    if reply.status == 200:
        return body
    word = body.decode(errors="replace").strip()
    said = f"Slack answered {reply.status}" + f" {word}" * (word.isidentifier() and len(word) < 60)
    if reply.status in (408, 429) or reply.status >= 500:
        raise SlackError(f"{said}.", wait=_seconds(reply.headers.get("Retry-After", "")))
    if reply.status in (400, 413) and word not in ("invalid_token", "no_service", "no_active_hooks", "no_team"):
        raise SlackError(f"{said}.", Remedy.DROP)
    raise SlackError(f"{said}.", Remedy.MEND)


async def post_alert(session: aiohttp.ClientSession, url: str, message: Message) -> None:
    try:
        # Any web page answers 200, such as a channel's link that was pasted by mistake.
        if (await post(session, url, message)).strip() != b"ok":
            raise SlackError("The reply was not a webhook's.", Remedy.MEND)
    except SlackError as error:
        if error.remedy is Remedy.MEND:
            raise SlackError(f"{error} Make a new incoming webhook, and set {WEBHOOK}.", Remedy.MEND) from None
        raise


def _seconds(header: str) -> float:
    try:
        return min(max(seconds, 0.0), LONGEST_WAIT) if isfinite(seconds := float(header)) else 0.0
    except ValueError:
        return 0.0
