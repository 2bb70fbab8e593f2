"""Which spellings are one team: by the user's aliases, by the matches that sources share, and last by their words."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from rapidfuzz import fuzz
from scipy.cluster.hierarchy import DisjointSet

from bot.history.names import plain, words
from bot.history.reading import Tally
from bot.history.teams import franchises
from bot.history.teams.names import RESERVES, SEPARATOR, STYLES, Fit, core, fit, key
from bot.history.teams.rows import SIDES
from bot.history.teams.timing import day_numbers, seasons

FEWEST_SHARED, SHARE = 5, 0.7  # so many matches, and so much of those that could agree, do not agree by chance
FULL_RECORD = 10  # matches in a season
MID_SEASON, CLOSE_SEASON, SEASON_AWAY = 30, 150, 500  # days between a name's last match and the next name's first
SAME_WORD = 85  # per cent alike
CLASHES = 3  # in one file, a team that has matches under two names on so many days is two teams

Pairs = Iterator[tuple[int, int]]


def identify(rows: pd.DataFrame, aliases: Mapping[str, str], tally: Tally) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows with team ids in `a` and `b`, and the competitors."""
    visits, spellings = _visits(rows)
    teams = _Teams(visits, spellings)
    for pair in _aliased(spellings, aliases):
        teams.sets.merge(*pair)
    for one, other in combinations(sorted(rows["origin"].unique()), 2):
        ours, theirs = (visits[visits["origin"] == origin] for origin in (one, other))
        ours, theirs = (
            ours[ours["division"].isin(theirs["division"])],
            theirs[theirs["division"].isin(ours["division"])],
        )
        teams.join(_same_scores(ours, theirs))
        teams.join(_same_records(ours, theirs))
    while teams.join(_same_opponents(visits.assign(opponent=teams.of(visits["opponent"])), teams)):
        pass
    teams.join(_alike(spellings, teams))
    visits["team"] = teams.of(visits["spelling"])
    competitors = _competitors(visits, spellings)
    corrected = _corrected(visits)
    competitors = competitors[competitors.index.isin(corrected)]
    places = np.split(competitors.index.get_indexer(pd.Index(corrected)), 2)
    rows = rows.assign(**{side: competitors["id"].array.take(half) for side, half in zip(SIDES, places, strict=True)})
    tally.add_rows("Rows dropped: an alias makes a team play itself", rows[rows["a"] == rows["b"]])
    return rows[rows["a"] != rows["b"]], competitors.set_index("id").sort_index()


