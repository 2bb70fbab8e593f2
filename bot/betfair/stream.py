"""A connection to the stream, which carries one subscription: to markets, or to orders."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import msgspec

from bot.betfair.messages import Clocks, Lines, Message, decode
from bot.betfair.session import Session
from bot.feeds.live.adapter import FeedError

READ = 2**18
HEARTBEAT_MS = (500, 5000)  # the least and the most that can be asked for


class Stream:
    def __init__(
        self, session: Session, credentials: dict[str, str], reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._session = session
        self._credentials = credentials
        self._reader, self._writer = reader, writer
        self._lines = Lines()
        self._waiting: deque[bytes] = deque()
        self._request = 0
        self._send("authentication", appKey=credentials["X-Application"], session=credentials["X-Authentication"])

    def subscribe(self, op: str, clocks: Clocks | None = None, **terms: Any) -> None:
        """It replaces the last subscription. With `clocks`, it takes up an earlier one that had the same terms."""
        least, most = HEARTBEAT_MS
        beat = min(max(int(self._session.settings.timeout_seconds * 1000 / 3), least), most)
        self._send(op, heartbeatMs=beat, segmentationEnabled=True, **terms, **(clocks.reached if clocks else {}))

    async def next(self) -> Message:
        """The next change or heartbeat. A line that cannot be read is an error, since a delta may have been lost."""
        while True:
            while not self._waiting:
                self._waiting.extend(filter(bytes.strip, self._lines.feed(await self._read())))
            message = decode(self._waiting.popleft())
            if message.status_code == "FAILURE":
                raise self._session.failure(message.error_code or "FAILURE", self._credentials)
            if message.op in ("mcm", "ocm") and message.id == self._request:
                return message

    async def _read(self) -> bytes:
        seconds = self._session.settings.timeout_seconds
        try:
            async with asyncio.timeout(seconds):
                data = await self._reader.read(READ)
        except TimeoutError:
            raise FeedError(f"Betfair's stream was silent for {seconds:g} seconds") from None
        if not data:
            raise FeedError("Betfair closed the stream")
        return data

    def _send(self, op: str, **fields: Any) -> None:
        self._request += 1
        self._writer.write(msgspec.json.encode({"op": op, "id": self._request, **fields}) + b"\r\n")


@asynccontextmanager
async def open_stream(session: Session) -> AsyncIterator[Stream]:
    credentials, own = await session.credentials(), session.settings
    async with asyncio.timeout(own.timeout_seconds):
        reader, writer = await asyncio.open_connection(own.stream_host, own.stream_port, ssl=session.tls)
    try:
        yield Stream(session, credentials, reader, writer)
    finally:
        writer.transport.abort()  # a dead link would never answer a polite goodbye
