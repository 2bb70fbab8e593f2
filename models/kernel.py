"""Compiles the hot loops with numba, and keeps the machine code on disk."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# One row of a structured array, whose fields compiled code reads as attributes.
Record = Any


@cache
def _edition(family: str) -> int:
    """numba misses a change to a kernel that another file calls, so each is cached under the name of all near it."""
    top = Path(__file__).parent
    sources = (path.read_bytes() for path in sorted([*top.glob("*.py"), *(top / family).rglob("*.py")]))
    return zlib.crc32(b"".join(source for source in sources if b"\n@kernel" in source))


def kernel(function: Function) -> Function:
    function.__qualname__ += f"_{_edition(function.__module__.split('.')[1]):x}"
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
