"""One real `fairline run --live` against the fake services, from the first quote to the report."""

import asyncio
import json
import os
from datetime import UTC, datetime, timedelta

from bot.journal import journal_folder
from bot.ledger.statement import read_ledger
from bot.modes.replay import Replay
from strategies.events import Authority, Settlement
from strategies.money import to_minor
from tests.commands import FAIRLINE, fairline
from tests.fakes.betfair import SECRETS, FakeBetfair
from tests.fakes.services import KEYS, Services

CONFIG = """
mode = "live"
sports = ["atp", "soccer", "hockey"]

[betting]
strategy = "price-only"
staking = "flat"
flat_stake = 0.01
top_up = false
"""
PATIENCE = 120  # seconds, which only a failure takes


async def hear(bot, *words):
    """Until each has been in a line of its own."""
    left = list(words)
    async with asyncio.timeout(PATIENCE):
        while left:
            line = (await bot.stdout.readline()).decode()
            assert line, f"it ended without saying {left}"
            print(line, end="")
            if word := next((word for word in left if word in line), None):
                left.remove(word)


async def test_three_sports_go_from_quote_to_report_and_the_journal_replays_to_the_same_ledger(home, tmp_path):
    async with Services() as services, FakeBetfair(tmp_path / "betfair") as betfair:
        games = [
            services.add("atp", "Abe Alpha", "Ben Bravo", pinnacle=(1.95, 1.95)),
            services.add("soccer", "Ashby", "Corfe", pinnacle=(1.95, 3.9, 3.9)),
            services.add("hockey", "Boston Bruins", "Buffalo Sabres", pinnacle=(1.95, 1.95)),
        ]
        markets = []
        for game, kind, rest in zip(games, ("tennis", "soccer", "moneyline"), (1.8, 3.5, 1.8), strict=True):
            markets.append(market := betfair.list_market(game.home, game.away, game.starts_at, kind))
            betfair.offer(market, dict.fromkeys(market.runners, (rest, 4.5)) | {game.home: (2.2, 2.5)})
        home.mkdir()
        feeds = services.toml("odds_api", "api_tennis", "football_data", "nhl", poll_seconds=0.2)
        (home / "fairline.toml").write_text(CONFIG + betfair.toml() + feeds)
        pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
        bot = await asyncio.create_subprocess_exec(FAIRLINE, "run", "--live", env=os.environ | SECRETS | KEYS, **pipes)
        try:
            await hear(bot, *[" BET "] * 3)
            for game, market, score in zip(games, markets, (((6, 4), (6, 3)), (1, 1), (2, 2)), strict=True):
                game.starts_at = datetime.now(UTC) - timedelta(hours=3)
                betfair.redefine(market, in_play=True, starts_at=game.starts_at)
                game.finish(*score, extra=(1, 0) * (game.sport == "hockey"))
            await hear(bot, *(f"{game.home}, bankroll" for game in games))
            betfair.commission_rate = 0.02  # less than the 5% that the bot assumed
            for market, winner in zip(markets, ("Abe Alpha", "The Draw", "Boston Bruins"), strict=True):
                betfair.close(market, winner)
            await hear(bot, *["settled by betfair"] * 3)
            bot.terminate()
            said, _ = await asyncio.wait_for(bot.communicate(), PATIENCE)
        finally:
            if bot.returncode is None:
                bot.kill()
                await bot.wait()
    assert (bot.returncode, b"Traceback" in said) == (0, False)

    record = await read_ledger(home, "GBP", "live")
    bets = sorted((bet.intent.sport, bet.stake, bet.odds, bet.profit) for bet in record.bets)
    assert bets == [("atp", 10_00, 2.2, 11_76), ("hockey", 10_00, 2.2, 11_76), ("soccer", 10_00, 2.2, -10_00)]
    settled = [entry.cause for entry in record.entries if isinstance(entry.cause, Settlement)]
    for bet in record.bets:  # a second result feed may add detail in between, and must not disagree
        own = [word for word in settled if word.ref == bet.intent.ref]
        assert (own[0].by, own[-1].by) == (Authority.RESULT, Authority.VENUE)
        assert {word.verdict for word in own} == {bet.settlement.verdict}
    assert record.bankroll.cash == to_minor(betfair.balance) == 1013_52
    assert json.loads(fairline(home, "report", "--json").stdout)["closing_bankroll"] == 1013.52
    [journal] = journal_folder(home, "live").glob("*.journal")
    replayed = await Replay([journal]).play()
    assert (replayed.entries, replayed.refusals) == (record.entries, record.refusals)
    assert not any(secret.encode() in journal.read_bytes() for secret in (SECRETS | KEYS).values())


async def test_picks_fetches_once_takes_the_best_price_and_does_not_repeat_itself(home, monkeypatch):
    for name, key in KEYS.items():
        monkeypatch.setenv(name, key)
    async with Services() as services:
        services.add("atp", "Abe Alpha", "Ben Bravo", pinnacle=(1.95, 1.95), unibet=(2.1, 1.75), bet365=(2.15, 1.7))
        home.mkdir()
        (home / "fairline.toml").write_text('sports = ["atp"]' + services.toml("odds_api", poll_seconds=60))
        first, second = [(await asyncio.to_thread(fairline, home, "picks")).stdout for _ in range(2)]
    lines = [line.split() for line in first.splitlines()]
    assert lines[4][:6] == ["1", "Abe", "Alpha", "bet365", "2.15", "16.30"]
    assert lines[5][-1] == "2.04"
    assert ("no new pick" in second, "1 earlier pick" in second) == (True, True)
    assert list(home.glob("paper.ledger*")) == []
