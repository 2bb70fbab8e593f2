"""Polling a JSON service within its rate limit. No error here carries a URL, for some hold the key."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, suppress
from datetime import date, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import aiohttp
import msgspec

from bot.feeds.live.adapter import FeedError, Line
from bot.feeds.live.matches import DAY
from bot.feeds.live.settings import Service
from bot.secrets import read_secret, redact

LARGEST_REPLY = 32 * 2**20  # bytes, once unpacked
MOST_PARTS = 2_000_000  # an empty list is two bytes in a reply, and sixty in memory
LONG_WAIT = 900.0  # seconds, after a refusal that only the user can cure
USUAL_WAIT = 2.0  # after a 429 that names none
LOOK_BACK = 14 * DAY  # for results, at each start

Shape = TypeVar("Shape")
Settings = TypeVar("Settings", bound=Service)


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: Any  # None if it is not JSON


class Poller(ABC, Generic[Settings]):
    """An adapter that asks again and again. `clock` is the service's time at its last reply."""

    name: str
    secret = ""  # the name of its key, if it has one
    key_header = key_parameter = ""
    calls_a_second = 10.0

    def __init__(self, settings: Settings, home: Path) -> None:
        self.settings, self.home = settings, home
        self.patience = 10 * settings.timeout_seconds + 120
        self.clock: datetime | None = None
        self._next_call = 0.0

    @abstractmethod
    async def poll(self, line: Line) -> None: ...

    @abstractmethod
    async def probe(self) -> str: ...

    async def run(self, line: Line) -> None:
        async with self._connected():
            while True:
                await self.poll(line)
                await line.rest(self.settings.poll_seconds)

    async def check(self) -> str:
        async with self._connected():
            return await self.probe()

    def inspect(self, reply: Reply) -> None:
        """A chance to read the service's own headers and errors."""

    async def fetch(self, url: str, shape: type[Shape], post: object = None, **query: str | int) -> Shape:
        loop = asyncio.get_running_loop()
        await asyncio.sleep(self._next_call - loop.time())
        try:
            reply = await self._ask(url, post, query | ({self.key_parameter: self._key} if self.key_parameter else {}))
        except TimeoutError:
            raise FeedError(f"no reply within {self.settings.timeout_seconds:g} seconds") from None
        except aiohttp.ClientError as error:
            cause = error.strerror if isinstance(error, OSError) else None
            raise FeedError(f"the connection failed ({cause or type(error).__name__})") from None
        finally:
            self.pause(1 / self.calls_a_second)
        with suppress(ValueError):
            self.clock = parsedate_to_datetime(reply.headers.get("Date", ""))
        self.inspect(reply)
        if reply.status == 429:
            raise FeedError("too many requests", min(number(reply.headers, "Retry-After") or USUAL_WAIT, LONG_WAIT))
        if reply.status != 200:
            said = reply.body.get("message", "") if isinstance(reply.body, dict) else ""
            advice = f" Check {self.secret}." * bool(self.secret and reply.status in (400, 401, 403))
            refused = 400 <= reply.status < 500 and reply.status != 408
            raise FeedError(f"HTTP {reply.status}. {redact(str(said))[:200]}".strip() + advice, LONG_WAIT * refused)
        try:
            return msgspec.convert(reply.body, shape, strict=False)
        except msgspec.ValidationError as error:
            raise FeedError(
                "the reply is not JSON" if reply.body is None else f"an unexpected reply: {error}"
            ) from None

    def pause(self, seconds: float) -> None:
        """Before the next call."""
        self._next_call = max(self._next_call, asyncio.get_running_loop().time() + seconds)

    async def _ask(self, url: str, post: object, query: dict[str, str | int]) -> Reply:
        # A redirect could take the key to another host.
        method = "GET" if post is None else "POST"
        async with self._session.request(method, url, params=query, json=post, allow_redirects=False) as response:
            return Reply(response.status, response.headers, _parsed(await read_reply(response)))

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[None]:
        self._key = read_secret(self.home, self.secret) if self.secret else ""
        headers = {"User-Agent": "fairline"} | ({self.key_header: self._key} if self.key_header else {})
        timeout = aiohttp.ClientTimeout(total=self.settings.timeout_seconds)
        async with aiohttp.ClientSession(headers=headers, timeout=timeout) as self._session:
            yield


class Diary:
    """Which days' results to ask for: all since the last poll, and those of the matches still awaited."""

    def __init__(self, ahead: int, span: int) -> None:
        """It looks `ahead` days, and one call covers `span`."""
        self._ahead, self._span = ahead, span
        self._reached: datetime | None = None

    def ranges(self, line: Line, sports: Iterable[str]) -> list[tuple[date, date]]:
        """Each includes its last day. A day's margin covers every time zone."""
        now = line.now()
        since = min(self._reached, now) if self._reached else now - LOOK_BACK
        days = {(since + day * DAY).date() for day in range(-1, (now.date() - since.date()).days + self._ahead + 1)}
        starts = [listing.starts_at for listing in line.awaited() if listing.sport in sports]
        days |= {(start + day * DAY).date() for start in starts for day in (-1, 0, 1)}
        ranges: list[tuple[date, date]] = []
        for day in sorted(days):
            first = ranges.pop()[0] if ranges and (day - ranges[-1][0]).days < self._span else day
            ranges.append((first, day))
        return ranges

    def polled(self, moment: datetime) -> None:
        self._reached = moment


async def read_reply(response: aiohttp.ClientResponse) -> bytes:
    data = bytearray()
    async for chunk in response.content.iter_any():
        data += chunk
        if len(data) > LARGEST_REPLY:
            raise FeedError(f"a reply is over the limit of {LARGEST_REPLY // 2**20} MB")
    if data.count(b"[") + data.count(b"{") > MOST_PARTS:
        raise FeedError(f"a reply is over the limit of {MOST_PARTS:,} lists and objects")
    return bytes(data)


def each(items: Iterable[Any], shape: type[Shape], line: Line) -> Iterator[Shape]:
    """An item that cannot be read is counted, and costs no other."""
    for item in items:
        try:
            yield msgspec.convert(item, shape, strict=False)
        except msgspec.ValidationError as error:
            line.reject("unreadable item", error)


def number(headers: Mapping[str, str], name: str) -> float | None:
    text = headers.get(name, "").strip()
    return float(text) if text.isascii() and text.replace(".", "", 1).isdigit() else None


def _parsed(data: bytes) -> Any:
    # Only the slower parser reads NaN, which must cost one price and not the whole reply.
    for parse in (msgspec.json.decode, json.loads):
        with suppress(msgspec.DecodeError, ValueError, RecursionError):
            return parse(data)
    return None
