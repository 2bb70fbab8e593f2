"""Sipko's 22 features of a match and their uncertainty, from the players' chains of earlier results.

`log` holds rated results in time order, `last` each player's latest row in it, and `match` is a record of which only
the day, the players and the billing are read.
"""

from math import exp, inf, isnan, nan

import numpy as np
from numpy.typing import NDArray

from models.kernel import Record, kernel
from models.learner import Records
from models.tennis.records import NO_MATCH
from models.tennis.sipko.settings import Settings

Floats = NDArray[np.float64]
Rows = NDArray[np.int32]

# The features that are averages over past matches come first, in the order in which `_statistics` gives them.
NAMES = (
    *("FS", "W1SP", "W2SP", "WRP", "TPW", "TMW", "BP", "NA", "ACES", "DF", "UE", "WIS", "A1S", "A2S"),
    *("WSP", "COMPLETE", "SERVEADV", "DIRECT", "FATIGUE", "RETIRED", "RANK", "POINTS"),
)
FS, W1SP, W2SP, WRP, TPW, TMW, BP, NA, ACES, DF, UE, WIS, A1S, A2S = range(14)
WSP, COMPLETE, SERVEADV, DIRECT, FATIGUE, RETIRED, RANK, POINTS = range(14, 22)
WIDTH = len(NAMES)

# Two more averages, which only Barnett and Clarke's estimates use: points won returning first and second serves.
W1RP, W2RP = A2S + 1, A2S + 2
AVERAGED = W2RP + 1

YEAR = 365.25
SLOWEST_FIRST, SLOWEST_SECOND = 120, 100  # km/h; a lower mean is an error in the data
FATIGUE_DAYS, FATIGUE_DISCOUNT = 3, 0.75


@kernel
def link(log: Records, last: Rows, row: int) -> None:
    """Makes `row` the latest result of both its players."""
    result: Record = log[row]
    a, b = result.player[0], result.player[1]
    result.previous[0], result.previous[1] = last[a], last[b]
    last[a] = last[b] = row  # afterwards, or a row that names one player twice would link to itself


@kernel
def _side(result: Record, player: int) -> int:
    return int(result.player[1] == player)


@kernel
def _share(won: float, played: float) -> float:
    return won / played if 0 <= won <= played else nan


@kernel
def _statistics(result: Record, me: int) -> tuple[float, ...]:
    """One player's figures in one match. Those that cannot be right are NaN."""
    you = 1 - me
    served, returned = result.serve_points[me], result.serve_points[you]
    first_in, their_first_in = result.first_in[me], result.first_in[you]
    serves_won = result.first_won[me] + result.second_won[me]
    returns_won = returned - result.first_won[you] - result.second_won[you]
    games = result.games[0] + result.games[1]
    per_game = 1.0 / games if games > 0 else nan
    return (
        _share(first_in, served),
        _share(result.first_won[me], first_in),
        _share(result.second_won[me], served - first_in),
        _share(returns_won, returned),
        _share(serves_won + returns_won, served + returned),
        1.0 if result.winner == me else 0.0,
        _share(result.breaks_faced[you] - result.breaks_saved[you], result.breaks_faced[you]),
        _share(result.net_won[me], result.net_approaches[me]),
        result.aces[me] * per_game,
        result.double_faults[me] * per_game,
        result.unforced_errors[me] * per_game,
        result.winners[me] * per_game,
        result.first_speed[me] if result.first_speed[me] >= SLOWEST_FIRST else nan,
        result.second_speed[me] if result.second_speed[me] >= SLOWEST_SECOND else nan,
        1.0 - _share(result.first_won[you], their_first_in),
        1.0 - _share(result.second_won[you], returned - their_first_in),
    )


@kernel
def _weight(result: Record, match: Record, settings: Settings) -> float:
    """Eq. 3.2 times the surface's weight."""
    years = (match.day - result.day) / YEAR
    discount = settings.discount if years <= 1 else exp(np.log(settings.discount) * years)
    similarity: float = settings.surfaces[match.surface][result.surface]
    return discount * similarity


@kernel
def _career(log: Records, last: Rows, player: int, since: float) -> Rows:
    """The row and the opponent of each completed match, latest first."""
    career, count, row = np.empty((256, 2), np.int32), 0, last[player]
    while row != NO_MATCH and log[row]["day"] >= since:
        if count == len(career):
            career = np.concatenate((career, career))
        result: Record = log[row]
        side = _side(result, player)
        career[count, 0], career[count, 1] = row, result.player[1 - side]
        count += not result.retired
        row = result.previous[side]
    return career[:count]


