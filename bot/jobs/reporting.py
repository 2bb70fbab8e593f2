"""The daily report, ready to send."""

from datetime import date
from pathlib import Path

from bot.config import Config
from bot.control.health import State, health_in
from bot.reports.report import load_report
from bot.reports.slack import blocks
from bot.reports.words import headline
from bot.slack.messages import Message, section, split


async def daily(home: Path, config: Config, first: date, last: date) -> tuple[str, list[Message]]:
    """Its headline, and its messages. A day without bets is reported too, so that silence always means trouble."""
    report = await load_report(home, config, first, last)
    health, news, parts = health_in(home, config.zone), headline(report), blocks(report)
    if health.alive and health.state is not State.BETTING:  # it was told once, and a halted day looks like a quiet one
        news, parts = f"{news} {health.summary}", [section(health.summary), *parts]
    return news, split(news, parts)
