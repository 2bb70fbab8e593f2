import asyncio
import socket
from datetime import UTC, datetime, timedelta
from io import StringIO

import pytest
from msgspec import structs
from rich.console import Console

from bot import kill_switch
from bot.alerts.alert import Alert
from bot.alerts.outbox import outbox_path, read_outbox
from bot.alerts.service import AlertService
from bot.control.heartbeat import Vitals
from bot.control.pulse import write_pulse
from bot.events import Fault, at
from bot.feeds.journal import JournalPlayback
from bot.jobs.reporting import daily
from bot.modes.paper import PaperRun
from bot.slack.messages import section, split
from models.errors import UserError
from tests.builders import fixture, quotes, result, write_journal
from tests.commands import fairline
from tests.fakes.slack import OWNER, shown
from tests.operating import QUICK, operating, with_slack
from tests.rig import until


def lines(slack, *labels):
    return [line for line in slack.text.splitlines() if line.split()[1].rstrip(":") in labels]


async def test_slack_hears_of_a_bet_its_settlement_and_the_kill_switch_with_names_as_text(home, slack):
    async with operating(home, with_slack(slack)) as bot:
        await bot.win(a_name="<!channel> [red] & *Co*")
        kill_switch.halt(home, "ann (CLI)")
        await slack.hears("HALT")
    bet, won = lines(slack, "BET", "WON")
    assert bet.startswith("[paper] BET: 11.36 <!channel> [red] & *Co* at 2.10 with unibet")
    assert won == "[paper] WON: +12.50 <!channel> [red] & *Co*, bankroll 1,012.50"
    assert lines(slack, "START", "HALT", "STOP")[1:] == [
        "[paper] HALT: Betting is halted by ann (CLI).",
        "[paper] STOP: Fairline has stopped, with 0 open bets",
    ]
    assert "<!channel> [red] & *Co* at 2.10" in bot.screen.getvalue()
    assert not slack.refusals
    assert not any(message["mrkdwn"] for message in slack.messages)


async def test_a_log_that_cannot_be_written_keeps_no_alert_from_slack(home, slack):
    def full(_text):
        raise OSError(28, "No space left on device")

    async with operating(home, with_slack(slack)) as bot:
        bot.screen.write = full
        bot.offer()
        await slack.hears("BET")
        bot.say(result())
        bot.bot.core.bus.publish(Fault(**at(datetime.now(UTC)), message="first"))
        bot.bot.core.bus.publish(Fault(**at(datetime.now(UTC)), message="second"))
        await until(lambda: not bot.bot.core.bankroll.open)
    assert len(lines(slack, "FAULT", "WON")) == 3


async def test_the_daily_report_says_that_betting_is_still_halted(home, slack):
    today = datetime.now(UTC).date()
    async with operating(home, config := with_slack(slack)) as bot:
        write_pulse(home, Vitals(bot.bot).pulse())
        assert (await daily(home, config, today, today))[0].endswith("there are no bets yet.")
        kill_switch.halt(home, "ann")
        news, messages = await daily(home, config, today, today)
    assert news.endswith("Betting is halted by ann.")
    assert shown(messages).startswith("Betting is halted by ann.")


async def test_betting_and_settlement_go_on_while_slack_hangs(home, slack):
    slack.script = ["hang"]
    async with operating(home, with_slack(slack), QUICK._replace(timeout=3600, last_call=0.01)) as bot:
        await until(lambda: slack.calls)
        await bot.win("m")
        await bot.win("n")
        assert len(slack.calls) == 1
    async with operating(home, with_slack(slack)):
        await slack.hears("START")
    assert len(lines(slack, "BET")) == len(lines(slack, "WON")) == 2


async def test_after_a_hang_a_429_and_500s_every_alert_arrives_and_no_secret_is_written(home, slack, capsys):
    slack.script = ["hang", (429, "rate_limited", {"Retry-After": "0.3"}), (500, "rollup_error"), (503, slack.webhook)]
    async with operating(home, with_slack(slack, users=(OWNER,)), QUICK._replace(timeout=0.5)) as bot:
        await bot.win()
        await slack.hears("WON")
        await bot.sees("The link to Slack is working again")
    assert "BET" in slack.text
    assert not slack.refusals  # which is what comes of not waiting as asked
    assert bot.screen.getvalue().count("so alerts are waiting") == 1
    written = [path.read_bytes() for path in home.rglob("*") if path.is_file()]
    assert not any(
        b"s3cret" in data for data in [*written, (bot.screen.getvalue() + str(capsys.readouterr())).encode()]
    )


async def test_a_thousand_equal_errors_make_one_message_with_a_count(home, slack):
    async with operating(home, with_slack(slack, gather_seconds=3600)) as bot:
        bot.fail(f"The feed at {slack.webhook} is down", 1000)
        await bot.win()
    (fault,) = lines(slack, "FAULT")
    assert fault.startswith("[paper] FAULT: The feed at [secret] is down (1,000 times since")
    first, rest = [line for line in bot.screen.getvalue().splitlines() if "FAULT" in line]
    assert first.endswith("is down")
    assert "999 more since" in rest


