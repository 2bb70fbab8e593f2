"""Simulated tours, changed as tests need them."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
from msgspec import structs

from models.gnn import GnnSettings
from models.tennis.recipe import BUILT_IN
from models.tennis.sport import Tennis

CUTOFF = datetime(2022, 1, 1, tzinfo=UTC)
QUICK = Tennis("atp", structs.replace(BUILT_IN["atp"], gnn=GnnSettings(epochs=3)))
PLAYED = ("sets", "games", "serve_points", "first_in", "first_won", "second_won")


def reverse(history, rows):
    """The chosen matches go the other way, with their statistics and closing price."""
    matches = history.matches.copy()
    matches.loc[rows, "result"] = matches.loc[rows, "result"].map({"a": "b", "b": "a"})
    matches.loc[rows, "close"] = 1 - matches.loc[rows, "close"]
    for name in PLAYED:
        matches.loc[rows, [f"{name}_a", f"{name}_b"]] = matches.loc[rows, [f"{name}_b", f"{name}_a"]].to_numpy()
    return replace(history, matches=matches)


def until(history, day):
    matches = history.matches[history.matches["day"] <= day]
    return replace(
        history, matches=matches, prices=history.prices[history.prices["match_id"].isin(matches["match_id"])]
    )


def state_after(matches, sport=QUICK):
    state = sport.new_state()
    state.catch_up(matches)
    return state


def figures(features):
    return np.concatenate([table.view(np.float32).ravel() for table in features])
