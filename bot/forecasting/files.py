"""A `Saved` on disk: a JSON file, whose replacement is the one step that counts, and the safetensors that it names."""

from pathlib import Path
from typing import Generic, Literal, TypeVar

import msgspec

from bot.home import replacing
from models.errors import UserError
from models.saved import Saved

About = TypeVar("About")


class _Envelope(msgspec.Struct, Generic[About]):
    format: Literal[1]
    checksum: int
    about: About
    card: msgspec.Raw


def keep(path: Path, saved: Saved, about: object) -> None:
    checksum = saved.checksum()
    with replacing(arrays := _arrays_path(path, checksum)) as draft:
        draft.write_bytes(saved.arrays)
    with replacing(path) as draft:
        draft.write_bytes(msgspec.json.encode(_Envelope(1, checksum, about, msgspec.Raw(saved.card))))
    for old in path.parent.glob(f"{path.stem}.*.safetensors"):
        if old != arrays:
            old.unlink(missing_ok=True)


def fetch(path: Path, kind: type[About]) -> tuple[Saved, About]:
    try:
        envelope = msgspec.json.decode(path.read_bytes(), type=_Envelope[kind])  # type: ignore[valid-type]
        saved = Saved(bytes(envelope.card), _arrays_path(path, envelope.checksum).read_bytes())
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UserError("it is damaged, incomplete or from another version of Fairline") from error
    if saved.checksum() != envelope.checksum:
        raise UserError("it is damaged")
    return saved, envelope.about


def _arrays_path(path: Path, checksum: int) -> Path:
    return path.with_suffix(f".{checksum:08x}.safetensors")
