"""The dashboard's pages and commands. A browser asks and is answered, so a slow one has nothing queued for it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler
from msgspec import Meta, Struct
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bot.child import Child
from bot.config import Config
from bot.control import log
from bot.control.control import Control
from bot.control.health import Health
from bot.control.reply import Reply
from bot.ledger.ledger import ledger_path
from bot.tasks import cancel_all
from bot.web import access
from bot.web.books import books
from bot.web.ratings import ratings
from bot.web.token import current_token
from bot.web.watch import MOST_NOTICES, Notice, Watch
from models.errors import UserError
from models.sport import SPORTS

STATIC = Path(__file__).with_name("static")
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
LARGEST_REQUEST = 4096  # bytes
FRESH = 0.5  # seconds for which one look at the bot serves every browser
UNWATCHED = 5  # seconds between readings of a ledger that this process does not write

Typed = Annotated[str, Meta(max_length=200)]


class Order(Struct, forbid_unknown_fields=True):
    minutes: Annotated[int, Meta(ge=1, le=10**6)] = 60
    bet: Typed = ""
    stake: Typed = ""
    odds: Typed = ""


COMMANDS: dict[str, Callable[[Control, Order], Awaitable[Reply[object]]]] = {
    "pause": lambda control, order: control.pause(timedelta(minutes=order.minutes)),
    "halt": lambda control, _: control.halt(),
    "resume": lambda control, _: control.resume(),
    "confirm": lambda control, order: control.confirm(order.bet, order.stake, order.odds),
    "decline": lambda control, order: control.decline(order.bet),
}


class Site:
    """With no `watch`, the bot is in another process or not running."""

    def __init__(self, home: Path, config: Config, watch: Watch | None = None, simulated: bool = False) -> None:
        self._home, self._config, self._watch, self._simulated = home, config, watch, simulated
        self._reader, self._rater = Child(), Child()  # ratings can take a minute, and no ledger waits for them
        self._control = Control(home, "the dashboard", config, self._reader)
        self._born = time.time_ns()
        self._kept: dict[str, tuple[object, asyncio.Task[bytes]]] = {}
        self._files = {path.name: path.read_bytes() for path in STATIC.iterdir() if path.suffix in TYPES}

    def application(self) -> web.Application:
        settings = self._config.dashboard
        checks = [access.guard(self._home, (settings.host, *settings.names)), _user_errors]
        app = web.Application(middlewares=checks, client_max_size=LARGEST_REQUEST)
        app.on_response_prepare.append(access.add_headers)
        app.on_cleanup.append(self._close)
        pages: dict[str, Handler] = {
            "/": partial(self._file, "index.html"),
            **{f"/{name}": partial(self._file, name) for name in self._files},
            "/healthz": self._healthz,
            "/metrics": self._metrics,
            "/api/token": self._token,
            "/api/now": self._now,
            "/api/ledger": self._ledger,
            "/api/backtest": self._backtest,
            "/api/ratings": self._ratings,
            "/api/why": self._why,
        }
        app.add_routes([web.get(path, handler) for path, handler in pages.items()])
        app.add_routes([web.post(f"/api/{name}", partial(self._command, name)) for name in COMMANDS])
        return app

    async def _file(self, name: str, _: web.Request) -> web.Response:
        return web.Response(body=self._files[name], content_type=TYPES[Path(name).suffix], charset="utf-8")

    async def _healthz(self, _: web.Request) -> web.Response:
        health = self._health()
        return web.json_response({"state": health.state}, status=200 if health.alive else 503)

    async def _metrics(self, _: web.Request) -> web.Response:
        if self._watch is None:
            raise web.HTTPServiceUnavailable(text="Only a running bot has metrics.")
        return web.Response(
            body=generate_latest(self._watch.metrics.registry), headers={"Content-Type": CONTENT_TYPE_LATEST}
        )

    async def _token(self, _: web.Request) -> web.Response:
        """The lasting one, for a browser that has come by a link."""
        return web.json_response(current_token(self._home))

    async def _now(self, _: web.Request) -> web.Response:
        return await self._shared("now", time.monotonic() // FRESH, self._look)

    async def _ledger(self, _: web.Request) -> web.Response:
        now = self._watch.bot.engine.reached if self._watch else None
        read = partial(self._reader, books, self._home, self._config, self._config.mode, now)
        return await self._shared("ledger", self._versions()["ledger"], read)

    async def _backtest(self, _: web.Request) -> web.Response:
        read = partial(self._reader, books, self._home, self._config, "backtest")
        return await self._shared("backtest", self._versions()["backtest"], read)

    async def _ratings(self, request: web.Request) -> web.Response:
        sport, bot = request.query.get("sport", ""), self._watch and self._watch.bot
        sport = sport if sport in SPORTS else next(iter(bot.sports), "") if bot else ""
        moment = bot.engine.reached if bot and not bot.real_time else None
        read = partial(self._rater, ratings, self._home, sport, moment)
        return await self._shared(f"ratings {sport}", self._versions()["ratings"], read)

    async def _why(self, request: web.Request) -> web.Response:
        reply = await self._control.why(request.query.get("match", ""), backtested="backtest" in request.query)
        return _json(msgspec.json.encode(reply))

    async def _command(self, name: str, request: web.Request) -> web.Response:
        try:
            order = msgspec.json.decode(await request.read() or b"{}", type=Order)
        except ValueError as error:
            raise UserError(f"That command cannot be read: {error}.") from None
        reply = await COMMANDS[name](self._control, order)
        self._kept.pop("now", None)
        return _json(msgspec.json.encode(reply))

    def _health(self) -> Health:
        return self._watch.health() if self._watch else self._control.health().data

    async def _look(self) -> object:
        config, watch = self._config, self._watch
        commands = [
            Notice(own.at, f"{own.command}, by {own.by}" + (own.refusal and f". Refused: {own.refusal}"), "command")
            for own in log.latest(self._home, MOST_NOTICES)
        ]
        notices = sorted([*commands, *(watch.faults if watch else ())], key=lambda own: own.at, reverse=True)
        return {
            "at": datetime.now(UTC),
            "mode": config.mode,
            "simulated": self._simulated,
            "timezone": config.timezone,
            "health": self._health(),
            "matches": watch.matches() if watch else None,
            "notices": notices[:MOST_NOTICES],
            "versions": self._versions(),
        }

    def _versions(self) -> dict[str, str]:
        """Each changes when its view may have, and only then does a browser ask again."""
        watch, backtest, now = self._watch, ledger_path(self._home, "backtest"), time.time()
        today = ((watch and watch.bot.engine.reached) or datetime.now(UTC)).astimezone(self._config.zone).date()
        return {
            "ledger": f"{self._born} {today} {watch.entries if watch else now // UNWATCHED}",
            "backtest": str(backtest.exists() and backtest.stat().st_mtime_ns),
            "ratings": f"{today} {now // 600}",
        }

    async def _shared(self, name: str, version: object, make: Callable[[], Awaitable[object]]) -> web.Response:
        """However many browsers ask, each view is made once, and one at a time."""

        async def encoded() -> bytes:
            return msgspec.json.encode(await make())

        known, task = self._kept.get(name, (None, None))
        if task and not task.done() and known != version:
            await asyncio.wait([task])
            known, task = self._kept.get(name, (None, None))
            known = version if task and not task.done() else known  # begun since this request came
        if task is None or known != version or (task.done() and task.exception()):
            self._kept[name] = version, (task := asyncio.create_task(encoded()))
        return _json(await asyncio.shield(task))

    async def _close(self, _: web.Application) -> None:
        await cancel_all(*(task for _, task in self._kept.values()))
        await self._reader.close()
        await self._rater.close()


@web.middleware
async def _user_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except UserError as error:
        raise web.HTTPBadRequest(text=str(error)) from None
    except OSError as error:
        raise web.HTTPInternalServerError(text=f"That could not be done: {error.strerror or error}.") from None


def _json(body: bytes) -> web.Response:
    return web.Response(body=body, content_type="application/json")
