"""What the dashboard knows of a running bot. Nothing here is worked out unless a browser asks."""

from collections import deque
from datetime import UTC, datetime

from msgspec import Struct

from bot.control.health import Health, health_of
from bot.control.heartbeat import Vitals
from bot.core.wiring import Core
from bot.events import Entry, Fault
from bot.kill_switch import stop_in_force
from bot.modes.services import Bot
from bot.secrets import redact
from bot.web.matches import Upcoming, upcoming
from bot.web.metrics import Metrics
from models.events import Event

MOST_NOTICES = 20


class Notice(Struct):
    at: datetime
    text: str
    kind: str  # fault or command


class Watch(Vitals):
    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self.metrics = Metrics(bot, self.health)
        self.faults: deque[Notice] = deque(maxlen=MOST_NOTICES)
        self.entries = 0  # committed since the start
        self._booked = 0

    def follow(self, core: Core) -> None:
        core.bus.subscribe(Entry, self._on_entry)
        core.bus.subscribe(Fault, self._on_fault)
        self.metrics.follow(core)

    def committed(self, event: Event) -> None:
        super().committed(event)
        self.entries = self._booked

    def health(self) -> Health:
        return health_of(self.pulse(), stop_in_force(self.bot.home), self.bot.config.zone)

    def matches(self) -> list[Upcoming]:
        now = self.bot.engine.reached
        return upcoming(self.bot.core, self.bot.config, now) if now else []

    def _on_entry(self, _: Entry) -> None:
        self._booked += 1

    def _on_fault(self, fault: Fault) -> None:
        self.faults.append(Notice(datetime.now(UTC), redact(fault.message), "fault"))
