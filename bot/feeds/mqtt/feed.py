"""Quotes and results from users' own collectors, each of which is told what became of its messages."""

import asyncio
import re
from collections import Counter, deque
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from math import nan
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

import aiomqtt
import msgspec
from msgspec import Struct, structs

from bot.feeds.live.adapter import Line, Receipt
from bot.feeds.live.reports import Listing, Prices, Report, Score
from bot.feeds.mqtt.broker import BACKLOG, Broker, connected
from bot.feeds.mqtt.messages import LARGEST, Match, Quote, Quotes, Reply, Result, Text
from bot.feeds.mqtt.settings import Mqtt
from bot.tasks import cancel_all
from models.errors import UserError
from strategies.books import book_name
from strategies.money import to_minor
from strategies.quotes import Depth

SENDER = re.compile(r"[\w.-]{1,64}")
SKEW = timedelta(seconds=5)  # that a sender's clock may be ahead
OLDEST = timedelta(days=1)  # of a quote. One that was retained for longer would only bring back a finished match
COMPLAINTS_A_SECOND = 10  # to one sender
RETAINED_WAIT = 0.5  # seconds for the broker to hand over its retained quotes
BEHIND = "the bot is behind"
DECODERS: dict[str, msgspec.json.Decoder[Any]] = {
    "quotes": msgspec.json.Decoder(Quotes),
    "results": msgspec.json.Decoder(Result),
}


class Unusable(Exception):
    def __init__(self, reason: str, detail: str, status: Literal["held", "busy", "rejected"] = "rejected") -> None:
        self.reason, self.detail, self.status = reason, detail, status


class _Labelled(Struct):
    id: Text = ""


class MqttFeed:
    name = "mqtt"

    def __init__(self, settings: Mqtt, home: Path) -> None:
        self.patience = 4 * settings.timeout_seconds
        self._settings = settings
        self._home = home
        self._replies: deque[tuple[str, Reply]] = deque(maxlen=BACKLOG)  # a sender whose reply is lost asks again
        self._unstored: dict[tuple[str, str], None] = {}  # senders and ids, oldest first
        self._has_replies = asyncio.Event()
        self._second, self._used = 0, Counter[tuple[str, str]]()

    async def run(self, line: Line) -> None:
        overflow = partial(line.reject, BEHIND)
        async with connected(self._settings, self._home, overflow=overflow) as broker:
            # A retained result would come again at every connection, and undo its own correction.
            await broker.subscribe("in/+/results/#", retained=False)
            await broker.subscribe("in/+/quotes/#")
            line.alive()
            tasks = [asyncio.create_task(work(broker, line)) for work in (self._listen, self._answer, self._beat)]
            try:
                await asyncio.gather(*tasks)
            finally:
                await cancel_all(*tasks)

    async def check(self) -> str:
        """A message to itself shows that the broker's access list lets it both write and read."""
        topic = f"replies/check-{uuid4().hex[:12]}"
        async with connected(self._settings, self._home) as broker:
            await broker.subscribe(topic)
            await broker.publish(topic, Reply("check", "stored"))
            try:
                async with asyncio.timeout(self._settings.timeout_seconds):
                    await anext(broker.messages)
            except TimeoutError:
                raise UserError(f"The broker passes nothing on. Allow this user {self._settings.prefix}/#.") from None
        return f"{self._settings.url} passes messages on" + ", over TLS" * self._settings.tls

    async def _listen(self, broker: Broker, line: Line) -> None:
        async for message in broker.messages:
            await self._take(message, line)

    async def _beat(self, _: Broker, line: Line) -> None:
        """A quiet broker is no fault, and the keep-alive ends a connection that is dead."""
        await asyncio.sleep(RETAINED_WAIT)
        while True:
            await line.rest(self._settings.timeout_seconds)

    async def _answer(self, broker: Broker, _: Line) -> None:
        while await self._has_replies.wait():
            while self._replies:
                sender, reply = self._replies.popleft()
                await broker.publish(f"replies/{sender}", reply)
            self._has_replies.clear()

    async def _take(self, message: aiomqtt.Message, line: Line) -> None:
        _, sender, kind, *_ = message.topic.value.removeprefix(f"{self._settings.prefix}/").split("/")
        payload = message.payload.removeprefix(b"\xef\xbb\xbf")
        if not SENDER.fullmatch(sender):
            return line.reject("bad sender name", sender)
        if not payload:  # how a retained message is deleted
            return None
        try:
            said = _decoded(kind, payload)
            # Each kind has its own allowance, so a flood of prices crowds out no result or suspension.
            closing = isinstance(said, list) and any(quote.suspended or quote.in_play for quote in said)
            most = self._settings.messages_a_second
            if not (message.retain or self._allowed(sender, "closing" if closing else kind, most)):
                raise Unusable("too many messages", f"the limit is {most} a second", "busy")
            if isinstance(said, Result):
                await self._take_result(sender, said, line)
            else:
                await self._hand_over(line, [_prices(quote, line.now()) for quote in said], None)
        except Unusable as fault:
            if fault.reason:
                line.reject(fault.reason, f"{sender}: {fault.detail}")
            if self._allowed(sender, "complaints", COMPLAINTS_A_SECOND):
                reason = ": ".join(filter(None, (fault.reason, fault.detail)))[:500]
                self._reply(sender, Reply(_id_in(payload), fault.status, reason))
        return None

    async def _take_result(self, sender: str, result: Result, line: Line) -> None:
        """The bot says nothing of a result that it holds, so one that has to be repeated is taken for held."""
        key, waiting = (sender, result.id), self._unstored
        repeated = key in waiting

        def stored() -> None:
            waiting.pop(key, None)
            self._reply(sender, Reply(result.id, "stored"))

        waiting[key] = None
        if len(waiting) > BACKLOG:
            del waiting[next(iter(waiting))]
        try:
            await self._hand_over(line, [_score(result, sender, line.now())], stored)
        except Unusable:
            waiting.pop(key, None)
            raise
        if repeated and key in waiting:
            raise Unusable("", "not stored yet. If this lasts, check the bot's sports and `fairline names`", "held")

    async def _hand_over(self, line: Line, reports: list[Report], receipt: Receipt | None) -> None:
        """The bot has counted whatever it could not use, so that is only passed on."""
        before = line.health.rejected.copy()
        await line.send(*reports, committed=receipt)
        if reasons := [reason for reason in line.health.rejected - before if reason != BEHIND]:
            raise Unusable("", ", ".join(reasons), "held" if reasons == ["ambiguous name"] else "rejected")

    def _reply(self, sender: str, reply: Reply) -> None:
        self._replies.append((sender, reply))
        self._has_replies.set()

    def _allowed(self, sender: str, kind: str, most: int) -> bool:
        if (second := _second()) != self._second:
            self._second, self._used = second, Counter()
        self._used[sender, kind] += 1
        return self._used[sender, kind] <= most