async def test_a_burst_is_merged_within_slacks_rate_and_sizes(home, slack):
    async with operating(home, with_slack(slack)) as bot:
        for number in range(50):
            bot.fail(f"Name {number} is held " + "&<" * 10 * (number % 25))
        await slack.hears("Name 49 ")
    assert [int(line.split()[3]) for line in lines(slack, "FAULT")] == list(range(50))
    assert not slack.refusals


async def test_a_long_report_is_split_with_its_totals_intact_and_refused_blocks_leave_the_totals(home, slack):
    rows = [f"Bet {number} on <b> & co" for number in range(600)]
    messages = split(
        "Profit +12.34", [section("Profit +12.34"), *map(section, rows[:80]), section("\n".join(rows[80:]))]
    )
    async with operating(home, with_slack(slack, level="urgent")) as bot:
        for message in messages:
            bot.service.tell(Alert(at=datetime.now(UTC), level="info", label="day", news="", message=message))
        await slack.hears(rows[-1])
        assert (slack.text.splitlines(), slack.refusals) == (["Profit +12.34", *rows], [])
        slack.script = [(400, "invalid_blocks")]
        bot.service.tell(Alert(at=datetime.now(UTC), level="info", label="day", news="", message=messages[0]))
        await slack.hears(f"Profit +12.34 (1 of {len(messages)})")
        await bot.sees("A message was refused. Slack answered 400 invalid_blocks.")


async def test_a_revoked_webhook_is_named_on_the_terminal_and_alerts_wait_for_a_new_one(home, slack, monkeypatch):
    monkeypatch.setenv("SLACK_WEBHOOK_URL", f"{slack.base}/services/T0001/B0001/revokedLongAgo")
    async with operating(home, with_slack(slack)) as bot:
        await bot.win()
        await bot.sees("Slack answered 404. Make a new incoming webhook")
        monkeypatch.setenv("SLACK_WEBHOOK_URL", slack.webhook)
        await slack.hears("WON")


async def test_a_bet_that_a_crash_kept_from_the_outbox_is_told_at_the_next_start_once(home, slack):
    async with operating(home, with_slack(slack)):
        await slack.hears("START")
    async with operating(home, structs.replace(with_slack(slack), slack=None)) as bot:
        await bot.win()
    for _ in range(2):
        async with operating(home, with_slack(slack)):
            pass
    assert len(lines(slack, "BET", "WON")) == 2
    assert read_outbox(outbox_path(home, "paper")).letters == []


async def test_history_is_told_to_the_terminal_alone(home, slack, tmp_path):
    journal, screen = write_journal(tmp_path / "journal", fixture(), quotes(), result()), StringIO()
    services = [lambda bot: AlertService(bot, Console(file=screen))]
    await PaperRun(home, with_slack(slack, users=(OWNER,)), JournalPlayback(journal), 1e12, id, services).trade()
    assert "WON" in screen.getvalue()
    assert (slack.calls, slack.opened, list(home.glob("alerts/*")), list(home.glob("jobs/*"))) == ([], 0, [], [])


async def test_in_quiet_hours_only_the_urgent_is_sent(home, slack):
    now = datetime.now(UTC) + timedelta(hours=9)
    hours = f"{now - timedelta(hours=1):%H:%M}-{now + timedelta(hours=1):%H:%M}"
    async with operating(home, with_slack(slack, timezone="Asia/Tokyo", quiet_hours=hours)) as bot:
        await bot.win()
        kill_switch.halt(home)
        await slack.hears("HALT")
    assert not lines(slack, "BET", "WON")
    async with operating(home, with_slack(slack)):
        await slack.hears("WON")


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("", "SLACK_WEBHOOK_URL is not set"),
        ("T0001/B0001/s3cret", "whole https:// URL"),
        ("http://slack.invalid/services/s3cret", "whole https:// URL"),
        ("https://slack.invalid:port/s3cret", "whole https:// URL"),
        ("https://slack.invalid/triggers/s3cret", "Workflow Builder"),
    ],
)
async def test_a_run_does_not_start_with_a_webhook_that_cannot_work(home, slack, monkeypatch, url, complaint):
    monkeypatch.setenv("SLACK_WEBHOOK_URL", url)
    with pytest.raises(UserError, match=complaint) as error:
        async with operating(home, with_slack(slack)):
            pass
    assert "s3cret" not in str(error.value)


async def test_alerts_test_tries_both_ways_and_says_what_to_mend(home, slack, monkeypatch):
    home.mkdir()
    (home / "fairline.toml").write_text(f'[slack]\nusers = ["{OWNER}"]\napi_url = "{slack.api_url}"')
    done = await asyncio.to_thread(fairline, home, "alerts", "test")
    assert "Socket Mode connects, for 1 user" in done.stdout
    assert "TEST" in slack.text
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        monkeypatch.setenv("SLACK_WEBHOOK_URL", f"http://127.0.0.1:{unheard.getsockname()[1]}/services/s3cretPath")
        monkeypatch.setenv("SLACK_APP_TOKEN", "xapp-s3cret-revoked")
        done = await asyncio.to_thread(fairline, home, "alerts", "test", ok=False)
    assert "Slack cannot be reached" in done.stdout
    assert "invalid_auth" in done.stdout
    assert "s3cret" not in done.stdout + done.stderr
