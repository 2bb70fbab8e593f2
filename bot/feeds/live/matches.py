"""A match as the feeds have come to know it."""

from datetime import datetime, timedelta

from msgspec import Struct, structs

from bot.feeds.live.leagues import LEAGUES, division_of
from bot.feeds.live.reports import Listing, Place
from models.events import MATCH, Market, Pair, Status
from models.sport import SPORTS
from models.teams.events import MARKETS

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def is_tennis(sport: str) -> bool:
    return SPORTS.get(sport) == "tennis"


def markets_of(sport: str) -> tuple[Market, ...]:
    return MARKETS.get(sport, (MATCH,))


class Story(Struct, frozen=True, kw_only=True):
    """One source's result, by the match's own sides."""

    status: Status
    winners: dict[str, str]
    undecided: tuple[str, ...] = ()
    periods: int = 0
    minutes: int = 0
    play: dict[str, Pair] = {}
    revision: int = 0  # the source's own

    @property
    def gist(self) -> object:
        """What a correction would change."""
        played = None if self.status is Status.COMPLETED else (self.periods, self.minutes)
        return self.status, self.winners, self.undecided, played, self.play.get("goals")

    def agrees(self, other: "Story") -> bool:
        open_ = {*self.undecided, *other.undecided}
        mine, theirs = ({m: won for m, won in own.winners.items() if m not in open_} for own in (self, other))
        same_sets = self.status is not Status.RETIRED or bool(self.periods) == bool(other.periods)
        return (self.status, mine) == (other.status, theirs) and same_sets

    def filled_from(self, other: "Story") -> "Story":
        return structs.replace(
            self,
            winners=other.winners | self.winners,
            undecided=tuple(market for market in self.undecided if market in other.undecided),
            play=other.play | self.play,
        )


class Match(Struct, kw_only=True):
    """Its id and sides never change, for bets and prices are kept under them."""

    id: str
    sport: str
    a: str
    b: str
    a_name: str
    b_name: str
    starts_at: datetime
    first_start: datetime
    leagues: list[str] = []  # as each source names it
    details: dict[str, str] = {}
    keys: dict[str, str] = {}  # by source
    starts: dict[str, datetime] = {}  # as each source last said
    places: dict[str, Place] = {}  # by source, market and outcome
    hosts_disputed: bool = False
    offered: bool = False  # it has had prices, so it may have bets
    in_play: bool = False
    earlier: list[str] = []  # the pair's meetings that were in the history while this one was still to come
    stories: dict[str, Story] = {}  # by feed, or feed and sender, in order of arrival
    revision: int = 0
    ended_at: datetime | None = None
    close: Pair | None = None
    close_is_sharp: bool = False
    delivered: bool = False  # the ledger has seen its result

    @property
    def sides(self) -> tuple[tuple[str, str], tuple[str, str]]:
        return (self.a, self.a_name), (self.b, self.b_name)

    @property
    def listing(self) -> Listing:
        league = next((own for own in self.leagues if division_of(own) in LEAGUES), next(iter(self.leagues), ""))
        return Listing(sport=self.sport, home=self.a_name, away=self.b_name, starts_at=self.starts_at, league=league)

    @property
    def decided(self) -> bool:
        return bool(self.stories) and not self.versions()[0].undecided

    def versions(self) -> list[Story]:
        """One for each group of sources that agree."""
        versions: list[Story] = []
        for story in self.stories.values():
            same = next((place for place, version in enumerate(versions) if version.agrees(story)), None)
            if same is None:
                versions.append(story)
            else:
                versions[same] = versions[same].filled_from(story)
        return versions

    def has_heard(self, feed: str) -> bool:
        return any(source.partition(" ")[0] == feed for source in self.stories)

    def hear(self, source: str, story: Story) -> bool:
        """True if it is news. A rival's story keeps the revision, which is how the core knows it for a dispute."""
        if (last := self.stories.get(source)) and story.revision < last.revision:
            return False
        before = [version.gist for version in self.versions()]
        self.stories[source] = story
        after = [version.gist for version in self.versions()]
        self.revision += after[: len(before)] != before
        return after != before

    def move(self, source: str, starts_at: datetime) -> None:
        """A source that changes its mind is believed. Between first words, the earlier start is the safe one."""
        if (last := self.starts.get(source)) != starts_at:
            self.starts_at = starts_at if last or not self.starts else min(self.starts_at, starts_at)
            self.starts[source] = starts_at
