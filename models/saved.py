"""Models and player state as plain data: a JSON card and safetensors arrays, never pickle."""

import zlib
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from models.errors import UserError

Card = TypeVar("Card")
Arrays = dict[str, NDArray[Any]]


class Saved(msgspec.Struct, frozen=True):
    card: bytes
    arrays: bytes

    @classmethod
    def pack(cls, card: object, arrays: Mapping[str, NDArray[Any]]) -> "Saved":
        whole = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        return cls(msgspec.json.encode(card), safetensors.numpy.save(whole))

    def unpack(self, kind: type[Card]) -> tuple[Card, Arrays]:
        try:
            return msgspec.json.decode(self.card, type=kind), safetensors.numpy.load(self.arrays)
        except (msgspec.DecodeError, safetensors.SafetensorError) as error:
            raise UserError(f"it is damaged or from another version of Fairline ({error})") from error

    def checksum(self) -> int:
        return zlib.crc32(self.arrays, zlib.crc32(self.card))
