"""Describes a match from the state as it stands, for training rows and live forecasts alike."""

from math import exp, isnan, log1p, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.kernel import Record, kernel
from models.learner import Records
from models.teams import kalman
from models.teams.country import (
    GONE,
    LATE,
    MEMORIES,
    SUMMER,
    SURPRISES,
    Country,
    absence,
    idle_days,
    new_season,
    progress,
)
from models.teams.kalman import DRAWS, GOALS, PLAY, PRICE
from models.teams.learning import LOAD_LIFE, learn, outlook

FULL_REST = 8.0  # days

PROFILE = np.dtype(
    [
        *((name, "f4") for name in ("experience", "moved", "just_moved", "rest", "short_rest", "back_to_back")),
        *((name, "f4") for name in ("tired_away", "travelled", "trip", "overtime", "load")),
        *((name, "f4") for name in ("position", "points", "title_race", "chase", "relegation_fight", "safe")),
        *((name, "f4") for name in ("doomed", "clinched", "idle_hands", "scoring", "drawing")),
        ("surprises", "f4", (len(MEMORIES), len(SURPRISES))),
    ]
)
SETTING = np.dtype(
    [
        (name, "f4")
        for name in (
            *("rating", "price_rating", "spread", "home", "home_edge", "goals", "draws", "tier"),
            *("progress", "opening_weeks", "closing_weeks", "series", "days_behind", "days_covered"),
            *("pairing_price", "return_price", "pairing_goals", "return_goals", "pairing_draws"),
        )
    ]
)


class Features(NamedTuple):
    profiles: Records  # by match, then side
    settings: Records


def blank(matches: int) -> Features:
    return Features(np.zeros((matches, 2), PROFILE), np.zeros(matches, SETTING))


@kernel
def sweep(country: Country, log: Records, constants: Records, asked: Records, features: Features) -> None:
    """Learns one country's `log`, and describes each of `asked` from the results strictly before it."""
    row = 0
    for question in range(len(asked) + 1):
        while row < len(log) and (question == len(asked) or log[row]["day"] < asked[question]["day"]):
            learn(country, log[row], constants)
            row += 1
        if question < len(asked):
            _setting(country, asked[question], constants, features.settings[question])
            for side in range(2):
                _profile(country, asked[question], side, constants, features.profiles[question, side])
                _table(country, asked[question], side, features.profiles[question, side])


@kernel
def _setting(country: Country, match: Record, constants: Records, out: Record) -> None:
    lead, variance = outlook(country, PLAY, match, constants[PLAY])
    out.rating = kalman.log_odds(lead, variance, constants[PLAY])
    lead, variance = outlook(country, PRICE, match, constants[PRICE])
    out.price_rating, out.spread = kalman.log_odds(lead, variance, constants[PRICE]), sqrt(max(variance, 0.0))
    out.goals = outlook(country, GOALS, match, constants[GOALS])[0]
    out.draws = outlook(country, DRAWS, match, constants[DRAWS])[0]
    division: Record = country.places[match.division]
    out.home, out.tier = 1 - match.neutral, min(match.tier, 4)
    out.home_edge = country.means[PRICE, match.division] if division.day else constants[PRICE]["level"]
    played = 0 if new_season(division, match.day) else division.played
    out.progress = progress(division, match.day)
    out.opening_weeks, out.closing_weeks = exp(-played / 4), out.progress**LATE
    out.days_behind, out.days_covered = match.day - division.day, division.day - division.born
    pairing: Record = country.pairings[match.team[0], match.team[1]]
    back: Record = country.pairings[match.team[1], match.team[0]]
    out.pairing_price, out.return_price = pairing.price, back.price
    out.pairing_goals, out.return_goals = pairing.goals, back.goals
    out.pairing_draws, out.series = pairing.draws + back.draws, match.day - max(pairing.day, back.day) < FULL_REST


