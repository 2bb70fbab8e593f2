"""Odds rows of tournaments that no results file covers are matches of their own. This finds who played them."""

import pandas as pd

from bot.history.names import Fit, Names, closest
from bot.history.reading import Tally
from bot.history.tennis.players import YEAR, Register, appearances
from bot.history.tennis.repeats import join_events
from bot.history.tennis.rounds import QUALIFYING
from models.events import Status
from models.tennis.events import Level

LONGEST_ABSENCE = 3 * YEAR


class Roll:
    """Who had played, and under which spellings, by a date that only moves forward. Later files cannot sway it."""

    def __init__(self, results: pd.DataFrame, spellings: pd.DataFrame, register: Register, names: Names) -> None:
        self._register, self._names = register, names
        on_tour = (results["level"] >= Level.TOUR) & ~QUALIFYING[results["stage"]]
        seen = appearances(results.assign(on_tour=on_tour), ["player"], ["start", "on_tour"])
        self._coming = seen.drop_duplicates(["player", "start", "on_tour"]).sort_values("start")
        self._spellings = spellings.sort_values(["since", "player"])
        self._last_seen: dict[str, pd.Timestamp] = {}
        self._on_tour: set[str] = set()
        self._meant: dict[str, str] = {}
        self._today = self._results_end = pd.Timestamp(0)

    def advance(self, today: pd.Timestamp) -> None:
        cut = int(self._coming["start"].searchsorted(today, side="right"))
        seen, self._coming, self._today = self._coming[:cut], self._coming[cut:], today
        self._last_seen.update(zip(seen["player"], seen["start"], strict=True))
        self._on_tour.update(seen.loc[seen["on_tour"], "player"])
        self._results_end = seen["start"].iloc[-1] if cut else self._results_end
        cut = int(self._spellings["since"].searchsorted(today, side="right"))
        learnt, self._spellings = self._spellings[:cut], self._spellings[cut:]
        self._meant.update(zip(learnt["name"], learnt["player"], strict=True))

    def resolve(self, name: str) -> list[str]:
        """One player, entered as new if need be, or the several that the name fits."""
        players = list(self._names.aliased(name)) or self._known(name)
        if not players:
            players = [self._register.enter(name)]
            self._names.add(players[0], name)
        if len(players) == 1:
            self._last_seen[players[0]] = self._today
            self._on_tour.add(players[0])
            self._meant[name] = players[0]
        return players

    def _known(self, name: str) -> list[str]:
        meant = self._meant.get(name)
        fits = {one: fit for one, fit in self._names.fits(name).items() if one == meant or self._is_playing(one)}
        if meant:  # then only another tour player can put the spelling in doubt
            rivals = {player: fit for player, fit in fits.items() if player in self._on_tour and fit < Fit.PART}
            return sorted({meant, *closest(rivals)})
        return closest({player: fit for player, fit in fits.items() if fit < Fit.PART or player in self._on_tour})

    def _is_playing(self, player: str) -> bool:
        """Where the results end years before, a tour player of their last seasons may well be."""
        if player not in self._last_seen:
            return False
        since = self._results_end if player in self._on_tour and self._results_end.value else self._today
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
    winner, loser = (
        pd.Series(list(map(sure.get, zip(odds["start"], odds[f"name_{side}"], strict=True))), odds.index, dtype="str")
        for side in "wl"
    )
    held = winner.isna() | loser.isna() | (winner == loser)
    tally.add_rows("Odds rows held: a name fits several players", odds[held])
    tally.add_rows("Odds rows kept as matches of their own: no results cover them", odds[~held])
    return odds.assign(player_w=winner, player_l=loser)[~held]
