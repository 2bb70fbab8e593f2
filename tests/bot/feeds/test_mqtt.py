"""Against a real Mosquitto."""

import asyncio
import json
import math
import signal
import sys
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
import pytest

from bot.config import Config
from bot.failures import Backoff
from bot.feeds.live.adapter import FeedError, Line, State
from bot.feeds.live.supervisor import supervise
from bot.feeds.mqtt import broker as brokers
from bot.feeds.mqtt import feed as feeds
from bot.feeds.mqtt import messages
from bot.feeds.mqtt.feed import MqttFeed
from bot.feeds.mqtt.publisher import Publisher
from bot.feeds.mqtt.settings import Mqtt
from models.errors import UserError
from strategies.quotes import Depth
from tests.builders import Desk, fill, fixture, forecast, intent, result
from tests.collectors import peer, until
from tests.servers import HOST, PASSWORD

DOCS = Path(__file__).parents[3] / "docs"
NOW = datetime(2026, 7, 1, 12, tzinfo=UTC)
QUICK = Backoff(0.01, 0.05)
MATCH = {"sport": "atp", "home": "Zoë Alpha", "away": "Ben Bravo", "starts_at": "2026-07-01T15:00:00+01:00"}
QUOTE = {"match": MATCH, "confirmed_at": NOW.isoformat(), "books": {"unibet": {"Ben Bravo": 1.8, "Zoë Alpha": 2.1}}}
RESULT = {"id": "r1", "match": MATCH, "winner": "Ben Bravo", "periods": 2}


def settings(broker, scheme="mqtt", **changes):
    return Mqtt(url=f"{scheme}://{HOST}:{broker.port}", **changes)


@asynccontextmanager
async def running(work):
    task = asyncio.create_task(work)
    try:
        yield task
    finally:
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task


class Bot:
    """The far end of the adapter's line."""

    def __init__(self):
        self.reports, self.receipts, self.alerts, self.free = [], [], [], asyncio.Event()
        self.line = Line(["atp"], self._deliver, now=lambda: NOW, alert=self.alerts.append)
        self.health = self.line.health
        self.free.set()

    async def _deliver(self, reports, receipt):
        self.reports += reports
        self.receipts += [receipt] * bool(receipt)
        await self.free.wait()


@asynccontextmanager
async def listening(broker, home, **changes):
    bot = Bot()
    async with running(supervise(MqttFeed(settings(broker, **changes), home), bot.line, QUICK)):
        await until(lambda: bot.health.state is State.UP)
        yield bot


def test_the_published_schema_is_current():
    assert (DOCS / "mqtt" / "schema.json").read_text(encoding="utf-8") == messages.schema(), "Run `make schema`."


async def test_quotes_are_passed_on_by_name_and_a_missing_price_is_not_defaulted(broker, home):
    exchange = {"lays": {"Ben Bravo": 1.9}, "back_sizes": {"Ben Bravo": 16.9}}
    async with listening(broker, home) as bot, peer(broker) as me:
        await me.send("quotes", b"\xef\xbb\xbf" + json.dumps(QUOTE).encode())
        second = QUOTE | {"books": {"Unibet": {"Ben Bravo": None}}, "confirmed_at": "2026-07-01T12:00:03Z"}
        await me.send("quotes/any/ending", [QUOTE | {"exchanges": {"unibet": exchange}, "in_play": True}, second])
        await until(lambda: len(bot.reports) == 3)
    first, deep, holed = bot.reports
    assert (first.books, first.listing.starts_at, first.in_play) == (QUOTE["books"], NOW + timedelta(hours=2), False)
    assert (deep.depth, deep.in_play) == ({"unibet": Depth({"Ben Bravo": 1.9}, {"Ben Bravo": 16_90})}, True)
    assert math.isnan(holed.books["unibet"]["Ben Bravo"])
    assert holed.confirmed_at == NOW


async def test_a_retained_quote_stays_old_and_a_retained_result_does_not_come_back(broker, home):
    async with peer(broker) as me:
        await me.send("results", RESULT, retain=True)
        await me.send("quotes/1", QUOTE | {"confirmed_at": "2026-07-01T09:00:00Z"}, retain=True)
        await me.send("quotes/2", QUOTE | {"confirmed_at": "2026-06-01T09:00:00Z"}, retain=True)
        async with listening(broker, home) as bot:
            await until(lambda: bot.reports and bot.health.rejected)
            await me.send("quotes/2", b"", retain=True)
            await until(bot.line.caught_up.is_set)
    assert [report.confirmed_at for report in bot.reports] == [NOW - timedelta(hours=3)]
    assert bot.health.rejected == {"too old": 1}


