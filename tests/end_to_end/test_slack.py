import asyncio
import os
import signal

from bot.kill_switch import halt
from tests.commands import FAIRLINE
from tests.fakes.services import KEYS, Services
from tests.fakes.slack import OWNER, TOKEN, FakeSlack
from tests.rig import PATIENCE


async def test_a_real_run_tells_slack_of_a_pick_and_a_dead_feed_obeys_it_and_says_goodbye(home):
    async with Services() as feeds, FakeSlack.running(gap=1.0) as slack:
        feeds.add("soccer", "Ashby <!channel>", "Corfe", pinnacle=(2.0, 3.5, 4.0), unibet=(2.2, 3.2, 3.4))
        home.mkdir()
        (home / "secrets.env").write_text(f"SLACK_WEBHOOK_URL={slack.webhook}\nSLACK_APP_TOKEN={TOKEN}\n")
        (home / "fairline.toml").write_text(
            'mode = "manual"\nsports = ["soccer"]\n[betting]\nstrategy = "price-only"\n[dashboard]\nenabled = false\n'
            f'[slack]\nusers = ["{OWNER}"]\napi_url = "{slack.api_url}"\ngather_seconds = 0\n'
            + feeds.toml("odds_api", "football_data", poll_seconds=0.2)
        )
        variables = {name: value for name, value in os.environ.items() if not name.startswith("SLACK_")}
        variables |= KEYS | {"FOOTBALL_DATA_KEY": ""}
        pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
        bot = await asyncio.create_subprocess_exec(FAIRLINE, "-v", "run", env=variables, **pipes)
        try:
            await slack.hears("Ashby <!channel> at 2.20 with unibet")
            await slack.hears("The football-data feed is down")
            assert "Confirmed #1" in await slack.ask("confirm 1")
            assert "No bot is running" not in await slack.ask("status")
        finally:
            bot.send_signal(signal.SIGTERM)
            said = (await bot.communicate())[0].decode()
    assert bot.returncode == 0
    assert "STOP: Fairline has stopped, with 1 open bet" in slack.text
    assert not slack.refusals
    assert "s3cret" not in said


async def test_a_bot_whose_pipe_is_closed_stops_in_good_order(home):
    async with Services() as feeds, FakeSlack.running() as slack:
        home.mkdir()
        (home / "fairline.toml").write_text(
            'sports = ["soccer"]\n[betting]\nstrategy = "price-only"\n[dashboard]\nenabled = false\n'
            f'[slack]\napi_url = "{slack.api_url}"\ngather_seconds = 0\n' + feeds.toml("odds_api", "football_data")
        )
        (reader, writer), variables = os.pipe(), os.environ | KEYS | {"SLACK_WEBHOOK_URL": slack.webhook}
        bot = await asyncio.create_subprocess_exec(FAIRLINE, "run", env=variables, stdout=writer)
        os.close(writer)
        try:
            await slack.hears("START")
            os.close(reader)
            halt(home, "ann")  # which it has a line to print about
            assert await asyncio.wait_for(bot.wait(), PATIENCE) == 0
        finally:
            if bot.returncode is None:
                bot.kill()
    assert "halted by ann" in slack.text
    assert "STOP" in slack.text
