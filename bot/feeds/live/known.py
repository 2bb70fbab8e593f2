"""What one sport's imported history says of names, meetings and tournaments."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bot.feeds.live.leagues import division_of, squads
from bot.feeds.live.matches import is_tennis
from bot.feeds.live.tournaments import Calendar
from bot.history import store
from bot.history.names import Names, akin, given_first, words
from bot.history.teams.divisions import from_code
from bot.history.teams.names import SEPARATOR, Fit, TeamNames, core, fit, key, marks, nicknamed
from models.rows import columns
from models.sport import find_sport

if TYPE_CHECKING:
    from models.events import Result
    from models.history import History

ACTIVE = timedelta(days=3 * 365)  # a namesake who has not played in this time is no candidate

_core = lru_cache(maxsize=2**15)(core)  # each new listing is compared with dozens of matches


class Meeting(NamedTuple):
    """A row of the history's matches, or of its fixtures if `row` is None."""

    id: str
    a: str
    b: str
    day: date
    tournament: str  # or league
    row: int | None


class Known:
    """Meetings are indexed from `since` on. With no history, everyone is a stranger."""

    def __init__(self, home: Path, sport: str, aliases: Mapping[str, str], since: datetime) -> None:
        self.sport = sport
        self.edition = store.edition(home, sport)
        self.names: dict[str, str] = {}
        self.calendar = Calendar()
        self.gazetteer = b""
        self.reached: dict[str, datetime] = {}  # the last result of each division or tour
        self.meetings: dict[frozenset[str], list[Meeting]] = defaultdict(list)
        self.visits: dict[str, list[Meeting]] = defaultdict(list)  # by competitor
        self.ids: set[str] = set()
        self._spellings: dict[str, str] = {}
        self._active: set[str] = set()
        self._aliases = {key(alias) for alias in aliases}
        if self.edition:
            self._read(store.load(home, sport), since)
        self._index = (
            Names(self.names, aliases) if is_tennis(sport) else TeamNames(self.names, self._spellings, aliases)
        )
        self.find = cache(self._find)

    def suggest(self, name: str, league: str = "") -> list[str]:
        """Those who still play come first, and teams of the league's own country."""
        near, country = self._index.suggest(name, 20), f"{from_code(division_of(league)).country.lower()}-"
        near = [one for one in near if one.startswith(country)] or near
        return sorted(near, key=lambda one: one not in self._active)[:5]

    @cached_property
    def results(self) -> list["Result"]:
        """By `Meeting.row`."""
        return list(find_sport(self.sport).results(self._recent))

    def could_be(self, name: str, competitor: str, called: str, in_part: bool = True) -> bool:
        """By spelling alone, for when the history knows only one of the two names, or neither."""
        if is_tennis(self.sport):
            return bool(Names({"": called}).fits(name) or Names({"": name}).fits(called))
        pairs = [(_core(name), _core(own)) for own in self._spelt(competitor, called)]
        ways = {how for one, other in pairs for how in (fit(one, other), fit(other, one)) if how is not None}
        return bool(ways if in_part else ways - {Fit.PART})

    def marks(self, competitor: str, called: str) -> set[str]:
        """To look names up by: any that `could_be` this competitor has one of them among its own."""
        if is_tennis(self.sport):
            spellings = (words(called), given_first(called))
            runs = {"".join(own[start:end]) for own in spellings for end in range(len(own) + 1) for start in range(end)}
            return {run for run in runs if len(run) > 1}
        return {mark for own in self._spelt(competitor, called) for mark in marks(core(own))}

    def resembles(self, name: str, competitor: str, called: str) -> bool:
        """Weaker than `could_be`. Players must share more than a given name."""
        if is_tennis(self.sport):
            mine, theirs = given_first(name), given_first(called)
            return mine[0][0] == theirs[0][0] and akin(" ".join(mine[1:]), " ".join(theirs[1:]))
        return any(akin(name, own) for own in self._spelt(competitor, called))

    def _find(self, name: str, league: str) -> tuple[str, ...]:
        """No id for a stranger, and several for an ambiguous name."""
        if isinstance(self._index, Names):
            fits = self._index.find(name)
        elif squads(league) - squads(name) and division_of(league) not in self.reached:
            return ()  # Arsenal in a women's league is not the history's Arsenal
        else:
            fits = self._index.find(name, division_of(league))
            if len(fits) == 1 and self._is_only_a_part(name, fits[0]):
                return ()
        return tuple([one for one in fits if one in self._active] or fits)

    def _is_only_a_part(self, name: str, team: str) -> bool:
        """Paris FC is not Paris SG, though it is all that a history without it can offer."""
        ways = {fit(core(name), core(own)) for own in self._spelt(team, self.names[team])} - {None}
        return self.sport == "soccer" and ways == {Fit.PART} and key(name) not in self._aliases and not nicknamed(name)

    def _spelt(self, competitor: str, called: str) -> list[str]:
        return [own for own in (called, *self._spellings.get(competitor, "").split(SEPARATOR)) if words(own)]

    def _read(self, history: "History", since: datetime) -> None:
        matches, competitors, tennis = history.matches, history.competitors, is_tennis(self.sport)
        self.names = dict(zip(competitors.index.tolist(), competitors["name"].tolist(), strict=True))
        self._recent = matches[matches["known_at"] >= since]
        for table, played in ((self._recent, True), (history.fixtures, False)):
            rows = (
                columns(table, "match_id", "a", "b", "day", "tournament" if tennis else "league") if len(table) else ()
            )
            for row, (match_id, a, b, day, where) in enumerate(rows):
                for own in (self.meetings[frozenset((a, b))], self.visits[a], self.visits[b]):
                    own.append(Meeting(match_id, a, b, day.date(), where, row if played else None))
                self.ids.add(match_id)
                self._active.update((a, b))
        lately = matches[matches["known_at"] >= matches["known_at"].max() - ACTIVE] if len(matches) else matches
        self._active.update(lately["a"].tolist(), lately["b"].tolist())
        last = matches["known_at"].groupby(matches["league" if tennis else "division"]).max()
        self.reached = dict(zip(last.index.tolist(), last.dt.to_pydatetime().tolist(), strict=True))
        if tennis:
            self.calendar = Calendar.of(matches)
        else:
            self._spellings = dict(zip(competitors.index.tolist(), competitors["spellings"].tolist(), strict=True))
            self.gazetteer = find_sport(self.sport).gazetteer(matches)
