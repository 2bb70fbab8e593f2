"""The ways in: `fairline dashboard`, with a bot and without, and the demo."""

import asyncio
import webbrowser
from functools import partial

from aiohttp import ClientSession

from bot.cli.demo import _dashboard
from bot.config import Config
from bot.modes import demo
from strategies.rules import Rules
from tests.builders import fixture, quotes, result, trade
from tests.commands import FAIRLINE, fairline
from tests.dashboard import Watched
from tests.rig import until


async def view(link, name):
    address, token = link.strip().split("#token=")
    async with ClientSession(address, headers={"Authorization": f"Bearer {token}"}, raise_for_status=True) as client:
        return await (await client.get(f"/api/{name}")).json()


async def test_the_command_prints_the_running_bots_link(home):
    async with Watched(home).running() as rig:
        link = (await asyncio.to_thread(fairline, home, "dashboard", "--new-token")).stdout
        assert (link.startswith(rig.address), rig.token in link) == (True, False)
        assert (await view(link, "now"))["health"]["state"] == "betting"


async def test_with_no_bot_the_command_serves_what_is_on_disk_until_it_is_stopped(home):
    await trade(home, fixture(), quotes(), result("a"), staking="flat", flat_stake=0.01)
    (home / "fairline.toml").write_text("[dashboard]\nport = 0")
    server = await asyncio.create_subprocess_exec(FAIRLINE, "dashboard", stdout=asyncio.subprocess.PIPE)
    try:
        link = (await server.stdout.readline()).decode()
        assert (await view(link, "now"))["health"]["state"] == "stopped"
        assert (await view(link, "ledger"))["so_far"]["bankroll"] == 1011
    finally:
        server.terminate()
        await server.communicate()
    assert server.returncode == 0


async def test_the_demo_opens_a_dashboard_that_says_it_is_simulated(home, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    monkeypatch.setattr(demo, "Config", partial(Config, betting=Rules(strategy="price-only")))  # with no training
    monkeypatch.setattr(demo, "YEARS_OF_HISTORY", 0)
    monkeypatch.setattr(demo, "SLOWS_AT", demo.SLOWS_AT.replace(month=2))
    playing = asyncio.create_task(demo.demo(0, [_dashboard], print, watched=True))
    try:
        [link] = await until(lambda: opened)
        assert (await view(link, "now"))["simulated"]
        record = (await view(link, "ledger"))["so_far"]
        assert record["bets"] == record["with_close"] > 10
    finally:
        playing.cancel()
        await asyncio.wait([playing])
    assert not home.exists()