async def test_bad_messages_are_counted_and_answered(broker, home, monkeypatch):
    monkeypatch.setattr(feeds, "COMPLAINTS_A_SECOND", 100)
    bad = [
        ("quotes", b"{", "", "malformed"),
        ("quotes", b'{"id": "\xff"}', "", "malformed"),
        ("quotes", b'{"x":' + b"[" * 30_000, "", "malformed"),
        ("quotes", QUOTE | {"id": "q", "inplay": True}, "q", "unknown field `inplay`"),
        ("quotes", QUOTE | {"confirmed_at": "2026-07-01T12:00:00"}, "", "timezone"),
        ("quotes", QUOTE | {"confirmed_at": "2026-07-01T13:00:00Z"}, "", "Check the sender's clock"),
        ("quotes", {"match": MATCH}, "", "missing required field `confirmed_at`"),
        ("results", RESULT | {"match": MATCH | {"sport": "darts"}}, "r1", "$.match.sport"),
        ("results", RESULT | {"winner": "Ben\x1b[2J"}, "r1", "$.winner"),
        ("results", RESULT | {"ended_at": "9999-12-31T23:59:59-10:00"}, "r1", "future"),
        ("results", RESULT | {"winner": "x" * messages.LARGEST}, "r1", "too large"),
    ]
    async with listening(broker, home) as bot, peer(broker) as me:
        await me.send("quotes", b" " * 10 * messages.LARGEST)  # the broker keeps it back
        await me.send("quotes", QUOTE, sender="a b")
        for kind, message, label, reason in bad:
            await me.send(kind, message)
            reply = await me.reply()
            assert (reply["id"], reply["status"]) == (label, "rejected")
            assert reason in reply["reason"]
    assert (bot.reports, bot.health.failures) == ([], 0)
    assert bot.health.rejected == {"malformed": 8, "from the future": 2, "too large": 1, "bad sender name": 1}


async def test_a_flood_of_quotes_crowds_out_no_result_suspension_or_other_sender(broker, home, monkeypatch):
    monkeypatch.setattr(feeds, "_second", lambda: 1)
    async with listening(broker, home, messages_a_second=3) as bot, peer(broker) as me:
        for _ in range(20):
            await me.send("quotes", QUOTE)
        await me.send("quotes", QUOTE | {"suspended": ["unibet"]})
        await me.send("quotes", QUOTE, sender="other")
        await me.send("results", RESULT)
        await until(lambda: bot.receipts)
        assert (len(bot.reports), bot.health.rejected) == (6, {"too many messages": 17})
        bot.receipts[0]()
        assert [(await me.reply())["status"] for _ in range(11)] == ["busy"] * 10 + ["stored"]
        monkeypatch.setattr(feeds, "_second", lambda: 2)
        await me.send("quotes", QUOTE)
        await until(lambda: len(bot.reports) == 7)


async def test_a_bot_that_is_behind_keeps_the_newest(broker, home, monkeypatch):
    monkeypatch.setattr(brokers, "BACKLOG", 2)
    async with listening(broker, home) as bot, peer(broker) as me:
        bot.free.clear()
        for number in range(6):
            await me.send("quotes", QUOTE | {"market": str(number)})
            await until(lambda: bot.reports)
        await until(lambda: bot.health.rejected == {"the bot is behind": 3})
        bot.free.set()
        await until(lambda: len(bot.reports) == 3)
    assert [report.market for report in bot.reports] == ["0", "4", "5"]


async def test_the_feed_outlives_its_broker(broker, home):
    async with listening(broker, home) as bot:
        broker.stop()
        await until(lambda: bot.alerts)
        broker.start()
        await until(lambda: bot.health.state is State.UP)
        async with peer(broker) as me:
            await me.send("quotes", QUOTE)
            await until(lambda: bot.reports)
    assert sum("is down" in alert for alert in bot.alerts) == 1


