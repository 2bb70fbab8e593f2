"""A match that several rows describe is kept once."""

import pandas as pd

from bot.history.names import words
from bot.history.reading import Tally, translate
from bot.history.tennis.rounds import DAY, nearest_monday

SAME_WEEK = 3 * DAY
MOVED_BY = 14 * DAY


def pairs(one: "pd.Series[str]", other: "pd.Series[str]") -> "pd.Series[str]":
    """The same text for two players, whoever won."""
    return (one + " " + other).where(one < other, other + " " + one)


def distinct_results(results: pd.DataFrame, tally: Tally) -> pd.DataFrame:
    """Believes Sackmann before TennisMyLife, then the latest import. The other rows lend their day and court."""
    rows = results.assign(pair=pairs(results["player_w"], results["player_l"]), newness=-results["batch"])
    tally.add_rows("Results dropped: the same player is on both sides", rows[rows["player_w"] == rows["player_l"]])
    rows = rows[rows["player_w"] != rows["player_l"]]
    order = ["publisher", "newness", "start", "event", "pair", "stage", "shape", "serve_points_w", "player_w"]
    rows = rows.sort_values(order, ignore_index=True)
    twins = _twins(rows)
    repeats, originals = rows.loc[twins.index], rows.loc[twins]
    tally.add_rows("Results merged: the same match in another row", repeats)
    for column in ("day", "indoor"):
        rows[column] = rows[column].fillna(repeats[column].groupby(twins).first())
    return join_events(rows.drop(index=twins.index), repeats, originals)


def distinct_odds(odds: pd.DataFrame, tally: Tally) -> pd.DataFrame:
    winner, loser = (translate(odds[f"name_{side}"], lambda name: "".join(words(name))) for side in "wl")
    rows = odds.assign(pair=pairs(winner, loser), week=nearest_monday(odds["start"]), newness=-odds["batch"])
    prices = sorted(odds.filter(like="odds:").columns)
    order = ["newness", "start", "event", "pair", "stage", "day", "shape", "name_w", *prices]
    rows = rows.sort_values(order, ignore_index=True)
    # One spelling can stand for two players, so two rows of one file with different scores are two matches.
    match = ["pair", "week", "stage"]
    repeated = rows.duplicated([*match, "shape"]) | (rows["file"] != rows.groupby(match)["file"].transform("first"))
    tally.add_rows("Odds rows merged: the same match in another row", rows[repeated])
    return rows[~repeated].reset_index(drop=True)


def join_events(rows: pd.DataFrame, copies: pd.DataFrame, originals: pd.DataFrame) -> pd.DataFrame:
    """An event with copies of another's matches is that event, and its `rows` move there to keep their order."""
    moves = originals[["event", "start"]].set_axis(copies["event"]).groupby(level=0).first()
    moved = moves.reindex(rows["event"]).set_axis(rows.index)
    return rows.assign(event=moved["event"].fillna(rows["event"]), start=moved["start"].fillna(rows["start"]))


def _twins(rows: pd.DataFrame) -> "pd.Series[int]":
    """For each row that repeats an earlier one, that row."""
    columns = ["pair", "stage", "start", "shape", "tourney", "tournament", "publisher"]
    rematches = rows.loc[rows.duplicated(["pair", "stage"], keep=False), columns].reset_index(names="row")
    both = rematches.merge(rematches, on=["pair", "stage"], suffixes=("", "_first")).query("row_first < row")
    same = {column: both[column] == both[f"{column}_first"] for column in columns[3:]}
    apart = (both["start"] - both["start_first"]).abs()
    one_tournament = same["tourney"] | ~same["publisher"]
    twins = both[
        ((apart <= SAME_WEEK) & (one_tournament | same["tournament"] | same["shape"]))
        | ((apart <= MOVED_BY) & same["shape"] & (same["tourney"] | (one_tournament & same["tournament"])))
    ]
    return twins.groupby("row")["row_first"].min()