@kernel
def tally(log: Records, last: Rows, match: Record, settings: Settings) -> tuple[Floats, Floats]:
    """Weighted sums and their weights, by opponent, side and statistic.

    Opponent 0 is the other player. The rest are the common opponents, or for plain averaging everybody as one.
    """
    low = int(match.player[1] < match.player[0])  # so that swapping the players keeps the order of the sums
    since = match.day - settings.horizon
    careers = (_career(log, last, match.player[0], since), _career(log, last, match.player[1], since))
    places, count = np.zeros(len(last), np.int16), 0
    for index in range(len(careers[low])):
        places[careers[low][index, 1]] = -1
    for index in range(len(careers[1 - low])):
        if places[careers[1 - low][index, 1]] < 0:
            count += 1
            places[careers[1 - low][index, 1]] = count
    shape = (1 + (count if settings.common_opponents else 1), 2, AVERAGED)
    sums, weights = np.zeros(shape), np.zeros(shape)
    for side in range(2):
        career = careers[side]
        for index in range(len(career)):
            opponent = career[index, 1]
            place = places[opponent] if settings.common_opponents else 1
            mutual = opponent == match.player[1 - side]
            if place <= 0 and not mutual:
                continue
            result: Record = log[career[index, 0]]
            weight, values = _weight(result, match, settings), _statistics(result, 1 - _side(result, opponent))
            if mutual:
                sums[0, side, TMW] += weight * values[TMW]
                weights[0, side, TMW] += weight
            if place > 0:
                for statistic in range(AVERAGED):
                    if not isnan(values[statistic]):
                        sums[place, side, statistic] += weight * values[statistic]
                        weights[place, side, statistic] += weight
    return sums, weights


@kernel
def average(sums: Floats, weights: Floats, weigh_opponents: bool, out: Floats) -> float:
    """Each side's mean over the opponents against whom both have the statistic. Returns the uncertainty (Eq. 3.5)."""
    for statistic in range(AVERAGED):
        a = b = total = 0.0
        for place in range(1, len(sums)):
            weight_a, weight_b = weights[place, 0, statistic], weights[place, 1, statistic]
            if weight_a > 0 and weight_b > 0:
                say = weight_a * weight_b / (weight_a + weight_b) if weigh_opponents else 1.0  # inverse variance
                a += say * (sums[place, 0, statistic] / weight_a)
                b += say * (sums[place, 1, statistic] / weight_b)
                total += say
        out[0, statistic], out[1, statistic] = a / total, b / total
    evidence = 0.0
    for place in range(1, len(sums)):
        evidence += weights[place, 0, TMW] * weights[place, 1, TMW]
    return 1 / evidence if evidence > 0 else inf


@kernel
def _fitness(log: Records, last: Rows, player: int, day: float) -> tuple[float, float]:
    """Games lately played, and whether this is the first match since retiring from one."""
    fatigue, row = 0.0, last[player]
    retired = row != NO_MATCH and log[row]["retired"] != 0 and log[row]["winner"] != _side(log[row], player)
    while row != NO_MATCH and day - log[row]["day"] < FATIGUE_DAYS:
        result: Record = log[row]
        games = result.games[0] + result.games[1]
        if games > 0:  # yesterday's result became known as today began
            fatigue += games * FATIGUE_DISCOUNT ** np.floor(day - result.day + 1)
        row = result.previous[_side(result, player)]
    return fatigue, 1.0 if retired else 0.0


@kernel
def profile(log: Records, last: Rows, match: Record, settings: Settings, out: Floats) -> float:
    """Fills `out[side, feature]` with each player's own cleaned values, and returns the uncertainty."""
    sums, weights = tally(log, last, match, settings)
    uncertainty = average(sums, weights, settings.weigh_opponents, out)
    met = weights[0, 0, TMW]
    for side in range(2):
        for share in range(NA + 1):
            if not 0 < out[side, share] < 1 or (share >= TMW and uncertainty > settings.most_uncertainty):
                out[side, share] = nan
    for side in range(2):
        out[side, WSP] = out[side, W1SP] * out[side, FS] + out[side, W2SP] * (1 - out[side, FS])
        out[side, COMPLETE] = out[side, WSP] * out[side, WRP]
        out[side, SERVEADV] = out[side, WSP] - out[1 - side, WRP]
        out[side, DIRECT] = sums[0, side, TMW] / met if met * met * settings.most_uncertainty >= 1 else nan
        out[side, FATIGUE], out[side, RETIRED] = _fitness(log, last, match.player[side], match.day)
        out[side, RANK], out[side, POINTS] = match.rank[side], match.rank_points[side]
    return uncertainty


@kernel
def describe(log: Records, last: Rows, match: Record, settings: Settings, out: Floats) -> float:
    """Fills `out[:WIDTH]` with `a`'s values less `b`'s, NaN where lacking. Returns the uncertainty, inf for no data."""
    players = np.empty((2, WIDTH))
    uncertainty = profile(log, last, match, settings, players)
    for feature in range(WIDTH):
        out[feature] = players[0, feature] - players[1, feature]
    return uncertainty
