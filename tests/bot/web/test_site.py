"""The dashboard's server: who gets in, and what it cannot do to the bot."""

import asyncio
import os
import signal
import socket
import stat
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from aiohttp import ClientSession
from prometheus_client.parser import text_string_to_metric_families
from structlog.testing import capture_logs

from bot.control import health
from bot.feeds.live.adapter import Health, State
from bot.kill_switch import is_halted
from bot.web.ratings import ratings
from bot.web.token import TOKEN_FILE, link, new_token
from tests.builders import fixture, result
from tests.dashboard import Watched

VIEWS = ("/api/now", "/api/ledger", "/api/backtest", "/api/ratings", "/api/why?match=m", "/metrics")
COMMANDS = ("/api/pause", "/api/halt", "/api/resume", "/api/confirm", "/api/decline")


async def status(client, path, method="GET", **request):
    async with client.request(method, path, **request) as reply:
        return reply.status


async def test_nothing_but_the_empty_page_and_the_health_check_is_had_without_the_token(home):
    async with Watched(home).running() as rig, ClientSession(rig.address) as stranger:
        assert urlsplit(rig.address).hostname == "127.0.0.1"
        for wrong in ("", "Bearer ", f"Bearer {rig.token[:-1]}", f"Basic {rig.token}", "Bearer é"):
            asked = [*((path, "GET") for path in VIEWS), *((path, "POST") for path in COMMANDS)]
            assert {await status(stranger, *ask, headers={"Authorization": wrong}) for ask in asked} == {401}
        assert await status(stranger, f"/api/now?token={rig.token}") == 401
        assert [await status(stranger, path) for path in ("/", "/healthz", f"/{TOKEN_FILE}")] == [200, 200, 404]
        assert not is_halted(home)
        async with stranger.get("/") as page:
            policy = page.headers["Content-Security-Policy"]
        assert ("default-src 'none'" in policy, "frame-ancestors 'none'" in policy, "unsafe" in policy) == (1, 1, 0)
        assert await status(rig.client, "/api/now") == 200
        new_token(home)
        assert await status(rig.client, "/api/now") == 401


async def test_a_link_is_traded_for_the_token_and_is_worthless_once_it_has_expired(home, monkeypatch):
    async def trade(link):
        reply = await rig.client.get("/api/token", headers={"Authorization": f"Bearer {link.partition('token=')[2]}"})
        return await reply.json() if reply.ok else reply.status

    async with Watched(home).running() as rig:
        assert rig.token not in rig.link
        assert await trade(rig.link) == rig.token
        assert await trade(rig.link.replace("token=", "token=1")) == 401  # made to last longer
        monkeypatch.setattr("bot.web.token.LINK_LASTS", 0)
        assert await trade(link(home, rig.address)) == 401
        new_token(home)
        assert await trade(rig.link) == 401


async def test_other_sites_and_foreign_names_are_refused_even_with_the_token(home):
    async with Watched(home, names=("Bot.example",)).running() as rig:
        port = urlsplit(rig.address).port
        for headers in (
            *({"Host": name} for name in ("other.example", f"localhost.other.example:{port}", "a@localhost", "[")),
            *({"Origin": origin} for origin in ("https://other.example", "null", f"http://127.0.0.1:{port + 1}")),
            *({"Sec-Fetch-Site": site} for site in ("cross-site", "same-site")),
            {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"},
        ):
            assert await status(rig.client, "/api/halt", "POST", headers=headers) == 403, headers
            assert await status(rig.client, "/api/now", headers=headers) == 403, headers
        assert (await status(rig.client, "/api/halt"), is_halted(home)) == (405, False)
        for headers in (
            {"Host": "localhost:9000", "Origin": "http://localhost:9000"},  # through a tunnel
            {"Host": "bot.example", "Origin": "https://bot.example"},
            {"Origin": "https://bot.example", "Sec-Fetch-Site": "same-origin"},  # a proxy that rewrites the host
        ):
            assert await status(rig.client, "/api/halt", "POST", headers=headers) == 200, headers
        followed = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
        assert await status(rig.client, "/", headers=followed) == 200


async def test_a_command_that_is_malformed_or_too_large_changes_nothing(home):
    async with Watched(home).running() as rig:
        for body in (b"{", b"\xff", b'{"minutes": 0}', b'{"minutes": 999999}', b'{"minutes": "x"}', b'{"hours": 1}'):
            assert await status(rig.client, "/api/pause", "POST", data=body) == 400, body
        assert await status(rig.client, "/api/pause", "POST", data=b" " * 5000) == 413
        assert not is_halted(home)


async def test_the_token_is_its_owners_alone_lasts_and_reaches_no_other_file_or_log(home, caplog):
    rig = Watched(home)
    with capture_logs() as logs:
        async with rig.running():
            first = rig.token
            await rig.send(fixture(), rig.prices())
            await status(rig.client, "/api/pause", "POST")
            await rig.send()
            reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(rig.address).port)
            writer.write(f"GET / HTTP/1.1\r\nAuthorization : Bearer {first}\r\n\r\n".encode())
            assert b" 400 " in await reader.readline()
            writer.close()
            held = [path.name for path in home.rglob("*") if path.is_file() and first.encode() in path.read_bytes()]
    assert (held, first in f"{logs} {caplog.text}") == ([TOKEN_FILE], False)
    assert stat.S_IMODE((home / TOKEN_FILE).stat().st_mode) == 0o600
    async with rig.running():
        assert rig.token == first


