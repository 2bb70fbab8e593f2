"""Tells one state of Fairline's code from another, which its version number does not."""

import hashlib
from functools import cache
from importlib import import_module
from pathlib import Path


@cache
def code_digest(*packages: str) -> str:
    paths = (path for name in packages for path in sorted(Path(import_module(name).__path__[0]).rglob("*.py")))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
