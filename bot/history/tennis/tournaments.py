"""What the publishers' words for a tournament mean."""

import re
from math import nan

import pandas as pd

from bot.history.names import plain
from bot.history.reading import Cells, translate
from models.tennis.events import Level, Surface

_LEVELS = {
    Level.SLAM: r"G|GRAND SLAM",
    Level.MASTERS: r"M|PM|F|O|W|T1|TIER 1|.*1000|MASTERS.*|TOUR CHAMPIONSHIPS",
    Level.TEAM: r"D",
    Level.CHALLENGER: r"C|CH|.*125|175",
    Level.ITF: r"S|E|J|CC|ITF|[MW]?(\d\d|100)(\+H)?",  # with exhibitions and juniors
}
_PRIZE = r"\$?\d+K\b(\+H)?"
_NOT_THE_PLACE = re.compile(rf"{_PRIZE}|^[MW]\d+\b(\+H)?| [MWF]\d+\b(\+H)?| CH\b|(?<=\w) Masters$| \d{{1,3}}\b")
_COURTS = dict.fromkeys(("i", "in", "indoor", "indoors", "1", "1.0", "yes", "true"), 1.0)
_COURTS |= dict.fromkeys(("o", "out", "outdoor", "outdoors", "0", "0.0", "no", "false"), 0.0)
_USUAL_NAMES = {"us open": "US Open", "french open": "Roland Garros"}


def level(code: str, name: str) -> int:
    found = next((level for level, codes in _LEVELS.items() if re.fullmatch(codes, code.upper())), Level.TOUR)
    if found is Level.CHALLENGER and re.search(r"\b(\d\d|100)K\b", name):  # older copies file the ITF under C
        return int(Level.ITF)
    return int(Level.MASTERS if "olympics" in name.casefold() else found)


def place(name: str) -> str:
    """Without the prize money, edition or tie, which change from year to year."""
    if team_cup := re.match(r"(Davis|Fed|BJK|Billie Jean King) Cup", name):
        return team_cup[0]
    return _USUAL_NAMES.get(name.casefold()) or " ".join(_NOT_THE_PLACE.sub("", name).split())


def surfaces(cells: Cells) -> pd.Series:
    known = Surface.__members__
    names = cells.choices("surface", "hard, clay, grass or carpet", lambda name: plain(name).upper() in known)
    return translate(names, lambda name: int(known.get(plain(name).upper(), Surface.HARD)))


def indoors(cells: Cells, column: str) -> pd.Series:
    courts = cells.choices(column, "Indoor or Outdoor", lambda court: court.casefold() in _COURTS)
    return translate(courts, lambda court: _COURTS.get(court.casefold(), nan))
