"""A `Saved` on disk: a JSON file, whose replacement is the one step that counts, and the safetensors that it names."""

import zlib
from pathlib import Path
from typing import TypeVar

import msgspec

from bot.home import replacing
from models.errors import TooNew, UserError
from models.saved import Saved

FORMAT = 1

About = TypeVar("About")


class _Stamp(msgspec.Struct):
    format: int


class _Envelope(_Stamp):
    checksum: int  # of the rest, and of the arrays
    about: msgspec.Raw
    card: msgspec.Raw


def keep(path: Path, saved: Saved, about: object) -> None:
    told = msgspec.json.encode(about)
    checksum = zlib.crc32(told, saved.checksum())
    with replacing(arrays := _arrays_path(path, checksum)) as draft:
        draft.write_bytes(saved.arrays)
    with replacing(path) as draft:
        draft.write_bytes(msgspec.json.encode(_Envelope(FORMAT, checksum, msgspec.Raw(told), msgspec.Raw(saved.card))))
    for old in path.parent.glob(f"{path.stem}.*.safetensors"):
        if old != arrays:
            old.unlink(missing_ok=True)


def fetch(path: Path, kind: type[About]) -> tuple[Saved, About]:
    try:
        if (found := msgspec.json.decode(data := path.read_bytes(), type=_Stamp).format) != FORMAT:
            raise TooNew(path, found, FORMAT)
        envelope = msgspec.json.decode(data, type=_Envelope)
        saved = Saved(bytes(envelope.card), _arrays_path(path, envelope.checksum).read_bytes())
        if zlib.crc32(envelope.about, saved.checksum()) != envelope.checksum:
            raise UserError("it is damaged")
        return saved, msgspec.json.decode(envelope.about, type=kind)
    except (FileNotFoundError, ValueError) as error:
        raise UserError("it is damaged or incomplete") from error


def _arrays_path(path: Path, checksum: int) -> Path:
    return path.with_suffix(f".{checksum:08x}.safetensors")
