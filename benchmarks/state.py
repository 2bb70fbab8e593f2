"""The parts of `run.py` that are timed inside one process, with the libraries loaded and the kernels compiled."""

import json
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import typer

from bot.forecasting.trained import current_model
from bot.history.store import load
from bot.home import find_home
from models.sport import find_sport

FIXTURES, LIVE = 1000, 2000  # matches

app = typer.Typer(help=__doc__)


def report(work: Callable[[], object], times: int = 1) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    print(json.dumps({"wall": (time.perf_counter() - wall) / times, "cpu": (time.process_time() - cpu) / times}))


@app.command()
def features(name: str, limit: int | None = None) -> None:
    """Describes every match, at any level, as it stood when it opened."""
    sport, matches = find_sport(name), load(find_home(), name).matches[:limit]
    asked = matches.sort_values(["opens_at", "match_id"])
    sport.new_state().pass_through(matches[:100], asked[:100])
    report(lambda: sport.new_state().pass_through(matches, asked))


@app.command()
def learn(name: str) -> None:
    """The mean over the last results, so it includes their share of checkpoints and of growing the tables."""
    sport, matches = find_sport(name), load(find_home(), name).matches
    state = sport.new_state()
    state.catch_up(matches[:-LIVE])
    first, *results = sport.results(matches[-LIVE:])
    state.learn(first)
    report(lambda: list(map(state.learn, results)), len(results))


@app.command()
def forecast(name: str) -> None:
    """By the whole ensemble. The graph is embedded once, beforehand."""
    sport, history = find_sport(name), load(find_home(), name)
    state = sport.new_state()
    state.catch_up(history.matches)
    model, now = current_model(find_home(), sport)[0], history.matches["known_at"].max().to_pydatetime()
    first, *rest = sport.fixtures(history, history.matches[history.matches["headline"]][-LIVE:])
    model.forecast(state, first, now)
    report(lambda: [model.forecast(state, fixture, now) for fixture in rest], len(rest))


@app.command()
def fixtures(path: Path) -> None:
    """Writes the last tour matches as fixtures for the day after the history ends."""
    history = load(find_home(), "atp")
    last, names = history.matches[history.matches["headline"]][-FIXTURES:], history.competitors["name"]
    day = history.matches["known_at"].max().date() + pd.Timedelta(days=1)
    table = pd.DataFrame({"date": day, "league": "ATP", "a": last["a"].map(names), "b": last["b"].map(names)})
    table.to_csv(path, index=False)


if __name__ == "__main__":
    app()
