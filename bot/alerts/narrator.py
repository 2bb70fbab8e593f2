"""Puts what happens in the core into words, and lets them out once it is in the ledger."""

from collections.abc import Callable
from datetime import datetime, timedelta

from msgspec.structs import replace

from bot.alerts.alert import Alert, tidy, warning
from bot.alerts.settings import Level
from bot.config import Config
from bot.control.health import stopped
from bot.core.wiring import Core
from bot.events import Entry, Fault, Halt, Pause, Tick
from bot.kill_switch import Stop
from bot.venues.manual import worst_odds
from models.events import Event
from strategies.bankroll import Bankroll
from strategies.bets import Bet
from strategies.controls.caps import has_lost_the_day
from strategies.controls.drawdown import Drawdown
from strategies.events import (
    POOL,
    Authority,
    Deposit,
    Fill,
    Intent,
    MoneyEvent,
    Settlement,
    Side,
    Transfer,
    Verdict,
    backing,
)
from strategies.money import pretty
from strategies.odds import show_odds

LABELS = {Verdict.CASHED: "out", Verdict.DISPUTED: "open"}
LONG_PAUSE = timedelta(minutes=5)  # the bot pauses for a moment at every start, which is no news


class Narrator:
    def __init__(self, config: Config, tell: Callable[[Alert], object]) -> None:
        self._config = config
        self._tell = tell
        self._bankroll = Bankroll()
        self._uncommitted: list[Alert] = []
        self._stop: Stop | None = None
        self._drawdown = Drawdown(self._bankroll, config.betting)
        self._settled_at: datetime | None = None  # since the last commit
        self._halts: set[str] = set()
        self._pause: Pause | None = None
        self._pause_told = False

    def follow(self, core: Core) -> None:
        self._bankroll, self._drawdown = core.bankroll, Drawdown(core.bankroll, self._config.betting)
        self._uncommitted.clear()
        core.bus.subscribe(Entry, lambda entry: self._on_money(entry.cause))
        core.bus.subscribe(Fault, lambda fault: self._uncommitted.append(warning(fault.known_at, fault.message)))
        core.bus.subscribe(Halt, self._on_halt)
        core.bus.subscribe(Pause, self._on_pause)
        core.bus.subscribe(Tick, self._on_tick)

    def committed(self) -> None:
        if self._settled_at:  # only now, since bets that settle together have no order
            self._look_for_halts(self._settled_at)
            self._settled_at = None
        alerts, self._uncommitted = self._uncommitted, []
        for alert in alerts:
            self._tell(alert)

    def missed(self, since: datetime) -> list[Alert]:
        """Of bets that the ledger took after `since`, as when a crash fell between a commit and its alert."""
        bets = self._bankroll.bets.values()
        events = (event for bet in bets for event in (bet.fill or bet.intent, bet.settlement) if event)
        late = sorted((event for event in events if event.known_at > since), key=lambda event: event.known_at)
        return list(filter(None, map(self._describe, late)))

    def _on_money(self, event: MoneyEvent) -> None:
        if isinstance(event, Settlement):
            self._settled_at = event.known_at
        if alert := self._describe(event):
            self._uncommitted.append(alert)

    def _describe(self, event: MoneyEvent) -> Alert | None:
        total = f"bankroll {pretty(self._bankroll.total)}"
        if isinstance(event, Deposit):
            news = f"drawdown is now measured from {total}" if event.new_peak else total
            return _line(event, "cash", pretty(event.amount, "+"), news)
        if isinstance(event, Transfer):
            route = " to ".join("the pool" if book == POOL else book for book in (event.source, event.target))
            return _line(event, "cash", pretty(event.amount), f"from {route}")
        bet = self._bankroll.bets[event.ref]
        if isinstance(event, Settlement):
            label, news = LABELS.get(event.verdict, event.verdict.value), f"{backing(bet.intent)}, {total}"
            return _line(event, label, pretty(bet.profit, "+"), news, _grounds(event))
        if isinstance(event, Fill):
            return replace(self._filled(event, bet), answers=event.ref) if event.matched or event.done else None
        return self._picked(event) if self._config.mode == "manual" else None

    def _filled(self, fill: Fill, bet: Bet) -> Alert:
        gone = " was not placed" if self._config.mode == "manual" else " was gone"
        intent, what = bet.intent, self._offer(bet.intent, fill.odds)
        if fill.revision > (self._config.mode == "manual"):  # the first word on a manual bet is its confirmation
            return _line(fill, "amend", pretty(fill.matched), what, intent.title)
        if not fill.matched:
            return _line(fill, "miss", "", what + (f": {fill.note}" if fill.note else gone), intent.title)
        part = "" if fill.matched == intent.stake else f"of {pretty(intent.stake)} asked" + " so far" * (not fill.done)
        return _line(fill, "bet", pretty(fill.matched), what, part, intent.title, intent.reason)

    def _picked(self, intent: Intent) -> Alert:
        number = list(self._bankroll.bets).index(intent.ref) + 1
        start = f"{intent.title}, {intent.starts_at.astimezone(self._config.zone):%a %d %b %H:%M}"
        worst = show_odds(worst_odds(intent, self._config.betting), self._config.odds_format)
        limit = f"no {'lower' if intent.side is Side.BACK else 'higher'} than {worst}"
        return Alert(
            at=intent.known_at,
            level="warning",
            label="pick",
            amount=pretty(intent.stake),
            news=tidy(f"{self._offer(intent, intent.odds)}, {limit}"),
            details=(tidy(start), tidy(intent.reason), f"fairline bets confirm {number}"),
            expires=intent.starts_at,
            pick=intent.ref,
        )

    def _offer(self, intent: Intent, odds: float) -> str:
        return f"{backing(intent)} at {show_odds(odds, self._config.odds_format)} with {intent.book}"

    def _look_for_halts(self, now: datetime) -> None:
        zone, halts = self._config.zone, []
        self._drawdown.catch_up()
        if (until := self._drawdown.halted_until) and now < until:
            end = f"{until.astimezone(zone):%Y-%m-%d %H:%M}"
            halts.append(f"The bankroll has fallen too far from its peak, so betting is halted until {end}")
        if has_lost_the_day(self._bankroll, self._config.betting, now):
            halts.append(
                f"The loss limit for {now.astimezone(zone).date()} is reached, so betting is halted for the day"
            )
        for news in halts:
            if news not in self._halts:
                self._halts.add(news)
                self._uncommitted.append(Alert(at=now, level="warning", label="halt", news=news, once=news))

    def _on_halt(self, halt: Halt) -> None:
        stop = Stop(halt.by, halt.until) if halt.on else None
        if stop != self._stop:  # each new core is told again
            self._stop = stop
            self._halt(halt, stopped(stop, self._config.zone) or "Betting is no longer paused or halted.")

    def _on_pause(self, pause: Pause) -> None:
        if pause.reason != (self._pause.reason if self._pause else ""):
            label, news = ("pause", tidy(pause.reason)) if pause.reason else ("go", "betting is on")
            told, self._pause_told = self._pause_told, self._pause_told and bool(pause.reason)
            level: Level = "urgent" if told else "info"
            self._uncommitted.append(Alert(at=pause.known_at, level=level, label=label, news=news, local=not told))
            self._pause = replace(self._pause or pause, reason=pause.reason) if pause.reason else None

    def _on_tick(self, tick: Tick) -> None:
        if self._pause and not self._pause_told and tick.known_at - self._pause.known_at >= LONG_PAUSE:
            self._pause_told = True
            self._halt(tick, f"Betting has been paused for {LONG_PAUSE.seconds // 60} minutes: {self._pause.reason}")

    def _halt(self, event: Event, news: str) -> None:
        self._uncommitted.append(Alert(at=event.known_at, level="urgent", label="halt", news=tidy(news)))


def _line(event: Event, label: str, amount: str, news: str, *details: str) -> Alert:
    asides = tuple(map(tidy, filter(None, details)))
    return Alert(at=event.known_at, level="info", label=label, amount=amount, news=tidy(news), details=asides)


def _grounds(settlement: Settlement) -> str:
    """Nothing for a first result, which is the usual case."""
    if settlement.by is Authority.USER:
        return "settled by you"
    if settlement.by is not Authority.RESULT or settlement.verdict is Verdict.DISPUTED:
        return settlement.note
    return "restated" if settlement.restated else "corrected result" * bool(settlement.revision)
