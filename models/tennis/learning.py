"""How one result changes the state. History and live results both pass through `learn`."""

from math import exp, isnan, nan

import numpy as np
from numpy.typing import NDArray

from models.days import YEAR
from models.kernel import Record, kernel
from models.learner import Records
from models.tennis import kalman
from models.tennis.events import Entry, Level, Surface
from models.tennis.kalman import BELIEF, SKILL, Standing
from models.tennis.sipko.features import link
from models.tennis.tables import AVERAGES, LIVES, OVERALL, PLAY, PRICE, PRIORS, READING, WORKLOADS, Tables

_SERVE, _RETURN = map(list(AVERAGES).index, ("serve", "returning"))
UNRANKED = 2000.0
USUAL_AGE = 23.0
LONGEST_PAUSE = 5.0  # days between results that count as the tour going on
POINTS_TO_LOG_ODDS = 30.0  # roughly, within one match


@kernel
def learn(tables: Tables, first: int, end: int, constants: Records) -> None:
    """Takes in rows `first` to `end` of the log."""
    readings = np.empty(1, READING)
    for row in range(first, end):
        match: Record = tables.log[row]
        note: Record = tables.notes[row]
        tour: Record = tables.tour[0]
        venue: Record = tables.venues[match.tournament]
        a, b = tables.players[match.player[0]], tables.players[match.player[1]]
        passed = tour_day(tour, match.day) - tour.tour_day
        tour.covered = tour.covered * exp((tour.day - match.day) / YEAR) + passed
        tour.tour_day, tour.day = tour.tour_day + passed, match.day
        link(tables.log, tables.last, row)
        for side, player in enumerate((a, b)):
            note.age[side], note.rank[side], note.idle[side] = standing(player, match, side, tour)
        note.pace, note.home = venue.pace, at_home(a, venue) - at_home(b, venue)
        for kind in (PLAY, PRICE):
            rate(tables.beliefs, match, note, kind, constants[kind])
        _elo(a, b, match)
        _survey(tour, venue, match, (serve_bias(a) + serve_bias(b)) / 2)
        for side, player in enumerate((a, b)):
            _read(readings[0], match, note, side, tour.serve[match.surface])
            _remember(player, match, side, readings.view(np.float64))
            introduce(player, match, side)
            player.day, player.tour_day = match.day, tour.tour_day


@kernel
def tour_day(tour: Record, day: float) -> float:
    return float(tour.tour_day + min(max(day - tour.day, 0), LONGEST_PAUSE))


@kernel
def standing(player: Record, match: Record, side: int, tour: Record) -> Standing:
    """From the billing where it says, else as last known."""
    age: float = np.float64(match.age[side])
    rank: float = np.float64(match.rank[side])
    if isnan(age):
        age = (match.day - player.born) / YEAR if player.born else USUAL_AGE
    if not rank > 0:
        rank = player.rank or UNRANKED
    return Standing(age, rank, tour_day(tour, match.day) - player.tour_day if player.matches else 0.0)


@kernel
def at_home(player: Record, venue: Record) -> int:
    return int(venue.votes > 0 and player.country != 0 and venue.host == player.country)


@kernel
def serve_bias(player: Record) -> float:
    """How much more often than usual the server wins a point in this player's matches, whoever is serving."""
    return float((player.sums[_SERVE] - player.sums[_RETURN]) / (player.weights[_SERVE] + PRIORS[_SERVE]))


@kernel
def introduce(player: Record, match: Record, side: int) -> None:
    """Keeps what the billing says of a player, for fixtures that say less."""
    if match.age[side] > 0:
        player.born = match.day - match.age[side] * YEAR
    if match.rank[side] > 0:
        player.rank = match.rank[side]
    if match.rank_points[side] > 0:
        player.rank_points = match.rank_points[side]
    player.country = match.country[side] or player.country


@kernel
def rate(beliefs: Records, match: Record, note: Record, kind: int, c: Record) -> float:
    """Updates one of the Kalman ratings, and returns the log-odds that it gave beforehand."""
    a: Record = beliefs[match.player[0], kind]
    b: Record = beliefs[match.player[1], kind]
    counts, home = kalman.conditions(match, note.pace, c), c.home_edge * note.home
    for side, belief in enumerate((a, b)):
        kalman.advance(belief, match, Standing(note.age[side], note.rank[side], note.idle[side]), c)
    (mean_a, variance_a), (mean_b, variance_b) = kalman.strength(a, counts), kalman.strength(b, counts)
    expected = kalman.log_odds(mean_a - mean_b + home, variance_a + variance_b, match, c)
    kalman.rate(a, b, match, counts, home, c)
    if kind == PLAY:
        note.margin = kalman.margin(match, c)[0]
        note.surprise = note.margin - (mean_a - mean_b)
        note.favour = kalman.closing_log_odds(match) - expected
        note.upset = 1 - match.winner - chance(expected)
    else:
        note.skill[0], note.skill[1] = a.mean[SKILL], b.mean[SKILL]
    return expected


