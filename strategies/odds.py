"""Odds as people write them. Inside Fairline they are always decimal."""

import re
import unicodedata
from collections.abc import Callable
from itertools import count
from math import isclose, nan
from typing import Literal

from models.errors import UserError

OddsFormat = Literal["decimal", "american", "fractional", "contract"]

LOWEST, HIGHEST = 1.0009, 1001  # as far as any book goes. Beyond them is a typing error

_NUMBER = r"(\d{1,7}(?:\.\d{0,17})?|\.\d{1,17})"
_READERS: dict[str, Callable[..., float]] = {
    _NUMBER: lambda odds: odds,
    rf"\+{_NUMBER}": lambda wins: 1 + wins / 100 if wins >= 100 else nan,
    rf"-{_NUMBER}": lambda stakes: 1 + 100 / stakes if stakes >= 100 else nan,
    rf"{_NUMBER} ?[/-] ?{_NUMBER}": lambda wins, stakes: 1 + wins / stakes if stakes else nan,
    rf"{_NUMBER} ?[c¢%]": lambda cents: 100 / cents if cents else nan,
    rf"\$ ?{_NUMBER}": lambda dollars: 1 / dollars if dollars else nan,
    "evens?|evs?": lambda: 2.0,
}
_MARKS = str.maketrans({"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "\N{FRACTION SLASH}": "/"})


def read_odds(text: str, usual: OddsFormat = "decimal") -> float:
    """From 2.5, +150, 6/4, evens, 40c or $0.40. A bare 150 or 0.40 can also be in the user's `usual` format."""
    typed = unicodedata.normalize("NFKC", text).strip().casefold().translate(_MARKS)
    typed = re.sub(r",(?=\d\d?\D*$)", ".", typed)  # a decimal comma, but not the one in +1,200
    if re.fullmatch(r"[+-]\d+,\d{3}", typed):
        typed = typed.replace(",", "")
    if usual == "american" and re.fullmatch(r"\d{3,}", typed):
        typed = f"+{typed}"
    elif usual == "contract" and re.fullmatch(_NUMBER, typed):
        typed = f"${typed}" if float(typed) < 1 else typed if "." in typed else f"{typed}c"
    for pattern, reader in _READERS.items():
        if (found := re.fullmatch(pattern, typed)) and LOWEST <= (
            odds := reader(*map(float, found.groups()))
        ) <= HIGHEST:
            return odds
    raise UserError(f"{text!r} is not a price. Write it as 2.5, +150, 6/4 or 40c.")


def show_odds(odds: float, style: OddsFormat = "decimal") -> str:
    if style == "american":
        return f"+{100 * (odds - 1):.0f}" if odds >= 2 else f"-{100 / (odds - 1):.0f}"
    if style == "fractional":
        return _fraction(odds - 1)
    if style == "contract":
        return f"{100 / odds:.1f}c"
    return f"{odds:.2f}" if odds >= 1.01 else f"{odds:.4f}"


def _fraction(winnings: float) -> str:
    """The simplest within half a percent, so that a book's 1.91 is 10/11 again."""
    ratio = max(winnings, 1 / winnings)
    small = next(small for small in count(1) if isclose(round(small * ratio), small * ratio, rel_tol=0.005))
    large = round(small * ratio)
    return f"{large}/{small}" if winnings >= 1 else f"{small}/{large}"
