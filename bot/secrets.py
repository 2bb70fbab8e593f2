"""Keys and passwords. They are never settings, since the config goes into every journal."""

import os
import re
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, quote_plus

from models.errors import UserError
from models.text import decoded

SECRETS_FILE = "secrets.env"
LARGEST_FILE = 2**16  # bytes
HIDDEN = "[secret]"

_QUOTED = re.compile(r"""(?:"(.*?)"|'(.*?)'|[\u201c\u2018](.*?)[\u201d\u2019])(?:\s+#.*)?""")
_known: set[str] = set()


def find_secret(home: Path, name: str) -> str | None:
    """From `$NAME`, the file at `$NAME_FILE`, or a line `NAME=value` in the home's secrets file, in that order."""
    value = os.environ.get(name, "").strip()
    if not value and (path := os.environ.get(f"{name}_FILE")):
        value = _text(Path(path).expanduser()).strip()
    if not value and (home / SECRETS_FILE).exists():
        for line in _text(home / SECRETS_FILE).splitlines():
            label, _, text = line.partition("=")
            if label.upper().split() in ([name], ["EXPORT", name], ["SET", name]):
                value = _unquoted(text.strip()) or value
    if not value.isprintable():
        raise UserError(f"The secret {name} must be one line of text.")
    return keep_secret(value) if value else None


def read_secret(home: Path, name: str) -> str:
    if (value := find_secret(home, name)) is None:
        raise UserError(f"{name} is not set. Put it in the environment, or add {name}=... to {home / SECRETS_FILE}.")
    return value


def keep_secret(value: str) -> str:
    """From now on `redact` hides it. For those that a service hands out, such as a session's token."""
    if value:
        _known.update((value, quote(value), quote(value, safe=""), quote_plus(value), repr(value)[1:-1]))
    return value


def redact(text: str) -> str:
    for secret in sorted(_known, key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    return text


def redacting(_logger: object, _level: str, line: MutableMapping[str, Any]) -> MutableMapping[str, Any]:
    """A structlog processor. It goes after the one that formats exceptions."""
    for field, value in line.items():
        if (clean := redact(text := str(value))) != text:
            line[field] = clean
    return line


def _unquoted(text: str) -> str:
    if quoted := _QUOTED.fullmatch(text):
        return "".join(filter(None, quoted.groups()))
    return re.split(r"\s#", text)[0].strip()


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > LARGEST_FILE:
        raise UserError(f"{path} is too large to hold only secrets.")
    if (text := decoded(data)) is None:
        raise UserError(f"{path} is not a text file.")
    return text
