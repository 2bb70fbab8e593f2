"""Whether a listing's names are those of a match that is already known, and which way round."""

from enum import IntEnum
from typing import NamedTuple

from bot.feeds.live.known import Known
from bot.feeds.live.leagues import division_of, squads
from bot.feeds.live.matches import HOUR, Match, is_tennis
from bot.feeds.live.reports import Listing

SAME_MOMENT = HOUR / 3


class Evidence(IntEnum):
    """That a name is one side's. The two names' must add up to ENOUGH."""

    AGAINST = -9
    LIKE = 2  # they share a word, or play at the same moment in the same league
    PART = 3  # one name is within the other, but in another league: Liverpool Montevideo
    SPELT = 5
    SURE = 6  # by the history


ENOUGH = 8


class Sides(NamedTuple):
    evidence: int
    by_name: dict[str, str]  # "a" or "b"


def sides_in(
    match: Match, pair: tuple[str, str], source: str, listing: Listing, fits: dict[str, tuple[str, ...]], known: Known
) -> Sides | None:
    """A sure name vouches for the spelling of the other, since nobody plays two matches at once.

    `pair` are the match's sides in the history, and `fits` those whom each of the listing's names fits there.
    """
    names, teams = (listing.home, listing.away), not is_tennis(match.sport)
    # A club's under-19s meet its European opponent's on the same day, and its women may too.
    if teams and squads(*names, listing.league) != squads(match.a_name, match.b_name, *match.leagues):
        return None
    divisions = {division_of(league) for league in match.leagues if league}
    elsewhere = teams and bool(listing.league and divisions) and division_of(listing.league) not in divisions
    at_once = teams and not elsewhere and abs(listing.starts_at - match.starts_at) <= SAME_MOMENT
    # A source spells a team one way, so what it lists under another id and another name is another match.
    rival = teams and bool(listing.key) and match.keys.get(source, "") not in ("", listing.key)

    def evidence(name: str, side: int) -> Evidence:
        if fits[name] and pair[side]:
            return Evidence.SURE if pair[side] in fits[name] else Evidence.AGAINST
        if known.could_be(name, *match.sides[side], in_part=not (elsewhere or rival)):
            return Evidence.SPELT
        if rival:
            return Evidence.AGAINST
        if elsewhere and known.could_be(name, *match.sides[side]):
            return Evidence.PART
        return Evidence.LIKE if at_once or known.resembles(name, *match.sides[side]) else Evidence.AGAINST

    straight = evidence(listing.home, 0) + evidence(listing.away, 1)
    turned = evidence(listing.home, 1) + evidence(listing.away, 0)
    if max(straight, turned) < ENOUGH or straight == turned:
        return None
    return Sides(max(straight, turned), dict(zip(names, "ab" if straight > turned else "ba", strict=True)))
