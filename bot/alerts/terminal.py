"""A line on the terminal for each alert. Repeats wait, and then make one line with a count."""

from datetime import datetime, timedelta

from rich.console import Console
from rich.text import Text

from bot.alerts.alert import Alert
from bot.alerts.settings import RANKS
from bot.cli.terminal import inert
from bot.config import Config

COLOURS = {
    "bet": "cyan",
    "won": "green",
    "lost": "red",
    "pick": "bold magenta",
    "fault": "bold red",
    "halt": "bold red",
}
COLOURS |= dict.fromkeys(("cash", "pause", "go", "day", "model"), "blue")


class Terminal:
    def __init__(self, console: Console, config: Config) -> None:
        self._console = console
        self._zone, self._least = config.zone, RANKS[config.alerts.level]
        self._repeat = timedelta(minutes=config.alerts.repeat_minutes)
        self._recent: dict[str, tuple[Alert, int]] = {}  # with how often each has come since, the oldest first

    def show(self, alert: Alert) -> None:
        if RANKS[alert.level] < self._least:
            return
        if alert.is_all_clear:  # the next outage is news
            self._recent = {news: seen for news, seen in self._recent.items() if not alert.clears(news)}
        elif alert.repeats:
            self.catch_up(alert.at)
            first, count = self._recent.get(alert.news, (alert, -1))
            self._recent[alert.news] = first, count + 1
            if count >= 0:
                return
        self._print(alert, alert.at)

    def catch_up(self, now: datetime, closing: bool = False) -> None:
        while self._recent:
            first, count = next(iter(self._recent.values()))
            if not closing and now < first.at + self._repeat:
                return
            del self._recent[first.news]
            if count:
                self._print(first, now, f"{count:,} more since {first.at.astimezone(self._zone):%H:%M}")

    def _print(self, alert: Alert, moment: datetime, *more: str) -> None:
        parts = (
            (f"{moment.astimezone(self._zone):%Y-%m-%d %H:%M}  ", "dim"),
            (f"{alert.label.upper():<5} ", COLOURS.get(alert.label, "yellow")),
            (f"{alert.amount:>8}  " * bool(alert.amount) + alert.news, ""),
            ("".join(f" | {detail}" for detail in (*alert.details, *more)), "dim"),
        )
        self._console.print(Text.assemble(*((inert(text), style) for text, style in parts)))
