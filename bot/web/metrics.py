"""`/metrics`, from what the bot has in memory."""

from collections.abc import Callable, Iterator, Mapping

from prometheus_client import CollectorRegistry, Counter, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from bot.control.health import Health, State
from bot.core.wiring import Core
from bot.events import Entry, Fault
from bot.modes.services import Bot
from strategies.events import Refusal
from strategies.money import MINOR

MOST_REASONS = 50  # since a strategy may put figures in its own


class Metrics(Collector):
    def __init__(self, bot: Bot, health: Callable[[], Health]) -> None:
        self._bot, self._health = bot, health
        self.registry = registry = CollectorRegistry()
        self._entries = Counter("fairline_entries", "Ledger entries since the start.", ["kind"], registry=registry)
        self._refusals = Counter("fairline_refusals", "Refusals since the start.", ["reason"], registry=registry)
        self._faults = Counter("fairline_faults", "Faults since the start.", registry=registry)
        self._reasons: set[str] = set()
        ProcessCollector(registry=registry)
        registry.register(self)

    def follow(self, core: Core) -> None:
        core.bus.subscribe(Entry, lambda entry: self._entries.labels(type(entry.cause).__name__.lower()).inc())
        core.bus.subscribe(Refusal, self._on_refusal)
        core.bus.subscribe(Fault, lambda _: self._faults.inc())

    def collect(self) -> Iterator[Metric]:
        health, bankroll = self._health(), self._bot.core.bankroll
        pulse = health.pulse
        assert pulse
        figures = {
            "bankroll": ("Cash and open liability, in currency.", bankroll.total / MINOR),
            "profit": ("Since the ledger began, in currency.", (bankroll.total - bankroll.capital) / MINOR),
            "open_liability": ("What open bets can lose, in currency.", bankroll.liability / MINOR),
            "open_bets": ("Bets that are not settled.", len(bankroll.open)),
            "open_markets": ("Markets being followed.", pulse.markets),
            "alive_timestamp_seconds": ("When the engine last answered.", pulse.at.timestamp()),
        }
        for name, (meaning, value) in figures.items():
            yield GaugeMetricFamily(f"fairline_{name}", meaning, value)
        states = {state.value: state is health.state for state in State}
        heard = {feed.name: feed.heard_at.timestamp() for feed in pulse.feeds if feed.heard_at}
        yield _labelled("state", "1 for the state that the bot is in.", "state", states)
        yield _labelled("feed_up", "1 while a feed is up.", "feed", {f.name: f.state == "up" for f in pulse.feeds})
        yield _labelled("feed_heard_timestamp_seconds", "When a feed last answered.", "feed", heard)

    def _on_refusal(self, refusal: Refusal) -> None:
        if len(self._reasons) < MOST_REASONS:
            self._reasons.add(refusal.reason)
        self._refusals.labels(refusal.reason if refusal.reason in self._reasons else "other").inc()


def _labelled(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"fairline_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
