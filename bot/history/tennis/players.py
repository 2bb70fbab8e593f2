"""One id and one name for each player in the results, whichever publisher's id a row uses."""

from collections.abc import Mapping

import pandas as pd

from bot.history.names import Fit, Names, akin, closest, given_first
from bot.history.tennis.rounds import DAY, nearest_monday
from bot.history.tennis.sackmann import SACKMANN

SAME_BIRTHDAY = 60 * DAY  # Sackmann gives ages to a tenth of a year
YEAR = 365.25 * DAY


class Register:
    """Hands out ids made from names, so that they do not depend on the source.

    The first bearer of a name keeps it plain, and so later files rename nobody.
    """

    def __init__(self) -> None:
        self.names: dict[str, str] = {}

    def enter(self, name: str) -> str:
        player = plain = "-".join(given_first(name))
        bearers = 1
        while player in self.names:
            bearers += 1
            player = f"{plain}-{bearers}"
        self.names[player] = name if bearers == 1 else f"{name} ({bearers})"
        return player


def appearances(rows: pd.DataFrame, own: list[str], shared: list[str]) -> pd.DataFrame:
    """A row for each player in each match, with their `own` columns, the match's `row` and their `side`."""
    sides = [
        rows[[*(f"{column}_{side}" for column in own), *shared]].set_axis(own + shared, axis=1).assign(side=side)
        for side in "wl"
    ]
    return pd.concat(sides).reset_index(names="row")


def identify(results: pd.DataFrame, register: Register, aliases: Mapping[str, str]) -> pd.DataFrame:
    """The results with `player_w` and `player_l`."""
    people = _people(results)
    same = _merge_by_name(people, aliases)
    same |= _merge_by_matches(results, same)
    ids: dict[str, str] = {}
    for key, name in zip(people.index, people["name"], strict=True):
        if same.get(key, key) not in ids:
            ids[same.get(key, key)] = register.enter(name)
        ids[key] = ids[same.get(key, key)]
    return results.assign(player_w=results["key_w"].map(ids), player_l=results["key_l"].map(ids))


def _people(results: pd.DataFrame) -> pd.DataFrame:
    """By publisher's id, in order of first appearance."""
    seen = appearances(results, ["key", "name", "country", "age"], ["start", "publisher"])
    seen = seen.assign(born=seen["start"] - seen["age"] * YEAR, country=seen["country"].replace("", None))
    by_key = seen.sort_values(["start", "key", "name", "country"]).groupby("key", sort=False)
    return by_key[["name", "country", "publisher"]].first().assign(born=by_key["born"].median())


def _merge_by_name(people: pd.DataFrame, aliases: Mapping[str, str]) -> dict[str, str]:
    """The Sackmann id of each other id whose name, birthday and country leave one candidate."""
    known, others = people[people["publisher"] == SACKMANN], people[people["publisher"] != SACKMANN]
    if known.empty or others.empty:
        return {}
    names = Names(dict(zip(known.index, known["name"], strict=True)), aliases)
    same = {}
    for key, name, country, born in zip(others.index, others["name"], others["country"], others["born"], strict=True):
        fits = list(names.aliased(name)) or _candidates(known, names.fits(name), name, country, born)
        if len(fits) == 1:
            same[key] = fits[0]
    return same


def _candidates(known: pd.DataFrame, fits: dict[str, Fit], name: str, country: str, born: pd.Timestamp) -> list[str]:
    apart = (known["born"] - born).abs()
    twins = known[apart <= SAME_BIRTHDAY]
    if named := closest({key: fit for key, fit in fits.items() if key in twins.index}):
        # One whole name and one birthday under two ids is a player entered twice.
        return named[-1:] if fits[named[0]] is Fit.WHOLE else named
    namesakes = known.loc[[key for key, fit in fits.items() if fit is Fit.WHOLE]]
    undated = ~(apart[namesakes.index] > SAME_BIRTHDAY)
    compatriots = namesakes["country"] == country
    # A birthday may be mistyped and a country changed, but not both, and not by a generation.
    likely = (compatriots & ~(apart[namesakes.index] > 2 * YEAR)) | (undated & (len(namesakes) == 1))
    if likely.any():
        return list(namesakes.index[likely])
    twins = twins[twins["country"] == country]
    return [str(key) for key, other in twins["name"].items() if _respelt(name, other)]


def _respelt(name: str, other: str) -> bool:
    """Twins share a surname, a birthday and a country, so the given names must be close too, or only add more."""
    short, long = sorted((given_first(name), given_first(other)), key=len)
    if len(short) > 1 and set(short) <= set(long):
        return True
    return akin(short[0], long[0]) and akin(" ".join(short[1:]), " ".join(long[1:]))


def _merge_by_matches(results: pd.DataFrame, same: dict[str, str]) -> dict[str, str]:
    """Two ids that met the same opponent in the same week and round, with the same score, are one player."""
    if not same:
        return {}
    rows = results[results["shape"] != ""]
    rows = rows.assign(week=nearest_monday(rows["start"]), opponent_w=rows["key_l"], opponent_l=rows["key_w"])
    seen = appearances(rows, ["key", "opponent"], ["week", "stage", "shape", "publisher"])
    strangers = seen[(seen["publisher"] != SACKMANN) & ~seen["key"].isin(same)]
    strangers = strangers.assign(opponent=strangers["opponent"].map(same)).dropna(subset="opponent")
    unclaimed = seen[(seen["publisher"] == SACKMANN) & ~seen["key"].isin(same.values())]
    shared = strangers.merge(unclaimed, on=["opponent", "week", "stage", "shape"], suffixes=("", "_known"))
    pairs = shared[["key", "key_known"]].drop_duplicates().drop_duplicates("key", keep=False)
    return dict(zip(pairs["key"], pairs["key_known"], strict=True))
