"""Where a ledger can be: an SQLite file, or its mode's own schema in a PostgreSQL database."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from models.errors import UserError

PASSWORD = "DATABASE_PASSWORD"


@dataclass(frozen=True)
class Schema:
    url: str
    mode: str
    home: Path

    @property
    def name(self) -> str:
        return f"fairline_{self.mode}"

    def __str__(self) -> str:
        return f"{self.name} in {self.url}"


Place = Path | Schema


def signpost(home: Path, mode: str) -> Path:
    """Left in a home whose ledger is in PostgreSQL, so that a lost setting cannot start a second one."""
    return home / f"{mode}.ledger.postgresql"


def database_url(typed: str) -> str:
    """As the driver takes it. A message never repeats the URL, which may hold a password."""
    if not (url := re.sub(r"^postgres(ql)?(\+\w+)?://", "postgresql://", typed.strip(), flags=re.IGNORECASE)):
        return ""
    wrong = UserError("`database` must look like postgresql://user@host:5432/name, or be empty for SQLite.")
    if not url.startswith("postgresql://") or not url.isprintable():
        raise wrong
    try:
        # Not by the parser's own account, which a / or # in the password would mislead.
        if ":" in url.removeprefix("postgresql://").rpartition("@")[0] or any(
            "password" in name.lower() for name in parse_qs(urlsplit(url).query)
        ):
            raise UserError(f"`database` must hold no password. Take it out, and set the secret {PASSWORD}.")
        _ = urlsplit(url).port
    except ValueError:
        raise wrong from None
    return url
