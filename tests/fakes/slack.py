"""Slack on loopback: an incoming webhook and Socket Mode, which refuse what Slack's published limits do."""

import asyncio
import re
from contextlib import asynccontextmanager
from html import unescape
from itertools import count

from aiohttp import web

from tests.rig import until

PATH = "/services/T0001/B0001/s3cretWebhookPath"
TOKEN = "xapp-1-A0001-s3cretAppToken"
OWNER = "U0OWNER"


def texts(message):
    """Every piece of text in its blocks, or else its own."""

    def within(node):
        if isinstance(node, dict) and node.get("type") in ("plain_text", "mrkdwn"):
            yield node["text"]
        elif isinstance(node, dict | list):
            for child in node.values() if isinstance(node, dict) else node:
                yield from within(child)

    return list(within(message["blocks"])) if "blocks" in message else [message["text"]]


def shown(messages):
    return unescape("\n".join(text for message in messages for text in texts(message)))


def flaw(message):
    blocks = message.get("blocks", [])
    if not message.get("text"):
        return "no_text"
    if len(message["text"]) > 4000 or len(blocks) > 50:
        return "invalid_payload"
    for block in blocks:
        longest, parts = {"header": 150}.get(block["type"], 3000), {"context": 10}.get(block["type"], 25)
        if "text" in block and not 1 <= len(block["text"]["text"]) <= longest:
            return "invalid_blocks"
        fields = block.get("fields", [])
        if (
            len(fields) > 10
            or any(len(field["text"]) > 2000 for field in fields)
            or len(block.get("elements", [])) > parts
        ):
            return "invalid_blocks"
    # Slack would obey this, not refuse it. No test should ever get here.
    loose = any(re.search(r"[<>]|&(?!amp;|lt;|gt;)", text) for text in [message["text"], *texts(message)])
    return "unescaped" if loose else ""


class FakeSlack:
    """`script` has what the webhook does next: "hang", or a status, body and headers. `gap` is its rate limit."""

    def __init__(self, gap):
        self.gap, self.script = gap, []
        self.messages, self.refusals, self.calls = [], [], []
        self.replies, self.acks, self.sockets = {}, [], []
        self.opened, self.open_errors = 0, []
        self._closed_until, self._numbers, self._closing = 0.0, count(1), asyncio.Event()

    @classmethod
    @asynccontextmanager
    async def running(cls, gap=0.01):
        slack, app = cls(gap), web.Application()
        app.router.add_post(PATH, slack._hook)
        app.router.add_post("/api/apps.connections.open", slack._open)
        app.router.add_post("/commands/{trigger}", slack._reply)
        app.router.add_get("/link", slack._link)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        slack.base = f"http://127.0.0.1:{runner.addresses[0][1]}"
        slack.webhook, slack.api_url = slack.base + PATH, f"{slack.base}/api"
        try:
            yield slack
        finally:
            slack._closing.set()
            await runner.cleanup()

    @property
    def text(self):
        return shown(self.messages)

    async def hears(self, words):
        await until(lambda: words in self.text)

    async def send(self, kind, payload, trigger=None):
        """Returns the trigger, once the envelope is acknowledged."""
        envelope = f"envelope-{next(self._numbers)}"
        trigger = trigger or f"trigger-{envelope}"
        payload = payload | {"trigger_id": trigger, "response_url": f"{self.base}/commands/{trigger}", "novel": [1]}
        socket = (await until(lambda: self.sockets))[-1]
        await socket.send_json({"type": kind, "envelope_id": envelope, "payload": payload, "retry_attempt": 0})
        await until(lambda: envelope in self.acks)
        return trigger

    async def type(self, text, user=OWNER, trigger=None):
        return await self.send("slash_commands", {"command": "/fairline", "text": text, "user_id": user}, trigger)

    async def answer(self, trigger):
        return shown(await until(lambda: self.replies.get(trigger)))

    async def ask(self, text, user=OWNER):
        return await self.answer(await self.type(text, user))

    async def press(self, button, user=OWNER):
        payload = {"type": "block_actions", "user": {"id": user}, "actions": [button]}
        return await self.answer(await self.send("interactive", payload))

    async def disconnect(self, reason=None):
        socket = self.sockets.pop()
        await (socket.send_json({"type": "disconnect", "reason": reason}) if reason else socket.close())

    async def _hook(self, request):
        message, now = await request.json(), asyncio.get_running_loop().time()
        self.calls.append(message)
        if now < self._closed_until:
            self.refusals.append("rate_limited")
            return web.Response(status=429, text="rate_limited", headers={"Retry-After": "1"})
        self._closed_until = now + self.gap
        if self.script:
            if (step := self.script.pop(0)) == "hang":
                await self._closing.wait()
                return web.Response(status=504)
            status, body, headers = (*step, {})[:3]
            self._closed_until = now + max(float(headers.get("Retry-After", 0)), self.gap)
            return web.Response(status=status, text=body, headers=headers)
        return self._take(message, self.messages)

    async def _reply(self, request):
        earlier = self.replies.setdefault(request.match_info["trigger"], [])
        return (
            self._take(await request.json(), earlier) if len(earlier) < 5 else web.Response(status=404, text="used_url")
        )

    def _take(self, message, kept):
        if wrong := flaw(message):
            self.refusals.append(wrong)
            return web.Response(status=400, text=wrong)
        kept.append(message)
        return web.Response(text="ok")

    async def _open(self, request):
        self.opened += 1
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return web.json_response({"ok": False, "error": "invalid_auth"})
        if self.open_errors:
            return web.json_response({"ok": False, "error": self.open_errors.pop(0)})
        return web.json_response({"ok": True, "url": f"{self.base.replace('http', 'ws')}/link?ticket=s3cretTicket"})

    async def _link(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": 1})
        self.sockets.append(socket)
        async for frame in socket:
            self.acks.append(frame.json()["envelope_id"])
        if socket in self.sockets:
            self.sockets.remove(socket)
        return socket
