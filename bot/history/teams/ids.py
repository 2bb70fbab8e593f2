"""Ids that last. Bets and saved models name teams and matches, so a later import keeps the ids already given."""

from dataclasses import replace

import pandas as pd

from bot.history.teams.names import SEPARATOR, key
from bot.history.teams.timing import DAY, MOST_MOVED
from models.history import History


def match_ids(sport: str, matches: pd.DataFrame) -> "pd.Series[str]":
    """`soccer-20230507-ita-atalanta-juventus`."""
    day = matches["day"].astype("str").str.replace("-", "")
    return _numbered(
        f"{sport}-" + day + "-" + matches["a"] + "-" + matches["b"].str.replace(r"^[^-]*-", "", regex=True)
    )


def keep_ids(history: History, earlier: History) -> History:
    teams, renamed = _team_ids(history.competitors, earlier.competitors)
    now, before = _schedule(history, teams), _schedule(earlier, renamed)
    kept = now.merge(before.drop_duplicates(["a", "b", "day"]), "left", ["a", "b", "day"], suffixes=("", "_kept"))
    moved = pd.merge_asof(
        kept[kept["match_id_kept"].isna()].drop(columns="match_id_kept").reset_index(),
        before[~before["match_id"].isin(kept["match_id_kept"])].rename(columns={"match_id": "match_id_kept"}),
        on="day",
        by=["a", "b"],
        tolerance=max(MOST_MOVED[history.sport], DAY).as_unit("us"),
        direction="nearest",
    )
    ids = kept["match_id_kept"].fillna(moved.set_index("index")["match_id_kept"])
    # Those that were kept come first, so that only a newcomer is numbered.
    ids = _numbered(pd.concat([ids.dropna(), match_ids(history.sport, kept[ids.isna()])]))
    matches = ids.sort_index().set_axis(kept["match_id"])

    def relabelled(table: pd.DataFrame, *order: str) -> pd.DataFrame:
        sides = {side: table[side].map(teams).astype("str") for side in "ab" if side in table}
        table = table.assign(match_id=table["match_id"].map(matches).astype("str"), **sides)
        return table.sort_values(list(order), ignore_index=True)

    return replace(
        history,
        matches=relabelled(history.matches, "known_at", "match_id"),
        fixtures=relabelled(history.fixtures, "known_at", "match_id"),
        prices=relabelled(history.prices, "at", "match_id", "book", "market"),
        fixture_prices=relabelled(history.fixture_prices, "at", "match_id", "book", "market"),
        competitors=history.competitors.rename(index=teams).sort_index(),
    )


def _team_ids(now: pd.DataFrame, before: pd.DataFrame) -> tuple[dict[str, str], dict[str, str]]:
    """The lasting id of each team of `now`, and of each of `before`. When two become one, one id lasts."""
    owner = {spelling: team for team, spellings in _spellings(now).items() for spelling in spellings}
    became = {team: owner[spellings[0]] for team, spellings in _spellings(before).items() if spellings[0] in owner}
    kept = {new: old for old, new in sorted(became.items(), key=lambda pair: pair[0] == pair[1])}
    lasting = _numbered(pd.Series(kept | {team: team for team in now.index if team not in kept}, dtype="str"))
    ids = dict(zip(lasting.index.tolist(), lasting.tolist(), strict=True))
    return ids, {old: ids[new] for old, new in became.items()}


def _spellings(competitors: pd.DataFrame) -> dict[str, list[tuple[str, str]]]:
    rows = zip(
        *(column.tolist() for column in (competitors.index, competitors["country"], competitors["spellings"])),
        strict=True,
    )
    return {team: [(country, key(name)) for name in names.split(SEPARATOR)] for team, country, names in rows}


def _schedule(history: History, teams: dict[str, str]) -> pd.DataFrame:
    rows = pd.concat([table[["match_id", "day", "a", "b"]] for table in (history.matches, history.fixtures)])
    rows = rows.assign(**{side: rows[side].map(teams).astype("str") for side in "ab"})
    return rows.sort_values(["day", "match_id"], ignore_index=True)


def _numbered(ids: "pd.Series[str]") -> "pd.Series[str]":
    """Repeats get -2, -3 and so on."""
    if (again := ids.duplicated()).any():
        return _numbered(ids.mask(again, ids + "-" + (ids.groupby(ids).cumcount() + 1).astype("str")))
    return ids
