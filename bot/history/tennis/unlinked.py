"""Odds rows of tournaments that no results file covers are matches of their own. This finds who played them."""

from collections import Counter
from itertools import chain

import pandas as pd

from bot.history.names import Fit, Names, closest
from bot.history.reading import Tally
from bot.history.tennis.players import YEAR, Register, appearances
from bot.history.tennis.repeats import SAME_WEEK, join_events
from bot.history.tennis.rounds import QUALIFYING
from models.events import Status
from models.tennis.events import Level

LONGEST_ABSENCE = 3 * YEAR
TOUR_RANK = 400  # few who are ranked lower get into a tour-level main draw
OLDEST_NEWCOMER = 33 * YEAR


class Roll:
    """Who had played, and under which spellings, by a date that only moves forward. Later files cannot sway it."""

    def __init__(self, results: pd.DataFrame, spellings: pd.DataFrame, register: Register, names: Names) -> None:
        self._register, self._names = register, names
        on_tour = (results["level"] >= Level.TOUR) & ~QUALIFYING[results["stage"]]
        seen = appearances(results.assign(on_tour=on_tour), ["player", "rank", "age"], ["start", "on_tour"])
        seen = seen.sort_values(["start", "player", "on_tour", "rank", "age"])
        self._coming = seen.assign(again=seen["player"].duplicated(), born=seen["start"] - seen["age"] * YEAR)
        self._debuts = seen.groupby("player")["start"].min()
        self._spellings = spellings.sort_values(["since", "player"])
        self._last_seen: dict[str, pd.Timestamp] = {}
        self._born: dict[str, pd.Timestamp] = {}  # of those with more than one match
        self._on_tour: set[str] = set()
        self._meant: dict[str, str] = {}
        self._strangers: dict[str, set[str]] = {}  # those known from odds alone, and the players whom their name fits
        self._today = self._results_end = pd.Timestamp(0)
        self.joined: dict[str, str] = {}  # a stranger -> the player who turned out to be them

    def advance(self, today: pd.Timestamp) -> None:
        cut = int(self._coming["start"].searchsorted(today, side="right"))
        seen, self._coming, self._today = self._coming[:cut], self._coming[cut:], today
        if cut:
            self._take_in(seen)
        cut = int(self._spellings["since"].searchsorted(today, side="right"))
        learnt, self._spellings = self._spellings[:cut], self._spellings[cut:]
        for name, player, since in learnt[["name", "player", "since"]].to_numpy():
            if self._meant.get(name) in self._strangers:
                self._replace(self._meant[name], player, since)
            self._meant[name] = player

    def resolve(self, name: str) -> list[str]:
        """One player, entered as new if need be, or the several that the name fits."""
        players = list(self._names.aliased(name)) or self._known(name)
        if not players:
            players = [self._register.enter(name)]
            fits = self._names.fits(name)
            self._strangers[players[0]] = {one for one in fits if fits[one] < Fit.PART or one not in self._last_seen}
            self._names.add(players[0], name)
        if len(players) == 1:
            self._last_seen[players[0]] = self._today
            self._on_tour.add(players[0])
            self._meant[name] = players[0]
        return players

    def _take_in(self, seen: pd.DataFrame) -> None:
        awaited = seen["player"].isin({player for fits in self._strangers.values() for player in fits})
        arrivals = seen[awaited & (seen["on_tour"] | (seen["rank"] <= TOUR_RANK))].drop_duplicates("player")
        for start, week in arrivals.groupby("start"):
            self._recognise(pd.Timestamp(str(start)), set(week["player"]))
        self._last_seen.update(zip(seen["player"].tolist(), seen["start"].tolist(), strict=True))
        dated = seen[seen["again"]].dropna(subset="born").drop_duplicates("player", keep="last")
        self._born.update(zip(dated["player"], dated["born"], strict=True))
        self._on_tour.update(seen.loc[seen["on_tour"], "player"].unique())
        self._results_end = seen["start"].iloc[-1]

    def _recognise(self, start: pd.Timestamp, arrivals: set[str]) -> None:
        """Takes a player who appears in the results for the one stranger whom they alone fit."""
        claims = [
            (stranger, player)
            for stranger, fits in self._strangers.items()
            if start - self._last_seen[stranger] <= LONGEST_ABSENCE
            for player in sorted(fits & arrivals)
        ]
        mentions = Counter(chain(*claims))
        for stranger, player in claims:
            if mentions[stranger] == mentions[player] == 1:
                self._replace(stranger, player, start)

    def _replace(self, stranger: str, player: str, start: pd.Timestamp) -> None:
        # One career can go on from another, but joining two pasts would change earlier forecasts.
        if start - self._debuts[player] <= SAME_WEEK and player not in self.joined.values():
            self.joined[stranger] = player
        del self._strangers[stranger], self._last_seen[stranger]
        self._on_tour.add(player)
        self._meant |= {name: player for name, meant in self._meant.items() if meant == stranger}

    def _known(self, name: str) -> list[str]:
        meant = self._meant.get(name)
        fits = {one: fit for one, fit in self._names.fits(name).items() if one == meant or self._is_playing(one)}
        if meant:  # then only another tour player can put the spelling in doubt
            rivals = {player: fit for player, fit in fits.items() if player in self._on_tour and fit < Fit.PART}
            return sorted({meant, *closest(rivals)})
        return closest({player: fit for player, fit in fits.items() if fit < Fit.PART or player in self._on_tour})

    def _is_playing(self, player: str) -> bool:
        """Where the results end years before, a tour player or a young one of their last seasons may well be."""
        if player not in self._last_seen:
            return False
        young = player in self._born and self._today - self._born[player] <= OLDEST_NEWCOMER
        since = self._results_end if (young or player in self._on_tour) and self._results_end.value else self._today
        return since - self._last_seen[player] <= LONGEST_ABSENCE


