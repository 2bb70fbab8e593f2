"""The baselines' log loss and CPU time on the imported history from July 2015, or their constants from before it.

python benchmarks/baselines.py SPORT [--tune]
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from msgspec import structs
from scipy.optimize import minimize

from bot.history.store import load
from bot.home import find_home
from models.scoring import Floats, Ints, log_losses
from models.teams.baselines import BASELINES, forecast, pagerank, poisson, ratings
from models.teams.baselines.constants import CONSTANTS, Constants
from models.teams.baselines.games import Games

TUNE_FROM, TEST_FROM = "2011-07-01", "2015-07-01"
TRIALS = 12  # for each constant
METHODS: dict[str, Callable[[Games, Ints, Constants], Floats]] = {
    "poisson": poisson.dixon_coles,
    "elo": ratings.elo,
    "pi": ratings.pi,
    "berrar": ratings.berrar,
    "pagerank": pagerank.pagerank,
}
FIXED = ("poisson_goals", "berrar_alpha")


def tune(method: str, games: Games, asked: Ints, start: Constants) -> dict[str, float]:
    own = {name: value for name, value in structs.asdict(start).items() if name.startswith(f"{method}_")}
    own = {name: value for name, value in own.items() if name not in FIXED}

    def scaled(logs: Floats) -> dict[str, float]:
        return {name: float(f"{own[name] * factor:.3g}") for name, factor in zip(own, np.exp(logs), strict=True)}

    def loss(logs: Floats) -> float:
        said = METHODS[method](games, asked, structs.replace(start, **scaled(logs)))
        return float(log_losses(said, games.rows["won"][asked]).mean())

    corners = np.vstack([np.zeros(len(own)), np.eye(len(own)) * 0.4])
    best = minimize(
        loss, corners[0], method="Nelder-Mead", options={"initial_simplex": corners, "maxfev": TRIALS * len(own)}
    )
    return scaled(best.x)


def race(sport: str, matches: pd.DataFrame) -> None:
    asked = matches[matches["day"] >= TEST_FROM]
    games, places = Games.of(matches, asked)
    print(f"{len(asked):,} {sport} matches from {TEST_FROM}, in regulation.\n")
    print("| Baseline | Log loss | CPU s |\n|---|--:|--:|")
    for name in BASELINES:
        forecast(name, matches, matches.iloc[:1], sport)  # imports and compiles
        start = time.process_time()
        losses = log_losses(forecast(name, matches, asked, sport), games.rows["won"][places])
        print(f"| `{name}` | {losses.mean():.4f} | {time.process_time() - start:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sport", choices=CONSTANTS)
    parser.add_argument("--tune", action="store_true")
    options = parser.parse_args()
    matches = load(find_home(), options.sport).matches.dropna(subset="goals_a").query("status == 'completed'")
    if not options.tune:
        return race(options.sport, matches)
    early = matches[matches["day"] < TEST_FROM]
    games, asked = Games.of(early, early[early["day"] >= TUNE_FROM])
    for method in METHODS:
        print(tune(method, games, asked, CONSTANTS[options.sport]), flush=True)
    return None


if __name__ == "__main__":
    main()
