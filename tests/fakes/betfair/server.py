"""The fake exchange's sockets, logins and mishaps."""

import asyncio
import json
import random
import ssl
import time
from collections import Counter, defaultdict
from uuid import uuid4

import trustme
from aiohttp import web

from bot.betfair.settings import Betfair
from tests.fakes.betfair.calls import OPERATIONS, CallError
from tests.fakes.betfair.matching import Matcher
from tests.fakes.betfair.stream import Connection

SECRETS = {"BETFAIR_APP_KEY": "made-up-key", "BETFAIR_USERNAME": "made-up-user", "BETFAIR_PASSWORD": "pä55 w&rd+=%"}
READING = ("listCurrentOrders", "listClearedOrders")


class FakeBetfair(Matcher):
    """`orders` lists every order that it has taken. Like Betfair, it lets a `customerOrderRef` come twice."""

    def __init__(self, folder, funds=1000.0, currency="GBP", commission=0.05, seed=0):
        super().__init__(funds, currency, commission)
        # Mishaps. The first four are chances, and all but `repeat_messages` befall only placing and cancelling.
        self.drop_requests = 0.0  # the connection is cut before anything is done
        self.drop_replies = 0.0  # or after
        self.late_orders = 0.0  # the answer is TIMEOUT, and it is carried out `late_seconds` later
        self.repeat_messages = 0.0
        self.late_seconds = 0.05
        self.reply_delay = 0.0  # seconds
        self.on_order = lambda order: None  # once it is taken, before the reply
        self.errors = defaultdict(list)  # by operation: the codes, or HTTP statuses, of its next calls
        self.delayed = self.lagging = self.silent = False
        self.conflate_ms = 0
        self.voids_have_sizes = True  # no recording shows a voided bet
        self.heartbeat_seconds = None  # in place of what is asked for
        self.page_size, self.market_limit, self.duplicate_seconds = 1000, 200, 60

        self.calls, self.subscriptions, self.tokens = Counter(), [], set()
        self.changes, self.customer_refs, self.epoch = [], {}, "first"
        self.connections = {}
        self._folder, self._random = folder, random.Random(seed)
        self._reading = 0

    async def __aenter__(self):
        authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._folder.mkdir(parents=True, exist_ok=True)
        authority.cert_pem.write_to_path(self._folder / "authority.pem")
        self.certificate = self._folder / "client.pem"
        authority.issue_cert("client.invalid").private_key_and_cert_chain_pem.write_to_path(self.certificate)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        authority.configure_trust(tls)
        tls.verify_mode = ssl.CERT_OPTIONAL
        app = web.Application()
        app.router.add_post("/api/{way:login|certlogin}", self._log_in)
        app.router.add_post("/api/keepAlive", self._keep_alive)
        app.router.add_post("/exchange/{service}/json-rpc/v1", self._call)
        self._web = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._web.setup()
        await web.TCPSite(self._web, "127.0.0.1", 0, ssl_context=tls).start()
        self._stream = await asyncio.start_server(self._connect, "127.0.0.1", 0, ssl=tls)
        return self

    async def __aexit__(self, *_):
        self._stream.close()
        self.disconnect()
        await asyncio.gather(*self.connections.values())
        await self._web.cleanup()

    def table(self, **settings):
        url = f"https://127.0.0.1:{self._web.addresses[0][1]}"
        return {
            **dict.fromkeys(("login_url", "certificate_login_url"), f"{url}/api"),
            "api_url": f"{url}/exchange",
            "stream_host": "127.0.0.1",
            "stream_port": self._stream.sockets[0].getsockname()[1],
            "trusted_certificates": str(self._folder / "authority.pem"),
        } | settings

    def settings(self, **settings):
        return Betfair(**self.table(**settings))

    def toml(self, **settings):
        return "[betfair]\n" + "".join(f"{name} = {json.dumps(own)}\n" for name, own in self.table(**settings).items())

    def disconnect(self):
        for connection in self.connections:
            connection.writer.transport.abort()

    def publish(self, op, change):
        self.changes.append((op, change))
        for connection in self.connections:
            if connection.wants(op, change):
                connection.send([change])

    def chance(self, p):
        return self._random.random() < p

    def now_ms(self):
        return int(time.time() * 1000)

    def denial(self, key, token):
        if key != SECRETS["BETFAIR_APP_KEY"]:
            return "INVALID_APP_KEY" if key else "NO_APP_KEY"
        return None if token in self.tokens else "INVALID_SESSION_INFORMATION"

    async def _connect(self, reader, writer):
        self.connections[connection := Connection(self, reader, writer)] = asyncio.current_task()
        try:
            await connection.serve()
        finally:
            del self.connections[connection]
            writer.transport.abort()

    async def _log_in(self, request):
        form, way, token = await request.post(), request.match_info["way"], uuid4().hex
        self.calls[way] += 1
        error = self.errors["login"].pop(0) if self.errors["login"] else ""
        if (form.get("username"), form.get("password")) != (SECRETS["BETFAIR_USERNAME"], SECRETS["BETFAIR_PASSWORD"]):
            error = "INVALID_USERNAME_OR_PASSWORD"
        if way == "certlogin" and not request.get_extra_info("peercert"):
            error = "CERT_AUTH_REQUIRED"
        self.tokens |= set() if error else {token}
        if way == "certlogin":
            return web.json_response(
                {"loginStatus": error} if error else {"loginStatus": "SUCCESS", "sessionToken": token}
            )
        return web.json_response(
            {"token": "" if error else token, "status": "FAIL" if error else "SUCCESS", "error": error}
        )

    async def _keep_alive(self, request):
        self.calls["keepAlive"] += 1
        return web.json_response(
            {"status": "SUCCESS" if request.headers["X-Authentication"] in self.tokens else "FAIL"}
        )

    async def _call(self, request):
        try:
            body = await request.json()
        except OSError:  # the client was killed
            return web.Response(status=400)
        operation, name = OPERATIONS[request.match_info["service"]][body["method"]], body["method"].split("/")[-1]
        self.calls[name] += 1
        self._reading += name in READING
        try:
            await asyncio.sleep(0)
            error = self.denial(request.headers.get("X-Application"), request.headers.get("X-Authentication"))
            error = error or (self.errors[name].pop(0) if self.errors[name] else None)
            if isinstance(error, int):
                return web.Response(status=error, text="<html>Sorry</html>")
            if error or (name in READING and self._reading > 2):
                raise CallError(error or "TOO_MANY_REQUESTS")
            if name in ("placeOrders", "cancelOrders"):
                reply = {"result": await self._transact(request, operation, body["params"])}
            else:
                reply = {"result": operation(self, body["params"])}
        except CallError as error:
            data = {"exceptionname": "APINGException", "APINGException": {"errorCode": error.args[0]}}
            reply = {"error": {"code": -32099, "message": "ANGX-0001", "data": data}}
        except KeyError:
            reply = {"error": {"code": -32602, "message": "DSC-0018"}}
        finally:
            self._reading -= name in READING
        return web.json_response({"jsonrpc": "2.0", "id": body["id"]} | reply)

    async def _transact(self, request, operation, asked):
        if self.chance(self.late_orders):
            asyncio.get_running_loop().call_later(self.late_seconds, operation, self, asked)
            return {"status": "TIMEOUT", "instructionReports": [{"status": "TIMEOUT"}]}
        result = None if self.chance(self.drop_requests) else operation(self, asked)
        await asyncio.sleep(self.reply_delay)
        if request.transport and (result is None or self.chance(self.drop_replies)):
            request.transport.abort()
        return result
