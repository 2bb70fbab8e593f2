"""One login, shared by the feed and the venue, and the calls made under it. No call is ever sent twice."""

import asyncio
import ssl
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import aiohttp
import msgspec

from bot.betfair.messages import Wire
from bot.betfair.settings import SECRETS, Betfair
from bot.feeds.live.adapter import FeedError
from bot.feeds.live.http import read_reply
from bot.secrets import keep_secret, read_secret
from models.errors import UserError

Answer = TypeVar("Answer")

EXPIRED = ("INVALID_SESSION_INFORMATION", "NO_SESSION")
FIXES = {
    "NO_APP_KEY": "Check BETFAIR_APP_KEY",
    "INVALID_APP_KEY": "Check BETFAIR_APP_KEY",
    "ACCESS_DENIED": "Check that this key may bet, and from this country",
    "NOT_AUTHORIZED": "Ask Betfair to let this key use the stream",
    "SUBSCRIPTION_LIMIT_EXCEEDED": "Lower `max_markets` under [betfair]",
}
BAN, BAN_SECONDS = "TEMPORARY_BAN_TOO_MANY_REQUESTS", 1200.0
WRONG_PASSWORD = "INVALID_USERNAME_OR_PASSWORD"
LOGIN_PAUSE = 60.0  # seconds, after any other refusal


class BetfairError(FeedError):
    def __init__(self, code: str, wait: float = 0.0) -> None:
        super().__init__(f"Betfair answered {code}", wait)
        self.code = code


class AccessError(UserError):
    """Betfair turned a request away unread, and will until the user acts."""


class _Login(Wire, frozen=True):
    """The two ways of logging in name the same things differently."""

    session_token: str | None = None
    token: str | None = None
    login_status: str | None = None
    status: str | None = None
    error: str | None = None

    @property
    def refusal(self) -> str:
        status = self.login_status or self.status
        return "" if status == "SUCCESS" else self.error or status or "nothing"


class _Failure(Wire, frozen=True):
    message: str = ""
    data: dict[str, Any] = {}  # noqa: RUF012

    @property
    def code(self) -> str:
        return str(self.data.get(self.data.get("exceptionname", ""), {}).get("errorCode") or self.message)


class _Reply(Wire, Generic[Answer], frozen=True):
    result: Answer | None = None
    error: _Failure | None = None


class Session:
    """It logs in when first used, and again once Betfair says that the session has ended."""

    def __init__(self, settings: Betfair, home: Path) -> None:
        self.settings = settings
        self._home = home
        self._headers: dict[str, str] = {}
        self._logging_in = asyncio.Lock()
        self._refused: tuple[list[str], float, Exception] | None = None  # these secrets, until then

    async def __aenter__(self) -> Self:
        timeout = aiohttp.ClientTimeout(total=self.settings.timeout_seconds)
        self._http = aiohttp.ClientSession(timeout=timeout, headers={"Accept": "application/json"})
        self._keeper = asyncio.create_task(self._keep_alive())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._keeper.cancel()
        await asyncio.wait([self._keeper])
        await self._http.close()

    @cached_property
    def tls(self) -> ssl.SSLContext:
        own = self.settings
        names = (own.trusted_certificates, own.certificate, own.certificate_key)
        trusted, certificate, key = (self._home / Path(name).expanduser() if name else None for name in names)
        try:
            context = ssl.create_default_context(cafile=trusted)
            if certificate:
                context.load_cert_chain(certificate, key, password="")  # or OpenSSL would stop to ask for one
        except OSError as error:
            files = " and ".join(str(file) for file in (certificate, key, trusted) if file)
            raise AccessError(f"{files} must be PEM, with no passphrase: {error.strerror}.") from error
        return context

    async def credentials(self) -> dict[str, str]:
        """As the headers of a call."""
        async with self._logging_in:
            if not self._headers:
                self._headers = await self._log_in()
            return self._headers

    async def call(self, operation: str, kind: type[Answer], service: str = "betting", **parameters: Any) -> Answer:
        """`parameters` go under Betfair's own names."""
        headers = await self.credentials()
        method = f"{'SportsAPING' if service == 'betting' else 'AccountAPING'}/v1.0/{operation}"
        body = await self._post(
            f"{self.settings.api_url}/{service}/json-rpc/v1",
            headers | {"Content-Type": "application/json"},
            msgspec.json.encode({"jsonrpc": "2.0", "method": method, "params": parameters, "id": 1}),
        )
        reply: _Reply[Answer] = msgspec.json.decode(body, type=_Reply[kind], strict=False)  # type: ignore[valid-type]
        if reply.error or reply.result is None:
            raise self.failure(reply.error.code if reply.error else "nothing", headers)
        return reply.result

    def failure(self, code: str, used: dict[str, str]) -> Exception:
        """What to raise for an error's code. `used` may be older credentials than those now held."""
        if (code in EXPIRED or code.endswith("APP_KEY")) and used is self._headers:
            self._headers = {}
        return AccessError(f"Betfair answered {code}. {FIXES[code]}.") if code in FIXES else BetfairError(code)

    async def _log_in(self) -> dict[str, str]:
        """A wrong password is not tried again, since a few tries lock the account."""
        secrets, now = [read_secret(self._home, name) for name in SECRETS], asyncio.get_running_loop().time()
        if self._refused and self._refused[0] == secrets and now < self._refused[1]:
            raise self._refused[2].with_traceback(None)
        (key, username, password), own = secrets, self.settings
        url = f"{own.certificate_login_url}/certlogin" if own.certificate else f"{own.login_url}/login"
        body = await self._post(url, {"X-Application": key}, {"username": username, "password": password})
        login = msgspec.json.decode(body, type=_Login)
        if not login.refusal and (token := login.session_token or login.token):
            return {"X-Application": key, "X-Authentication": keep_secret(token)}
        if login.refusal == BAN:
            self._refused = secrets, now + BAN_SECONDS, BetfairError(BAN, BAN_SECONDS)
        else:
            wrong = login.refusal == WRONG_PASSWORD
            fix = "Check BETFAIR_USERNAME and BETFAIR_PASSWORD" if wrong else "Check the account on Betfair's website"
            error = AccessError(f"Betfair refused the login: {login.refusal or 'no token'}. {fix}.")
            self._refused = secrets, float("inf") if wrong else now + LOGIN_PAUSE, error
        raise self._refused[2]

    async def _keep_alive(self) -> None:
        """Ordinary calls do not extend a session."""
        while True:
            await asyncio.sleep(self.settings.keep_alive_seconds)
            with suppress(aiohttp.ClientError, OSError, FeedError, msgspec.DecodeError):  # the next call will tell
                if headers := self._headers:
                    body = await self._post(f"{self.settings.login_url}/keepAlive", headers, None)
                    if msgspec.json.decode(body, type=_Login).refusal:
                        self.failure("NO_SESSION", headers)

    async def _post(self, url: str, headers: dict[str, str], data: object) -> bytes:
        async with self._http.post(url, headers=headers, data=data, ssl=self.tls, allow_redirects=False) as response:
            if response.status != 200:
                raise BetfairError(f"HTTP {response.status}")
            return await read_reply(response)
