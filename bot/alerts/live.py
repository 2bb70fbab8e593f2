"""The terminal's lines in a live run."""

from rich.console import Console
from rich.text import Text

from bot.alerts.terminal import TerminalAlerts
from bot.config import Config
from bot.core.wiring import Core
from models.events import Event


class LiveAlerts:
    """A line waits for its commit, so that the user never acts on a suggestion that the ledger lacks."""

    def __init__(self, console: Console, config: Config) -> None:
        self._console, self._config = console, config
        self._lines: list[Text] = []

    def follow(self, core: Core) -> None:
        TerminalAlerts(self, core, self._config)

    def print(self, line: Text, /) -> None:
        self._lines.append(line)

    def committed(self, event: Event) -> None:
        while self._lines:
            self._console.print(self._lines.pop(0))

    async def run(self) -> None:
        pass
