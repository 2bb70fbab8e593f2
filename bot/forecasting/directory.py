"""From a name as typed to one competitor, or a message that says why not."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from bot.history.names import ALIAS_FILE, Names, given_first, load_aliases
from bot.history.teams.names import TeamNames
from models.errors import UnknownMatch

FAME = 20  # times that of any namesake, for a bare surname to mean one person
MOST_LISTED = 8


class Directory:
    """Teams have `spellings`, and people do not. `fame` counts headline matches, the recent ones for more."""

    def __init__(
        self, home: Path, names: Mapping[str, str], fame: Mapping[str, float], spellings: Mapping[str, str] = {}
    ) -> None:
        self._names, self._fame, aliases = names, fame, load_aliases(home)
        self._index = TeamNames(names, spellings, aliases) if spellings else Names(names, aliases)
        self._fits = cache(self._search)
        self._remedy = f"Give the full name, or add the spelling to {home / ALIAS_FILE} under the header `alias,name`."

    def find(self, typed: str, league: str = "", by_fame: bool = False) -> str:
        """`by_fame` is for a person who will see who was chosen, never for a file."""
        fits = self._by_fame(self._fits(typed, league) or (self._familiar(typed) if by_fame else []))
        fame = [self._fame.get(fit, 0) for fit in fits]
        if len(fits) == 1 or (by_fame and fits and fame[0] > FAME * (fame[1] + 1)):
            return fits[0]
        if fits:
            raise UnknownMatch(f"{typed!r} could be {self._listed(fits)}. {self._remedy}")
        near = list(dict.fromkeys([*self._index.suggest(typed), *self._namesakes(typed)[:2]]))
        obscure = max((self._fame.get(one, 0) for one in near), default=0) / FAME
        near.sort(key=lambda one: self._fame.get(one, 0) < obscure)
        hint = f"Did you mean {self._listed(near)}? " if near else ""
        raise UnknownMatch(f"Nobody called {typed!r} is in the history. {hint}{self._remedy}")

    def find_pair(self, a: str, b: str, league: str = "", by_fame: bool = False) -> tuple[str, str]:
        found = self.find(a, league, by_fame), self.find(b, league, by_fame)
        if found[0] == found[1]:
            raise UnknownMatch(f"Both names mean {self._names[found[0]]}.")
        return found

    def _search(self, typed: str, league: str) -> list[str]:
        return self._index.find(typed, league) if isinstance(self._index, TeamNames) else self._index.find(typed)

    def _namesakes(self, typed: str) -> list[str]:
        words = given_first(typed)
        return self._by_fame(self._fits(words[-1], "")) if len(words) > 1 and isinstance(self._index, Names) else []

    def _familiar(self, typed: str) -> list[str]:
        """Rafa for Rafael, or Stanislas for Stan."""
        called = {one: given_first(self._names[one])[0] for one in self._namesakes(typed)}
        pairs = {one: sorted((given_first(typed)[0], known), key=len) for one, known in called.items()}
        return [one for one, (short, full) in pairs.items() if len(short) > 2 and full.startswith(short)]

    def _by_fame(self, competitors: list[str]) -> list[str]:
        return sorted(set(competitors), key=lambda one: (-self._fame.get(one, 0), one))

    def _listed(self, competitors: list[str]) -> str:
        more = [f"{len(competitors) - MOST_LISTED} others"] if len(competitors) > MOST_LISTED else []
        *names, last = [self._names[competitor] for competitor in competitors[:MOST_LISTED]] + more
        return f"{', '.join(names)} or {last}" if names else last