def uncovered(odds: pd.DataFrame, results: pd.DataFrame, links: pd.DataFrame, tally: Tally) -> pd.DataFrame:
    """The unlinked odds rows that cannot be another telling of a result."""
    rest = join_events(odds.drop(index=links.index), odds.loc[links.index], results.loc[links["result"]])
    # Results that stop in mid-tournament cover no later round, nor the rest of one whose results are all linked.
    reach = (results["stage"] + ~results.index.isin(links["result"])).groupby(results["event"]).max()
    covered = rest["stage"] < reach.reindex(rest["event"]).to_numpy()
    unplayed = ~covered & (rest["status"] == Status.ABANDONED)
    tally.add_rows("Odds rows dropped: no such match in the tournament's results", rest[covered])
    tally.add_rows("Odds rows dropped: not played", rest[unplayed])
    return rest[~covered & ~unplayed]


def own_matches(odds: pd.DataFrame, roll: Roll, register: Register, tally: Tally) -> pd.DataFrame:
    """The rows whose players are sure, with `player_w` and `player_l`."""
    written = appearances(odds, ["name"], ["start"])
    sure: dict[tuple[pd.Timestamp, str], str] = {}
    for start, names in written.groupby("start")["name"]:
        roll.advance(today := pd.Timestamp(str(start)))
        for name in sorted(set(names), key=lambda name: (-len(name), name)):  # the fuller spellings first
            players = roll.resolve(name)
            if len(players) == 1:
                sure[today, name] = players[0]
            else:
                tally.held[name] = [register.names[player] for player in players]
    roll.advance(pd.Timestamp.max.floor("D"))
    sure = {when: roll.joined.get(player, player) for when, player in sure.items()}
    winner, loser = (
        pd.Series(list(map(sure.get, zip(odds["start"], odds[f"name_{side}"], strict=True))), odds.index, dtype="str")
        for side in "wl"
    )
    held = winner.isna() | loser.isna() | (winner == loser)
    tally.add_rows("Odds rows held: a name fits several players", odds[held])
    tally.add_rows("Odds rows kept as matches of their own: no results cover them", odds[~held])
    return odds.assign(player_w=winner, player_l=loser)[~held]
