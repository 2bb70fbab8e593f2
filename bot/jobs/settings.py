"""The config's `[jobs]`. An empty time or a 0 switches a job off."""

from datetime import time
from typing import Annotated

from msgspec import Meta, Struct

from bot.alerts.settings import time_of_day

Interval = Annotated[float, Meta(ge=0, le=10_000)]


class Jobs(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    report_at: str = "08:00"
    reconcile_hours: Interval = 6.0
    backup_hours: Interval = 24.0
    backups_kept: Annotated[int, Meta(ge=1)] = 14
    retrain_days: Interval = 7.0

    def __post_init__(self) -> None:
        _ = self.report_time

    @property
    def report_time(self) -> time | None:
        return time_of_day(self.report_at, 'report_at = "08:00"') if self.report_at.strip() else None
