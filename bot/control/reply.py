"""What every command answers with."""

from typing import Generic, TypeVar

from msgspec import Struct

Data = TypeVar("Data", covariant=True)


class Reply(Struct, Generic[Data], frozen=True):
    """`data` goes straight into JSON. `text` is a few plain lines: names in it are not escaped."""

    data: Data
    text: str


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
