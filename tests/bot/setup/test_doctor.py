import asyncio
import json
from datetime import UTC, datetime, timedelta

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.history import store
from bot.kill_switch import halt
from bot.ledger.ledger import ledger_path
from bot.setup.doctor import examine
from tests.builders import START, fixture, quotes, shelve, trade
from tests.entries import Shell, sql
from tests.fakes.betfair import SECRETS, FakeBetfair
from tests.servers import HOST, PASSWORD, free_port

PRICE_ONLY = '[betting]\nstrategy = "price-only"\n'


def configure(home, text):
    home.mkdir(exist_ok=True)
    (home / "fairline.toml").write_text(text, encoding="utf-8")
    return home


async def ills(home, **options):
    """By area, what was said and its fix."""
    findings = [own for own in await examine(home, **options) if own.level != "ok"]
    assert all(own.fix for own in findings)
    return [(own.area, own.level, f"{own.said} {own.fix}") for own in findings]


def has(found, area, level, words):
    return any(own[:2] == (area, level) and words in own[2] for own in found)


def test_it_exits_1_on_a_fault_and_0_on_a_warning_and_changes_nothing(home, tour, capsys, monkeypatch):
    shell = Shell(capsys, monkeypatch)
    said = json.loads(shell._run(["doctor", "--json"], 1).out)
    assert (said["faults"], [own["area"] for own in said["findings"] if own["fix"]]) == (1, ["history"])
    assert not home.exists()
    before = sorted(shelve(home, tour).rglob("*"))
    lines = shell.lines("doctor")
    assert "Run: fairline train --sport atp" in lines
    assert any(line.startswith("warning history atp has") and "days ago" in line for line in lines)
    assert (lines[-1], sorted(home.rglob("*"))) == ("No faults and 2 warnings.", before)


@pytest.mark.parametrize(
    ("text", "area", "level", "words"),
    [
        ("bankrol = 5", "config", "fault", "bankrol"),
        ('mode = "live"', "config", "fault", "[betfair]"),
        ('[betting]\nstrategy = "lost.py"', "config", "fault", "lost.py"),
        ('[betting]\nbooks = ["pinacle"]', "config", "warning", "Did you mean 'pinnacle'?"),
        ('[feeds.odds_api]\nurl = "http://127.0.0.1:1"', "keys", "fault", "Put ODDS_API_KEY=..."),
        ('sports = ["wta"]\n[feeds.odds_api]\nurl = "http://127.0.0.1:1"', "feeds", "warning", "[feeds.api_tennis]"),
        ('sports = ["wta"]', "history", "fault", "No wta history"),
        ("[feeds.folder]", "feeds", "warning", "No feed has odds"),
    ],
)
async def test_each_fault_in_a_config_comes_with_its_fix(home, text, area, level, words):
    assert has(await ills(configure(home, text), offline=True), area, level, words)


async def test_one_damaged_file_hides_no_other(home, tour):
    await trade(shelve(home, tour), fixture(), quotes())
    assert has(await ills(home, now=lambda: START - timedelta(days=1)), "clock", "fault", "behind the ledger")
    assert has(await ills(configure(home, 'currency = "EUR"')), "ledger", "fault", "in GBP, not a paper one in EUR")
    sql(ledger_path(home), "DELETE FROM entries WHERE id = 2")
    (home / "models").mkdir()
    (home / "models" / "atp.json").write_text("{")
    (home / "secrets.env").touch()
    (home / "secrets.env").chmod(0o644)
    halt(home)
    found = await ills(home)
    assert has(found, "ledger", "fault", "Entry 2 is missing")
    assert has(found, "models", "fault", "fairline train --sport atp")
    assert has(found, "keys", "warning", "chmod 600")
    assert has(found, "config", "warning", "fairline resume")
    (home / "history" / store.read_manifest(home).sports["atp"].tables["matches"]).write_text("rubble")
    assert has(await ills(home), "history", "fault", "damaged")
    (home / "history" / "manifest.json").write_text("rubble")
    assert [own[0] for own in await ills(home) if own[1] == "fault"] == ["history", "ledger"]


async def test_the_odds_api_is_checked_for_free_and_tells_the_time(home, monkeypatch):
    asked = []

    async def answer(request):
        asked.append((request.path.rstrip("/"), request.query.get("apiKey")))
        if request.query.get("apiKey") != "the-right-key":
            return web.json_response({"message": f"Bad key in {request.url}", "error_code": "INVALID_KEY"}, status=401)
        return web.json_response([], headers={"x-requests-remaining": "500", "x-requests-used": "0"})

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    async with TestServer(app, host=HOST) as server:
        configure(home, f'{PRICE_ONLY}[feeds.odds_api]\nurl = "http://{HOST}:{server.port}"')
        monkeypatch.setenv("ODDS_API_KEY", "the-right-key")
        assert (await ills(home, offline=True), asked) == ([], [])
        assert (await ills(home), asked) == ([], [("/v4/sports", "the-right-key"), ("", None)])
        monkeypatch.setenv("ODDS_API_KEY", "a-wrong-key")
        for way, hours in (("ahead of", 1), ("behind", -1)):
            found = await ills(home, now=lambda hours=hours: datetime.now(UTC) + timedelta(hours=hours))
            assert has(found, "clock", "fault", f"seconds {way} {HOST}")
    assert has(found, "feeds", "fault", "ODDS_API_KEY")
    assert "a-wrong-key" not in str(found)


async def test_a_slack_secret_that_is_no_webhook_is_a_fault(home, monkeypatch):
    assert has(await ills(configure(home, "[slack]")), "keys", "fault", "SLACK_WEBHOOK_URL")
    monkeypatch.setenv("SLACK_WEBHOOK_URL", "xoxb-a-token")
    assert has(found := await ills(home), "alerts", "fault", "SLACK_WEBHOOK_URL")
    assert "xoxb-a-token" not in str(found)


async def test_a_broker_and_a_database_are_checked(home, broker, postgres, monkeypatch):
    monkeypatch.setenv("DATABASE_PASSWORD", PASSWORD)
    text = 'database = "{}"\n' + PRICE_ONLY + '[mqtt]\nurl = "mqtt://127.0.0.1:{}"'
    configure(home, text.format(await postgres.new_database(), broker.port))
    await trade(home, fixture())
    said = {own.area: (own.level, own.said) for own in await examine(home)}
    assert {level for level, _ in said.values()} == {"ok"}
    assert said["clock"][1] == f"within 5 seconds of {HOST}"
    assert "1 entries" in said["ledger"][1]
    await asyncio.to_thread(broker.stop)
    configure(home, text.format(f"postgresql://fairline@{HOST}:{free_port()}/none", broker.port))
    assert [own[:2] for own in await ills(home)] == [("feeds", "fault"), ("clock", "warning"), ("ledger", "fault")]


async def test_an_account_that_is_unfit_for_real_money_is_a_fault(home, tmp_path, monkeypatch):
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)
    async with FakeBetfair(tmp_path) as betfair:

        async def faults(top):
            found = await ills(configure(home, f"{top}\n{PRICE_ONLY}{betfair.toml()}"))
            return " ".join(own[2] for own in found if own[1] == "fault")

        assert await faults('mode = "live"\nbankroll = 10') == ""
        assert "Lower the setting" in await faults('mode = "live"\nbankroll = 1e8')
        betfair.list_market("Ann Roe", "Bea Poe", datetime.now(UTC) + timedelta(hours=1))
        betfair.delayed = True
        assert "delayed" in await faults('mode = "live"\nbankroll = 10')
        assert await faults('mode = "paper"') == ""
        assert not betfair.orders