async def test_the_example_sender_repeats_a_result_until_it_is_committed(broker, home, tmp_path):
    (file := tmp_path / "messages.jsonl").write_text("\n".join(map(json.dumps, (QUOTE, RESULT))))
    options = file, "--host", HOST, "--port", str(broker.port), "--repeat", "0.2"
    async with listening(broker, home) as bot:
        sender = await asyncio.create_subprocess_exec(sys.executable, DOCS / "mqtt/sender.py", *options, stdout=-1)
        try:
            await until(lambda: len(bot.receipts) >= 2)
            assert sender.returncode is None
            await until(lambda: bot.receipts[-1]() or sender.returncode is not None)
        finally:
            if sender.returncode is None:
                sender.kill()
        said, _ = await sender.communicate()
    assert (sender.returncode, said.decode().splitlines()[-1]) == (0, "{'id': 'r1', 'status': 'stored', 'reason': ''}")
    assert (bot.reports[0].books, bot.reports[1].winner) == (QUOTE["books"], "Ben Bravo")


async def test_tls_and_the_password_are_checked(guarded_broker, home, monkeypatch):
    def check(**changes):
        return MqttFeed(settings(guarded_broker, "mqtts", username="fairline", **changes), home).check()

    monkeypatch.setenv("MQTT_PASSWORD", PASSWORD)
    assert "over TLS" in await check(ca_file=str(guarded_broker.certificate))
    with pytest.raises(FeedError, match="certificate verify failed"):
        await check()
    with pytest.raises(UserError, match=r"lost\.pem cannot be used"):
        await check(ca_file="lost.pem")
    monkeypatch.setenv("MQTT_PASSWORD", "a wrong password")
    with pytest.raises(UserError, match="refused the login"):
        await check(ca_file=str(guarded_broker.certificate))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"url": "mqtt://me:hunter2@localhost"}, "no login"),
        ({"url": "localhost:1883"}, "must look like"),
        ({"url": "mqtt://broker.invalid", "username": "me"}, "in clear"),
        ({"ca_file": "ca.pem"}, "mqtts://"),
        ({"prefix": "a/#"}, "prefix"),
        ({"password": "hunter2"}, "unknown field"),
    ],
)
def test_unsafe_settings_are_refused(table, message):
    with pytest.raises(msgspec.ValidationError, match=message) as refusal:
        msgspec.convert(table, Mqtt)
    assert "hunter2" not in str(refusal.value)


def following(broker, home, backlog=100, **changes):
    desk, publisher = Desk(fixture()), Publisher(Config(mqtt=settings(broker, **changes)), home, backlog, QUICK)
    publisher.follow(desk.core)
    return desk, publisher


async def test_only_what_is_committed_is_published(broker, home):
    desk, publisher = following(broker, home)
    async with peer(broker, "paper/#") as me:
        async with running(publisher.run()):
            assert await me.hear() == ("paper/status", {"online": True, "dropped": 0})
            desk.see(intent(10_00, 2.5), forecast(0.6, 0.4))
            topic, said = await me.hear()
            assert (topic, said["a"], said["probabilities"]) == ("paper/forecasts", "Abe Alpha", {"a": 0.6, "b": 0.4})
            await until(lambda: not publisher._in_hand)  # a stop before the broker's receipt would send it again
            desk.see(fill(6_00, 2.6), result())
            publisher.committed(result())
        (_, asked), (_, filled), (topic, settled), last = [await me.hear() for _ in range(4)]
    assert [(bet["asked_stake"], bet["stake"], bet["odds"], bet["done"]) for bet in (asked, filled)] == [
        (10, 0, None, False),
        (10, 6, 2.6, True),
    ]
    assert (topic, settled["ref"], settled["verdict"], settled["profit"]) == ("paper/settlements", "m/1", "won", 9.6)
    assert last == ("paper/status", {"online": False, "dropped": 0})


async def test_a_frozen_broker_holds_up_no_bet_and_gets_the_newest_afterwards(broker, home):
    desk, publisher = following(broker, home, backlog=2, timeout_seconds=0.3)
    async with peer(broker, "paper/bets") as me:
        broker.signal(signal.SIGSTOP)
        async with running(publisher.run()):
            for number in range(5):
                desk.see(intent(ref=f"m/{number}"), *(forecast(0.6, 0.4),) * 3)
                publisher.committed(fixture())
            await until(lambda: publisher._failures)
            assert (len(desk.bankroll.bets), publisher.dropped) == (5, 3 + 13)
            broker.signal(signal.SIGCONT)
            refs = []
            while "m/4" not in refs:
                refs.append((await me.reply())["ref"])
    assert set(refs) == {"m/3", "m/4"}
    await until(lambda: broker.log.count(" as fairline-") == broker.log.count("Client fairline-"))  # none is left open
