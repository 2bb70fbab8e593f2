"""A user's file as text, however it was saved."""

from contextlib import suppress
from functools import lru_cache

from charset_normalizer import from_bytes

# What Windows, Macs and spreadsheets write. With every code page to choose from, a short file is often misread.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "mac_roman", "gb18030"]
_ENCODINGS += [f"cp{page}" for page in (932, 949, 950, *range(1250, 1258))]


@lru_cache(1)  # each format looks at a file in turn
def decoded(data: bytes) -> str | None:
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    text = from_bytes(data, cp_isolation=_ENCODINGS).best()
    return None if text is None else str(text)
