"""Finding teams by their names as people, feeds and files write them."""

from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum

from bot.history.names import Words, words
from bot.history.teams.divisions import from_code
from bot.history.teams.nicknames import NICKNAMES

SEPARATOR = "|"  # between a team's spellings in `History.competitors`

# Words that only say "club".
_FORMS = """
fc afc cf sc ac as ss ssc us cd ud sd rc rcd ca sv vfb vfl tsg tsv fsv bsc spvgg fk sk bk if jc hc kv krc rsc ogc
club calcio de the and 1
"""
# Words that a file leaves out when the town is enough, and that tell two of its clubs apart when it is not.
_STYLES = """
united city town county rovers wanderers athletic albion hotspur argyle alexandra stanley thistle wednesday north end
borussia bayer eintracht werder real deportivo sporting olympique stade racing hellas
"""
_SHORT_FORMS = {
    "utd": "united",
    "rvs": "rovers",
    "wed": "wednesday",
    "weds": "wednesday",
    "sth": "south",
    "saint": "st",
}
_SHORT_FORMS |= {"munchen": "munich", "cologne": "koln", "mk": "milton keynes", "ny": "new york", "la": "los angeles"}
FORMS, STYLES = frozenset(_FORMS.split()), frozenset(_STYLES.split())
LONG_WORD = 8  # letters. A name of one word that is any shorter is never a shortening
RESERVES = frozenset(("b", "ii", "2", "u21", "u23", "reserves", "women", "w"))


class Fit(IntEnum):
    EXACT = 0
    SAME_WORDS = 1  # Arsenal FC, Man Utd
    SHORTENED = 2  # Manchester United for Man United, or QPR
    STYLED = 3  # Leeds United for Leeds
    PART = 4  # Bayern, Maple Leafs


def key(name: str) -> str:
    return "".join(words(name))


def core(name: str) -> Words:
    """The words that tell a team from others."""
    parts = words(name)
    spelt = " ".join(
        _SHORT_FORMS.get(word, word) for word in parts if word not in FORMS and not (word.isdigit() and len(word) > 1)
    )
    return spelt.split() or parts


_NICKNAMES = {" ".join(core(nickname)): name for nickname, name in NICKNAMES.items()}


def nicknamed(name: str) -> str | None:
    return _NICKNAMES.get(" ".join(core(name)))


def fit(typed: Words, known: Words) -> Fit | None:
    """Of two names' `core` words."""
    if "".join(typed) == "".join(known):
        return Fit.SAME_WORDS
    if RESERVES.intersection(typed) != RESERVES.intersection(known):
        return None
    if _agree(typed, known) or _are_initials(typed, known) or _are_initials(known, typed):
        return Fit.SHORTENED
    if any(_agree(rest, known) for rest in _unstyled(typed)):
        return Fit.STYLED
    return Fit.PART if set(typed) < set(known) else None


def marks(parts: Words) -> set[str]:
    """Two names that `fit` have one of these in common."""
    long = [word for word in parts if len(word) >= LONG_WORD]
    ends = {mark for word in long for mark in (word[:LONG_WORD], f"{word[0]}-{word[-1]}")}
    return {*parts, "".join(parts), *ends, *(["".join(word[0] for word in parts)] if len(parts) > 2 else ())}


class TeamNames:
    """An index of `names` and other `spellings`, by id. `aliases` lead from a spelling to a name or an id."""

    def __init__(
        self, names: Mapping[str, str], spellings: Mapping[str, str], aliases: Mapping[str, str] | None = None
    ) -> None:
        self._names = names
        self._aliases = {key(alias): name for alias, name in (aliases or {}).items()}
        self._spellings = [
            (team, key(spelling), core(spelling))
            for team, name in names.items()
            for spelling in dict.fromkeys([name, *spellings.get(team, name).split(SEPARATOR)])
        ]

    def find(self, typed: str, league: str = "") -> list[str]:
        """The ids that the name surely fits: one if it is resolved, several if it is ambiguous.

        A `league` whose country has teams rules out those of other countries.
        """
        typed = self._aliases.get(key(typed), typed)
        if typed in self._names:
            return [typed]
        prefix = f"{from_code(league).country.lower()}-"
        among = [entry for entry in self._spellings if entry[0].startswith(prefix)] or self._spellings
        how, found = _closest(typed, among)
        if how != Fit.EXACT and (meant := nicknamed(typed)):
            found = _closest(meant, among)[1] or found
        if how == Fit.EXACT:  # the plain name belongs to one team, and a namesake's ends with its country
            return [team for team in found if not self._names[team].endswith(")")] or found
        return found

    def suggest(self, typed: str, limit: int = 5) -> list[str]:
        """The ids of near misses, best first."""
        from rapidfuzz import fuzz, process

        spelt = [" ".join(parts) for _, _, parts in self._spellings]
        near = process.extract(" ".join(core(typed)), spelt, scorer=fuzz.WRatio, limit=4 * limit, score_cutoff=75)
        whole = key(typed)  # Manchester is more likely Man City than Chester
        cut = [
            team for team, _, parts in self._spellings if parts[1:] and len(parts[0]) > 2 and whole.startswith(parts[0])
        ]
        found = [self._spellings[place][0] for _, _, place in near]
        return list(dict.fromkeys(cut + found if len(core(typed)) == 1 else found))[:limit]


def _closest(typed: str, spellings: Sequence[tuple[str, str, Words]]) -> tuple[Fit | None, list[str]]:
    whole, parts = key(typed), core(typed)
    fits = [(Fit.EXACT if spelt == whole else fit(parts, known), team) for team, spelt, known in spellings if parts]
    # Oxford City is not the Oxford that another file calls Oxford United.
    otherwise = {team for team, _, known in spellings if known[-1] in STYLES and known[-1] not in parts}
    found = [(how, team) for how, team in fits if how is not None and not (how == Fit.STYLED and team in otherwise)]
    best = min((how for how, _ in found), default=None)
    return best, list(dict.fromkeys(team for how, team in found if how == best))


def _agree(one: Words, other: Words) -> bool:
    """Word for word. A name of one word must be nearly whole: Roma is not Romano, nor Inter Internacional."""
    if len(one) != len(other):
        return False
    if len(one) == 1:
        short, long = sorted((one[0], other[0]), key=len)
        return short == long or (len(short) >= LONG_WORD and not long.endswith("spor") and _shortens(short, long))
    return any(a == b for a, b in zip(one, other, strict=True)) and all(
        _shortens(*sorted(pair, key=len)) for pair in zip(one, other, strict=True)
    )


def _shortens(short: str, long: str) -> bool:
    """By its start, or by leaving letters out: Man, Nott'm, M'gladbach."""
    letters = iter(long)
    return long.startswith(short) or (
        short[0] == long[0] and short[-1] == long[-1] and all(c in letters for c in short)
    )


def _are_initials(short: Words, long: Words) -> bool:
    return len(long) > 2 and short == ["".join(word[0] for word in long)]


def _unstyled(parts: Words) -> Iterable[Words]:
    """Without some of the styles at either end."""
    for start in range(len(parts)):
        for end in range(len(parts), start, -1):
            if STYLES.issuperset(parts[:start] + parts[end:]):
                yield parts[start:end]
