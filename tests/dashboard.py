"""A real live run with its dashboard, on a free loopback port."""

from contextlib import asynccontextmanager

from aiohttp import ClientSession
from msgspec import structs

from bot.control.heartbeat import Heartbeat
from bot.web.server import Server
from bot.web.settings import Dashboard
from bot.web.token import current_token, link
from tests.rig import Rig, until


class Watched(Rig):
    """It stakes 10.00 a bet. `client` has the token, and `health` is that of its feeds."""

    def __init__(self, home, port=0, names=(), **options):
        super().__init__(home, services=[self._server, Heartbeat], staking="flat", flat_stake=0.01, **options)
        self.config = structs.replace(self.config, dashboard=Dashboard(port=port, names=names))

    @asynccontextmanager
    async def running(self, killed=False):
        opened = self._opened = []
        async with super().running(killed):
            [self.address] = await until(lambda: opened)
            self.link, self.token = link(self.home, self.address), current_token(self.home)
            async with ClientSession(self.address, headers={"Authorization": f"Bearer {self.token}"}) as self.client:
                yield self

    def _server(self, bot):
        self.health = bot.health
        self.server = Server(bot, self._opened.append)
        return self.server
