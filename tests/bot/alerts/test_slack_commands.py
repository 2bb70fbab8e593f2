import asyncio

from bot import kill_switch
from bot.slack.listener import Listener
from bot.slack.messages import split
from tests.fakes.slack import OWNER
from tests.operating import QUICK, operating, with_slack
from tests.rig import until


async def test_the_bot_is_questioned_paused_halted_and_resumed_from_slack(home, slack):
    async with operating(home, with_slack(slack, users=(OWNER,))) as bot:
        await bot.win("m")
        bot.offer("n", a_name="<!here> Smith & Sons")
        await slack.hears("Smith")
        assert "The paper bankroll is 1,012.50 GBP" in await slack.ask("status")
        assert "<!here> Smith & Sons at 2.10" in await slack.ask("bets")
        assert "+12.50" in await slack.ask("p&amp;l")
        assert "unibet" in await slack.ask("why Smith &amp; Sons")
        assert "That is not a command" in await slack.ask("dance")
        assert f"paused by {OWNER} (Slack) until" in await slack.ask("pause 30m")
        assert f"halted by {OWNER} (Slack)" in await slack.ask("halt")
        await slack.hears("HALT: Betting is halted")
        bot.offer("o")
        await until(lambda: (market := bot.bot.core.markets.find("o", "match")) and market.refusal)
        assert not bot.bot.core.bankroll.on_match("o")
        await slack.ask("resume")
        await slack.hears("no longer paused or halted")
        await bot.win("p")
    assert not slack.refusals
    assert (home / "commands.jsonl").read_text().count(f"{OWNER} (Slack)") == 3


async def test_an_unlisted_user_learns_nothing_and_changes_nothing(home, slack):
    async with operating(home, with_slack(slack, users=(OWNER,))):
        for command in ("status", "halt"):
            assert (await slack.ask(command, "U0OTHER")).startswith("You may not command this bot")
        await slack.hears("A command from Slack user U0OTHER was refused")
    assert not kill_switch.is_halted(home)


async def test_with_no_users_no_socket_is_opened(home, slack):
    async with operating(home, with_slack(slack)):
        await slack.hears("START")
    assert slack.opened == 0


async def test_a_pick_is_answered_by_a_button_or_in_words_and_only_once(home, slack):
    async with operating(home, with_slack(slack, "manual", users=(OWNER,))) as bot:
        bot.offer("m")
        bot.offer("n", a_name="Cy Charlie")
        await slack.hears("fairline bets confirm 2")
        assert "PICK: 11.36 Abe Alpha at 2.10 with unibet, no lower than 2.04" in slack.text
        blocks = [block for message in slack.messages for block in message.get("blocks", [])]
        placed, not_placed = next(block["elements"] for block in blocks if block["type"] == "actions")
        assert "may not" in await slack.press(not_placed, "U0OTHER")
        assert "Confirmed #1 11.36 on Abe Alpha at 2.10" in await slack.press(placed)
        assert "not waiting to be confirmed" in await slack.press(not_placed)
        assert "Confirmed #2 8.00 on Cy Charlie at 2.05" in await slack.ask("confirm 2 8 at 2.05")
        await slack.hears("BET: 8.00 Cy Charlie at 2.05 with unibet")
        assert bot.bot.core.bankroll.liability == 19_36


async def test_a_command_is_acknowledged_before_it_is_done_and_a_repeat_is_not_done_again(home, slack):
    done, warnings, release = [], [], asyncio.Event()

    async def answer(request):
        done.append(request.text)
        if request.text == "slow":
            await release.wait()
        return split("line\n" * 6000 if request.text == "long" else f"{1 // len(request.text)}")

    settings = with_slack(slack, users=(OWNER,)).slack
    task = asyncio.create_task(Listener(home, settings, answer, warnings.append, QUICK.backoff, 30).run())
    slow = await slack.type("slow")
    assert await slack.ask("x") == "1"
    await slack.disconnect("refresh_requested")
    await slack.type("slow", trigger=slow)
    release.set()
    assert await slack.answer(slow) == "0"
    assert not warnings

    slack.open_errors = ["internal_error"] * 3
    await slack.disconnect()
    await until(lambda: len(warnings) == 2)
    await slack.sockets[-1].send_str("not JSON")
    await slack.send("events_api", {"event": {"type": "app_mention"}})
    assert "ZeroDivisionError" in await slack.ask("")
    long = await slack.type("long")
    await until(lambda: len(slack.replies.get(long, ())) == 5)
    assert (await slack.answer(long)).endswith("The command line shows it all.")
    task.cancel()
    await asyncio.wait([task])
    assert done == ["slow", "x", "", "long"]
    assert ["is down" in warnings[0], "again" in warnings[1]] == [True, True]
