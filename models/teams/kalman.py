"""Kalman ratings with a full covariance within a country, so that a match also says something of past opponents.

A rating of strength explains `a` less `b`, plus the division's home edge. A rating of style, such as for goals,
explains `a` plus `b`, plus the division's level.
"""

from math import isnan, log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.kernel import Record, kernel

Floats = NDArray[np.float64]

PLAY, PRICE, GOALS, DRAWS = range(4)  # two ratings of strength, then two of style
RATINGS = 4
WIDEST_WIN = 4.0  # goals; a wider one says no more
OVERTIME = 0.5  # of one-goal games, which have no regulation score in a file that does not mark it
DRAW_CURVE = 0.045  # how much less than a three-way logit's share of draws the market leaves a mismatch


class Absence(NamedTuple):
    """What has become of a team since its last match."""

    years: float
    new: bool  # or gone so long that it might as well be
    founder: bool  # of a division that is starting again, where being new says nothing
    summer: bool
    moved: int  # tiers up
    peers: NDArray[np.int64]  # the places of its division's teams, where a pull toward them is due


@kernel
def change(away: Absence, c: Record) -> tuple[float, float, float]:
    """The share of a rating that gives way to its division's mean, the step after that, and the added variance."""
    if away.new:
        return 1.0, 0.0 if away.founder else -c.debut, c.debut_spread
    spread = c.drift * away.years + c.summer_spread * away.summer
    if away.moved:
        return min(c.move_pull, 1.0), -c.promoted if away.moved > 0 else c.relegated, spread + c.move_spread
    return c.summer_pull * away.summer, 0.0, spread


@kernel
def expected(mean: Floats, team: int, away: Absence, c: Record) -> float:
    """A team's rating, were it to play now."""
    pull, step, _ = change(away, c)
    if not len(away.peers):
        return float(mean[team] * (not away.new))
    usual = 0.0
    for peer in away.peers:
        usual += mean[peer] / len(away.peers)
    return float(mean[team] + pull * (usual - mean[team]) + step)


@kernel
def advance(mean: Floats, cov: Floats, size: int, team: int, away: Absence, c: Record) -> None:
    """Brings a team's rating up to the day. Only the first `size` places are in use."""
    pull, _, spread = change(away, c)
    mean[team] = expected(mean, team, away, c)
    if len(away.peers) or away.new:
        row = (1 - pull) * cov[team, :size]
        for peer in away.peers:
            for i in range(size):
                row[i] += pull / len(away.peers) * cov[peer, i]
        own = (1 - pull) * row[team]
        for peer in away.peers:
            own += pull / len(away.peers) * row[peer]
        for i in range(size):
            cov[team, i] = cov[i, team] = row[i]
        cov[team, team] = own
    cov[team, team] += spread


@kernel
def outlook(
    mean: Floats, cov: Floats, kind: int, match: Record, aways: tuple[Absence, Absence], level: float, c: Record
) -> tuple[float, float]:
    """The mean and variance of what the rating explains. `level` is the division's. Nothing is changed."""
    a, b = match.team[0], match.team[1]
    sign, ground = signs(kind, match)
    value = (
        expected(mean, a, aways[0], c) + sign * expected(mean, b, aways[1], c) + ground * level + freshness(match, c)
    )
    variance = change(aways[0], c)[2] + change(aways[1], c)[2]
    if not (aways[0].new or aways[1].new):
        variance += cov[a, a] + cov[b, b] + 2 * sign * cov[a, b]
    return value, variance


@kernel
def signs(kind: int, match: Record) -> tuple[float, float]:
    """How much `b`'s rating counts, and the division's."""
    return (-1.0, 1.0 - match.neutral) if kind <= PRICE else (1.0, 1.0)


@kernel
def freshness(match: Record, c: Record) -> float:
    return float(c.fatigue * ((1 if match.rest[1] <= 1 else 0) - (1 if match.rest[0] <= 1 else 0)))


@kernel
def log_odds(lead: float, variance: float, c: Record) -> float:
    return float(c.scale * lead / sqrt(1 + c.caution * variance))


@kernel
def lead_in(price: NDArray[np.float32]) -> float:
    """The market's log-odds that `a` wins, given that one side does."""
    return log(1.0 * price[0] / price[1])


@kernel
def draw_in(price: NDArray[np.float32]) -> float:
    """How likely the market held a draw, whoever was the stronger. NaN for a two-way price."""
    draw = 1.0 - price[0] - price[1]
    return log(draw / sqrt(price[0] * price[1])) + DRAW_CURVE * lead_in(price) ** 2 if draw > 0.01 else np.nan


@kernel
def goals_in(match: Record) -> float:
    """The goals that the market expected: near the line, its log-odds rise by one for each sqrt(line) / 1.6."""
    return float(match.goal_line + 0.17 + sqrt(match.goal_line) / 1.6 * log(match.over / (1 - match.over)))


@kernel
def margin(match: Record) -> float:
    """In goals. A win after regulation counts as a little more than a draw."""
    goals = match.goals[0] - match.goals[1]
    if isnan(goals):
        return float(1.5 * match.won)
    return float(min(max(goals, -WIDEST_WIN), WIDEST_WIN) if goals else 0.2 * match.won)


@kernel
def drawn(match: Record) -> float:
    return OVERTIME if isnan(match.goals[0]) else 1.0 * (match.goals[0] == match.goals[1])


@kernel
def reading(kind: int, match: Record, late: float, c: Record) -> tuple[float, float]:
    """All that the match says of what the rating explains, and the noise in that."""
    sign = signs(kind, match)[0]
    if kind <= PRICE:
        played, priced = margin(match), lead_in(match.close) / c.price_scale
    elif kind == GOALS:
        played, priced = float(match.goals[0] + match.goals[1]), goals_in(match)
    else:  # around the usual share of draws, a draw reads as 5 more in log-odds than a win
        played, priced = 5.0 * drawn(match) - 1.6, draw_in(match.close)
    stats = c.shot_weight * (match.shots[0] + sign * match.shots[1])
    stats += c.target_weight * (match.on_target[0] + sign * match.on_target[1])
    corners = match.corners[0] + sign * match.corners[1]
    noise, reaction = c.noise, c.reaction
    if c.stat_noise and not isnan(stats):
        played = c.goal_weight * played + stats + (0.0 if isnan(corners) else c.corner_weight * corners)
        noise, reaction = c.stat_noise, c.stat_reaction
    if not c.price_noise or isnan(priced):
        return (0.0, np.inf) if isnan(played) else (played, noise)
    seen = priced if isnan(played) else priced + reaction * (played - priced)
    return seen, (c.price_noise if match.close_is_sharp else c.soft_noise) + late * c.late_noise


@kernel
def observe(mean: Floats, cov: Floats, size: int, kind: int, match: Record, late: float, c: Record) -> None:
    a, b, division = match.team[0], match.team[1], match.division
    (sign, ground), (seen, noise) = signs(kind, match), reading(kind, match, late, c)
    link = np.empty(size)
    for i in range(size):
        link[i] = cov[a, i] + sign * cov[b, i] + ground * cov[division, i]
    spread = link[a] + sign * link[b] + ground * link[division] + noise
    surprise = seen - (mean[a] + sign * mean[b] + ground * mean[division] + freshness(match, c))
    link /= sqrt(spread)  # in this form the update keeps the matrix exactly symmetric
    for i in range(size):
        mean[i] += link[i] * surprise / sqrt(spread)
        row, own = cov[i], link[i]
        for j in range(size):
            row[j] -= own * link[j]
