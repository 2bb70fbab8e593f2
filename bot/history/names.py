"""Finding competitors by their names as people, feeds and files write them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import IntEnum
from itertools import combinations
from pathlib import Path

from models.errors import UserError

ALIAS_FILE = "aliases.csv"
LONGEST_NAME = 12  # words
LONGEST_INITIALS = 4  # letters

# Letters that Unicode does not split into a plain one and an accent, and marks that do not end a word.
_PLAIN = str.maketrans(
    {"ø": "o", "đ": "dj", "ł": "l", "æ": "ae", "œ": "oe", "ð": "d", "þ": "th", "\u0131": "i"}
    | dict.fromkeys([*"'`\u2019", *map(chr, range(0x300, 0x370))], "")
)
_WORD = re.compile(r"[^\W_]+")
_INITIALS_LAST = re.compile(r"(.+?) ((?:(?!Jr\.)\w{1,4}[.-] ?-?)+\w?|[A-Z])")

Words = list[str]


class Fit(IntEnum):
    WHOLE = 0
    SURNAME = 1  # with or without initials
    PART = 2  # the first half of a double surname


def words(name: str) -> Words:
    """In lower case and without accents or punctuation."""
    if not name.isascii() or "'" in name or "`" in name:
        name = unicodedata.normalize("NFKD", name.casefold()).translate(_PLAIN)
    return _WORD.findall(name.lower())[:LONGEST_NAME]


def plain(name: str) -> str:
    return " ".join(words(name))


def given_first(name: str) -> Words:
    """`Del Potro J.M.` gives j, m, del, potro. A namesake's mark in brackets is left out."""
    name = name.partition(" (")[0]
    if ("." in name or name[-2:-1] == " ") and (parts := _INITIALS_LAST.fullmatch(name)):
        name = f"{parts[2]} {parts[1]}"
    return words(name)


def is_name(text: str) -> bool:
    parts = given_first(text)
    return any(word.isalpha() for word in parts) and parts[-1] not in ("bye", "unknown")


class Names:
    """An index of `names`, by id. `aliases` lead from a spelling to a name or an id."""

    def __init__(self, names: Mapping[str, str], aliases: Mapping[str, str] | None = None) -> None:
        self._names: dict[str, str] = {}
        self._words: dict[str, Words] = {}
        self._by_word: dict[str, list[str]] = defaultdict(list)
        self._aliases = {"".join(words(alias)): name for alias, name in (aliases or {}).items()}
        for competitor, name in names.items():
            self.add(competitor, name)

    def add(self, competitor: str, name: str) -> None:
        self._names[competitor] = name
        self._words[competitor] = parts = given_first(name)
        for word in parts:
            self._by_word[word].append(competitor)
        for start in range(1, len(parts) - 1):
            self._by_word["".join(parts[start:])].append(competitor)

    def find(self, typed: str) -> list[str]:
        """The ids that the name surely fits: one if it is resolved, several if it is ambiguous."""
        return closest(self.fits(typed))

    def fits(self, typed: str) -> dict[str, Fit]:
        """Everyone who could be written so, and how closely."""
        return self.aliased(typed) or self._fits(typed)

    def aliased(self, typed: str) -> dict[str, Fit]:
        name = self._aliases.get("".join(words(typed)))
        return dict.fromkeys(closest(self._fits(name)), Fit.WHOLE) if name else {}

    def suggest(self, typed: str, limit: int = 5) -> list[str]:
        """The ids of near misses, best first."""
        from rapidfuzz import fuzz, process

        spelt = {competitor: " ".join(parts) for competitor, parts in self._words.items()}
        wanted = given_first(typed)
        if len(wanted) == 1:
            spelt = {competitor: name.rpartition(" ")[2] for competitor, name in spelt.items()}
        near = process.extract(" ".join(wanted), spelt, scorer=fuzz.token_sort_ratio, limit=limit, score_cutoff=65)
        return [competitor for _, _, competitor in near]

    def _fits(self, typed: str) -> dict[str, Fit]:
        if typed in self._names:
            return {typed: Fit.WHOLE}
        parts = words(typed.partition("(")[0])
        runs = {"".join(parts[start:end]) for end in range(len(parts) + 1) for start in range(end)}
        near = sorted({competitor for run in runs if len(run) > 1 for competitor in self._by_word.get(run, ())})
        if "(" in typed and (marked := [one for one in near if words(self._names[one]) == words(typed)]):
            return dict.fromkeys(marked, Fit.WHOLE)
        ways = {one: _ways(parts, self._words[one], ("." in typed, "." in self._names[one])) for one in near}
        fits = {competitor: min(found, default=None) for competitor, found in ways.items()}
        return {competitor: fit for competitor, fit in fits.items() if fit is not None}


def closest(fits: Mapping[str, Fit]) -> list[str]:
    best = min(fits.values(), default=None)
    return [competitor for competitor, fit in fits.items() if fit == best]


def akin(one: str, other: str) -> bool:
    """Whether two names share a word, give or take its spelling. It proves nothing without other evidence."""
    from rapidfuzz import fuzz

    return any(fuzz.ratio(a, b) >= 80 for a in words(one) for b in words(other) if min(len(a), len(b)) > 2)


def load_aliases(home: Path) -> dict[str, str]:
    """The user's own spellings, each with the name that it stands for."""
    path = home / ALIAS_FILE
    if not path.is_file() or not path.stat().st_size:
        return {}
    from bot.tables import read_table

    table = read_table(path, ("alias", "name"), may_be_empty=True)
    meant: dict[str, Words] = {}
    pairs = list(zip(table.texts("alias"), table.names("name"), strict=True))
    for row, (alias, name) in enumerate(pairs):
        if not words(alias) or not words(name):
            raise UserError(f"{table.where(row)}: give both an alias and the name that it stands for")
        if meant.setdefault("".join(words(alias)), words(name)) != words(name):
            raise UserError(f"{table.where(row)}: {alias!r} already stands for another name")
    return dict(pairs)


def _ways(typed: Words, name: Words, dots: tuple[bool, bool]) -> Iterator[Fit]:
    """Tries every reading of the typed words as given names and a surname, in either order."""
    for cut in range(len(typed)):
        for given, surname in ((typed[:cut], typed[cut:]), (typed[cut + 1 :], typed[: cut + 1])):
            if len(surname[-1]) == 1 < len(name[-1]):  # "Li N." is not Lin
                continue
            if "".join(given + surname) == "".join(name):
                yield Fit.WHOLE
            for start, end in combinations(range(1, len(name) + 1), 2):
                if "".join(name[start:end]) == "".join(surname) and _stand_for(given, name[:start], *dots):
                    yield Fit.SURNAME if end == len(name) else Fit.PART


def _stand_for(typed: Words, given: Words, typed_dot: bool, given_dot: bool) -> bool:
    """Whether typed given names or initials agree with the known ones. One side may leave out middle names."""
    if "".join(typed) in ("".join(given), "".join(word[0] for word in given)):
        return True
    # "Ka." and "Kr." are not both the "K." whom we know, but Kara may be.
    return all(len(extra) == 1 for extra in typed[len(given) :]) and all(
        _shortens(mine, known, typed_dot) or (_shortens(known, mine, given_dot) and (len(known) > 1 or not typed_dot))
        for mine, known in zip(typed, given, strict=False)
    )


def _shortens(short: str, full: str, dot: bool) -> bool:
    """Without a dot, Yu is a name of its own and not the start of Yue."""
    return short == full or (len(short) <= (LONGEST_INITIALS if dot else 1) and full.startswith(short))
