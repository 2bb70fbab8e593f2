"""A line on the terminal for each bet, settlement, movement of cash and fault."""

from typing import Protocol

from rich.text import Text

from bot.cli.terminal import inert
from bot.config import Config
from bot.core.wiring import Core
from bot.events import Entry, Fault, Pause
from bot.venues.manual import worst_odds
from models.events import Event
from strategies.events import POOL, Authority, Deposit, Fill, Intent, Settlement, Side, Transfer, Verdict, backing
from strategies.money import pretty
from strategies.odds import show_odds

COLOURS = {Verdict.WON: "green", Verdict.LOST: "red"}
LABELS = {Verdict.CASHED: "out", Verdict.DISPUTED: "open"}


class Screen(Protocol):
    def print(self, line: Text, /) -> None: ...


class TerminalAlerts:
    def __init__(self, console: Screen, core: Core, config: Config | None = None) -> None:
        self._console = console
        self._config = config or Config()
        self._pause = core.trader.pause
        self._bankroll = core.bankroll
        core.bus.subscribe(Entry, self._on_entry)
        core.bus.subscribe(Pause, self._on_pause)
        core.bus.subscribe(Fault, lambda fault: self._say(fault, "fault", "bold red", fault.message))

    def _on_pause(self, pause: Pause) -> None:
        if pause.reason != self._pause:
            self._pause = pause.reason
            self._say(pause, "pause" if pause.reason else "go", "blue", pause.reason or "betting is on")

    def _suggest(self, entry: Entry, intent: Intent) -> None:
        seen, worst = (self._odds(odds) for odds in (intent.odds, worst_odds(intent, self._config.betting)))
        what = f"{pretty(intent.stake):>8}  {backing(intent)} at {seen} with {intent.book}"
        limit = f"no {'lower' if intent.side is Side.BACK else 'higher'} than {worst}"
        answer = f"fairline bets confirm {len(self._bankroll.bets)}"
        self._say(entry, "pick", "bold magenta", f"{what}, {limit}", intent.title, intent.reason, answer)

    def _odds(self, odds: float) -> str:
        return show_odds(odds, self._config.odds_format)

    def _on_entry(self, entry: Entry) -> None:
        cause = entry.cause
        if isinstance(cause, Intent) and self._config.mode == "manual":
            self._suggest(entry, cause)
        elif isinstance(cause, Fill):
            intent = self._bankroll.bets[cause.ref].intent
            what = f"{backing(intent)} at {self._odds(cause.odds)} with {intent.book}"
            if cause.revision:
                self._say(entry, "amend", "yellow", f"{pretty(cause.matched):>8}  {what}", intent.title)
            elif cause.matched:
                self._say(entry, "bet", "cyan", f"{pretty(cause.matched):>8}  {what}", intent.title, intent.reason)
            elif cause.done:
                why = f": {cause.note}" if cause.note else " was gone"
                self._say(entry, "miss", "yellow", f"{'':>8}  {what}{why}", intent.title)
        elif isinstance(cause, Settlement):
            bet, total = self._bankroll.bets[cause.ref], pretty(self._bankroll.total)
            news = f"{pretty(bet.profit, '+'):>8}  {backing(bet.intent)}, bankroll {total}"
            label, colour = LABELS.get(cause.verdict, cause.verdict), COLOURS.get(cause.verdict, "yellow")
            self._say(entry, label, colour, news, *filter(None, [_grounds(cause)]))
        elif isinstance(cause, Transfer):
            route = " to ".join("the pool" if book == POOL else book for book in (cause.source, cause.target))
            self._say(entry, "cash", "blue", f"{pretty(cause.amount):>8}  from {route}")
        elif isinstance(cause, Deposit):
            self._say(entry, "cash", "blue", f"{pretty(cause.amount, '+'):>8}  bankroll {pretty(self._bankroll.total)}")

    def _say(self, event: Event, label: str, colour: str, news: str, *details: str) -> None:
        when = f"{event.known_at:%Y-%m-%d %H:%M}  "
        aside = "".join(f" | {detail}" for detail in details)
        parts = (when, "dim"), (f"{label.upper():<5} ", colour), (news, ""), (aside, "dim")
        self._console.print(Text.assemble(*((inert(text), style) for text, style in parts)))


def _grounds(settlement: Settlement) -> str:
    """Nothing for a first result, which is the usual case."""
    if settlement.by is Authority.USER:
        return "settled by you"
    if settlement.by is not Authority.RESULT or settlement.verdict is Verdict.DISPUTED:
        return settlement.note
    return "restated" if settlement.restated else "corrected result" * bool(settlement.revision)
