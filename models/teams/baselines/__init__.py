"""The published methods that a team forecaster has to beat. They see goals and nothing else."""

from importlib import import_module
from typing import TYPE_CHECKING

from models.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

    from models.scoring import Floats

# name -> a function here from `Games`, the places asked about and `Constants` to their chances
BASELINES = {
    "poisson": "poisson.double_poisson",
    "dixon-coles": "poisson.dixon_coles",
    "elo": "ratings.elo",
    "pi": "ratings.pi",
    "pagerank": "pagerank.pagerank",
    "berrar": "ratings.berrar",
    "tvc": "tvc.tvc",
    "forest": "trees.forest",
    "boosted": "trees.boosted",
}


def forecast(name: str, matches: "pd.DataFrame", asked: "pd.DataFrame", sport: str = "soccer") -> "Floats":
    """The chances of (a, draw, b) in regulation for each of `asked`, from the `matches` known when it opened."""
    import numpy as np

    from models.teams.baselines.constants import CONSTANTS
    from models.teams.baselines.games import Games

    if name not in BASELINES:
        raise UserError(f'There is no baseline called "{name}". Choose from: {", ".join(BASELINES)}.')
    if asked.empty:
        return np.empty((0, 3))
    module, function = BASELINES[name].split(".")
    method = getattr(import_module(f"{__name__}.{module}"), function)
    chances: Floats = method(*Games.of(matches, asked), CONSTANTS[sport])
    return chances
