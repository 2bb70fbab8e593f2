"""Which division a file means by its league code, so that every source agrees on it."""

import re
from typing import NamedTuple

from bot.history.names import plain

# The code that Fairline uses, then the others that files do.
_COUNTRIES = """
ARG argentina ar, AUS australia au, AUT austria at, BEL belgium be, BRA brazil br, CHE switzerland ch swz sui,
CHL chile, CHN china cn, DNK denmark dk den, DZA algeria dz, ECU ecuador ec, ENG england en, FIN finland fi,
FRA france fr, GER germany de deu, GRE greece gr grc, HOL netherlands holland nl ned nld, IRL ireland ie,
ISR israel il, ITA italy it, JPN japan jp, KOR southkorea korea kr, MAR morocco ma, MEX mexico mx, NOR norway no,
NZL newzealand nz, POL poland pl, POR portugal pt prt, ROU romania ro, RUS russia ru, SCO scotland, SPA spain es esp,
SWE sweden se, TUN tunisia tn, TUR turkey turkiye tr, USA unitedstates us, VEN venezuela ve, ZAF southafrica za
"""
_CODES = {name: names[0] for names in map(str.split, _COUNTRIES.split(",")) for name in names}

# football-data's letters, and the number that it gives the top division.
_FOOTBALL_DATA = {"E": ("ENG", 0), "SC": ("SCO", 0), "D": ("GER", 1), "I": ("ITA", 1), "SP": ("SPA", 1)}
_FOOTBALL_DATA |= {"F": ("FRA", 1), "N": ("HOL", 1), "B": ("BEL", 1), "P": ("POR", 1), "T": ("TUR", 1), "G": ("GRE", 1)}
_UNNUMBERED = {"EC": "ENG5", "MLS": "USA1"}


class Division(NamedTuple):
    division: str
    country: str
    tier: int


def country_code(name: str) -> str:
    key = plain(name).replace(" ", "")
    return _CODES.get(key, key.upper())


def is_country(code: str) -> bool:
    return code in _CODES or code.upper() in _CODES


def division(country: str, tier: int) -> Division:
    return Division(f"{country}{tier}", country, tier)


def from_code(code: str) -> Division:
    """`E1`, `ENG2` and `en.2` are one division. An unknown league is a country of its own."""
    code = _UNNUMBERED.get(code.upper(), code.upper())
    if parts := re.fullmatch(r"([A-Z]{1,3})([ .]?)(\d)", code):
        letters, number = parts[1], int(parts[3])
        if letters in _FOOTBALL_DATA and number >= _FOOTBALL_DATA[letters][1]:
            country, top = _FOOTBALL_DATA[letters]
            return division(country, number - top + 1)
        if number and (len(letters) == 3 or parts[2] == "."):
            return division(country_code(letters), number)
    name = plain(code).replace(" ", "").upper()
    return Division(name, name, 1)
