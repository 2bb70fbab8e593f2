"""The config's `[alerts]` and `[slack]`."""

import re
from datetime import time
from typing import Annotated, Literal

from msgspec import Meta, Struct

from bot.feeds.live.settings import Url

Level = Literal["info", "warning", "urgent"]
RANKS: dict[Level, int] = {"info": 0, "warning": 1, "urgent": 2}


def time_of_day(typed: str, setting: str) -> time:
    found = re.fullmatch(r"(\d{1,2})(?:[:.]([0-5]\d)(?::00)?)? ?([ap]m)?", typed.strip().lower(), re.ASCII)
    if not found or int(found[1]) > (12 if found[3] else 23 if int(found[2] or 0) else 24):
        raise ValueError(f"{typed.strip()!r} is not a time of day. Write {setting}")
    hour = int(found[1]) % 12 + 12 * (found[3] == "pm") if found[3] else int(found[1]) % 24
    return time(hour, int(found[2] or 0))


class Alerts(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    level: Level = "info"  # the least that the terminal shows
    repeat_minutes: Annotated[float, Meta(ge=0, le=1440)] = 60.0  # between two alerts in the same words


class Slack(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Its secrets are SLACK_WEBHOOK_URL for alerts, and SLACK_APP_TOKEN for commands."""

    level: Level = "info"
    quiet_hours: str = ""
    gather_seconds: Annotated[float, Meta(ge=0, le=3600)] = 5.0
    users: tuple[str, ...] = ()  # who may give commands
    api_url: Url = "https://slack.com/api"

    def __post_init__(self) -> None:
        self.is_quiet(time())
        for user in self.users:
            if not re.fullmatch(r"[UW][A-Z0-9]{2,20}", user):  # a name can be changed, and so taken by another
                raise ValueError(f"{user!r} is not a member ID, such as U012AB3CD. Copy it from the Slack profile")

    def is_quiet(self, local: time) -> bool:
        if not self.quiet_hours.strip():
            return False
        ends, setting = re.split(r"[-\u2013\u2014]| to ", self.quiet_hours), 'quiet_hours = "22:00-07:00"'
        if len(ends) != 2:
            raise ValueError(f"Quiet hours need a start and an end. Write {setting}")
        start, end = (time_of_day(typed, setting) for typed in ends)
        return start <= local < end if start <= end else not end <= local < start
