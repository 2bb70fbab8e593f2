"""From each source's names and start time to one match, the same after a restart and in the imported files."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from msgspec import Struct

from bot.feeds.live.known import Known, Meeting
from bot.feeds.live.leagues import division_of, squads
from bot.feeds.live.matches import DAY, HOUR, Match, is_tennis
from bot.feeds.live.notebook import Notebook
from bot.feeds.live.reports import TENNIS, Listing, Prices, Report, Score, listing_of
from bot.feeds.live.sides import sides_in
from bot.history.names import given_first, words
from bot.history.teams.divisions import from_code
from bot.history.teams.timing import MOST_MOVED
from models.teams.events import ZONES
from strategies.events import Intent

KEPT = 45 * DAY  # after its start, a match with no open bet is forgotten
SAME_DAY = 10 * HOUR  # the same hockey teams can meet again 14 hours later
SAME_ROUND = 20 * HOUR
MOVED = 3 * DAY  # the furthest that a match is followed without its source's id


class Held(Struct, frozen=True):
    """A name that the history cannot place. It fits several competitors, or none."""

    sport: str
    name: str
    league: str
    source: str
    opponent: str
    starts_at: datetime


class Link(NamedTuple):
    match: Match
    sides: dict[str, str]  # the source's name -> "a" or "b"
    ambiguous: str = ""  # a name that fits several, and which only the opponent and the day have placed
    evidence: int = 0  # that the names are its sides


class Resolver:
    """`known` is replaced whole when the history or the aliases change. Nothing is on disk until `save`."""

    def __init__(self, home: Path, known: Mapping[str, Known]) -> None:
        self._notebook, self._held_notebook = Notebook(home, Match, busy=True), Notebook(home, Held)
        self.matches = self._notebook.read()
        self.held = self._held_notebook.read()
        self.changed: dict[str, Match] = {}
        self._newly_held: dict[str, Held] = {}
        self.reread(known)

    def reread(self, known: Mapping[str, Known]) -> None:
        self.known = known
        self._links: dict[tuple[object, ...], Link] = {}
        self._by_competitor: dict[str, list[Match]] = defaultdict(list)
        self._by_mark: dict[str, list[Match]] = defaultdict(list)  # of either side's name
        for match in self.matches.values():
            if match.sport in known:
                self._index(match)

    def linked(self, source: str, report: Report) -> Link | None:
        """At once, if the source has sent this listing before and has not moved the match since."""
        link = self._links.get(_sighting(source, report, listing := listing_of(report)))
        return link if link and (listing.rough or link.match.starts.get(source) == listing.starts_at) else None

    def link(self, source: str, report: Report, now: datetime) -> Link | None:
        """Takes in what the listing says. Only prices make a match of strangers, and rough ones make none."""
        listing = listing_of(report)
        if (sport := self._sport(listing)) is None or (link := self._search(sport, source, report, now)) is None:
            return None
        self._take_in(source, listing, link)
        self._links[_sighting(source, report, listing)] = link
        return link

    def ambiguity(self, listing: Listing) -> str:
        """Which of its names fits several competitors, if one does."""
        known = self.known.get(self._sport(listing) or "")
        for name in (listing.home, listing.away):
            if known and len(fits := known.find(name, listing.league)) > 1:
                return f"{name} could be {' or '.join(known.names[one] for one in fits[:4])}"
        return ""

    def adopt(self, intent: Intent) -> Match:
        """The match of an open bet, which may have come from the files or from before the notebook was lost."""
        if (match := self.matches.get(intent.match_id)) is None:
            sides = {side: getattr(intent, side) for side in ("sport", "a", "b", "a_name", "b_name", "starts_at")}
            match = Match(id=intent.match_id, **sides, first_start=intent.starts_at, leagues=[intent.league])
            self._add(match)
        match.offered = True
        return match

    def pair(self, match: Match) -> tuple[str, str]:
        """Its sides as the history has them today, and "" for one that it lacks."""
        known, league = self.known[match.sport], match.leagues[0] if match.leagues else ""
        fits = [(own,) if own in known.names else known.find(name, league) for own, name in match.sides]
        a, b = (found[0] if len(found) == 1 else "" for found in fits)
        return a, b

    def matches_of(self, competitor: str) -> list[Match]:
        return self._by_competitor.get(competitor, [])

    def around(self, matches: Iterable[Match]) -> Iterable[Match]:
        """With their competitors' other matches."""
        found = {match.id: match for match in matches if match.sport in self.known}
        others = [other for match in found.values() for one in self.pair(match) for other in self.matches_of(one)]
        return (found | {other.id: other for other in others}).values()

    def twins(self, match: Match) -> list[Match]:
        """Others that have turned out to be this match, after a move or an alias."""
        pair = self.pair(match)
        return [
            other
            for other in (self.matches_of(pair[0]) if all(pair) else ())
            if other is not match
            and abs(other.starts_at - match.starts_at) <= SAME_DAY
            and (other.sport, {*self.pair(other)}) == (match.sport, {*pair})
        ]

    def meeting(self, match: Match, surely: bool = True) -> Meeting | None:
        """Its row in the imported files. Tennis files only estimate the day, so one may be likely but not sure."""
        known, day = self.known[match.sport], day_of(match.sport, match.starts_at)
        rows = [row for row in known.meetings.get(frozenset(self.pair(match)), ()) if row.id not in match.earlier]
        if is_tennis(match.sport):
            billing = known.calendar.find(match.leagues, match.starts_at)
            rows = [row for row in rows if abs(row.day - day) <= 7 * DAY]
            if surely and billing:
                rows = [row for row in rows if row.tournament == billing.tournament or row.day == day]
            elif surely:
                rows = [row for row in rows if row.id == match.id or abs(row.day - day) <= DAY]
        else:
            host, most = self.pair(match)[0], MOST_MOVED[match.sport]
            rows = [row for row in rows if abs(row.day - day) <= most]
            rows = [
                row for row in rows if abs(row.day - day) <= DAY or _is_same_tie(match, row.a == host, row.tournament)
            ]
        return min(rows, key=lambda row: abs(row.day - day), default=None)

    def is_imported(self, match: Match) -> bool:
        """Whether the history has rated it. In doubt it has, for a match counted twice is the worse error."""
        row = self.meeting(match, surely=False)
        return row is not None and row.row is not None

    def touch(self, match: Match) -> None:
        self.changed[match.id] = match

    def save(self) -> None:
        if self.changed:
            self._notebook.write(self.changed)
        if self._newly_held:
            self._held_notebook.write(self._newly_held)
        self.changed, self._newly_held = {}, {}

    def close(self) -> None:
        self._notebook.close()

    def forget(self, now: datetime, but: Iterable[str]) -> None:
        old = {own.id for own in self.matches.values() if own.starts_at < now - KEPT} - {*but}
        settled = [key for key, held in self.held.items() if held.starts_at < now - KEPT]
        if old or settled:
            self._notebook.write({}, old)
            self._held_notebook.write({}, settled)
            self.matches = {key: match for key, match in self.matches.items() if key not in old}
            self.held = {key: held for key, held in self.held.items() if key not in settled}
            self.reread(self.known)

    def _sport(self, listing: Listing) -> str | None:
        if listing.sport != TENNIS:
            return listing.sport if listing.sport in self.known else None
        said = {*words(listing.league)}
        named = "wta" if said & {"wta", "women", "womens", "ladies"} else "atp" if said & {"atp", "men", "mens"} else ""
        tours = [tour for tour in self.known if is_tennis(tour) and named in ("", tour)]
        if named or not any(self.known[tour].names for tour in tours):
            return next(iter(tours), None)
        found = {
            tour: sum(bool(self.known[tour].find(name, "")) for name in (listing.home, listing.away)) for tour in tours
        }
        best = [tour for tour in tours if found[tour] == max(found.values()) > 0]
        return best[0] if len(best) == 1 else None

    def _search(self, sport: str, source: str, report: Report, now: datetime) -> Link | None:
        listing, known = listing_of(report), self.known[sport]
        fits = {name: known.find(name, listing.league) for name in (listing.home, listing.away)}
        priced = isinstance(report, Prices) and bool(report.books)
        ambiguous = next((name for name, found in fits.items() if len(found) > 1), "")
        # One name must be a side by the history, or both by their spelling, so no other match need be looked at.
        near = {match.id: match for found in fits.values() for one in found for match in self.matches_of(one)}
        home, away = (
            {match.id for mark in known.marks("", name) for match in self._by_mark.get(mark, ())} for name in fits
        )
        near |= {match_id: self.matches[match_id] for match_id in sorted(home & away)}
        links = [
            Link(match, sides.by_name, ambiguous, sides.evidence)
            for match in near.values()
            if match.sport == sport
            and self._is_due(match, source, listing, isinstance(report, Score))
            and (sides := sides_in(match, self.pair(match), source, listing, fits, known))
            and (
                sport != "soccer"
                or _is_near(match, source, listing)
                or _is_same_tie(match, sides.by_name[listing.home] == "a", listing.league)
            )
        ]
        if priced or (isinstance(report, Score) and not links):
            self._hold(
                sport, source, listing, {} if links and not ambiguous and all(self.pair(links[0].match)) else fits
            )
        if links:
            if ambiguous and len({frozenset(self.pair(link.match)) for link in links}) > 1:
                return None
            return min(links, key=lambda link: _distance(link, source, listing))
        strangers = not all(fits.values()) and known.names and not priced
        if ambiguous or strangers or (listing.rough and not isinstance(report, Score)):
            return None
        return self._create(sport, listing, {name: found[0] if found else "" for name, found in fits.items()}, now)

    def _is_due(self, match: Match, source: str, listing: Listing, is_score: bool) -> bool:
        """Whether the listing's time allows it to be this match."""
        gap, over = abs(listing.starts_at - match.starts_at), match.in_play or bool(match.stories)
        if listing.key and match.keys.get(source) == listing.key and (gap <= MOVED or not match.stories):
            return True
        if match.sport == "hockey":
            return gap <= SAME_DAY
        if match.ended_at and gap > SAME_ROUND and listing.starts_at > match.ended_at:
            # A lucky loser can meet the same player the next day. Only another source's late word is of this one.
            return is_score and not match.has_heard(source) and gap <= 1.5 * DAY
        if not is_tennis(match.sport) or gap <= SAME_ROUND or gap > MOVED:
            return gap <= MOVED
        # Sunday's finalists may meet again on Tuesday, and the one result must not settle the other match.
        if listing.starts_at < match.starts_at and is_score:
            return listing.starts_at >= match.first_start - SAME_ROUND
        calendar = self.known[match.sport].calendar
        here, there = calendar.find(match.leagues, match.starts_at), calendar.find([listing.league], listing.starts_at)
        return gap <= 1.5 * DAY or not (over or (here and there and here.tournament != there.tournament))

    def _create(self, sport: str, listing: Listing, ids: dict[str, str], now: datetime) -> Link | None:
        known, start = self.known[sport], listing.starts_at
        country = "nhl" if sport == "hockey" else from_code(division_of(listing.league)).country.lower() or "new"
        ids = {
            name: found or "-".join(given_first(name) if is_tennis(sport) else [country, *words(name)])
            for name, found in ids.items()
        }
        if len({*ids.values()}) < 2:
            return None
        called = {own: known.names.get(own, name) for name, own in ids.items()}
        a, b = sorted(called, key=called.__getitem__) if is_tennis(sport) else called
        match = Match(
            id="",
            sport=sport,
            a=a,
            b=b,
            a_name=called[a],
            b_name=called[b],
            starts_at=start,
            first_start=start,
            leagues=[listing.league],
        )
        self._note_earlier(match, now)
        if (row := self.meeting(match)) and row.id not in self.matches:
            match.id, match.a, match.b, match.a_name, match.b_name = row.id, row.a, row.b, called[row.a], called[row.b]
        else:
            usual = self._usual_id(match)
            numbered = (usual if number == 1 else f"{usual}-{number}" for number in count(1))
            match.id = next(own for own in numbered if own not in self.matches and own not in known.ids)
        self._add(match)
        return Link(match, {name: "a" if own == match.a else "b" for name, own in ids.items()})

    def _usual_id(self, match: Match) -> str:
        """The one that the importer will most likely give it. `meeting` finds its row even if that is another."""
        day = day_of(match.sport, match.starts_at)
        if not is_tennis(match.sport):
            return f"{match.sport}-{day:%Y%m%d}-{match.a}-{match.b.partition('-')[2]}"
        short = sorted(f"{parts[0][0]}.{parts[-1]}" for parts in map(given_first, (match.a_name, match.b_name)))
        return f"{match.sport}-{day - day.weekday() * DAY:%Y%m%d}-{'-'.join(short)}"

    def _note_earlier(self, match: Match, now: datetime) -> None:
        if is_tennis(match.sport) and now < match.starts_at and not (match.earlier or match.stories):
            rows = self.known[match.sport].meetings.get(frozenset(self.pair(match)), ())
            match.earlier = [row.id for row in rows if row.day < day_of(match.sport, match.starts_at)]

    def _take_in(self, source: str, listing: Listing, link: Link) -> None:
        match = link.match
        if link.ambiguous and abs(listing.starts_at - match.starts_at) > SAME_ROUND:
            return
        match.keys[source] = listing.key
        match.details |= listing.details
        if listing.league not in match.leagues:
            match.leagues.append(listing.league)
        if not listing.rough:
            match.move(source, listing.starts_at)
            match.hosts_disputed |= not is_tennis(match.sport) and link.sides[listing.home] != "a"
        self.touch(match)

    def _hold(self, sport: str, source: str, listing: Listing, fits: dict[str, tuple[str, ...]]) -> None:
        """Not a club's women or youth, whose nearest name would be the first team's."""
        for name, found in fits.items():
            other_side = not (found or is_tennis(sport)) and squads(name, listing.league)
            if len(found) != 1 and self.known[sport].names and not other_side:
                opponent = listing.away if name == listing.home else listing.home
                held, key = Held(sport, name, listing.league, source, opponent, listing.starts_at), f"{sport} {name}"
                if key not in self.held or self.held[key].starts_at < held.starts_at:
                    self.held[key] = self._newly_held[key] = held

    def _add(self, match: Match) -> None:
        self.matches[match.id] = match
        self._index(match)
        self.touch(match)

    def _index(self, match: Match) -> None:
        for competitor in {*self.pair(match)} - {""}:
            self._by_competitor[competitor].append(match)
        for mark in {mark for side in match.sides for mark in self.known[match.sport].marks(*side)}:
            self._by_mark[mark].append(match)


def _distance(link: Link, source: str, listing: Listing) -> tuple[bool, int, timedelta, str]:
    match = link.match
    return match.keys.get(source) != listing.key, -link.evidence, abs(match.starts_at - listing.starts_at), match.id


def _is_near(match: Match, source: str, listing: Listing) -> bool:
    same_key = bool(listing.key) and match.keys.get(source) == listing.key
    return same_key or abs(listing.starts_at - match.starts_at) <= SAME_ROUND


def _is_same_tie(match: Match, same_host: bool, league: str) -> bool:
    """Two clubs may meet again within days, but in a cup or at the other ground."""
    return same_host and division_of(league) in map(division_of, match.leagues)


def _sighting(source: str, report: Report, listing: Listing) -> tuple[object, ...]:
    return source, type(report), listing.sport, listing.key, listing.home, listing.away, listing.starts_at


def day_of(sport: str, start: datetime) -> date:
    """As the files date it. A hockey game that begins after midnight belongs to the evening before."""
    return (start - 4 * HOUR * (sport == "hockey")).astimezone(ZoneInfo(ZONES.get(sport, "UTC"))).date()
