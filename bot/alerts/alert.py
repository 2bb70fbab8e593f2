"""One thing that the user is told."""

from datetime import datetime

from msgspec import Struct

from bot.alerts.settings import Level
from bot.failures import IS_BACK, IS_DOWN
from bot.secrets import redact
from bot.slack.messages import Message

LONGEST = 600  # characters


class Alert(Struct, frozen=True, kw_only=True, omit_defaults=True):
    at: datetime
    level: Level
    label: str  # a short word, such as "bet" or "fault"
    news: str
    amount: str = ""
    details: tuple[str, ...] = ()
    repeats: bool = False  # others in the same words are counted with it
    once: str = ""  # a name for it, under which a second is ignored
    local: bool = False  # for the terminal alone
    expires: datetime | None = None
    pick: str = ""  # the reference of a manual bet that awaits an answer
    answers: str = ""  # the reference of a bet that now has one
    message: Message | None = None  # what Slack gets, if it is more than a line

    @property
    def words(self) -> str:
        return " | ".join((f"{self.amount} {self.news}".strip(), *self.details))

    @property
    def is_all_clear(self) -> bool:
        return self.repeats and self.news.endswith(IS_BACK)

    def clears(self, news: str) -> bool:
        """Whether it says that this outage is over."""
        return self.is_all_clear and news.startswith(self.news.removesuffix(IS_BACK) + IS_DOWN)


def warning(moment: datetime, news: str, label: str = "fault", local: bool = False) -> Alert:
    return Alert(at=moment, level="warning", label=label, news=tidy(news), repeats=True, local=local)


def tidy(text: str) -> str:
    """One line that can be stored and sent, with no secret in it."""
    line = " ".join(redact(text).encode(errors="replace").decode().split())
    return line if len(line) <= LONGEST else line[: LONGEST - 3] + "..."
