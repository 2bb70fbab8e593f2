"""A made-up tour, for the demo and for tests. Nothing in it is real, and any edge in it was put there."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from models.events import MATCH, Status
from models.history import History
from models.tennis.events import Billing, Play, Surface
from models.tennis.markov import win_probability

PLAYERS, DRAW, WEEKS = 96, 32, 44
SERVE = {Surface.HARD: 0.64, Surface.CLAY: 0.61, Surface.GRASS: 0.66}
RETIREMENTS = 0.02
# Each book's margin, and the error of its own that it adds to the market's log-odds.
BOOKS = {"pinnacle": (0.025, 0.0), "simbook-one": (0.05, 0.12), "simbook-two": (0.06, 0.15)}
MARKET_ERROR = 0.2


@dataclass
class _Tour:
    random: np.random.Generator
    skills: np.ndarray  # by player: added to their share of serve points, and taken from their opponent's
    fits: np.ndarray  # the same, by player and surface

    def tournament(self, monday: datetime, week: int) -> Iterator[tuple[dict[str, Any], float]]:
        """Each match, with the true chance that `a` wins."""
        surface = Surface.CLAY if 12 <= week < 22 else Surface.GRASS if 22 <= week < 27 else Surface.HARD
        ranks = (-self.skills + self.random.normal(0, 0.01, PLAYERS)).argsort().argsort() + 1.0
        left, day = list(self.random.choice(PLAYERS, DRAW, replace=False)), monday
        while len(left) > 1:
            pairs, left, day = np.sort(np.reshape(left, (-1, 2))).tolist(), [], day + timedelta(days=1)
            for a, b in pairs:
                gap = self.skills[a] + self.fits[a, surface] - self.skills[b] - self.fits[b, surface]
                serves = (SERVE[surface] + gap, SERVE[surface] - gap)
                play, winner, status = self._play(serves)
                billing = Billing(
                    tournament=f"Simulated Open {week + 1}",
                    surface=surface,
                    round=2 * len(pairs),
                    rank=(ranks[a], ranks[b]),
                )
                left.append((a, b)[winner])
                yield _row(day, a, b, winner, status, billing, play), win_probability(*serves, 3)

    def _play(self, serves: tuple[float, float]) -> tuple[Play, int, Status]:
        served, held, sets, games = [0, 0], [0, 0], [0, 0], [0, 0]
        luck = iter(self.random.random(1000).tolist())

        def race(first: int, target: int) -> int:
            points = [0, 0]
            while max(points) < target or abs(points[0] - points[1]) < 2:
                server = first if target == 4 else (first + (sum(points) + 1) // 2) % 2
                won = next(luck) < serves[server]
                served[server], held[server] = served[server] + 1, held[server] + won
                points[server if won else 1 - server] += 1
            return int(points[1] > points[0])

        quits_at = self.random.integers(1, 18) if self.random.random() < RETIREMENTS else -1
        score = [0, 0]
        while max(sets) < 2 and sum(games) != quits_at:
            winner = race(sum(games) % 2, 7 if score == [6, 6] else 4)
            score[winner], games[winner] = score[winner] + 1, games[winner] + 1
            if score[winner] == 7 or (score[winner] == 6 and score[1 - winner] < 5):
                sets[winner], score = sets[winner] + 1, [0, 0]
        first_in, first_won = np.round(np.multiply(served, 0.62)), np.round(np.multiply(held, 0.68))
        play = Play(
            sets=(sets[0], sets[1]),
            games=(games[0], games[1]),
            serve_points=(served[0], served[1]),
            first_in=tuple(first_in),
            first_won=tuple(np.minimum(first_won, first_in)),
            second_won=tuple(held - np.minimum(first_won, first_in)),
        )
        if max(sets) < 2:
            return play, int(self.random.integers(2)), Status.RETIRED
        return play, int(sets[1] > sets[0]), Status.COMPLETED

    def prices(self, match: dict[str, Any], truth: float, closes: bool) -> Iterator[dict[str, Any]]:
        fair = np.log(truth / (1 - truth))
        market = fair + self.random.normal(0, MARKET_ERROR)
        match["close"] = 1 / (1 + np.exp(-market))
        views = [(book, "opens_at", market + self.random.normal(0, error)) for book, (_, error) in BOOKS.items()]
        for book, moment, view in views + [("pinnacle", "starts_at", (market + fair) / 2)] * closes:
            p, margin = 1 / (1 + np.exp(-view)), BOOKS[book][0]
            odds_a, odds_b = (max(round(1 / (side + margin / 2), 2), 1.01) for side in (p, 1 - p))
            yield {"match_id": match["match_id"], "market": MATCH.name, "book": book, "at": match[moment]} | {
                "odds_a": odds_a,
                "odds_draw": np.nan,
                "odds_b": odds_b,
            }


def _row(day: datetime, a: int, b: int, winner: int, status: Status, billing: Billing, play: Play) -> dict[str, Any]:
    row = {
        "match_id": f"sim-{day:%Y%m%d}-{a}-{b}",
        "league": "SIM",
        "day": day.replace(tzinfo=None),
        "opens_at": day,
        "starts_at": day + timedelta(hours=12),
        "known_at": day + timedelta(days=1, seconds=-1),
        "a": f"sim-{a}",
        "b": f"sim-{b}",
        "result": MATCH.outcomes[winner],
        "status": str(status),
        "periods": int(sum(play.sets)),
        "headline": True,
    }
    for name, value in (structs.asdict(billing) | structs.asdict(play)).items():
        row |= {f"{name}_a": value[0], f"{name}_b": value[1]} if isinstance(value, tuple) else {name: value}
    return row


def simulate_tour(years: range, seed: int = 0, closes: bool = False) -> History:
    """With `closes`, the sharp book also has a closing price, which has shed half of the market's error."""
    random = np.random.default_rng(seed)
    tour = _Tour(random, random.normal(0, 0.018, PLAYERS), random.normal(0, 0.007, (PLAYERS, len(Surface))))
    matches, prices = [], list[dict[str, Any]]()
    for year, week in product(years, range(WEEKS)):
        tour.skills = 0.995 * tour.skills + random.normal(0, 0.0018, PLAYERS)
        for match, truth in tour.tournament(datetime.fromisocalendar(year, week + 2, 1).replace(tzinfo=UTC), week):
            prices += tour.prices(match, truth, closes)
            matches.append(match)
    names = {f"sim-{player}": f"Player {player + 1:02}" for player in range(PLAYERS)}
    table = pd.DataFrame(matches).sort_values(["known_at", "match_id"], ignore_index=True)
    return History("atp", table, pd.DataFrame({"name": names}), pd.DataFrame(prices))