@kernel
def rerate(tables: Tables, end: int, kind: int, c: Record) -> NDArray[np.float64]:
    """One rating's log-odds for each row already learnt, had its constants been these. Changes no state."""
    beliefs, notes = np.zeros(tables.beliefs.shape, BELIEF), tables.notes.copy()
    expected = np.empty(end)
    for row in range(end):
        expected[row] = rate(beliefs, tables.log[row], notes[row], kind, c)
    return expected


@kernel
def chance(log_odds: float) -> float:
    return 1 / (1 + exp(-log_odds))


@kernel
def _elo(a: Record, b: Record, match: Record) -> None:
    """Classic Elo on tour-level main draws, with a step that shrinks as a career grows."""
    if match.level < Level.TEAM or match.qualifying:
        return
    for kind in (np.int64(match.surface), OVERALL):
        gain = 1 - match.winner - 1 / (1 + 10 ** ((b.elo[kind] - a.elo[kind]) / 400))
        for player, sign in ((a, 1), (b, -1)):
            player.elo[kind] += sign * gain * 250 / (player.elo_matches[kind] + 5) ** 0.4
            player.elo_matches[kind] += 1


@kernel
def _read(out: Record, match: Record, note: Record, side: int, usual_serve: float) -> None:
    """What this match adds to each of a player's averages; NaN adds nothing."""
    sign, won = 1 - 2 * side, match.winner == side
    serve, their_serve = kalman.serve_share(match, side), kalman.serve_share(match, 1 - side)
    points = match.serve_points[side] if not isnan(serve) else nan
    out.favour_fortnight = out.favour_season = out.favour_career = favour = sign * note.favour
    out.favour_hard = favour if match.surface in (Surface.HARD, Surface.CARPET) else nan
    out.favour_clay = favour if match.surface == Surface.CLAY else nan
    out.favour_grass = favour if match.surface == Surface.GRASS else nan
    out.clutch = nan if match.retired else won - chance(POINTS_TO_LOG_ODDS * (serve - their_serve))
    out.beat_rating, out.surprise, out.wins = sign * note.upset, sign * note.surprise, won - 0.5
    out.serve, out.returning = serve - usual_serve, usual_serve - their_serve
    out.aces, out.double_faults = match.aces[side] / points - 0.05, match.double_faults[side] / points - 0.04
    out.on_tour = match.level >= Level.TOUR and not match.qualifying
    out.on_clay, out.on_grass = match.surface == Surface.CLAY, match.surface == Surface.GRASS


@kernel
def _remember(player: Record, match: Record, side: int, readings: NDArray[np.float64]) -> None:
    days = match.day - player.day
    for i in range(len(LIVES)):
        kept, known = exp(-days / LIVES[i]), not isnan(readings[i])
        player.sums[i] = player.sums[i] * kept + (readings[i] if known else 0)
        player.weights[i] = player.weights[i] * kept + known
    games = match.games[0] + match.games[1]
    for i in range(len(WORKLOADS)):
        player.workloads[i] = player.workloads[i] * exp(-days / WORKLOADS[i]) + (22 if isnan(games) else games)
    player.matches += 1
    player.tour_matches += match.level >= Level.TOUR and not match.qualifying


@kernel
def _survey(tour: Record, venue: Record, match: Record, bias: float) -> None:
    """How much serving counts on this surface and at this venue, and whose home it is."""
    serve = (kalman.serve_share(match, 0) + kalman.serve_share(match, 1)) / 2
    if not isnan(serve):
        tour.serve_matches[match.surface] += 1
        tour.serve[match.surface] += (serve - tour.serve[match.surface]) / min(tour.serve_matches[match.surface], 2000)
        venue.pace += (serve - bias - tour.serve[match.surface] - venue.pace) / 50
    for side in range(2):
        # No file says where a tournament is, but most of its wild cards go to home players: a running majority vote.
        if match.tournament and match.entry[side] == Entry.WILD_CARD:
            if not venue.votes:
                venue.host = match.country[side]
            venue.votes = min(venue.votes + (1 if venue.host == match.country[side] else -1), 10)
