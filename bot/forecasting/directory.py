"""From a name as typed to one competitor, or a message that says why not."""

from collections.abc import Mapping
from pathlib import Path

from bot.history.names import ALIAS_FILE, Names, load_aliases
from models.errors import UserError

FAME = 20  # times the appearances of any namesake, for a bare surname to mean one person
MOST_LISTED = 8


class Directory:
    def __init__(self, home: Path, names: Mapping[str, str], appearances: Mapping[str, int]) -> None:
        self.names = names
        self._appearances = appearances
        self._index = Names(names, load_aliases(home))
        self._remedy = f"Give the full name, or add the spelling to {home / ALIAS_FILE} under the header `alias,name`."

    def find(self, typed: str, by_fame: bool = False) -> str:
        """`by_fame` is for a person who will see who was chosen, never for a file."""
        fits = sorted(self._index.find(typed), key=lambda fit: (-self._appearances.get(fit, 0), fit))
        fame = [self._appearances.get(fit, 0) for fit in fits]
        if len(fits) == 1 or (by_fame and fits and fame[0] > FAME * (fame[1] + 1)):
            return fits[0]
        if fits:
            raise UserError(f"{typed!r} could be {self._listed(fits)}. {self._remedy}")
        near = self._index.suggest(typed)
        hint = f"Did you mean {self._listed(near)}? " if near else ""
        raise UserError(f"Nobody called {typed!r} is in the history. {hint}{self._remedy}")

    def _listed(self, competitors: list[str]) -> str:
        more = [f"{len(competitors) - MOST_LISTED} others"] if len(competitors) > MOST_LISTED else []
        *names, last = [self.names[competitor] for competitor in competitors[:MOST_LISTED]] + more
        return f"{', '.join(names)} or {last}" if names else last