def _visits(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each side of each match, the home sides first, and the spellings that they number."""
    shared = rows[["origin", "country", "dated", "played"]].assign(
        division=pd.factorize(rows["division"])[0],
        day=day_numbers(rows["day"]),
        score=rows["score"],
    )
    visits = pd.concat([shared.assign(side=side, name=rows[f"name_{side}"]) for side in SIDES], ignore_index=True)
    visits["year"] = np.tile(rows["day"].dt.year.where(rows["country"] == "NHL", 0), 2)
    written = visits.groupby(["country", "name", "year"])
    clubs = [
        (country, *(franchises.club(name, year) if country == "NHL" else (name, name)))
        for country, name, year in written.size().index
    ]
    found = pd.DataFrame(clubs, columns=["country", "club", "name"])
    found["key"] = found["club"].map(key)
    found["spelling"] = found.groupby(["country", "key"]).ngroup()
    places = written.ngroup().to_numpy()
    visits["spelling"], visits["name"] = found["spelling"].to_numpy()[places], found["name"].array.take(places)
    visits["opponent"] = np.roll(visits["spelling"], len(rows))
    spellings = found.groupby("spelling")[["country", "club", "key"]].first()
    return visits.drop(columns="year"), spellings


class _Teams:
    """Sets of spellings. Two that are seen side by side never join."""

    def __init__(self, visits: pd.DataFrame, spellings: pd.DataFrame) -> None:
        self.sets = DisjointSet(range(len(spellings)))
        self.names: list[str] = spellings["club"].tolist()
        self.cores = list(map(core, self.names))
        self._visits = visits
        self._places = visits.groupby("spelling").indices

    def of(self, spellings: pd.Series) -> np.ndarray:
        return np.array([self.sets[spelling] for spelling in range(len(self._places))])[spellings]

    def join(self, pairs: Pairs) -> bool:
        before = self.sets.n_subsets
        for one, other in pairs:
            if not self.sets.connected(one, other) and not self._clash(one, other):
                self.sets.merge(one, other)
        return bool(self.sets.n_subsets < before)

    def likeness(self, one: int, other: int) -> Fit | None:
        fits = fit(self.cores[one], self.cores[other]), fit(self.cores[other], self.cores[one])
        return min((how for how in fits if how is not None), default=None)

    def seen(self, spelling: int, column: str) -> np.ndarray:
        """The column's values in all of the team's visits."""
        places = np.concatenate([self._places[one] for one in self.sets.subset(spelling)])
        return np.asarray(self._visits[column].to_numpy()[places])

    def _clash(self, one: int, other: int) -> bool:
        if self.sets.subset(other).intersection(self.seen(one, "opponent").tolist()):
            return True
        # A weaker source may have one name for two clubs, as in Murcia and UCAM Murcia.
        best = [self.seen(team, "origin").min() for team in (one, other)]
        if best[0] == best[1] < max(self.seen(team, "origin").max() for team in (one, other)):
            names = (self.seen(team, "spelling")[self.seen(team, "origin") == best[0]][0] for team in (one, other))
            if fuzz.ratio(*(self.cores[name][0] for name in names)) < SAME_WORD:
                return True
        ours, theirs = (
            (self.seen(team, "day") + 10**6 * self.seen(team, "origin").astype(int))[self.seen(team, "played")]
            for team in (one, other)
        )
        return len(np.intersect1d(np.concatenate([ours - 1, ours, ours + 1]), theirs)) >= CLASHES


def _aliased(spellings: pd.DataFrame, aliases: Mapping[str, str]) -> Pairs:
    """An alias joins names within a country, so that namesakes abroad are left alone."""
    known = {(country, spelt): number for number, country, spelt in spellings[["country", "key"]].itertuples()}
    for country in spellings["country"].unique():
        stand_for: dict[str, int] = {}
        for alias, name in aliases.items():
            if (number := known.get((country, key(alias)))) is not None:
                meant = key(franchises.club(name, 9999).franchise if country == "NHL" else name)
                for form in (meant, meant.removeprefix(country.lower()), meant.removesuffix(country.lower())):
                    yield number, known.get((country, form), stand_for.setdefault(meant, number))


def _same_scores(ours: pd.DataFrame, theirs: pd.DataFrame) -> Pairs:
    """Spellings that keep having the same score on the same side, on the same day give or take one."""
    columns = ["division", "day", "side", "score"]
    ours, theirs = (visits[visits["dated"] & visits["played"]][[*columns, "spelling"]] for visits in (ours, theirs))
    near = pd.concat([theirs.assign(day=theirs["day"] + gap) for gap in (-1, 0, 1)])
    shared = ours.merge(near, on=columns).groupby(["spelling_x", "spelling_y"]).size().sort_values(ascending=False)
    days = [visits["division"] * 10**6 + visits["day"] for visits in (ours, theirs)]
    could = [
        visits["spelling"][own.isin(np.concatenate([other - 1, other, other + 1]))].value_counts()
        for visits, own, other in zip((ours, theirs), days, days[::-1], strict=True)
    ]
    for one, other, count in shared[shared >= FEWEST_SHARED].reset_index().to_numpy().tolist():
        if count >= SHARE * min(could[0][one], could[1][other]):
            yield one, other


def _same_records(ours: pd.DataFrame, theirs: pd.DataFrame) -> Pairs:
    """Where the days are lost, spellings that have the same scores at home and away in a season."""
    if theirs["dated"].all():
        return
    records = []
    for visits in (ours[ours["played"]], theirs[~theirs["dated"]]):
        marks = pd.util.hash_pandas_object(visits[["side", "score"]], index=False)
        season = pd.Series(seasons(visits["day"]), visits.index, name="season")
        record = marks.groupby([visits["division"], season, visits["spelling"]]).agg(["sum", "size"]).reset_index()
        records.append(record[record["size"] >= FULL_RECORD])
    same = records[0].merge(records[1], on=["division", "season", "sum"])
    yield from zip(same["spelling_x"].tolist(), same["spelling_y"].tolist(), strict=True)


def _same_opponents(visits: pd.DataFrame, teams: _Teams) -> Pairs:
    """A team meets one opponent a day. Its two names need that twice, or once with some likeness."""
    columns = ["opponent", "day", "side"]
    visits = visits.assign(spelling=teams.of(visits["spelling"]))[visits["dated"]]
    visits = visits[visits.duplicated(columns, keep=False)]
    visits = visits[visits.groupby(columns)["spelling"].transform("nunique") > 1]
    both = visits.merge(visits, on=columns).query("spelling_x < spelling_y")
    both = both[(both["score_x"] == both["score_y"]) | ~both["played_x"] | ~both["played_y"]]
    shared = both.groupby(["spelling_x", "spelling_y"])["day"].nunique()
    for one, other, days in shared.reset_index().to_numpy().tolist():
        if days > 1 or teams.likeness(one, other) is not None:
            yield one, other


def _alike(spellings: pd.DataFrame, teams: _Teams) -> Pairs:
    """Spellings that share no match, where the names leave little doubt and fit nobody else."""
    found: list[tuple[int, int]] = []
    for _, local in spellings[spellings["country"] != "NHL"].groupby("country"):
        for one, other in combinations(local.index.tolist(), 2):
            ours, theirs = teams.cores[one], teams.cores[other]
            if (ours[0][0] != theirs[0][0] and set(ours).isdisjoint(theirs)) or teams.sets.connected(one, other):
                continue
            if (how := teams.likeness(one, other)) is not None and _is_respelt(one, other, how, teams):
                found.append((one, other))
    roots = pd.DataFrame([sorted((teams.sets[one], teams.sets[other])) for one, other in found]).drop_duplicates()
    rivals = roots.stack().value_counts()
    return (pair for pair in found if all(rivals[teams.sets[one]] == 1 for one in pair))


def _is_respelt(one: int, other: int, how: Fit, teams: _Teams) -> bool:
    """Two sources may style a team differently. In one source, the new name must take over from the old."""
    old, new = sorted((one, other), key=lambda team: teams.seen(team, "day").min())
    last, first = teams.seen(old, "day").argmax(), teams.seen(new, "day").argmin()
    gap = teams.seen(new, "day")[first] - teams.seen(old, "day")[last]
    if set(teams.seen(one, "origin")).isdisjoint(teams.seen(other, "origin")):
        return bool(how < Fit.STYLED or (how == Fit.STYLED and gap < SEASON_AWAY))
    extra = set(teams.cores[one]) ^ set(teams.cores[other])
    numbers = {word for team in (one, other) for word in words(teams.names[team]) if word.isdigit()}
    if gap <= 0 or extra & RESERVES or numbers:
        return False
    stayed = teams.seen(old, "division")[last] == teams.seen(new, "division")[first]
    # Dundee may come up in the summer that Dundee United go down.
    return bool(how == Fit.SHORTENED or (stayed and gap < (MID_SEASON if extra & STYLES else CLOSE_SEASON)))


def _corrected(visits: pd.DataFrame) -> np.ndarray:
    """Each visit's team. Where a better source has that opponent, day and score for another team, it is right."""
    team = visits["team"].to_numpy()
    known = visits[["division", "day", "side", "score", "origin", "team"]].assign(
        opponent=np.roll(team, len(team) // 2)
    )
    known = known[visits["dated"] & visits["played"] & (visits["country"] != "NHL")].sort_values(
        "origin", kind="stable"
    )
    best = known.groupby(["division", "day", "side", "score", "opponent"])[["origin", "team"]].transform("first")
    return np.asarray(best["team"][best["origin"] < known["origin"]].reindex(visits.index).fillna(visits["team"]), int)


def _competitors(visits: pd.DataFrame, spellings: pd.DataFrame) -> pd.DataFrame:
    """By team: the best source's latest name for it, and an id from that source's first."""
    used = visits.groupby(["team", "origin", "spelling", "name"])["day"].agg(["min", "max", "size"]).reset_index()
    used = used.join(spellings[["country", "club"]], on="spelling")
    first = used.sort_values(["origin", "min", "name"]).drop_duplicates("team").set_index("team")
    latest = used.sort_values(["origin", "max", "size", "name"], ascending=[True, False, False, True])
    table = latest.drop_duplicates("team").set_index("team")[["name", "country"]]
    table["id"] = (first["country"] + " " + first["club"]).map(plain).str.replace(" ", "-")
    others: dict[object, dict[str, None]] = {
        team: dict.fromkeys(names) for team, names in latest.groupby("team")["name"]
    }
    for team, club in first.loc[first["country"] == "NHL", "club"].items():
        others[team] |= dict.fromkeys(franchises.SPELLINGS.get(club, ()))
    table["spellings"] = [SEPARATOR.join(name.replace(SEPARATOR, " ") for name in others[team]) for team in table.index]
    # Of namesakes in two countries, the one in the better source keeps the plain name.
    table = table.loc[first.index]
    owners = {key(name): team for team in reversed(table.index) for name in others[team]}
    taken = table["name"].map(key).map(owners) != table.index
    table["name"] = table["name"].mask(taken, table["name"] + " (" + table["country"] + ")")
    return table.astype("str")
