"""Simulated soccer and hockey: two divisions with promotion, and prices that know each team's true strength."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import numpy as np
from scipy.stats import skellam

from tests.bot.history.teams.files import write

YEARS = range(2017, 2022)
CUTOFF = datetime(2021, 7, 1, tzinfo=UTC)
SIZE = 12  # teams in a division
TEAMS = [
    f"{one}{other}" for one in ("Ash", "Brim", "Cor", "Dun", "Ep", "Fro") for other in ("by", "ley", "ton", "wick")
]


def rounds(teams):
    order = list(teams)
    for week in range(3 * (len(order) - 1)):
        pairs = zip(order[: len(order) // 2], order[::-1], strict=False)
        yield [pair if week % 2 else pair[::-1] for pair in pairs]
        order.insert(1, order.pop())


def odds(prefix, chances, margin):
    return {prefix + side: round(1 / (p + margin / 3), 2) for side, p in zip("HDA", chances, strict=True)}


def true_chances(lead):
    rates = 1.4 + lead / 2, 1.4 - lead / 2
    return skellam.sf(0, *rates), skellam.pmf(0, *rates), skellam.cdf(-1, *rates)


def write_soccer(path, seed=0):
    """The earlier prices have an error that the closing ones lack, and bet365 copies Pinnacle's with its own."""
    random, rows = np.random.default_rng(seed), []
    strength = dict(zip(TEAMS, np.linspace(0.9, -0.9, len(TEAMS)), strict=True))
    for year in YEARS:
        strength = {team: own + random.normal(0, 0.1) for team, own in strength.items()}
        table, saturday = sorted(TEAMS, key=strength.get, reverse=True), date.fromisocalendar(year, 34, 6)
        for div, teams in (("E0", table[:SIZE]), ("E1", table[SIZE:])):
            for week, games in enumerate(rounds(teams)):
                for home, away in games:
                    lead = strength[home] - strength[away] + 0.3
                    early, goals = lead + random.normal(0, 0.15), random.poisson([1.4 + lead / 2, 1.4 - lead / 2])
                    shots = goals + random.poisson([3 + lead, 3 - lead])
                    row = {"Div": div, "Date": f"{saturday + timedelta(weeks=week):%d/%m/%Y}", "Time": "15:00"}
                    row |= {"HomeTeam": home, "AwayTeam": away, "FTHG": goals[0], "FTAG": goals[1]}
                    row |= {"HS": 2 * shots[0], "AS": 2 * shots[1], "HST": shots[0], "AST": shots[1]}
                    row |= odds("PS", true_chances(early), 0.03) | odds("PSC", true_chances(lead), 0.03)
                    rows.append(row | odds("B365", true_chances(early + random.normal(0, 0.1)), 0.05))
    return write(path, rows)


def write_hockey(path, seed=0):
    """Goals only. Half the rounds come the day after another."""
    random, rows = np.random.default_rng(seed), []
    strength = dict(zip(TEAMS, np.linspace(0.8, -0.8, len(TEAMS)), strict=True))
    for year in YEARS[2:]:
        for number, games in enumerate(rounds(TEAMS)):
            day = date(year, 10, 5) + timedelta(5 * (number // 2) + number % 2)
            for home, away in games:
                lead = strength[home] - strength[away] + 0.2
                goals = random.poisson([2.7 + lead / 2, 2.7 - lead / 2])
                if overtime := goals[0] == goals[1]:
                    goals[random.integers(2)] += 1
                row = {"date": day, "league": "SHL", "sport": "hockey", "home": home, "away": away}
                rows.append(row | {"home_goals": goals[0], "away_goals": goals[1], "overtime": int(overtime)})
    return write(path, rows)


def mirrored(history, rows):
    """The chosen matches go the other way, with their statistics and closing prices."""
    matches, prices = history.matches.copy(), history.prices.copy()
    matches.loc[rows, "result"] = matches.loc[rows, "result"].replace({"a": "b", "b": "a"})
    for name in ("goals", "shots", "on_target", "close"):
        matches.loc[rows, [f"{name}_a", f"{name}_b"]] = matches.loc[rows, [f"{name}_b", f"{name}_a"]].to_numpy()
    closes = prices["at"] == prices["match_id"].map(matches.loc[rows].set_index("match_id")["starts_at"])
    prices.loc[closes, ["odds_a", "odds_b"]] = prices.loc[closes, ["odds_b", "odds_a"]].to_numpy()
    return replace(history, matches=matches, prices=prices)
