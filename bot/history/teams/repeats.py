"""One row for each match, however many files have it, as a fixture or as a result."""

import numpy as np
import pandas as pd

from bot.history.reading import Tally
from bot.history.teams.rows import Origin
from bot.history.teams.timing import DAY, MOST_MOVED, day_numbers, seasons

NEIGHBOURS = 12  # rows of the same two teams, in order of day, among which a repeat is looked for
RESUMED_WITHIN = 60  # days by which sources differ on a match that was broken off or misdated

_CALENDAR = 10**6  # days, which keeps those of each source and division apart

Facts = dict[str, np.ndarray]


def distinct(sport: str, rows: pd.DataFrame, odds: pd.DataFrame, tally: Tally) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The matches and their odds, which share an index. Each value comes from the best source that has it."""
    rows = rows.sort_values(["played", "origin", "batch", "file", "line"], ascending=[False, True, False, True, True])
    labels, rows = rows.index, rows.reset_index(drop=True)
    best = _group(rows, _links(sport, rows))
    leader = rows[["a", "day", "score"]].take(best).set_axis(rows.index)
    first, same_way = best == rows.index, rows["a"] == leader["a"]
    differ = same_way & (rows["score"] != leader["score"]) & (np.minimum(rows["score"], leader["score"]) >= 0)
    tally.add("Rows merged into another of the same match", int((~first).sum()))
    tally.add_rows("Rows overruled on the score by a better source", rows.loc[differ, ["file", "line"]])
    rows["kick_off"] = rows["kick_off"].where(rows["day"] == leader["day"])
    gaps = [column for column in rows if rows[column].hasnans]
    lends = (same_way & ~differ).to_numpy()
    matches = rows[first].assign(sources=_sources(rows["origin"].to_numpy(int), best)[first])
    matches[gaps] = rows.loc[lends, gaps].groupby(best[lends]).first()
    priced = same_way.to_numpy() & labels.isin(odds.index)
    return matches, odds.loc[labels[priced]].groupby(best[priced]).first()


def _sources(origins: np.ndarray, best: np.ndarray) -> np.ndarray:
    """For the first row of each match, the kinds of file that have it: `football-data challenge`."""
    kinds = np.zeros(len(best), int)
    np.bitwise_or.at(kinds, best, 1 << origins)
    names = [" ".join(one.label for one in Origin if bits >> one & 1) for bits in range(1 << len(Origin))]
    return np.array(names, object)[kinds]


def _links(sport: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Pairs of rows that may be one match, the likeliest first."""
    home, away = pd.factorize(pd.concat([rows["a"], rows["b"]]))[0].reshape(2, -1)
    facts = {name: rows[name].to_numpy() for name in ("origin", "dated", "played", "score")}
    facts |= {"home": home, "day": day_numbers(rows["day"]), "row": rows.index.to_numpy()}
    facts["calendar"] = _CALENDAR * rows.groupby(["origin", "division"]).ngroup().to_numpy()
    match_days = np.sort(np.append((facts["calendar"] + facts["day"])[facts["played"]], np.iinfo(int).max))
    pairs = np.minimum(home, away) * 2 * len(rows) + np.maximum(home, away)
    order = np.lexsort((facts["day"], pairs))
    found = []
    for step in range(1, NEIGHBOURS + 1):
        one, other = order[:-step], order[step:]
        gap, undated = facts["day"][other] - facts["day"][one], ~(facts["dated"][one] & facts["dated"][other])
        near = (pairs[one] == pairs[other]) & (gap <= np.where(undated, 365, RESUMED_WITHIN))
        x, y = ({name: values[at[near]] for name, values in facts.items()} for at in (one, other))
        found.append(_judge(x, y, MOST_MOVED[sport] // DAY, match_days))
    return pd.concat(found).sort_values(["cost", "one", "other"])


def _judge(x: Facts, y: Facts, most_moved: int, match_days: np.ndarray) -> pd.DataFrame:
    """Of rows `x`, and rows `y` of the same two teams on the same day or later."""
    gap, same_way, other_source = y["day"] - x["day"], x["home"] == y["home"], x["origin"] != y["origin"]
    turned = y["score"] % 100 * 100 + y["score"] // 100
    agree = (x["score"] == np.where(same_way, y["score"], turned)) & (x["score"] >= 0)
    dated, fixture = x["dated"] & y["dated"], ~x["played"] | ~y["played"]
    moved = (gap <= most_moved) & same_way & (other_source | fixture | agree)
    other_zone = (gap == 1) & other_source & agree
    # Each source covers the other's day, so if it has this match on that day too, that link is made first.
    misdated = same_way & other_source & (agree | (gap == 1))
    slack = np.where(agree, 3, 0)  # days
    for one, other in ((x, y), (y, x)):
        day = one["calendar"] + other["day"]
        following = match_days[np.searchsorted(match_days, day - slack)]
        misdated &= following <= day + slack
    same_season = same_way & other_source & (seasons(x["day"]) == seasons(y["day"]))
    same_day = (gap == 0) & (same_way | other_source)  # one source may give both legs of a tie one date
    link = same_day | np.where(dated, moved | other_zone | misdated, same_season)
    cost = gap + 1.5 * ~(agree | fixture) + 0.1 * ~same_way + 100 * ~dated
    return pd.DataFrame({"one": x["row"][link], "other": y["row"][link], "cost": cost[link]})


def _group(rows: pd.DataFrame, links: pd.DataFrame) -> np.ndarray:
    """For each row, the first row of its match. One download lists a match on one day only."""
    files = rows.groupby(["file", "batch"]).ngroup().tolist()
    days = rows["day"].to_numpy().astype(int).tolist()
    best = list(range(len(rows)))
    members: dict[int, list[int]] = {}
    for one, other in zip(links["one"].tolist(), links["other"].tolist(), strict=True):
        first, second = sorted((best[one], best[other]))
        ours, theirs = members.get(first, [first]), members.get(second, [second])
        listed = {files[row]: days[row] for row in ours}
        if first != second and all(listed.get(files[row], days[row]) == days[row] for row in theirs):
            members[first] = ours + members.pop(second, theirs)
            for row in theirs:
                best[row] = first
    return np.array(best)
