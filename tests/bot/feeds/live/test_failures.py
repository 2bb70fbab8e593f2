"""Services that fail, and keys that must not leak when they do."""

import asyncio
import gzip

import pytest
from aiohttp import web
from structlog.testing import capture_logs

from bot.failures import Backoff
from bot.feeds.live import http
from bot.feeds.live.adapter import FeedError, State
from bot.secrets import find_secret, read_secret, redacting
from models.errors import UserError
from tests.bot.feeds.live.running import SOCCER, Voice, running
from tests.fakes.services import HANG, KEYS

SERVICES = ("odds_api", "kalshi", "polymarket", "api_tennis", "football_data", "nhl")


async def test_every_feed_checks_out_for_nothing(home, fake):
    adapters = fake.feeds(*SERVICES).adapters(home)
    assert all([await adapter.check() for adapter in adapters])
    assert all(adapter.clock for adapter in adapters)
    assert (fake.used, [len(fake.calls[service]) for service in SERVICES]) == (0, [1] * 6)


@pytest.mark.parametrize(
    ("fault", "message", "wait"),
    [
        (HANG, "no reply within 0.05 seconds", 0),
        (500, "HTTP 500", 0),
        (429, "too many requests", 2),
        (web.Response(status=429, headers={"Retry-After": "30"}), "too many requests", 30),
        (401, "Check ODDS_API_KEY", 900),
        (web.Response(status=302, headers={"Location": "/nhl/schedule/2021-07-06"}), "HTTP 302", 0),
        (b"<html>Down for maintenance", "not JSON", 0),
        (b"[" * 5000, "not JSON", 0),
        (b'{"sports": 1}', "an unexpected reply", 0),
        (web.Response(body=gzip.compress(b" " * 2**21), headers={"Content-Encoding": "gzip"}), "limit of 1 MB", 0),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_a_failure_is_named_without_the_key(home, fake, monkeypatch, fault, message, wait):
    monkeypatch.setattr(http, "LARGEST_REPLY", 2**20)
    fake.faults["odds_api"].append(fault)
    with pytest.raises(FeedError, match=message) as caught:
        await fake.feeds("odds_api", timeout_seconds=0.05 if fault == HANG else 20).adapters(home)[0].check()
    assert ("k3y" in str(caught.value), caught.value.wait, fake.calls["nhl"]) == (False, wait, [])


async def test_failing_feeds_stop_no_other_and_leak_no_key(home, clock, fake, monkeypatch):
    monkeypatch.setenv("API_TENNIS_KEY", "mistyped-k3y")
    monkeypatch.delenv("FOOTBALL_DATA_KEY")
    fake.add("soccer", "Ashby", "Corfe", **SOCCER)
    fake.faults["odds_api"] += [500, 502, 500, 500]
    fake.faults["nhl"] += [HANG]
    with capture_logs() as logs:
        async with running(home, clock, fake.feeds("odds_api", "api_tennis", "football_data", "nhl")) as bot:
            await bot.until(lambda: bot.desk.orders and len(bot.desk.faults) == 4)
    assert sorted(fault.partition(":")[0] for fault in bot.desk.faults) == [
        "The api-tennis feed is down",
        "The football-data feed is down",
        "The odds-api feed is down",
        "The odds-api feed is working again",
    ]
    assert [own.state for own in bot.feeds.health.values()] == [State.UP, State.DOWN, State.DOWN, State.STARTING]
    assert "Wrong key [secret]" in repr(bot.events)
    assert "k3y" not in repr((logs, bot.events, bot.feeds.health)) + (home / "feeds.sqlite").read_text("latin-1")


async def test_an_adapter_that_falls_silent_or_crashes_is_run_again(home, clock):
    class Flaky(Voice):
        patience, runs = 0.02, 0

        async def run(self, line):
            self.runs += 1
            if self.runs % 2:
                raise KeyError(read_secret(home, "ODDS_API_KEY"))
            await asyncio.Event().wait()

    async with running(home, clock, sports=["soccer"], adapters=[flaky := Flaky("flaky")]) as bot:
        await bot.until(lambda: flaky.runs > 4)
    assert bot.desk.faults == ["The flaky feed is down: KeyError: '[secret]'"]


def test_pauses_double_up_to_the_longest():
    for failures, most in ((1, 1), (4, 8), (10**6, 300)):
        assert most / 2 <= Backoff().pause(failures) <= most


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "line",
    [
        "MY_KEY=a#b=1",
        'export MY_KEY = "a#b=1"  # "mine"',
        " MY_KEY=a#b=1\t# mine\r",
        "my_key=\u201ca#b=1\u201d\nMY_KEY=",
    ],
)
def test_a_secret_is_read_as_people_write_it(home, encoding, line):
    (home / "secrets.env").write_text(f"# MY_KEY=old\nOTHER=1\n{line}\n", encoding)
    assert read_secret(home, "MY_KEY") == "a#b=1"


def test_the_environment_comes_first_and_a_log_line_is_cleaned(home, monkeypatch):
    (home / "key").write_text("from-a-file\n")
    monkeypatch.setenv("MY_KEY_FILE", str(home / "key"))
    monkeypatch.setenv("ODDS_API_KEY_FILE", str(home / "key"))
    assert [find_secret(home, name) for name in ("MY_KEY", "ODDS_API_KEY", "NO_KEY")] == [
        "from-a-file",
        KEYS["ODDS_API_KEY"],
        None,
    ]
    line = redacting(None, "info", {"event": "GET /?apiKey=odds-k3y%2F%2B9", "why": OSError("from-a-file"), "n": 1})
    assert line == {"event": "GET /?apiKey=[secret]", "why": "[secret]", "n": 1}
    with pytest.raises(UserError, match="NO_KEY is not set"):
        read_secret(home, "NO_KEY")


async def test_a_damaged_notebook_is_named(home, clock):
    (home / "feeds.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(UserError, match=r"feeds\.sqlite is damaged"):
        async with running(home, clock):
            pass
