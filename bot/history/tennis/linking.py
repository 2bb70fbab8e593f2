"""Which result each odds row belongs to, and which way round.

The evidence is names, days, rounds and the shape of the score, none of which depends on who won. A spelling learnt
from one tournament is used in that one and later ones only, so later files never change an earlier link.
"""

import numpy as np
import pandas as pd

from bot.history.names import Names, akin
from bot.history.tennis.players import appearances
from bot.history.tennis.rounds import DAY, QUALIFYING, nearest_monday, usual_days
from models.tennis.events import Level

NEAR = 4  # days between an odds row and the usual day of the round
LATEST = 9  # the same, beyond which an odds row's day is not believed


def link(odds: pd.DataFrame, results: pd.DataFrame, names: Names) -> pd.DataFrame:
    """By odds row: its `result` row, whether the sources name different winners (`crossed`), and `gap` in days."""
    results = results[~QUALIFYING[results["stage"]] & (results["level"] >= Level.TOUR)]
    odds, results = (rows.assign(when=rows["day"].fillna(usual_days(rows))) for rows in (odds, results))
    written = appearances(odds, ["name"], ["start"])
    fits = [(name, player) for name in written["name"].unique() for player in names.fits(name)]
    named = written.merge(pd.DataFrame(fits, columns=["name", "player"], dtype="str"))
    regulars = _regulars(named, results)
    links = _choose(pd.DataFrame(), _candidates(named, odds, results), regulars)
    learnt = written.merge(spellings(links, odds, results).groupby(["name", "player"], as_index=False)["since"].min())
    named = pd.concat([named, learnt[learnt["since"] <= learnt["start"]]])
    links = _choose(links, _candidates(named[~named["row"].isin(links["row"])], odds, results), regulars)
    return links.set_index("row")[["result", "crossed", "gap"]]


def spellings(links: pd.DataFrame, odds: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """Each `name` in the linked odds rows, the `player` it stood for, and `since` which tournament's start."""
    rows, won = odds.loc[links["row"]], results.loc[links["result"]].set_axis(links["row"])
    crossed = links["crossed"].to_numpy(bool)
    rows = rows.assign(
        player_w=won["player_w"].mask(crossed, won["player_l"]),
        player_l=won["player_l"].mask(crossed, won["player_w"]),
        since=rows["start"],
    )
    return appearances(rows, ["name", "player"], ["since"]).drop(columns=["row", "side"])


def _regulars(named: pd.DataFrame, results: pd.DataFrame) -> pd.MultiIndex:
    """The odds rows and sides whose name fits someone who played on the tour in the year up to that tournament."""
    played = appearances(results, ["player"], ["start"])[["player", "start"]].sort_values("start")
    named = named.assign(start=named["start"] + NEAR * DAY).sort_values("start")
    seen = pd.merge_asof(named, played.assign(seen=True), on="start", by="player", tolerance=365 * DAY)
    return pd.MultiIndex.from_frame(seen.dropna(subset="seen")[["row", "side"]])


def _candidates(named: pd.DataFrame, odds: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """Odds rows beside the results of those weeks in which at least one name fits, with the evidence for each."""
    played = appearances(results.assign(week=nearest_monday(results["start"])), ["player"], ["week"])
    named = named[["row", "side", "player"]].assign(week=nearest_monday(named["start"]))
    weeks = pd.concat([named.assign(week=named["week"] + shift * 7 * DAY) for shift in (-2, -1, 0, 1)])
    met = weeks.merge(played.rename(columns={"row": "result"}), on=["player", "week"], suffixes=("", "_played"))
    met["crossed"] = met["side"] != met["side_played"]
    found = met.groupby(["row", "result", "crossed"], as_index=False).agg(
        names=("side", "nunique"), side=("side", "first")
    )
    row, result = (
        table[["event", "when", "stage", "shape", "name_w", "name_l"]].loc[found[key]].set_axis(found.index)
        for table, key in ((odds, "row"), (results, "result"))
    )
    stranger_won = found["side"] == "l"
    return found.assign(
        event=row["event"],
        result_event=result["event"],
        gap=(row["when"] - result["when"]).dt.days.abs(),
        same_round=row["stage"] == result["stage"],
        same_score=(row["shape"] == result["shape"]) & (row["shape"] != ""),
        stranger_side=np.where(stranger_won, "w", "l"),
        stranger=row["name_w"].where(stranger_won, row["name_l"]),
        opponent=result["name_w"].where(stranger_won != found["crossed"], result["name_l"]),
    )


def _choose(links: pd.DataFrame, found: pd.DataFrame, regulars: pd.MultiIndex) -> pd.DataFrame:
    """Adds links, on the strongest evidence first."""
    both, near, score, same_round = found["names"] == 2, found["gap"] <= NEAR, found["same_score"], found["same_round"]
    links = _add(links if len(links) else found[:0], found[both & near & (score | same_round)])
    links = _add(links, found[both & score & same_round & (found["gap"] <= LATEST)])
    # The links so far show which tournament of the results each tournament of the odds is.
    venues = links.groupby(["event", "result_event"]).size().sort_values(kind="stable").reset_index()
    venue = found["event"].map(venues.drop_duplicates("event", keep="last").set_index("event")["result_event"])
    there = (found["result_event"] == venue) | (venue.isna() & near & same_round)
    links = _add(links, found[both & there])
    # The other name may be misspelt, or a changed surname, which the score gives away unless it is another player's.
    rest = _open(links, found[there & same_round])
    misspelt = np.array(list(map(akin, rest["stranger"], rest["opponent"])), bool)
    taken = pd.MultiIndex.from_frame(rest[["row", "stranger_side"]]).isin(regulars)
    return _add(links, rest[misspelt | (rest["same_score"] & ~taken)])


def _add(links: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """Links an odds row and a result when each is the other's one best candidate."""
    found = _open(links, found)
    # Where each name fits both players, as with sisters, only an agreed winner and score can tell them apart.
    either_way = found.duplicated(["row", "result"], keep=False)
    found = found[~either_way | (found["same_score"] & ~found["crossed"])]
    doubt = found["gap"] + 100 * ~found["same_score"] + 50 * ~found["same_round"]
    best = pd.Series(True, found.index)
    for key in ("row", "result"):
        lowest = doubt == doubt.groupby(found[key]).transform("min")
        best &= lowest & (lowest.groupby(found[key]).transform("sum") == 1)
    return pd.concat([links, found[best]])


def _open(links: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    return found[~found["row"].isin(links["row"]) & ~found["result"].isin(links["result"])]
