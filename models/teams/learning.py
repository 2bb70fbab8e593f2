"""What one result changes."""

from math import exp, isnan, tanh

import numpy as np

from models.days import YEAR
from models.kernel import Record, kernel
from models.learner import Records
from models.teams import kalman
from models.teams.country import GONE, LATE, MEMORIES, SUMMER, Country, absence, clock, idle_days, new_season, progress
from models.teams.kalman import DRAWS, GOALS, PRICE, RATINGS, Floats

LOAD_LIFE = 6.0  # days
PAIRING_RATE = 0.3
HANDICAP = 3.6  # goals of lead for each unit of the chance to cover
# What a goal of expected lead is usually worth in each statistic.
SHOTS, ON_TARGET, CORNERS, HALF_TIME = 4.8, 2.3, 2.0, 0.45


@kernel
def outlook(country: Country, kind: int, match: Record, c: Record) -> tuple[float, float]:
    """What the rating expects of the match, and the variance of that."""
    level = country.means[kind, match.division] if country.places[match.division]["day"] else c.level
    aways = absence(country, match, 0), absence(country, match, 1)
    return kalman.outlook(country.means[kind], country.covs[kind], kind, match, aways, level, c)


@kernel
def rate(country: Country, kind: int, match: Record, c: Record) -> None:
    mean, cov, size, division = country.means[kind], country.covs[kind], country.size[0], match.division
    if country.places[division]["day"]:
        cov[division, division] += c.level_drift * (match.day - country.places[division]["day"]) / YEAR
    else:
        mean[division], cov[division, division] = c.level, c.level_spread
    for side in range(2):
        kalman.advance(mean, cov, size, match.team[side], absence(country, match, side), c)
    kalman.observe(mean, cov, size, kind, match, progress(country.places[division], match.day) ** LATE, c)


@kernel
def learn(country: Country, match: Record, constants: Records) -> None:
    _admit(country, match)
    _remember(country, match, constants)
    for kind in range(RATINGS):
        rate(country, kind, match, constants[kind])
    _enter(country, match)


@kernel
def rerate(country: Country, log: Records, asked: Records, kind: int, c: Record) -> Floats:
    """One rating alone, in an empty country: the log-odds that it gives each of `asked`."""
    found, row = np.empty(len(asked)), 0
    for question in range(len(asked)):
        while row < len(log) and log[row]["day"] < asked[question]["day"]:
            _admit(country, log[row])
            rate(country, kind, log[row], c)
            _enter(country, log[row])
            row += 1
        lead, variance = outlook(country, kind, asked[question], c)
        found[question] = kalman.log_odds(lead, variance, c)
    return found


@kernel
def _admit(country: Country, match: Record) -> None:
    country.size[0] = max(country.size[0], match.division + 1, match.team[0] + 1, match.team[1] + 1)


@kernel
def _remember(country: Country, match: Record, constants: Records) -> None:
    c: Record = constants[PRICE]
    lead = outlook(country, PRICE, match, c)[0]
    price = kalman.lead_in(match.close) / c.price_scale - lead
    fair = lead if isnan(price) else lead + price  # the best guess before play
    goals = kalman.margin(match) - fair
    draws = kalman.draw_in(match.close) - outlook(country, DRAWS, match, constants[DRAWS])[0]
    total = match.goals[0] + match.goals[1] - outlook(country, GOALS, match, constants[GOALS])[0]
    sided = (
        lead,
        price,
        kalman.lead_in(match.close) - kalman.lead_in(match.opening),
        (match.cover - 0.5) * HANDICAP - match.handicap - fair,
        goals,
        match.won - tanh(0.6 * fair),
        match.half_time[0] - match.half_time[1] - HALF_TIME * fair,
        match.shots[0] - match.shots[1] - SHOTS * fair,
        match.on_target[0] - match.on_target[1] - ON_TARGET * fair,
        match.corners[0] - match.corners[1] - CORNERS * fair,
        1.0 * (match.red_cards[0] - match.red_cards[1]),
    )
    at_home = 1.0 - match.neutral
    shared = (price * at_home, goals * at_home, draws, total, 0.0 if isnan(price) else 1.0)
    for side in range(2):
        team: Record = country.places[match.team[side]]
        for memory, length in enumerate(MEMORIES):
            means = team.surprises[memory]
            for i, value in enumerate(sided):
                means[i] += ((0.0 if isnan(value) else value * (1 - 2 * side)) - means[i]) / length
            for i, value in enumerate(shared):
                means[len(sided) + i] += ((0.0 if isnan(value) else value) - means[len(sided) + i]) / length
    pairing: Record = country.pairings[match.team[0], match.team[1]]
    pairing.goals += PAIRING_RATE * (goals - pairing.goals)
    pairing.day = match.day
    if not isnan(price):
        pairing.price += PAIRING_RATE * (price - pairing.price)
    if not isnan(draws):
        pairing.draws += PAIRING_RATE * (draws - pairing.draws)


@kernel
def _enter(country: Country, match: Record) -> None:
    """Into the league table and each team's diary."""
    division: Record = country.places[match.division]
    if new_season(division, match.day):
        division.season, division.length, division.played = match.day, division.played, 0
        division.arrivals[:] = 0
    division.born, division.day, division.tier = division.born or match.day, match.day, match.tier
    level = match.goals[0] == match.goals[1]
    for side in range(2):
        team: Record = country.places[match.team[side]]
        if team.season != division.season or team.division != match.division:
            team.moved = team.tier - match.tier if team.matches else 1
            if team.division != match.division and division.length:
                division.arrivals[int(team.moved < 0)] += 1
            team.season, team.played, team.points = division.season, 0, 0
        won, idle = match.won * (1 - 2 * side), idle_days(country, team, match.day)
        team.points += (1 + (won > 0)) if level else 3 * (won > 0)
        team.played, team.matches = team.played + 1, team.matches * (idle <= GONE) + 1
        team.overtime, team.load = level and won != 0, 1 + team.load * exp(-idle / LOAD_LIFE)
        team.trip = (team.trip * (idle < SUMMER) + 1) * side
        team.clock, team.division, team.tier = clock(country, match.day), match.division, match.tier
        division.played = max(division.played, team.played)
    country.clock[0], country.clock[1] = match.day, clock(country, match.day)