def _second() -> int:
    return int(asyncio.get_running_loop().time())


def _decoded(kind: str, payload: bytes) -> Result | list[Quote]:
    if len(payload) > LARGEST:
        raise Unusable("too large", f"the limit is {LARGEST} bytes")
    try:
        said: Result | Quote | list[Quote] = DECODERS[kind].decode(payload)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Unusable("malformed", str(error)) from None
    return [said] if isinstance(said, Quote) else said


def _id_in(payload: bytes) -> str:
    with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return msgspec.json.decode(payload, type=_Labelled).id
    return ""


def _listing(match: Match) -> Listing:
    return Listing(**structs.asdict(match))


def _past(moment: datetime, now: datetime, field: str) -> datetime:
    if moment - now > SKEW:
        raise Unusable("from the future", f"`{field}` is {moment.isoformat()}. Check the sender's clock and time zone")
    return min(moment, now)


def _prices(quote: Quote, now: datetime) -> Prices:
    """A missing price is passed on as a bad one, which withdraws the book's last."""
    if now - quote.confirmed_at > OLDEST:
        raise Unusable("too old", f"`confirmed_at` is {quote.confirmed_at.isoformat()}")
    books = {
        book_name(book): {name: nan if odds is None else odds for name, odds in own.items()}
        for book, own in quote.books.items()
    }
    depth = {
        book_name(book): Depth(own.lays, _minor(own.back_sizes), _minor(own.lay_sizes))
        for book, own in quote.exchanges.items()
    }
    return Prices(
        listing=_listing(quote.match),
        confirmed_at=_past(quote.confirmed_at, now, "confirmed_at"),
        books=books,
        market=quote.market,
        depth=depth,
        suspended=tuple(map(book_name, quote.suspended)),
        in_play=quote.in_play,
    )


def _minor(sizes: dict[str, float]) -> dict[str, int]:
    return {outcome: to_minor(size) for outcome, size in sizes.items()}


def _score(result: Result, sender: str, now: datetime) -> Score:
    facts = structs.asdict(result)
    facts["ended_at"] = result.ended_at and _past(result.ended_at, now, "ended_at")
    del facts["id"]
    return Score(listing=_listing(facts.pop("match")), sender=sender, **facts)
