"""The ratings as people read them: in goals a match, against the division's average side."""

from collections.abc import Mapping
from datetime import date, datetime
from math import isnan, sqrt
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from models.days import YEAR, days
from models.teams.country import SUMMER
from models.teams.kalman import GOALS, PRICE
from models.teams.state import TeamState, rated

if TYPE_CHECKING:
    from models.history import History

FULL_ROUND = 6  # matches into a season, after which a team that has not appeared has left the division


class Rating(Struct):
    strength: float  # what it scores less what it concedes
    deviation: float
    scores: float
    concedes: float


class Standing(Struct):
    team: str
    rating: Rating


class Outing(Struct):
    day: date
    league: str
    venue: str
    opponent: str
    score: str  # the team's own goals first
    rating: Rating  # after the match


def _division(state: TeamState, number: int, division: int) -> dict[int, Rating]:
    """By place, for the teams of its latest season."""
    country = state.tables.countries[number]
    places, own = country.places, country.places[division]
    since = own["season"] if own["played"] >= FULL_ROUND else own["season"] - YEAR - SUMMER
    teams = np.flatnonzero((places["division"] == division) & (places["season"] >= since))
    if not len(teams):
        return {}
    lead, style = country.means[PRICE, teams], country.means[GOALS, teams]
    lead, total = lead - lead.mean(), country.means[GOALS, division] + style + style.mean()
    cov = country.covs[PRICE][np.ix_(teams, teams)]
    variance = cov.diagonal() - 2 * cov.mean(axis=1) + cov.mean()
    return {
        team: Rating(*(round(figure, 3) for figure in (gap, sqrt(max(spread, 0)), (both + gap) / 2, (both - gap) / 2)))
        for team, gap, spread, both in zip(*(column.tolist() for column in (teams, lead, variance, total)), strict=True)
    }


def standings(state: TeamState, names: Mapping[str, str], since: datetime) -> dict[str, list[Standing]]:
    """By division, for those that have played `since`, strongest first."""
    tables = {}
    for number, country in enumerate(state.tables.countries):
        for division in np.flatnonzero(country.places["day"] > max(days(since), 0)).tolist():
            ratings = _division(state, number, division).items()
            table = [Standing(names[state.roster.name(number, team)], rating) for team, rating in ratings]
            tables[state.roster.name(number, division)] = sorted(table, key=lambda row: -row.rating.strength)
    return tables


def career(state: TeamState, history: "History", team: str, before: datetime, latest: int) -> list[Outing]:
    """`state` is new, and learns the team's country on the way."""
    matches = history.matches[(history.matches["known_at"] < before) & rated(history.matches)]
    own = matches[(matches["a"] == team) | (matches["b"] == team)][-latest:]
    matches, outings = matches[matches["country"].isin(own["country"])], []
    for match in own.to_dict("records"):
        due = matches["known_at"] <= match["known_at"]
        state.catch_up(matches[due])
        matches = matches[~due]
        me, rival = ("a", "b") if match["a"] == team else ("b", "a")
        number, division, place, _ = state.roster.find(match["country"], match["division"], team, "")
        goals = match[f"goals_{me}"], match[f"goals_{rival}"]
        score = "" if isnan(sum(goals)) else "{:.0f}-{:.0f}".format(*goals)
        if not score or (goals[0] == goals[1] and match["result"] != "draw"):
            score = f"{score} {'won' if match['result'] == me else 'lost'}".strip()
        venue = "neutral" if match["neutral"] else "home" if me == "a" else "away"
        opponent, rating = history.competitors["name"][match[rival]], _division(state, number, division)[place]
        outings.append(Outing(match["day"].date(), match["league"], venue, opponent, score, rating))
    return outings
