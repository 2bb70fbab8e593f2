"""The daily report, ready to send."""

from datetime import date
from pathlib import Path

from bot.config import Config
from bot.reports.report import load_report
from bot.reports.slack import blocks
from bot.reports.words import headline
from bot.slack.messages import Message, split


async def daily(home: Path, config: Config, first: date, last: date) -> tuple[str, list[Message]]:
    """Its headline, and its messages. A day without bets is reported too, so that silence always means trouble."""
    report = await load_report(home, config, first, last)
    return headline(report), split(headline(report), blocks(report))
