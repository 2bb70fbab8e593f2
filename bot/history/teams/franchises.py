"""The NHL's clubs through their moves and changes of name."""

from bot.history.names import words

# Today's name first. The Jets who left in 1996 became the Coyotes; today's were the Thrashers.
_FRANCHISES = """
Anaheim Ducks, Anaheim, Mighty Ducks of Anaheim, Anaheim Mighty Ducks
Boston Bruins, Boston
Buffalo Sabres, Buffalo
Calgary Flames, Calgary, Atlanta Flames
Carolina Hurricanes, Carolina, Hartford Whalers, Hartford
Chicago Blackhawks, Chicago
Colorado Avalanche, Colorado, Quebec Nordiques, Quebec
Columbus Blue Jackets, Columbus
Dallas Stars, Dallas, Minnesota North Stars
Detroit Red Wings, Detroit
Edmonton Oilers, Edmonton
Florida Panthers, Florida
Los Angeles Kings, Los Angeles, LA Kings
Minnesota Wild, Minnesota
Montreal Canadiens, Montreal
Nashville Predators, Nashville
New Jersey Devils, New Jersey, NJ Devils, Colorado Rockies, Kansas City Scouts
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
Utah Mammoth, Utah, Utah Hockey Club, Utah HC, Arizona Coyotes, Arizona, Phoenix Coyotes, Phoenix
Vancouver Canucks, Vancouver
Vegas Golden Knights, Vegas, Las Vegas
Washington Capitals, Washington
Winnipeg Jets, Winnipeg, Atlanta Thrashers, Atlanta
"""
SPELLINGS = {names[0]: names for line in _FRANCHISES.strip().splitlines() if (names := line.split(", "))}

# A name, the last year in which it meant another club than today, and that club.
_EARLIER = {"winnipeg": (1996, "Utah Mammoth"), "winnipegjets": (1996, "Utah Mammoth")}
_EARLIER |= {"minnesota": (1993, "Dallas Stars"), "atlanta": (1980, "Calgary Flames")}
_EARLIER |= {"colorado": (1982, "New Jersey Devils")}
_BY_KEY = {"".join(words(name)): club for club, names in SPELLINGS.items() for name in names}


def franchise(name: str, year: int) -> str | None:
    """A slip at the end of a name is forgiven: `Arizonas`, `Winnipeg Jets Jets`."""
    parts = words(name)
    key = "".join(parts)
    found = next((one for one in (key, key[:-1], "".join(dict.fromkeys(parts))) if one in _BY_KEY), None)
    if found is None:
        return None
    until, then = _EARLIER.get(found, (0, ""))
    return then if year <= until else _BY_KEY[found]
