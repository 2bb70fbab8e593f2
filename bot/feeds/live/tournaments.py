"""From a feed's name for a tennis tournament to its surface and format, as it was last played."""

from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from msgspec import structs

from bot.history.names import plain
from models.rows import columns
from models.tennis.events import Billing, Level, Surface

if TYPE_CHECKING:
    import pandas as pd

SEASON_DAYS = 45  # an edition further than this from today's date is another event in the same town

# A feed's words, then the places under which files have the event.
_PLACES = """
french open: roland garros; aus open: australian open; italian open: rome; china open: beijing; japan open: tokyo
canadian open: canada, toronto, montreal; toronto: canada; montreal: canada; qatar open: doha; german open: berlin
queens: queens club; london: queens club; atp finals: tour finals; monaco: monte carlo
"""
_ALSO = dict(pair.split(": ") for line in _PLACES.strip().splitlines() for pair in line.split("; "))


class Edition(NamedTuple):
    place: str  # in plain words
    ended: datetime
    billing: Billing


class Calendar:
    def __init__(self, editions: Iterable[Edition] = ()) -> None:
        self._editions = list(editions)
        self._named: dict[str, list[Edition]] = {}

    @classmethod
    def of(cls, matches: "pd.DataFrame") -> "Calendar":
        """Team ties are left out, since each has its own court."""
        drawn = matches[~matches["qualifying"].astype(bool) & (matches["level"] != Level.TEAM)]
        last = drawn.assign(month=drawn["known_at"].dt.month).drop_duplicates(
            ["tournament", "level", "month"], keep="last"
        )
        rows = columns(last, "tournament", "known_at", "surface", "indoor", "level", "best_of")
        return cls(
            Edition(
                plain(name),
                ended,
                Billing(tournament=name, surface=Surface(on), indoor=roof, level=Level(level), best_of=sets),
            )
            for name, ended, on, roof, level, sets in rows
        )

    def find(self, names: Iterable[str], day: datetime) -> Billing | None:
        """By the first of `names` that has been played at this time of year."""
        for name in names:
            if name not in self._named:
                self._named[name] = self._called(name)
            in_season = [own for own in self._named[name] if _days_apart(own.ended, day) <= SEASON_DAYS]
            if in_season:
                minor = "challenger" in name.casefold()
                return max(
                    in_season,
                    key=lambda own: (
                        (own.billing.level < Level.TOUR) == minor,
                        own.ended.year,
                        len(own.place),
                        own.ended,
                    ),
                ).billing
        return None

    def billing(self, names: Iterable[str], day: datetime, details: dict[str, str]) -> Billing | None:
        """With what the feeds say of this match. None if nothing gives the surface."""
        billing = self.find(names, day)
        if (surface := details.get("surface", "").strip().upper()) in Surface.__members__:
            billing = structs.replace(billing or Billing(), surface=Surface[surface])
        if billing and details.get("qualifying"):
            billing = structs.replace(billing, qualifying=True, best_of=3)
        elif billing and details.get("round", "").isdecimal():
            billing = structs.replace(billing, round=int(details["round"][:3]))
        if billing and details.get("best_of") in ("3", "5"):
            billing = structs.replace(billing, best_of=int(details["best_of"]))
        return billing

    def _called(self, name: str) -> list[Edition]:
        text = f" {plain(name)} "
        text += "".join(f" {places.replace(',', '')} " for words, places in _ALSO.items() if f" {words} " in text)
        return [own for own in self._editions if own.place and f" {own.place} " in text]


def _days_apart(one: datetime, other: datetime) -> float:
    """Whatever their years."""
    days = (one - other).days % 365.25
    return min(days, 365.25 - days)
