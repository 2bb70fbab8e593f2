"""What the state says about a match about to be played. Training rows and live forecasts both come from `describe`."""

from math import exp, isnan, log, log1p, sqrt
from typing import NamedTuple

import numpy as np

from models.days import YEAR
from models.kernel import Record, kernel
from models.learner import Records
from models.tennis import kalman
from models.tennis.events import Entry, Level, Surface
from models.tennis.kalman import BELIEF, FORM, SKILL, WEEK
from models.tennis.learning import at_home, introduce, learn, serve_bias, standing
from models.tennis.markov import win_probability
from models.tennis.records import NO_MATCH
from models.tennis.sipko import features as sipko
from models.tennis.sipko.settings import Settings
from models.tennis.tables import AVERAGES, LIVES, OVERALL, PLAY, PLAYER, PRICE, PRIORS, WORKLOADS, Tables

# Each player's own figures. `describe` fills the first three groups by position.
_AVERAGES, _SIPKO = tuple(AVERAGES), tuple(name.lower() for name in sipko.NAMES)
_WORKLOADS = ("games_day", "games_week", "games_month", "games_year")
_OWN = (
    *("rating", "price_rating", "markov", "elo", "surface_elo", "skill", "form", "week_form", "surface_fit"),
    *("play_skill", "play_form", "play_surface_fit", "spread", "price_spread", "favour_surface", "on_surface"),
    *("log_rank", "log_points", "age", "youth", "veteran", "experience", "tour_experience", "serve_bias"),
    *("home", "qualifier", "qualifier_opening", "wild_card", "layoff", "long_layoff", "played_here"),
    *("surface_rust", "quit", "last_won", "last_games", "last_upset", "last_favour", "last_final"),
    *("meetings_upset", "meetings_favour", "venue_surprise", "venue_favour"),
)
PROFILE = np.dtype([(name, "f4") for name in (*_AVERAGES, *_WORKLOADS, *(f"sipko_{n}" for n in _SIPKO), *_OWN)])

# What the two players share. The last two say how fresh the history is, and are no input to any model.
CONTEXT = ("clay", "grass", "indoor", "five_sets", "slam", "masters", "late_round", "pace", "serve_level", "evidence")
SETTING = np.dtype([(name, "f4") for name in (*CONTEXT, "days_behind", "days_covered")])
_FIRST_WORKLOAD, _FIRST_SIPKO = len(_AVERAGES), len(_AVERAGES) + len(_WORKLOADS)
USUAL_SERVE = 0.6
RECALL = 5 * YEAR


class Features(NamedTuple):
    profiles: Records  # by match, then side
    settings: Records


def blank(matches: int) -> Features:
    return Features(np.zeros((matches, 2), PROFILE), np.zeros(matches, SETTING))


@kernel
def sweep(
    tables: Tables, first: int, end: int, constants: Records, thesis: Settings, asked: Records, out: Features
) -> None:
    """Learns rows `first` to `end` of the log, and on the way describes each asked match as it stood on its day."""
    for i in range(len(asked)):
        due = first
        while due < end and tables.log[due]["day"] <= asked[i]["day"]:
            due += 1
        if due > first:
            learn(tables, first, due, constants)
        first = due
        describe(tables, asked[i], constants, thesis, out.profiles[i], out.settings[i])
    learn(tables, first, end, constants)


@kernel
def describe(
    tables: Tables, match: Record, constants: Records, thesis: Settings, pair: Records, setting: Record
) -> None:
    """Changes no state, and reads only the day, players and billing of `match`."""
    tour: Record = tables.tour[0]
    venue: Record = tables.venues[match.tournament]
    billed, sipko_values = np.empty(1, PLAYER), np.empty((2, sipko.WIDTH))
    uncertainty = sipko.profile(tables.log, tables.last, match, thesis, sipko_values)
    for side in range(2):
        billed[0] = tables.players[match.player[side]]  # a copy, which the billing may add to
        introduce(billed[0], match, side)
        figures = pair[side : side + 1].view(np.float32)
        _averages(billed[0], match, figures)
        for i in range(sipko.WIDTH):
            lead = sipko_values[side, i] - sipko_values[1 - side, i]
            figures[_FIRST_SIPKO + i] = 0 if isnan(lead) else lead / 2
        _person(billed[0], match, side, tour, venue, pair[side])
        _ratings(tables, match, side, constants, pair[side])
        _past(tables, match, side, pair[side])
    setting.clay, setting.grass = match.surface == Surface.CLAY, match.surface == Surface.GRASS
    setting.indoor, setting.five_sets = match.indoor == 1, match.best_of == 5
    setting.slam, setting.masters = match.level == Level.SLAM, match.level == Level.MASTERS
    setting.late_round = not match.qualifying and 0 < match.round <= 8
    setting.pace, setting.evidence = venue.pace, log1p(1 / uncertainty)
    bias = (pair[0]["serve_bias"] + pair[1]["serve_bias"]) / 2
    setting.serve_level = min(max((tour.serve[match.surface] or USUAL_SERVE) + venue.pace + bias, 0.4), 0.8)
    setting.days_behind, setting.days_covered = match.day - tour.day, tour.covered
    _match_up(pair[0], pair[1], match, setting.serve_level, constants)