async def test_a_port_that_is_taken_gives_way_to_another(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        async with Watched(home, port=(port := taken.getsockname()[1])).running() as rig:
            await rig.send(fixture(), rig.prices())
            assert (urlsplit(rig.address).port != port, rig.bet().reserved) == (True, 10_00)
            assert await status(rig.client, "/healthz") == 200


async def test_browsers_that_never_read_and_a_ledger_that_is_never_read_hold_up_no_bet_and_no_stop(home, monkeypatch):
    started, start = asyncio.Event(), asyncio.create_subprocess_exec

    async def frozen(*line, **options):
        process = await start(*line, **options)
        os.kill(process.pid, signal.SIGSTOP)
        started.set()
        return process

    monkeypatch.setattr(asyncio, "create_subprocess_exec", frozen)
    async with Watched(home).running() as rig:
        writers = []
        for path, times in (("/style.css", 2000), ("/api/now", 500), ("/api/ledger", 1)):
            _, writer = await asyncio.open_connection("127.0.0.1", urlsplit(rig.address).port, limit=1024)
            request = f"GET {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {rig.token}\r\n\r\n"
            writer.write(request.encode() * times)
            writers.append(writer)
        await started.wait()
        await rig.send(fixture(), rig.prices())
        await rig.wait(6)
        assert (await status(rig.client, "/api/halt", "POST"), is_halted(home)) == (200, True)
    for writer in writers:
        writer.transport.abort()
    assert [bet.stake for bet in rig.record.bets] == [10_00]


async def test_metrics_and_the_health_check_follow_the_bot(home, monkeypatch):
    async with Watched(home).running() as rig:
        rig.health["odds"] = Health(State.DOWN)
        await rig.send(*map(fixture, "mno"), rig.prices("m"), rig.prices("n"), rig.prices("o", 1.9))
        await rig.wait(6)
        await rig.send(result("a"))
        async with rig.client.get("/metrics") as reply:
            samples = [own for family in text_string_to_metric_families(await reply.text()) for own in family.samples]
        found = {" ".join([own.name.removeprefix("fairline_"), *own.labels.values()]): own.value for own in samples}
        expected = {"bankroll": 1011, "profit": 11, "open_liability": 10, "open_bets": 1, "open_markets": 2}
        expected |= {"entries_total intent": 2, "refusals_total edge too small": 1}
        assert found.items() >= (expected | {"feed_up odds": 0, "state degraded": 1, "state betting": 0}).items()
        await status(rig.client, "/api/halt", "POST")
        assert await status(rig.client, "/healthz") == 200  # a restart would cure nothing
        monkeypatch.setattr(health, "SILENT_AFTER", timedelta(0))
        assert await status(rig.client, "/healthz") == 503


async def test_a_match_shows_its_latest_edge_though_the_reason_is_the_same(home):
    async with Watched(home).running() as rig:
        await rig.send(fixture(), fixture("n", starts=11), rig.prices(price=1.96))
        await rig.wait(1)
        await rig.send(rig.prices(price=2.02))
        unpriced, priced = rig.server.matches()
    assert (unpriced.id, unpriced.edge, unpriced.reason) == ("n", None, "no price yet")
    assert (priced.pick, priced.price, priced.reason) == ("Abe Alpha", "2.02", "edge too small")
    assert (priced.market_p, priced.edge) == pytest.approx((0.5, 0.01))


async def test_team_ratings_are_by_league_and_strongest_first(leagues_home, home):
    found = await ratings(leagues_home, "soccer", None)
    strengths = [float(row[1]) for row in found.tables[0].rows]
    assert (sorted(found.sports), len(strengths) > 5) == (["hockey", "soccer"], True)
    assert strengths == sorted(strengths, reverse=True)
    assert (await ratings(home, "soccer", None)).sports == []
