"""Compiles the hot loops with numba, and keeps the machine code on disk."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# One row of a structured array, whose fields compiled code reads as attributes.
Record = Any

# numba misses a change to a kernel that another file calls, so every cache entry is named after all of them.
_SOURCES = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
_EDITION = zlib.crc32(b"".join(source for source in _SOURCES if b"\n@kernel" in source))


def kernel(function: Function) -> Function:
    function.__qualname__ += f"_{_EDITION:x}"
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
