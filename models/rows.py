"""Rows of `History.matches` as the fields of events."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from models.events import Status

if TYPE_CHECKING:
    import pandas as pd

    from models.history import History

Facts = TypeVar("Facts", bound=msgspec.Struct)


def columns(matches: "pd.DataFrame", *names: str) -> Iterator[tuple[Any, ...]]:
    found = (matches[name].dt.to_pydatetime() if name.endswith("_at") else matches[name] for name in names)
    return zip(*(column.tolist() for column in found), strict=True)


def facts(matches: "pd.DataFrame", kind: type[Facts]) -> list[Facts]:
    """A field with no column of its own is a pair, in the columns of `a` and `b`."""
    names = kind.__struct_fields__
    found = (
        matches[name].tolist() if name in matches else columns(matches, f"{name}_a", f"{name}_b") for name in names
    )
    rows = [dict(zip(names, values, strict=True)) for values in zip(*found, strict=True)]
    return msgspec.convert(rows, list[kind])  # type: ignore[valid-type]


def fixture_fields(history: "History", matches: "pd.DataFrame") -> Iterator[dict[str, Any]]:
    names = history.competitors["name"].to_dict()
    for match_id, league, a, b, opens_at, starts_at in columns(
        matches, "match_id", "league", "a", "b", "opens_at", "starts_at"
    ):
        yield {
            "happened_at": opens_at,
            "known_at": opens_at,
            "match_id": match_id,
            "sport": history.sport,
            "league": league,
            "starts_at": starts_at,
            "a": a,
            "b": b,
            "a_name": names[a],
            "b_name": names[b],
        }


def result_fields(sport: str, matches: "pd.DataFrame") -> Iterator[dict[str, Any]]:
    """All but `winners`."""
    for match_id, a, b, known_at, status, periods in columns(
        matches, "match_id", "a", "b", "known_at", "status", "periods"
    ):
        yield {
            "happened_at": known_at,
            "known_at": known_at,
            "match_id": match_id,
            "sport": sport,
            "a": a,
            "b": b,
            "status": Status(status),
            "periods": periods,
        }
