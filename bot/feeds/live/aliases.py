"""The names that the feeds could not place, and the aliases that settle them."""

import csv
import io
from pathlib import Path
from typing import NamedTuple

from bot.clock import utc_now
from bot.feeds.live.known import Known
from bot.feeds.live.notebook import Notebook
from bot.feeds.live.resolver import KEPT, Held
from bot.history import store
from bot.history.names import ALIAS_FILE, is_name, load_aliases
from bot.history.teams.names import key
from bot.home import replacing
from models.errors import UserError

LONGEST_ALIAS = 200  # characters


class Query(NamedTuple):
    held: Held
    ambiguous: bool
    candidates: list[str]  # their names, likeliest first


def queries(home: Path) -> list[Query]:
    """Those that are still open, the ambiguous first."""
    held, aliases, found = Notebook(home, Held).read().values(), load_aliases(home), []
    known = {sport: Known(home, sport, aliases, utc_now() - KEPT) for sport in {own.sport for own in held}}
    for own in held:
        if len(fits := known[own.sport].find(own.name, own.league)) != 1:
            near = fits or known[own.sport].suggest(own.name, own.league)
            found.append(Query(own, bool(fits), [known[own.sport].names[one] for one in near]))
    return sorted(found, key=lambda query: (not query.ambiguous, query.held.sport, query.held.name))


def add_alias(home: Path, alias: str, name: str) -> str:
    """Gives the full name of whom it now stands for. It replaces an earlier alias with the same spelling."""
    from filelock import FileLock

    alias, name = " ".join(alias.split()), " ".join(name.split())
    if not all(len(own) <= LONGEST_ALIAS and is_name(own) and own[0] not in "=+-@" for own in (alias, name)):
        raise UserError("Give the spelling that a feed uses, then the name that the history has.")
    held = [own for own in Notebook(home, Held).read().values() if key(own.name) == key(alias)]
    sports = {own.sport for own in held} or store.sports(home)
    known = [Known(home, sport, {}, utc_now() - KEPT) for sport in sorted(sports)]
    fits = [(own, one) for own in known for one in own.find(name, held[0].league if held else "")]
    fits = [(own, one) for own, one in fits if key(own.names[one]) == key(name)] or fits
    if not fits:
        near = " or ".join(own.names[one] for own in known for one in own.suggest(name)[:2])
        raise UserError(f"Nobody called {name!r} is in the history." + f" Did you mean {near}?" * bool(near))
    if len(meant := sorted({own.names[one] for own, one in fits})) > 1:
        raise UserError(f"{name!r} could be {' or '.join(meant[:8])}. Give the full name.")
    if not held and key(alias) != key(meant[0]) and any(key(alias) in map(key, own.names.values()) for own in known):
        raise UserError(f"{alias} is another competitor's own name, so it cannot stand for {meant[0]}.")
    with FileLock(home / f".{ALIAS_FILE}.lock"):
        _write(home, alias, meant[0])
    return meant[0]


def _write(home: Path, alias: str, name: str) -> None:
    """The user's other columns are kept."""
    path, rows = home / ALIAS_FILE, []
    if load_aliases(home):
        from bot.tables import read_table

        table = read_table(path, ("alias", "name"))
        columns = {column: table.texts(column) for column in table.columns}
        rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    rows = [row for row in rows if key(row["alias"]) != key(alias)] + [{"alias": alias, "name": name}]
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    with replacing(path) as draft:
        draft.write_bytes(text.getvalue().encode("utf-8-sig"))
