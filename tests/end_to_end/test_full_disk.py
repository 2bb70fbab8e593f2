"""A real `fairline run --live` whose files stop growing, as on a full disk, while the matches go on."""

import asyncio
import os
import resource
from datetime import UTC, datetime, timedelta

from bot.ledger.ledger import ledger_path
from bot.ledger.statement import read_ledger
from bot.ledger.upkeep import verify
from bot.modes.replay import Replay
from tests.commands import FAIRLINE
from tests.end_to_end.test_live import CONFIG, PATIENCE, hear
from tests.fakes.betfair import SECRETS, FakeBetfair
from tests.fakes.services import KEYS, Services
from tests.fakes.slack import FakeSlack


def leave_room(bot, size):
    resource.prlimit(bot.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


async def test_a_full_disk_pauses_the_bot_which_says_so_and_then_catches_up(home, tmp_path):
    async with Services() as services, FakeBetfair(tmp_path / "betfair") as betfair, FakeSlack.running() as slack:

        def offer(*names):
            game = services.add("atp", *names, pinnacle=(1.95, 1.95))
            betfair.offer(betfair.list_market(*names, game.starts_at), {game.home: (2.2, 2.5), game.away: (1.8, 4.5)})
            return game

        first = offer("Abe Alpha", "Ben Bravo")
        home.mkdir()
        feeds = betfair.toml(catalogue_seconds=0.2) + services.toml("odds_api", "api_tennis", poll_seconds=0.2)
        (home / "fairline.toml").write_text(f"{CONFIG}{feeds}\n[slack]\ngather_seconds = 0")
        variables = os.environ | SECRETS | KEYS | {"SLACK_WEBHOOK_URL": slack.webhook}
        with (home / "log").open("w") as log:
            bot = await asyncio.create_subprocess_exec(
                FAIRLINE, "run", "--live", env=variables, stdout=asyncio.subprocess.PIPE, stderr=log
            )
        try:
            await hear(bot, " BET ")
            leave_room(bot, 0)
            await slack.hears("Storage is down")
            first.starts_at = datetime.now(UTC) - timedelta(hours=3)
            first.finish((6, 4), (6, 3))
            offer("Cy Charlie", "Dan Delta")
            await asyncio.sleep(1)
            assert (len(betfair.orders), b"Storage" in (home / "alerts" / "live.json").read_bytes()) == (1, False)
            leave_room(bot, resource.RLIM_INFINITY)
            await hear(bot, "Storage is working again", "Abe Alpha, bankroll", " BET ")
            bot.terminate()
            await asyncio.wait_for(bot.communicate(), PATIENCE)
        finally:
            if bot.returncode is None:
                bot.kill()
                await bot.wait()
    assert (bot.returncode, "Traceback" in (home / "log").read_text()) == (0, False)
    assert [slack.text.count(news) for news in ("Storage is down", "Storage is working again", "WON")] == [1, 1, 1]
    record = await read_ledger(home, "GBP", "live")
    assert [bet.status for bet in record.bets] == ["won", "open"]
    assert (len(betfair.orders), (await verify(ledger_path(home, "live"))).problems) == (2, [])
    assert (await Replay(list(home.glob("journal-live/*.journal"))).play()).entries == record.entries
