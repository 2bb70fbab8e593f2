"""Which division a file means by its league code, so that every source agrees on it."""

import re
from typing import NamedTuple

from bot.history.names import plain


class Division(NamedTuple):
    division: str
    country: str
    tier: int


# football-data's letters, and the number that it gives the top division.
_FOOTBALL_DATA = {"E": ("ENG", 0), "SC": ("SCO", 0), "D": ("GER", 1), "I": ("ITA", 1), "SP": ("SPA", 1)}
_FOOTBALL_DATA |= {"F": ("FRA", 1), "N": ("HOL", 1), "B": ("BEL", 1), "P": ("POR", 1), "T": ("TUR", 1), "G": ("GRE", 1)}


def division(country: str, tier: int) -> Division:
    return Division(f"{country}{tier}", country, tier)


def from_code(code: str) -> Division:
    """`E1` and `ENG2` are one division. An unknown league is a country of its own."""
    code = code.upper()
    if code == "EC":
        return division("ENG", 5)
    if parts := re.fullmatch(r"([A-Z]{1,3}) ?(\d)", code):
        letters, number = parts[1], int(parts[2])
        if letters in _FOOTBALL_DATA and number >= _FOOTBALL_DATA[letters][1]:
            country, top = _FOOTBALL_DATA[letters]
            return division(country, number - top + 1)
        if len(letters) == 3 and number:
            return division(letters, number)
    name = plain(code).upper()
    return Division(name, name, 1)
