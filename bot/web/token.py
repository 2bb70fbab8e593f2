"""The dashboard's token and address, in files of the home."""

import hmac
import secrets
import time
from contextlib import suppress
from pathlib import Path

from bot.home import replacing
from bot.secrets import keep_secret

TOKEN_FILE, ADDRESS_FILE = "dashboard.token", "dashboard.address"
SHORTEST = 20
LINK_LASTS = 3600  # seconds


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
    """After the #, which reaches no server's log. A browser's history keeps even that, so this token expires."""
    return f"{address}#token={_signed(current_token(home), str(int(time.time()) + LINK_LASTS))}"


def admits(home: Path, given: str) -> bool:
    """The token, or a link's while it lasts."""
    token, until = current_token(home), given.partition("-")[0]
    unexpired = until.isascii() and until.isdigit() and len(until) < 12 and time.time() < int(until)
    right = (token, _signed(token, until)) if unexpired else (token,)
    return any(secrets.compare_digest(given.encode(errors="replace"), own.encode()) for own in right)


def _signed(token: str, until: str) -> str:
    return f"{until}-{hmac.new(token.encode(), until.encode(), 'sha256').hexdigest()[:24]}"
