"""The dashboard's token and address, in files of the home."""

import secrets
from contextlib import suppress
from pathlib import Path

from bot.feeds.live.secrets import keep_secret
from bot.home import replacing

TOKEN_FILE, ADDRESS_FILE = "dashboard.token", "dashboard.address"
SHORTEST = 20


def current_token(home: Path) -> str:
    """Read each time, so that a new one shuts the old one out at once."""
    with suppress(FileNotFoundError, UnicodeDecodeError):
        if len(token := (home / TOKEN_FILE).read_text("ascii").strip()) >= SHORTEST:
            return keep_secret(token)
    return new_token(home)


def new_token(home: Path) -> str:
    token = secrets.token_urlsafe(24)
    with replacing(home / TOKEN_FILE) as draft:
        draft.touch(mode=0o600)
        draft.write_text(f"{token}\n", "ascii")
    return keep_secret(token)


def link(home: Path, address: str) -> str:
    """After the #, which a browser sends to no server and so to no log."""
    return f"{address}#token={current_token(home)}"