@kernel
def _profile(country: Country, match: Record, side: int, constants: Records, out: Record) -> None:
    team: Record = country.places[match.team[side]]
    away, idle = absence(country, match, side), idle_days(country, team, match.day)
    out.experience = 0.0 if away.new else log1p(min(team.matches, 100))
    out.moved = np.sign(1.0 if away.new else away.moved if away.moved or away.summer else team.moved)
    out.just_moved = out.moved * exp(-(0.0 if away.summer else team.played) / 5)
    # Without a schedule, the match is taken to be tomorrow's.
    rest = np.ceil(min(idle, FULL_REST)) + 1 if isnan(match.rest[side]) else float(match.rest[side])
    out.rest, out.short_rest, out.back_to_back = min(rest, FULL_REST), rest <= 3, rest <= 1
    out.travelled = team.trip > 0 if isnan(match.travelled[side]) else match.travelled[side] > 0
    out.tired_away, out.trip = out.travelled * out.back_to_back, min(team.trip, 5) * side
    out.overtime, out.load = team.overtime * (idle < SUMMER), team.load * exp(-idle / LOAD_LIFE)
    out.scoring = kalman.expected(country.means[GOALS], match.team[side], away, constants[GOALS])
    out.drawing = kalman.expected(country.means[DRAWS], match.team[side], away, constants[DRAWS])
    for memory, length in enumerate(MEMORIES):
        kept = 0.0 if idle > GONE else exp(-idle / (60 * length))
        for i in range(len(SURPRISES)):
            out.surprises[memory, i] = team.surprises[memory, i] * (1.0 if i == len(SURPRISES) - 1 else kept)


@kernel
def _table(country: Country, match: Record, side: int, out: Record) -> None:
    """Where the team stands, and what it still has to play for."""
    team: Record = country.places[match.team[side]]
    division: Record = country.places[match.division]
    if new_season(division, match.day) or team.season != division.season or team.division != match.division:
        return
    points = _points(country, match.division, division.season)
    if len(points) < 8:
        return
    out.position = (np.sign(team.points - points)).mean() * min(division.played / 10, 1.0)
    out.points = (team.points - points.mean()) / (team.played + 10)
    if division.length:
        left = max(division.length - team.played, 1.0)
        late, reach = exp(-(left - 1) / 6), 1.5 * sqrt(left) + 1
        # As many go down, or up, as came the other way. The chase is for a play-off or a cup's places.
        down = int(min(max(division.arrivals[0], 1), len(points) // 4))
        up = 1 if match.tier == 1 else int(min(max(division.arrivals[1], 1), 2))
        title, fight = _near(team.points, points, up, reach), _near(team.points, points, len(points) - down, reach)
        chase = max(_near(team.points, points, up + 2, reach), _near(team.points, points, up + 4, reach))
        out.title_race, out.chase, out.relegation_fight = late * title, late * chase, late * fight
        out.safe = late * (1 - max(title, chase, fight))
        out.doomed = late * (1 - fight) * (team.points <= points[len(points) - down])
        out.clinched = late * (1 - title) * (team.points >= points[up - 1])
        out.idle_hands = out.safe * late**2


@kernel
def _points(country: Country, division: int, season: float) -> NDArray[np.float64]:
    """Of the division's teams, most first."""
    points, count = np.empty(country.size[0]), 0
    for place in range(country.size[0]):
        team: Record = country.places[place]
        if team.division == division and team.season == season:
            slot, count = count, count + 1
            while slot and points[slot - 1] < team.points:
                points[slot], slot = points[slot - 1], slot - 1
            points[slot] = team.points
    return points[:count]


@kernel
def _near(own: float, points: NDArray[np.float64], places: int, reach: float) -> float:
    """From 0 to 1: how close a team is to crossing the line under the first `places`, either way."""
    gap = own - points[places] if own >= points[places - 1] else points[places - 1] - own
    return exp(-((gap / reach) ** 2) / 2)
