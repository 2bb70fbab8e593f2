"""A whole run, on a real broker and a real PostgreSQL."""

import asyncio
from datetime import UTC, datetime, timedelta

from bot.config import load_config
from bot.ledger.statement import read_ledger
from bot.modes import roster
from bot.modes.live import LiveRun
from bot.modes.sources import connected
from tests.collectors import peer, until
from tests.servers import HOST, PASSWORD


async def test_a_collectors_quote_is_bet_on_and_its_result_is_acknowledged_once_settled(
    home, broker, postgres, monkeypatch
):
    monkeypatch.setenv("DATABASE_PASSWORD", PASSWORD)
    home.mkdir()
    (home / "fairline.toml").write_text(
        f'database = "{await postgres.new_database()}"\n[betting]\nstrategy = "price-only"\n'
        f'[paper]\nbet_delay_seconds = 0\nslippage = 0\n[mqtt]\nurl = "mqtt://{HOST}:{broker.port}"'
    )
    config, now = load_config(home), datetime.now(UTC)

    def match(home, away):
        return {"sport": "atp", "home": home, "away": away, "starts_at": (now + timedelta(hours=1)).isoformat()}

    def quote(a, b, age):
        books = {"Pinnacle": {a: 1.95, b: 1.95}, "Unibet": {b: 1.75, a: 2.1}}
        return {"match": match(a, b), "confirmed_at": (now - age).isoformat(), "books": books}

    async with peer(broker) as me, peer(broker, "paper/bets", "paper/settlements") as watcher:
        await me.send("quotes/old", quote("Cal Charlie", "Dan Delta", timedelta(hours=1)), retain=True)
        async with connected(home, config, ("atp",)) as sources:
            run = LiveRun(home, config, sources, [roster.mqtt])
            trading = asyncio.create_task(run.trade())
            try:
                await until(lambda: sources.health["mqtt"].heard_at or trading.done())
                await me.send("quotes", quote("Abe Alpha", "Ben Bravo", timedelta(0)))
                assert [(await watcher.reply())["stake"] for _ in range(2)] == [0, 11.36]

                result = {"id": "1", "match": match("Ben Bravo", "Abe Alpha"), "winner": "Abe Alpha"}
                await me.send("results", result | {"winner": "Nobody"})
                assert await me.reply() == {"id": "1", "status": "rejected", "reason": "the winner is neither side"}
                for _ in range(2):
                    await me.send("results", result)
                    assert (await me.reply())["status"] == "stored"
                    assert [bet.profit for bet in (await read_ledger(home, "GBP")).bets] == [12_50]
                assert (await watcher.reply())["profit"] == 12.5

                elsewhere = result | {"id": "2", "match": match("Leeds", "Derby") | {"sport": "soccer"}, "winner": ""}
                for _ in range(2):
                    await me.send("results", elsewhere | {"goals": {"Leeds": 1, "Derby": 0}})
                assert (await me.reply())["status"] == "held"

                await me.send("results", result | {"winner": "Ben Bravo"}, sender="rival")
                assert (await watcher.reply())["verdict"] == "disputed"
            finally:
                run.stop()
                record = await trading
    kinds = [type(entry.cause).__name__ for entry in record.entries]
    assert (kinds, record.bankroll.total) == (["Deposit", "Intent", "Fill", "Settlement", "Settlement"], 1000_00)
    assert record.refusals["stale price"] == 1
