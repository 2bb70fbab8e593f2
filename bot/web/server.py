"""Serves the site, beside a bot or without one."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import structlog
from aiohttp import web

from bot.modes.services import Bot
from bot.web.settings import Dashboard
from bot.web.site import Site
from bot.web.token import ADDRESS_FILE, current_token
from bot.web.watch import Watch

HOST_VARIABLE = "FAIRLINE_DASHBOARD_HOST"  # for a container, whose loopback nobody else can reach
EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}
GRACE = 0.25  # seconds that a stop waits for browsers

log = structlog.get_logger()


class _Brief(logging.Handler):
    """aiohttp's own report of a malformed request quotes it, and so could quote the token."""

    def emit(self, record: logging.LogRecord) -> None:
        log.warning("The dashboard could not answer", error=type(record.exc_info and record.exc_info[1]).__name__)


@asynccontextmanager
async def listening(site: Site, settings: Dashboard) -> AsyncIterator[str]:
    """Yields the address."""
    host, logger = os.environ.get(HOST_VARIABLE) or settings.host, logging.Logger("dashboard", logging.WARNING)
    logger.addHandler(_Brief())
    runner = web.AppRunner(site.application(), access_log=None, logger=logger, shutdown_timeout=GRACE)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, settings.port).start()
        except OSError:
            await web.TCPSite(runner, host, 0).start()
            log.warning("The dashboard's port cannot be had, so it uses another", wanted=settings.port)
        host, port = runner.addresses[0][:2]
        host = EVERYWHERE.get(host, host)
        yield f"http://{f'[{host}]' if ':' in host else host}:{port}/"
    finally:
        await runner.cleanup()


class Server(Watch):
    """The service. `opened` is told the address."""

    def __init__(self, bot: Bot, opened: Callable[[str], object], simulated: bool = False) -> None:
        super().__init__(bot)
        self._opened, self._simulated = opened, simulated

    async def run(self) -> None:
        home, config = self.bot.home, self.bot.config
        current_token(home)  # made now, for whatever reads its file
        async with listening(Site(home, config, self, self._simulated), config.dashboard) as address:
            try:
                (home / ADDRESS_FILE).write_text(address, "ascii")
                self._opened(address)
                await asyncio.Event().wait()
            finally:
                (home / ADDRESS_FILE).unlink(missing_ok=True)
