"""Sipko's greedy search for hyper-parameters, with log loss in place of his judgement."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TypeVar

from msgspec import Struct, structs

Point = TypeVar("Point", bound=Struct)

WORTHWHILE = 1e-4  # a smaller gain in log loss is no reason to move


def greedy_search(start: Point, choices: Mapping[str, Sequence[float]], loss: Callable[[Point], float]) -> Point:
    """Changes the one field that helps most, until none helps."""
    best, loss_at = start, cache(loss)
    while True:
        moves = (structs.replace(best, **{name: value}) for name, values in choices.items() for value in values)
        move = min(moves, key=loss_at)
        if not loss_at(move) < loss_at(best) - WORTHWHILE:
            return best
        best = move
