"""The Odds API's monthly credits, and how often they let it be asked."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from math import inf
from pathlib import Path

from msgspec import Struct

from bot.feeds.live.matches import DAY, HOUR
from bot.feeds.live.notebook import Notebook

# Up to this long before a league's next start, its odds are asked for once in so many polls.
CADENCE = ((HOUR, 1), (6 * HOUR, 5), (DAY, 30), (3 * DAY, 120), (8 * DAY, 360))
HEAD_START = 0.1  # of the month's credits, by which spending may run ahead of an even pace
_STEPS = 96  # in a day's plan


class Spent(Struct):
    credits: float


class Budget:
    """A call is charged before it is made, so that no crash loses count of it."""

    def __init__(self, home: Path, monthly: int) -> None:
        self._notebook, self._monthly = Notebook(home, Spent), monthly
        self.offered = inf  # what the service last said was left, which other users of the key also spend

    def spent(self, now: datetime) -> float:
        return self._notebook.read().get(f"{now:%Y-%m}", Spent(0)).credits

    def left(self, now: datetime) -> float:
        return max(min(self._monthly - self.spent(now), self.offered), 0)

    def allows(self, cost: float, now: datetime) -> bool:
        """The even pace keeps a run of restarts from spending the month in an hour."""
        first, end = _month(now)
        paced = self._monthly * ((now - first) / (end - first) + HEAD_START)
        return cost <= self.left(now) and self.spent(now) < paced

    def charge(self, cost: float, now: datetime) -> None:
        self._notebook.write({f"{now:%Y-%m}": Spent(self.spent(now) + cost)})

    def stretch(self, wanted: float, now: datetime) -> float:
        """By how much to slow down, if the next day's calls would cost `wanted`."""
        daily = self.left(now) / max((_month(now)[1] - now) / DAY, 1)
        return max(wanted / daily, 1) if daily else inf


def polls_apart(starts: Sequence[datetime], now: datetime) -> float:
    """`starts` are sorted."""
    if (place := bisect(starts, now)) == len(starts):
        return inf
    return next((polls for within, polls in CADENCE if starts[place] - now <= within), inf)


def calls_a_day(leagues: Iterable[Sequence[datetime]], poll_seconds: float, now: datetime) -> float:
    step = DAY / _STEPS
    rates = (1 / polls_apart(starts, now + number * step) for starts in leagues for number in range(_STEPS))
    return sum(rates) * step.total_seconds() / poll_seconds


def _month(now: datetime) -> tuple[datetime, datetime]:
    return datetime(now.year, now.month, 1, tzinfo=UTC), datetime(
        now.year + now.month // 12, now.month % 12 + 1, 1, tzinfo=UTC
    )
