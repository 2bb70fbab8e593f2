"""From the rows of results and odds files to one tour's `History`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from bot.history.closing import fair_prices
from bot.history.names import Names, given_first
from bot.history.reading import Tally
from bot.history.tennis import linking
from bot.history.tennis.players import Register, identify
from bot.history.tennis.repeats import distinct_odds, distinct_results, pairs
from bot.history.tennis.rounds import QUALIFYING, ROUND, nearest_monday
from bot.history.tennis.timing import moments
from bot.history.tennis.unlinked import Roll, own_matches, uncovered
from models.events import MATCH, Status
from models.history import History
from models.tennis.events import Billing, Level, Play

_BLANKS = {
    name + side: default[0] if side else default
    for name, default in (structs.asdict(Billing()) | structs.asdict(Play())).items()
    for side in (("_a", "_b") if isinstance(default, tuple) else ("",))
}


def history(sport: str, rows: Mapping[str, pd.DataFrame], aliases: Mapping[str, str], tally: Tally) -> History:
    register = Register()
    if "results" in rows:
        played = distinct_results(identify(rows["results"], register, aliases), tally)
    else:
        nobody = pd.Series(dtype="str")
        played = rows["odds"][:0].filter(regex="^(?!odds:)")
        played = played.assign(player_w=nobody, player_l=nobody, age_w=np.nan, age_l=np.nan)
    if "odds" in rows:
        played = _add_odds(played, distinct_odds(rows["odds"], tally), register, aliases, tally)
    played = played.reset_index(drop=True)
    played["match_id"] = _match_ids(sport, played, register.names)
    played = played.sort_values("match_id", ignore_index=True)
    played = _by_name(played.assign(**moments(played)), register.names)
    prices = _prices(played)
    played["close"] = played["match_id"].map(fair_prices(prices)["a"])
    matches = _matches(sport, played)
    ids = pd.Index(sorted({*matches["a"].unique(), *matches["b"].unique()}), dtype="str", name="id")
    tally.add("Matches", len(matches))
    tally.add("Matches with odds", prices["match_id"].nunique())
    tally.add("Players", len(ids))
    return History(sport, matches, pd.DataFrame({"name": ids.map(register.names)}, ids, dtype="str"), prices)


def _add_odds(
    results: pd.DataFrame, odds: pd.DataFrame, register: Register, aliases: Mapping[str, str], tally: Tally
) -> pd.DataFrame:
    names = Names(register.names, aliases)
    links = linking.link(odds, results, names)
    linked = odds.loc[links.index]
    tally.add_rows("Odds rows linked, though they name the other winner", linked[links["crossed"]])
    own = uncovered(odds, results, links, tally)
    share = len(links) / max(len(odds) - len(own), 1)
    tally.add(f"Odds rows linked to results ({share:.2%} of those that results cover)", len(links))
    if len(own):
        roll = Roll(results, linking.spellings(links.reset_index(), odds, results), register, names)
        own = own_matches(own, roll, register, tally)

    lent = _turned(linked, links["crossed"], "wl").set_axis(links["result"])
    day = lent["day"].where(links["gap"].to_numpy() <= linking.LATEST)
    results = results.join(lent.filter(like="odds:")).assign(
        day=day.reindex(results.index).fillna(results["day"]), indoor=results["indoor"].fillna(lent["indoor"])
    )
    return pd.concat([results, own]) if len(own) else results


def _match_ids(sport: str, played: pd.DataFrame, names: Mapping[str, str]) -> "pd.Series[str]":
    """From the week and the short names, on which the sources agree: `atp-20190701-r.roe-j.smith`."""
    short = {player: f"{parts[0][0]}.{parts[-1]}" for player, name in names.items() if (parts := given_first(name))}
    week = nearest_monday(played["start"]).astype("str").str.replace("-", "")
    pair = pairs(played["player_w"].map(short), played["player_l"].map(short)).str.replace(" ", "-")
    ids: pd.Series[str] = f"{sport}-" + week + "-" + pair + np.where(QUALIFYING[played["stage"]], "-q", "")
    # A second meeting in one week is numbered, and the lower tier's comes last, as its file may.
    again = played[ids.duplicated(keep=False)]
    again = again.assign(tier=-again["level"], pair=pairs(again["player_w"], again["player_l"]))
    number = again.sort_values(["tier", "start", "stage", "event", "pair", "shape"]).groupby(ids).cumcount() + 1
    return ids + ("-" + number[number > 1].astype("str")).reindex(ids.index, fill_value="")


def _by_name(played: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    """From winner and loser to `a` and `b`."""
    order = {player: place for place, player in enumerate(sorted(names, key=names.__getitem__))}
    b_won = played["player_l"].map(order) < played["player_w"].map(order)
    result = pd.Series(np.where(b_won, "b", "a"), dtype="str").mask(played["status"] == Status.ABANDONED, "")
    return _turned(played, b_won, "ab").assign(result=result)


def _turned(rows: pd.DataFrame, turn: "pd.Series[bool]", sides: str) -> pd.DataFrame:
    """Swaps the `_w` and `_l` columns where `turn` holds, and ends their names with the letters in `sides`."""
    paired = rows.filter(regex="_[wl]$").columns
    columns: dict[str, pd.Series] = {}
    for stem in dict.fromkeys(column[:-1] for column in paired):
        one, other = rows[f"{stem}w"], rows[f"{stem}l"]
        columns |= {stem + sides[0]: one.mask(turn, other), stem + sides[1]: other.mask(turn, one)}
    return rows.drop(columns=paired).join(pd.DataFrame(columns))


def _prices(played: pd.DataFrame) -> pd.DataFrame:
    def offers(book: str) -> pd.DataFrame:
        a, b = (played.get(f"odds:{book}_{side}", np.nan) for side in "ab")
        table = {"match_id": played["match_id"], "market": MATCH.name, "book": book, "at": played["opens_at"]}
        rows = pd.DataFrame(table | {"odds_a": a, "odds_draw": np.nan, "odds_b": b})
        return rows.dropna(subset=["odds_a", "odds_b"], how="all")

    books = {column.removeprefix("odds:")[:-2] for column in played.filter(like="odds:").columns}
    return pd.concat(map(offers, books or {""})).sort_values(["at", "match_id", "book"], ignore_index=True)


def _matches(sport: str, played: pd.DataFrame) -> pd.DataFrame:
    qualifying = QUALIFYING[played["stage"]]
    # A finished match whose score is lost had at least the sets that it takes to win.
    fewest = (played["best_of"] // 2 + 1).where(played["status"] == Status.COMPLETED, 0)
    played = played.assign(qualifying=qualifying, round=ROUND[played["stage"]])
    columns = {
        "match_id": played["match_id"],
        "league": sport.upper(),
        **{name: played[name] for name in ("day", "opens_at", "starts_at", "known_at")},
        **{side: played[f"player_{side}"] for side in "ab"},
        **{name: played[name] for name in ("result", "status")},
        "periods": (played["sets_a"] + played["sets_b"]).fillna(fewest).astype("int8"),
        "headline": (played["level"] >= Level.TOUR) & ~qualifying,
    }
    for column, blank in _BLANKS.items():
        values = played[column].fillna(blank) if column in played else pd.Series(blank, played.index)
        columns[column] = values.astype(_dtype(column, blank))
    return pd.DataFrame(columns).sort_values(["known_at", "match_id"], ignore_index=True)


def _dtype(column: str, blank: object) -> Any:
    if isinstance(blank, float):
        return "float64" if column == "close" else "float32"
    return type(blank) if isinstance(blank, bool | str) else "int16"
