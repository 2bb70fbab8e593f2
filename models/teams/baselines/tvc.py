"""Tsokos and others' Bradley-Terry model, whose coefficients vary with the number of matches played this season."""

import numpy as np

from models.kernel import Record, kernel
from models.scoring import Floats, Ints
from models.teams.baselines.constants import Constants
from models.teams.baselines.games import Games, Records
from models.teams.baselines.mapping import to_chances
from models.teams.baselines.pagerank import POINTS, SHARED

FEATURES = ("points", "lead", "form", "last_points", "last_lead", "promoted", "relegated", "new")
SEASON = np.dtype([(name, np.float64) for name in (*FEATURES, "played", "tier", "began", "latest")])
WIDTH = len(FEATURES) + 1
FORM_MEMORY = 3.0  # matches
FULL_SEASON = 40.0  # matches, which only sets the scale
BREAK, LONG_BREAK, SHORTEST_YEAR, LONGEST_YEAR = 30.0, 130.0, 300.0, 400.0  # days


def tvc(games: Games, asked: Ints, constants: Constants) -> Floats:
    """Eq. 3.12 and 3.13. Each coefficient is a straight line in the matches played."""
    found = standings(games)
    fixed, played = found[..., :-1], np.minimum(found[..., -1:] / FULL_SEASON, 1)
    edges = [x[:, 0] - x[:, 1] for x in (fixed, fixed * played)]
    return to_chances(games, asked, np.hstack(edges), constants, slope=0.0)


def standings(games: Games) -> Floats:
    """For each match and side when it opened: `FEATURES`, with points and goals per match, and the matches played."""
    return _follow(games.rows, games.steps, np.zeros(games.teams, SEASON))


@kernel
def _follow(rows: Records, steps: Ints, seasons: Records) -> Floats:
    found = np.empty((len(rows), 2, WIDTH))
    for place, is_result in steps:
        game = rows[place]
        for side, team in enumerate((game.a, game.b)):
            own = seasons[team]
            if is_result:
                points = POINTS[2 - game.won if side else game.won] - SHARED
                own.played += 1
                own.points += (points - own.points) / own.played
                own.lead += ((game.goals_a - game.goals_b) * (1 - 2 * side) - own.lead) / own.played
                own.form += (points - own.form) / FORM_MEMORY
                continue
            _turn(own, game)
            past = own.last_points, own.last_lead, own.promoted, own.relegated, own.new
            for column, value in enumerate((own.points, own.lead, own.form) + past + (own.played,)):  # noqa: RUF005
                found[place, side, column] = value
    return found


@kernel
def _turn(own: Record, game: Record) -> None:
    """Starts a team's new season when it is due. The files name no seasons, and some leagues rest for the winter."""
    rest, age = game.starts - own.latest, game.starts - own.began
    own.latest = max(own.latest, game.starts)
    if game.tier == own.tier and rest < LONG_BREAK and age < (SHORTEST_YEAR if rest > BREAK else LONGEST_YEAR):
        return
    own.new = own.tier == 0 or rest > SHORTEST_YEAR
    own.promoted, own.relegated = not own.new and game.tier < own.tier, not own.new and game.tier > own.tier
    stayed = not own.new and game.tier == own.tier
    own.last_points, own.last_lead = own.points * stayed, own.lead * stayed
    own.points = own.lead = own.form = own.played = 0.0
    own.tier, own.began = game.tier, game.starts