@kernel
def _match_up(a: Record, b: Record, match: Record, serve_level: float, constants: Records) -> None:
    """A strength means nothing alone, so each side's ratings become half of the log-odds between the two."""
    lead = (a.price_rating - b.price_rating) / kalman.POINT_WEIGHT / 4
    gap = min(abs(lead), 0.15)
    p = win_probability(serve_level + gap, serve_level - gap, 5 if match.best_of == 5 else 3)
    a.markov = np.sign(lead) * log(p / (1 - p)) / 2
    a.rating = kalman.log_odds(a.rating - b.rating, a.spread + b.spread, match, constants[PLAY]) / 2
    spread = a.price_spread + b.price_spread
    a.price_rating = kalman.log_odds(a.price_rating - b.price_rating, spread, match, constants[PRICE]) / 2
    b.markov, b.rating, b.price_rating = -a.markov, -a.rating, -a.price_rating


@kernel
def _averages(player: Record, match: Record, figures: np.ndarray) -> None:
    days = max(match.day - player.day, 0)
    for i in range(len(LIVES)):
        kept = exp(-days / LIVES[i])
        figures[i] = player.sums[i] * kept / (player.weights[i] * kept + PRIORS[i])
    for i in range(len(WORKLOADS)):
        figures[_FIRST_WORKLOAD + i] = sqrt(player.workloads[i] * exp(-days / WORKLOADS[i]))


@kernel
def _person(player: Record, match: Record, side: int, tour: Record, venue: Record, out: Record) -> None:
    age, rank, idle = standing(player, match, side, tour)
    out.log_rank, out.log_points = log(rank), log(player.rank_points + 50)
    out.age, out.youth, out.veteran = age, max(23 - age, 0), max(age - 30, 0)
    out.experience, out.tour_experience = log1p(player.matches), log1p(player.tour_matches)
    out.home, out.serve_bias = at_home(player, venue), serve_bias(player)
    out.qualifier, out.wild_card = match.entry[side] == Entry.QUALIFIER, match.entry[side] == Entry.WILD_CARD
    out.layoff, out.long_layoff = log1p(idle), log(max(idle / 30, 1))
    out.elo, out.surface_elo = player.elo[OVERALL] * log(10) / 400, player.elo[match.surface] * log(10) / 400
    if match.surface == Surface.CLAY:
        out.favour_surface, out.on_surface = out.favour_clay, out.on_clay
    elif match.surface == Surface.GRASS:
        out.favour_surface, out.on_surface = out.favour_grass, out.on_grass
    else:
        out.favour_surface, out.on_surface = out.favour_hard, 1 - out.on_clay - out.on_grass


@kernel
def _ratings(tables: Tables, match: Record, side: int, constants: Records, out: Record) -> None:
    number = match.player[side]
    now = standing(tables.players[number], match, side, tables.tour[0])
    beliefs = np.empty(2, BELIEF)
    for kind in (PLAY, PRICE):
        belief: Record = beliefs[kind]
        beliefs[kind] = tables.beliefs[number, kind]
        kalman.advance(belief, match, now, constants[kind])
        counts = kalman.conditions(match, tables.venues[match.tournament]["pace"], constants[kind])
        mean, spread = kalman.strength(belief, counts)
        skill, form, week = belief.mean[SKILL], belief.mean[FORM], belief.mean[WEEK]
        rating, fit = mean + constants[kind]["home_edge"] * out.home, mean - skill - form - week
        if kind == PLAY:
            out.rating, out.spread = rating, spread
            out.play_skill, out.play_form, out.play_surface_fit = skill, form + week, fit
        else:
            out.price_rating, out.price_spread = rating, spread
            out.skill, out.form, out.week_form, out.surface_fit = skill, form, week, fit


@kernel
def _past(tables: Tables, match: Record, side: int, out: Record) -> None:
    """From the player's own chain of results: the last one, and those against this opponent or at this venue."""
    me, rival = match.player[side], match.player[1 - side]
    row, meetings, visits, rust = tables.last[me], 3.0, 5.0, 400.0  # the counts start from priors of nothing unusual
    while row != NO_MATCH and match.day - tables.log[row]["day"] < RECALL:
        result: Record = tables.log[row]
        note: Record = tables.notes[row]
        mine = int(result.player[1] == me)
        sign, days = 1 - 2 * mine, max(match.day - result.day, 0)
        weight, favour = 1 - days / RECALL, 0 if isnan(note.favour) else sign * note.favour
        here = match.tournament != 0 and result.tournament == match.tournament
        if row == tables.last[me]:
            won, recent, games = result.winner == mine, exp(-days / 7), result.games[0] + result.games[1]
            out.played_here = here and days < 7
            out.qualifier_opening = result.qualifying and not match.qualifying and won and days < 7
            out.quit = (result.retired and not won) * exp(-days / 60)
            out.last_won, out.last_upset, out.last_favour = won * recent, sign * note.upset * recent, favour * recent
            out.last_games = 0 if isnan(games) else max(games - 22, 0) * exp(-days / 2)
            out.last_final = (result.round == 2 and not result.qualifying) * recent
        if result.surface == match.surface:
            rust = min(rust, days)
        if result.player[1 - mine] == rival:
            meetings += weight
            out.meetings_upset += weight * sign * note.upset
            out.meetings_favour += weight * favour
        if here and days > 30:
            visits += weight
            out.venue_surprise += weight * sign * note.surprise
            out.venue_favour += weight * favour
        row = result.previous[mine]
    out.surface_rust = log1p(rust)
    out.meetings_upset, out.meetings_favour = out.meetings_upset / meetings, out.meetings_favour / meetings
    out.venue_surprise, out.venue_favour = out.venue_surprise / visits, out.venue_favour / visits
