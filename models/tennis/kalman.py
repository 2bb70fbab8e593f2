"""A Kalman rating. Each player has a few hidden strengths, whose sum on the day explains the margin of a match."""

from math import exp, isnan, log, sqrt
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from models.days import YEAR
from models.kernel import Record, kernel
from models.tennis.events import Level, Surface

SKILL, FORM, WEEK, HARD, CLAY, GRASS, INDOOR, SLAM, PACE = range(9)
STRENGTHS = 9
POINT_WEIGHT = 3.9  # fixes the rating's unit; every other constant is relative to it
FAST_COURT = 0.02  # more serve points won than is usual on the surface

BELIEF = np.dtype([("mean", "f8", STRENGTHS), ("cov", "f8", (STRENGTHS, STRENGTHS)), ("day", "f8")])


class Constants(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Times are in years, and spreads are variances. `recipe.py` has each tour's values."""

    game_weight: float  # the margin is points, plus this much of the games...
    win_weight: float  # ...plus this for winning...
    ace_weight: float  # ...plus this much of the aces, which owe less to luck than other points
    points_per_game: float  # infers the point margin where there are no statistics
    noise: float  # of the margin in a match of 23 games
    noise_power: float  # how fast it falls with length
    minor_noise: float  # factors on it below the tour, in qualifying and in team events
    qualifying_noise: float
    team_noise: float
    price_noise: float  # of a closing price as a reading of strength; 0 leaves prices out
    price_scale: float
    debut_spread: float
    debut_qualifying: float  # how much weaker newcomers are than those who start on tour
    debut_challenger: float
    debut_itf: float
    debut_rank: float
    drift: float
    youth_drift: float  # extra share of drift per year under the peak age
    peak_age: float
    growth: float  # a year, per year under the peak age
    decline: float
    form_spread: float
    form_life: float
    week_spread: float
    week_life: float
    hard_spread: float
    clay_spread: float
    grass_spread: float
    indoor_spread: float
    slam_spread: float
    pace_spread: float
    clay_on_grass: float  # the share of a liking for clay that counts against a player on grass
    surface_life: float
    layoff_from: float
    layoff_form: float
    layoff_skill: float
    layoff_spread: float
    quit_form: float  # lost by retiring
    home_edge: float
    scale: float  # from a difference in rating to log-odds
    five_sets: float
    caution: float  # how much the variance pulls a forecast toward evens


class Standing(NamedTuple):
    """What the filter needs to know of a player on the day."""

    age: float
    rank: float
    idle: float  # days that the tour went on without them


@kernel
def conditions(match: Record, pace: float, c: Record) -> NDArray[np.float64]:
    """How much each strength counts in this match."""
    counts = np.zeros(STRENGTHS)
    counts[SKILL] = counts[FORM] = counts[WEEK] = 1
    counts[HARD if match.surface == Surface.CARPET else HARD + match.surface] = 1
    counts[INDOOR] = match.indoor == 1 or match.surface == Surface.CARPET
    counts[SLAM] = match.level == Level.SLAM and not match.qualifying
    counts[PACE] = pace / FAST_COURT
    counts[CLAY] -= c.clay_on_grass * counts[GRASS]
    return counts


@kernel
def advance(belief: Record, match: Record, player: Standing, c: Record) -> None:
    """Brings a belief up to the day of the match."""
    mean, cov = belief.mean, belief.cov
    surfaces = (c.hard_spread, c.clay_spread, c.grass_spread)
    spreads = (c.form_spread, c.week_spread, *surfaces, c.indoor_spread, c.slam_spread, c.pace_spread)
    if belief.day == 0:
        mean[SKILL] = c.debut_rank * log(500 / player.rank) - _debut_handicap(match, c)
        cov[SKILL, SKILL] = c.debut_spread
        for i in range(FORM, STRENGTHS):
            cov[i, i] = spreads[i - FORM]
        belief.day = match.day
        return
    years = max(match.day - belief.day, 0) / YEAR
    lasting = exp(-years / c.surface_life)
    for i in range(FORM, STRENGTHS):
        kept = exp(-years / (c.form_life if i == FORM else c.week_life)) if i < HARD else lasting
        mean[i] *= kept
        for j in range(STRENGTHS):
            cov[i, j] *= kept
            cov[j, i] *= kept
        cov[i, i] += spreads[i - FORM] * (1 - kept * kept)
    youth = c.peak_age - player.age
    layoff = log(max(player.idle / YEAR / c.layoff_from, 1))
    # Nobody goes on improving through years away.
    mean[SKILL] += min(years, 1) * youth * (c.growth if youth > 0 else c.decline) - c.layoff_skill * layoff
    mean[FORM] -= c.layoff_form * layoff
    cov[SKILL, SKILL] += c.drift * years * (1 + c.youth_drift * max(youth, 0))
    cov[FORM, FORM] += c.layoff_spread * layoff
    belief.day = match.day


@kernel
def _debut_handicap(match: Record, c: Record) -> float:
    if match.level >= Level.TOUR:
        return float(c.debut_qualifying * match.qualifying)
    return float(c.debut_challenger if match.level == Level.CHALLENGER and not match.qualifying else c.debut_itf)


@kernel
def strength(belief: Record, counts: NDArray[np.float64]) -> tuple[float, float]:
    """Its mean and variance under these conditions."""
    mean = variance = 0.0
    for i in range(STRENGTHS):
        if counts[i]:
            mean += belief.mean[i] * counts[i]
            for j in range(STRENGTHS):
                variance += counts[i] * belief.cov[i, j] * counts[j]
    return mean, variance


@kernel
def log_odds(difference: float, variance: float, match: Record, c: Record) -> float:
    return float(c.scale * difference * _length(match, c) / sqrt(1 + c.caution * variance))


@kernel
def _length(match: Record, c: Record) -> float:
    return float(c.five_sets if match.best_of == 5 else 1.0)


@kernel
def margin(match: Record, c: Record) -> tuple[float, float]:
    """By how much `a` outplayed `b`, and the noise in that."""
    won = 1.0 - 2 * match.winner
    games = match.games[0] + match.games[1]
    if isnan(games):
        games, by_games = 10.0, 0.25 * won  # with no score, a usual win, trusted less
    else:
        by_games = (match.games[0] - match.games[1]) / (games + 2)
    by_points = serve_share(match, 0) - serve_share(match, 1)
    by_aces = match.aces[0] / match.serve_points[0] - match.aces[1] / match.serve_points[1]
    if isnan(by_points + by_aces):
        by_aces = 0.0
    if isnan(by_points):
        by_points = c.points_per_game * by_games
    noise = c.noise * (23 / max(games, 1)) ** c.noise_power * (c.qualifying_noise if match.qualifying else 1)
    if match.level < Level.TOUR:
        noise *= c.team_noise if match.level == Level.TEAM else c.minor_noise
    return POINT_WEIGHT * by_points + c.game_weight * by_games + c.ace_weight * by_aces + c.win_weight * won, noise


@kernel
def serve_share(match: Record, side: int) -> float:
    """Of the player's serve points, those won; NaN if too few were recorded."""
    points = match.serve_points[side]
    return float((match.first_won[side] + match.second_won[side]) / points if points >= 8 else np.nan)


@kernel
def closing_log_odds(match: Record) -> float:
    return float(np.log(match.close / (1 - match.close)))


@kernel
def rate(a: Record, b: Record, match: Record, counts: NDArray[np.float64], home: float, c: Record) -> None:
    """Learns from the closing price, where the constants allow, and then from the play. `home` is `a`'s edge."""
    if c.price_noise and not isnan(match.close):
        _observe(a, b, counts, closing_log_odds(match) / (c.price_scale * _length(match, c)) - home, c.price_noise)
    seen, noise = margin(match, c)
    _observe(a, b, counts, seen - home, noise)
    if match.retired:
        (a if match.winner else b).mean[FORM] -= c.quit_form


@kernel
def _observe(a: Record, b: Record, counts: NDArray[np.float64], difference: float, noise: float) -> None:
    (mean_a, variance_a), (mean_b, variance_b) = strength(a, counts), strength(b, counts)
    surprise, spread = difference - (mean_a - mean_b), variance_a + variance_b + noise
    link = np.empty(STRENGTHS)
    for belief, sign in ((a, 1.0), (b, -1.0)):
        mean, cov = belief.mean, belief.cov
        for i in range(STRENGTHS):
            link[i] = 0
            for j in range(STRENGTHS):
                link[i] += cov[i, j] * counts[j]
        for i in range(STRENGTHS):
            mean[i] += sign * link[i] * surprise / spread
            for j in range(STRENGTHS):
                cov[i, j] -= link[i] * link[j] / spread
