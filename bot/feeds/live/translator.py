"""Turns every source's reports into the core's events. All that it learns is on disk before it returns."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from datetime import datetime

from msgspec import structs

from bot.events import Fault, at
from bot.feeds.live.billing import division, fixture_of, stale_import
from bot.feeds.live.matches import HOUR, Match, Story, is_tennis, markets_of
from bot.feeds.live.prices import places_of, quotes_of
from bot.feeds.live.reports import Listing, Prices, Report, Score, listing_of
from bot.feeds.live.resolver import Link, Resolver
from bot.feeds.live.results import Nonsense, results_of, story_in_files, story_of
from bot.history.names import is_name
from models.events import Event, Fixture, Result
from models.teams.events import TeamFixture
from models.tennis.events import TennisFixture
from strategies.quotes import Coupon, Quotes
from strategies.reference import CLOSING, SHARP_BOOKS, USUAL_SOURCES, reference

FILES = "files"  # the source that the imported history counts as
LONGEST_NAME = 200  # characters
EARLIEST_END = 30 * 24 * HOUR  # before the start. An earlier one is a placeholder, such as 1970
LONGEST_MATCH = 6 * HOUR  # a result that comes later than this is dated here

Reject = Callable[[str, object], None]


class Translator:
    """`direct` are books with a feed of their own, which no other source speaks for."""

    def __init__(self, resolver: Resolver, direct: Set[str], rated: bool) -> None:
        self.resolver = resolver
        self._direct, self._rated = direct, rated
        self._announced: dict[str, Fixture] = {}
        self._doubts: dict[str, str] = {}  # by match, for all of its prices
        self._closing: dict[str, dict[str, Quotes]] = {}  # by match and book
        self._refs: dict[str, object] = {}  # by match: a venue's ids as they last came, which is with every tick
        self._alerted: set[str] = set()
        self._live_rated: set[tuple[str, str]] = set()  # sports and divisions whose ratings have a live result
        self._unplaced: dict[tuple[str, str, str], Prices] = {}  # rough prices, until their match is listed
        self._listed = len(resolver.matches)

    def translate(
        self, source: str, reports: Sequence[Report], now: datetime, reject: Reject, again: bool = False
    ) -> tuple[list[Event], list[Score]]:
        """Also gives the scores that were not taken. With `again`, a result is sent even if it is no news."""
        faults: list[Event] = []
        quotes: list[Quotes] = []
        ended: dict[str, Match] = {}
        untaken = []
        for report in sorted(reports, key=_turn) if len(reports) > 1 else reports:
            link = None
            try:
                link = self._link(source, report, now)
                if isinstance(report, Prices):
                    quotes += self._quotes(source, report, link, now, reject, faults)
                elif isinstance(report, Score) and link:
                    ended |= {match.id: match for match in self._score(source, report, link, now, again)}
            except Nonsense as error:
                reject(str(error), report)
                link = None
            if isinstance(report, Score) and not link:
                untaken.append(report)
        if len(self.resolver.matches) != self._listed:
            quotes = self._place_waiting(now, faults) + quotes
        rated, changed = len(self._live_rated), self.resolver.changed
        results, fixtures = self.results(ended.values(), now) if ended else [], []
        if changed or results:  # a division's first live result puts all of its fixtures in doubt
            moved = self.resolver.around([*changed.values(), *ended.values()])
            fixtures = self.fixtures(now, among=moved if len(self._live_rated) == rated else None)
        self.resolver.save()
        prices: list[Event] = (
            [Coupon(**at(now), quotes=tuple(self._doubted(quotes)))] if quotes[1:] else [*self._doubted(quotes)]
        )
        return [*faults, *fixtures, *results, *prices], untaken

    def fixtures(self, now: datetime, again: bool = False, among: Iterable[Match] | None = None) -> list[Fixture]:
        """Those that are new or have changed."""
        found: list[Fixture] = []
        for match in self.resolver.matches.values() if among is None else among:
            if not match.offered or match.stories or match.sport not in self.resolver.known:
                continue
            last = self._announced.get(match.id)
            if last and last.starts_at == match.starts_at < now:
                continue
            fixture = fixture_of(match, self.resolver, last.known_at if last else now)
            if not fixture.doubt and (match.sport, division(fixture)) in self._live_rated:
                fixture = structs.replace(fixture, doubt=stale_import(fixture, self.resolver, now))
            twice = any(twin.offered for twin in self.resolver.twins(match))
            self._doubts[match.id] = "it is listed as two matches" if twice else ""
            if again or repr(fixture) != repr(last):  # NaN is unequal to itself
                self._announced[match.id] = fixture = structs.replace(fixture, **at(now))
                found.append(fixture)
        return found

    def results(self, matches: Iterable[Match], now: datetime) -> list[Result]:
        """In order of play."""
        found = []
        for match in sorted(matches, key=lambda match: (match.ended_at or now, match.id)):
            fixture = fixture_of(match, self.resolver, now)
            if rated := self._is_rated(match, fixture):
                self._live_rated.add((match.sport, division(fixture)))
            found += results_of(match, fixture, rated, now)
            for notes in (self._announced, self._doubts, self._closing, self._refs):
                notes.pop(match.id, None)
        return found

    def read_files(self, now: datetime) -> list[Match]:
        """After an import: the matches whose results it has brought or changed."""
        self._live_rated.clear()
        self._listed = -1  # an alias may have placed those that wait
        news = []
        for match in self.resolver.matches.values():
            if match.sport in self.resolver.known and match.offered and (match.stories or match.starts_at <= now):
                row = self.resolver.meeting(match)
                if row and row.row is not None:
                    result = self.resolver.known[match.sport].results[row.row]
                    if self._hear(match, FILES, story_in_files(result, self.resolver.pair(match)[0]), None, now):
                        news.append(match)
        self.resolver.save()
        return news

    def _is_rated(self, match: Match, fixture: TennisFixture | TeamFixture) -> bool:
        """Not if the files have it, and never under a name that the history does not know."""
        resolver = self.resolver
        if not self._rated or resolver.pair(match) != (match.a, match.b) or not division(fixture):
            return False
        first = all(match.id < twin.id or resolver.pair(twin) != (twin.a, twin.b) for twin in resolver.twins(match))
        return first and not resolver.is_imported(match)

    def _link(self, source: str, report: Report, now: datetime) -> Link | None:
        listing = listing_of(report)
        moment = report.confirmed_at if isinstance(report, Prices) else getattr(report, "ended_at", None) or now
        if listing.starts_at.tzinfo is None or moment.tzinfo is None:
            raise Nonsense("a time with no zone")
        return self.resolver.linked(source, report) or self.resolver.link(source, _checked(report, listing, now), now)

    def _quotes(
        self, source: str, prices: Prices, link: Link | None, now: datetime, reject: Reject, faults: list[Event]
    ) -> list[Quotes]:
        listing = prices.listing
        if prices.books and (link is None or link.ambiguous):
            if link is None and listing.rough:
                self._unplaced[source, listing.home, listing.away] = prices
            if doubt := self.resolver.ambiguity(listing):
                reject("ambiguous name", doubt)
                if doubt not in self._alerted and (link or not listing.rough):
                    self._alerted.add(doubt)
                    faults.append(
                        Fault(**at(now), message=f"{source}: {doubt}, so its match is held. See `fairline names`")
                    )
                blocked = markets_of(link.match.sport) if link else ()
                return [
                    Quotes(**at(now), source=source, match_id=link.match.id, market=market.name, books={}, doubt=doubt)
                    for market in blocked
                    if link
                ]
        if link is None or (match := link.match).stories:
            return []
        if (prices.in_play and not match.in_play) or (prices.books and not match.offered):
            match.in_play |= prices.in_play
            match.offered |= bool(prices.books)
            self.resolver.touch(match)
        if prices.selection_refs:
            self._note_places(source, prices, link)
        if not match.offered:
            return []
        quotes = quotes_of(source, prices, link, now, reject, self._direct - {source})
        closing = quotes and not match.in_play and match.starts_at - CLOSING <= quotes[0].happened_at <= match.starts_at
        if closing and (first := quotes[0]).market == markets_of(match.sport)[0].name:
            self._closing.setdefault(match.id, {}).update(dict.fromkeys(first.books, first))
        return quotes

    def _note_places(self, source: str, prices: Prices, link: Link) -> None:
        match, refs = link.match, (source, prices.market, prices.market_ref, prices.selection_refs, link.sides)
        if self._refs.get(match.id) != refs:
            self._refs[match.id] = refs
            if not (places := places_of(source, prices, link)).items() <= match.places.items():
                match.places |= places
                self.resolver.touch(match)

    def _place_waiting(self, now: datetime, faults: list[Event]) -> list[Quotes]:
        waiting, self._unplaced, self._listed = self._unplaced, {}, len(self.resolver.matches)
        return [
            quotes
            for (source, _, _), prices in waiting.items()
            if now - HOUR < prices.confirmed_at <= now
            for quotes in self._quotes(source, prices, self._link(source, prices, now), now, lambda *_: None, faults)
        ]

    def _doubted(self, quotes: list[Quotes]) -> Iterator[Quotes]:
        for own in quotes:
            yield structs.replace(own, doubt=doubt) if (doubt := self._doubts.get(own.match_id)) else own

    def _score(self, source: str, score: Score, link: Link, now: datetime, again: bool) -> Iterator[Match]:
        first = self.resolver.pair(link.match)[0]
        for match in (link.match, *self.resolver.twins(link.match)):
            turn = {} if self.resolver.pair(match)[0] == first else {"a": "b", "b": "a"}
            story = story_of(score, match.sport, {name: turn.get(side, side) for name, side in link.sides.items()})
            if self._hear(match, f"{source} {score.sender}".strip(), story, score.ended_at, now) or again:
                yield match

    def _hear(self, match: Match, source: str, story: Story, ended_at: datetime | None, now: datetime) -> bool:
        if match.stories.get(source) == story:
            return False
        if not match.stories:
            if ended_at and ended_at < match.starts_at - EARLIEST_END:
                ended_at = None
            match.ended_at = min(ended_at or match.starts_at + LONGEST_MATCH, now)
            board = {book: own.books[book] for book, own in self._closing.get(match.id, {}).items()}
            if close := reference(board, USUAL_SOURCES):
                match.close = close.probabilities["a"], close.probabilities["b"]
                match.close_is_sharp = close.source in SHARP_BOOKS and not is_tennis(match.sport)
        if news := match.hear(source, story):
            match.delivered = False
        self.resolver.touch(match)
        return news


def _turn(report: Report) -> tuple[bool, float]:
    """Scores first and in order of play, so that a finished match is not taken for the pair's next one."""
    if isinstance(report, Score) and report.listing.starts_at.tzinfo:
        return False, report.listing.starts_at.timestamp()
    return True, 0.0


def _checked(report: Report, listing: Listing, now: datetime) -> Report:
    names = (listing.home, listing.away)
    if names[0] == names[1] or not all(len(name) <= LONGEST_NAME and is_name(name) for name in names):
        raise Nonsense("unusable names")
    if abs(listing.starts_at.year - now.year) > 1:
        raise Nonsense("impossible start")
    return report
