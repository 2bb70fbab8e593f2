"""How a failure is put into words, and how long to wait before trying again."""

import random
from typing import NamedTuple

from bot.secrets import redact
from models.errors import UserError

IS_DOWN, IS_BACK = " is down", " is working again"  # by which alerts pair an outage with its end


class Explained(Exception):
    """Its message says what went wrong, with no need of its type's name."""


class Backoff(NamedTuple):
    """In seconds."""

    first: float = 1.0
    longest: float = 300.0
    alert_after: int = 3  # failures in a row

    def pause(self, failures: int) -> float:
        return min(self.first * 2.0 ** min(failures - 1, 30), self.longest) * random.uniform(0.5, 1)


def first_of(error: BaseException) -> BaseException:
    """A task group wraps its errors."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def describe(error: BaseException) -> str:
    """With no secret in it."""
    error = first_of(error)
    text = str(error) if isinstance(error, Explained | UserError) else f"{type(error).__name__}: {error}"
    return redact(text).removesuffix(": ")[:500]
