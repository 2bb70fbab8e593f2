"""One connection to the fake exchange's stream."""

import asyncio
import json
from contextlib import suppress

SEGMENT = 2  # markets in each part of an image


class Connection:
    def __init__(self, fake, reader, writer):
        self.fake, self.reader, self.writer = fake, reader, writer
        self.op = self.subscription = None
        self._authenticated = False

    async def serve(self):
        self.write({"op": "connection", "connectionId": "1"})
        with suppress(OSError):
            while not self.writer.is_closing():
                try:
                    beat = self.fake.heartbeat_seconds or self.subscription["heartbeatMs"] / 1000 if self.op else 15
                    async with asyncio.timeout(beat):
                        line = await self.reader.readuntil(b"\r\n")
                except TimeoutError:
                    self.send([], ct="HEARTBEAT") if self.op else self._answer({}, "TIMEOUT")
                except asyncio.IncompleteReadError:
                    break
                else:
                    self._on_request(json.loads(line))

    def write(self, message):
        if not (self.fake.silent or self.writer.is_closing()):
            self.writer.write(json.dumps(message, ensure_ascii=False).encode() + b"\r\n")

    def send(self, changes, **fields):
        message = {"op": self.op, "id": self.subscription["id"], "pt": self.fake.now_ms(), "novel": {"field": 1}}
        message |= {"mc" if self.op == "mcm" else "oc": changes} if changes else {}
        message |= {"status": 503} if self.fake.lagging else {}
        message |= {"clk": str(len(self.fake.changes))} | fields
        for _ in range(1 + (not fields and self.fake.chance(self.fake.repeat_messages))):
            self.write(message)

    def wants(self, op, change):
        markets = self.op == "mcm" and self.subscription["marketFilter"].get("marketIds")
        return op == self.op and (not markets or change["id"] in markets)

    def _answer(self, request, error=None):
        status = {"statusCode": "FAILURE", "errorCode": error} if error else {"statusCode": "SUCCESS"}
        self.write({"op": "status", "id": request.get("id")} | status)
        if error and error != "SUBSCRIPTION_LIMIT_EXCEEDED":
            self.writer.close()
        return not error

    def _on_request(self, request):
        if request["op"] == "authentication":
            self._authenticated = self._answer(request, self.fake.denial(request["appKey"], request["session"]))
        elif self._answer(request, self._fault(request)):
            self.op, self.subscription = "mcm" if request["op"] == "marketSubscription" else "ocm", request
            self.fake.subscriptions.append(request)
            self._start(request)

    def _fault(self, request):
        if not self._authenticated:
            return "NO_SESSION"
        if not 500 <= request.get("heartbeatMs", 5000) <= 5000:
            return "INVALID_INPUT"
        if "clk" in request and request.get("initialClk") != self.fake.epoch:
            return "INVALID_CLOCK"
        markets = request["op"] == "marketSubscription" and request["marketFilter"].get("marketIds", self.fake.markets)
        return "SUBSCRIPTION_LIMIT_EXCEEDED" if len(markets or ()) > self.fake.market_limit else None

    def _start(self, request):
        fake = self.fake
        terms = {"initialClk": fake.epoch, "conflateMs": 180_000 if fake.delayed else fake.conflate_ms}
        if "clk" in request:
            missed = [change for op, change in fake.changes[int(request["clk"]) :] if self.wants(op, change)]
            return self.send(missed, ct="RESUB_DELTA", **terms)
        images = [market.image() for market in fake.markets.values() if self.op == "mcm" and market.status != "CLOSED"]
        images += [order.change() for order in fake.orders if self.op == "ocm" and order.remaining]
        images = [image for image in images if self.wants(self.op, image)]
        parts = [images[first : first + SEGMENT] for first in range(0, len(images) or 1, SEGMENT)]
        kinds = ["SEG_START", *["SEG"] * (len(parts) - 2), "SEG_END"] if len(parts) > 1 else [None]
        for part, kind in zip(parts, kinds, strict=True):
            self.send(part, ct="SUB_IMAGE", segmentType=kind, **terms)
        return None
