"""The NHL's clubs through their moves and changes of name."""

from typing import NamedTuple

from bot.history.names import words

# A line a club, today's name first. Each name is followed by its short forms.
_FRANCHISES = """
Anaheim Ducks, Anaheim, Mighty Ducks of Anaheim, Anaheim Mighty Ducks
Boston Bruins, Boston
Buffalo Sabres, Buffalo
Calgary Flames, Calgary; Atlanta Flames
Carolina Hurricanes, Carolina; Hartford Whalers, Hartford
Chicago Blackhawks, Chicago
Colorado Avalanche, Colorado; Quebec Nordiques, Quebec
Columbus Blue Jackets, Columbus
Dallas Stars, Dallas; Minnesota North Stars
Detroit Red Wings, Detroit
Edmonton Oilers, Edmonton
Florida Panthers, Florida
Los Angeles Kings, Los Angeles, LA Kings
Minnesota Wild, Minnesota
Montreal Canadiens, Montreal
Nashville Predators, Nashville
New Jersey Devils, New Jersey, NJ Devils; Colorado Rockies; Kansas City Scouts
New York Islanders, NY Islanders
New York Rangers, NY Rangers
Ottawa Senators, Ottawa
Philadelphia Flyers, Philadelphia
Pittsburgh Penguins, Pittsburgh
San Jose Sharks, San Jose
Seattle Kraken, Seattle
St. Louis Blues, St. Louis
Tampa Bay Lightning, Tampa Bay, Tampa
Toronto Maple Leafs, Toronto
Utah Mammoth, Utah, Utah Hockey Club; Arizona Coyotes, Arizona; Phoenix Coyotes, Phoenix; Winnipeg Jets (1979)
Vancouver Canucks, Vancouver
Vegas Golden Knights, Vegas, Las Vegas
Washington Capitals, Washington
Winnipeg Jets, Winnipeg; Atlanta Thrashers, Atlanta
"""
# A name, the last year in which it meant another club than today, and that club.
_EARLIER = dict.fromkeys(("winnipeg", "winnipegjets"), (1996, "winnipegjets1979"))
_EARLIER |= {"minnesota": (1993, "minnesotanorthstars"), "atlanta": (1980, "atlantaflames")}
_EARLIER |= {"colorado": (1982, "coloradorockies")}


class Club(NamedTuple):
    franchise: str  # today's name
    name: str  # at the time


_LINES = [[era.split(", ") for era in line.split("; ")] for line in _FRANCHISES.strip().splitlines()]
_CLUBS = {"".join(words(name)): Club(eras[0][0], era[0]) for eras in _LINES for era in eras for name in era}
SPELLINGS = {eras[0][0]: [name for era in eras for name in era] for eras in _LINES}


def club(name: str, year: int) -> Club:
    """A slip at the end of a name is forgiven: `Arizonas`, `Winnipeg Jets Jets`. An unknown name stands for itself."""
    parts = words(name)
    whole = "".join(parts)
    found = next((key for key in (whole, whole[:-1], "".join(dict.fromkeys(parts))) if key in _CLUBS), "")
    until, then = _EARLIER.get(found, (0, ""))
    return _CLUBS.get(then if year <= until else found, Club(name, name))
