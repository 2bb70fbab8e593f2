"""A live match as a fixture, with the best billing that the feeds and the history give."""

from datetime import datetime
from importlib import import_module
from math import nan
from typing import Any

from msgspec import structs

from bot.events import at
from bot.feeds.live.leagues import division_of, is_cup_or_friendly
from bot.feeds.live.matches import Match, is_tennis, markets_of
from bot.feeds.live.resolver import Resolver, day_of
from models.errors import UserError
from models.events import Pair
from models.sport import family
from models.teams.events import Billing, TeamFixture
from models.teams.gazetteer import Gazetteer
from models.tennis import events as tennis

LONGEST_REST = 8  # days. A longer gap more likely means that a match was missed


def fixture_of(match: Match, resolver: Resolver, now: datetime) -> tennis.TennisFixture | TeamFixture:
    """Its `doubt` says why the model cannot be trusted on it."""
    known = resolver.known[match.sport]
    fields: dict[str, Any] = {
        name: getattr(match, name) for name in ("sport", "starts_at", "a", "b", "a_name", "b_name")
    }
    fields |= {**at(now), "match_id": match.id, "markets": markets_of(match.sport)}
    doubt = next((f"{name} is not in the history" for own, name in match.sides if own not in known.names), "")
    if is_tennis(match.sport):
        billed = known.calendar.billing(match.leagues, match.starts_at, match.details)
        doubt = doubt or ("" if billed else "the surface is not known")
        return tennis.TennisFixture(
            **fields, league=match.sport.upper(), billing=billed or tennis.Billing(), doubt=doubt
        )
    league, billing = match.leagues[0] or match.sport, Billing()
    if not doubt:
        gazetteer = Gazetteer.read(known.gazetteer)
        named = next((own for own in map(division_of, match.leagues) if own.casefold() in gazetteer.leagues), "")
        try:
            if not named and any(map(is_cup_or_friendly, match.leagues)):
                raise UserError("the model knows only league matches")
            league, billing = gazetteer.place(fields | {"league": named}, match.details)
        except UserError as error:
            doubt = str(error).rstrip(".")
        else:
            rest, travelled = _schedule(match, resolver)
            given = any(name.startswith("rest_") for name in match.details)
            billing = structs.replace(billing, rest=billing.rest if given else rest, travelled=travelled)
    doubt = doubt or ("the feeds disagree on who is at home" if match.hosts_disputed else "")
    return TeamFixture(**fields, league=league, billing=billing, doubt=doubt)


def division(fixture: tennis.TennisFixture | TeamFixture) -> str:
    return fixture.billing.division if isinstance(fixture, TeamFixture) else fixture.league


def stale_import(fixture: tennis.TennisFixture | TeamFixture, resolver: Resolver, now: datetime) -> str:
    """The model judges staleness by its last result, which a live one would hide."""
    last = resolver.known[fixture.sport].reached.get(division(fixture))
    if last and (days := (now - last).days) > import_module(f"models.{family(fixture.sport)}.ensemble").STALE_DAYS:
        return f"history is stale: its last imported result is {days:,} days old"
    return ""


def _schedule(match: Match, resolver: Resolver) -> tuple[Pair, Pair]:
    """Each side's days of rest and whether it last played away, from the files and every feed's listings."""
    known, day, rest, travelled = resolver.known[match.sport], day_of(match.sport, match.starts_at), [], []
    own_row = resolver.meeting(match)
    for team in (match.a, match.b):
        visits = [(row.day, row.b == team) for row in known.visits.get(team, ()) if row != own_row]
        visits += [(day_of(own.sport, own.starts_at), own.b == team) for own in resolver.matches_of(team)]
        last = max((visit for visit in visits if 0 < (day - visit[0]).days <= LONGEST_REST), default=None)
        rest.append(float((day - last[0]).days) if last else nan)
        travelled.append(float(last[1]) if last else nan)
    return (rest[0], rest[1]), (travelled[0], travelled[1])
