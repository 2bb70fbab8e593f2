"""A line on the terminal for each bet, settlement, movement of cash and fault."""

from rich.console import Console
from rich.text import Text

from bot.cli.terminal import inert
from bot.core.wiring import Core
from bot.events import Entry, Fault
from models.events import Event
from strategies.events import POOL, Authority, Deposit, Fill, Settlement, Transfer, Verdict, backing
from strategies.money import pretty

COLOURS = {Verdict.WON: "green", Verdict.LOST: "red"}
LABELS = {Verdict.CASHED: "out", Verdict.DISPUTED: "open"}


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
            what = f"{backing(intent)} at {cause.odds:.2f} with {intent.book}"
            if cause.revision:
                self._say(entry, "amend", "yellow", f"{pretty(cause.matched):>8}  {what}", intent.title)
            elif cause.matched:
                self._say(entry, "bet", "cyan", f"{pretty(cause.matched):>8}  {what}", intent.title, intent.reason)
            else:
                self._say(entry, "miss", "yellow", f"{'':>8}  {what} was gone", intent.title)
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
