"""Fairline's Dixon-Coles fit beside penaltyblog's, on English matches, as Markdown.

    python benchmarks/dixon_coles.py FOLDER --peer PYTHON

FOLDER is a Fairline home or holds soccer files. PYTHON is an interpreter with penaltyblog. Each side goes from team
names and goals to maximum-likelihood strengths, from a cold start and on one thread.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

import numpy as np
import pandas as pd
from measure import hardware
from threadpoolctl import threadpool_limits

from bot.history import store
from bot.history.importer import import_paths
from models.errors import UserError
from models.scoring import Floats
from models.teams.baselines.games import GAME, Records
from models.teams.baselines.goal_model import fit, flat_prior, log_likelihood

REPEATS = 5
DECAY = 0.0018  # a day, penaltyblog's default
PEER = f"""
import json, sys, time, timeit
from importlib.metadata import version
import numpy as np
from penaltyblog.models import DixonColesGoalModel

def fitted(columns):
    model = DixonColesGoalModel(*columns)
    model.fit()
    return model

found = []
for case in json.load(sys.stdin):
    columns = [np.array(column) for column in case]
    seconds = timeit.repeat(lambda: fitted(columns), timer=time.process_time, number=1, repeat={REPEATS})
    found.append((min(seconds), fitted(columns).loglikelihood))
print(json.dumps([version("penaltyblog"), found]))
"""


def english(folder: Path) -> pd.DataFrame:
    with TemporaryDirectory() as scratch:
        home = folder if store.sports(folder) else Path(scratch)
        if home != folder:
            import_paths(home, [folder / "soccer" if (folder / "soccer").is_dir() else folder])
        return store.load(home, "soccer").matches.query("country == 'ENG' and status == 'completed'")


def case(matches: pd.DataFrame, decay: float) -> list[Records]:
    age = (matches["day"].max() - matches["day"]).dt.days.to_numpy()
    goals = [matches[f"goals_{side}"].to_numpy(int) for side in "ab"]
    return [*goals, *(matches[side].to_numpy(str) for side in "ab"), np.exp(-decay * age)]


def ours(goals_a: Records, goals_b: Records, a: Records, b: Records, weights: Floats) -> tuple[Records, Floats, Floats]:
    rows, (teams, numbers) = np.zeros(len(a), GAME), np.unique([a, b], return_inverse=True)
    rows["a"], rows["b"] = numbers.reshape(2, -1)
    rows["goals_a"], rows["goals_b"], rows["at_home"] = goals_a, goals_b, 1
    prior = flat_prior(len(teams))
    return rows, weights, fit(rows, weights, prior, prior.mean, low_scores=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer", required=True, metavar="PYTHON")
    options = parser.parse_args()
    matches = english(options.folder)
    top = matches[matches["tier"] == 1]
    if top.empty:
        raise UserError(f"{options.folder} has no Premier League results.")
    cases = {
        "One season": case(top[-380:], 0),
        "Ten seasons": case(top[-3800:], 0),
        "Ten seasons, fading": case(top[-3800:], DECAY),
        "Every division, fading": case(matches[-7600:], DECAY),
    }
    sent = json.dumps([[column.tolist() for column in columns] for columns in cases.values()])
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    said = subprocess.run(
        [options.peer, "-c", PEER], input=sent, env=one_thread, text=True, stdout=subprocess.PIPE, check=True
    )
    release, theirs = json.loads(said.stdout.splitlines()[-1])
    print(f"Beside penaltyblog {release}, the best of {REPEATS}, on {hardware()}.\n")
    print("| Fit | Matches | Teams | CPU ms | penaltyblog's | Times as fast | Log-likelihood | Less penaltyblog's |")
    print("|---" + "|--:" * 7 + "|")
    for (name, columns), (their_seconds, their_best) in zip(cases.items(), theirs, strict=True):
        with threadpool_limits(1):
            best = log_likelihood(*ours(*columns))
            seconds = min(repeat(partial(ours, *columns), timer=time.process_time, number=1, repeat=REPEATS))
        print(
            f"| {name} | {len(columns[0]):,} | {len(np.unique(columns[2:4]))} | {seconds * 1e3:.2f} | "
            f"{their_seconds * 1e3:.0f} | {their_seconds / seconds:.0f} | {best:.4f} | {best - their_best:+.6f} |"
        )


if __name__ == "__main__":
    try:
        main()
    except (UserError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
