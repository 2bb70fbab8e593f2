"""A line on the terminal for each bet, settlement and fault."""

from rich.console import Console
from rich.text import Text

from bot.core.wiring import Core
from bot.events import Entry, Fault
from models.events import Event
from strategies.events import Fill, Settlement, Verdict
from strategies.money import pretty

COLOURS = {Verdict.WON: "green", Verdict.LOST: "red", Verdict.VOID: "yellow"}


class TerminalAlerts:
    def __init__(self, console: Console, core: Core) -> None:
        self._console = console
        self._bankroll = core.bankroll
        core.bus.subscribe(Entry, self._on_entry)
        core.bus.subscribe(Fault, lambda fault: self._say(fault, "fault", "bold red", fault.message))

    def _on_entry(self, entry: Entry) -> None:
        cause = entry.cause
        if isinstance(cause, Fill):
            intent = self._bankroll.bets[cause.ref].intent
            what = f"{intent.pick} at {cause.odds:.2f} with {intent.book}"
            if cause.matched:
                self._say(entry, "bet", "cyan", f"{pretty(cause.matched):>8}  {what}", intent.title, intent.reason)
            else:
                self._say(entry, "miss", "yellow", f"{'':>8}  {what} was gone", intent.title)
        elif isinstance(cause, Settlement):
            bet, total = self._bankroll.bets[cause.ref], pretty(self._bankroll.total)
            news = f"{pretty(bet.profit, '+'):>8}  {bet.intent.pick}, bankroll {total}"
            self._say(entry, cause.verdict, COLOURS[cause.verdict], news, *["corrected result"] * bool(cause.revision))

    def _say(self, event: Event, label: str, colour: str, news: str, *details: str) -> None:
        when = f"{event.known_at:%Y-%m-%d %H:%M}  "
        aside = "".join(f" | {detail}" for detail in details)
        self._console.print(Text.assemble((when, "dim"), (f"{label.upper():<5} ", colour), news, (aside, "dim")))
