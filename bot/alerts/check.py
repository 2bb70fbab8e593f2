"""Whether Slack is set up, for `alerts test` and `doctor`. Each check says so in a few words, or raises `UserError`."""

from pathlib import Path

from bot.alerts.outbox import outbox_path, read_outbox
from bot.config import Config
from bot.control.reply import counted
from bot.slack.listener import greet
from bot.slack.messages import split
from bot.slack.webhook import new_session, post_alert, webhook_url

TIMEOUT = 10.0  # seconds


async def check_webhook(home: Path, config: Config, send: bool = False) -> str:
    """Slack has no way to try a webhook but to post to it."""
    url, waiting = webhook_url(home), len(read_outbox(outbox_path(home, config.mode)).letters)
    if send:
        async with new_session(TIMEOUT) as session:
            await post_alert(session, url, split(f"[{config.mode}] TEST: Fairline's alerts reach this channel.")[0])
    found = "a test message was posted" if send else "the webhook is set, and `fairline alerts test` posts to it"
    return found + f"; {counted(waiting, 'alert')} in the outbox" * bool(waiting)


async def check_commands(home: Path, config: Config) -> str:
    if not (config.slack and config.slack.users):
        return "off, since no `users` are listed"
    async with new_session(TIMEOUT) as session:
        await greet(session, home, config.slack)
    return f"Socket Mode connects, for {counted(len(config.slack.users), 'user')}"
