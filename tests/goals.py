"""Invented seasons of goals, between teams whose true strengths are known."""

import numpy as np
import pandas as pd


def rounds(teams):
    """Everyone meets everyone at home and away, and plays once a round."""
    order, half = list(teams), []
    for turn in range(len(order) - 1):
        pairs = list(zip(order[: len(order) // 2], order[::-1], strict=False))
        half.append([pair[::-1] for pair in pairs] if turn % 2 else pairs)
        order.insert(1, order.pop())
    return half + [[pair[::-1] for pair in pairs] for pairs in half]


def strength(team):
    """`t00` is the best."""
    return -0.07 * int(team[1:])


def seasons(years, tiers=1, teams=12, goals=1.15, seed=0):
    """As `History.matches`. Each summer two teams swap tiers, and a new one replaces the last."""
    random, rows = np.random.default_rng(seed), []
    ladder = [f"t{number:02}" for number in range(tiers * teams)]
    for age, year in enumerate(years):
        for tier in range(tiers):
            for week, pairs in enumerate(rounds(ladder[tier * teams : (tier + 1) * teams])):
                day = pd.Timestamp(year, 8, 15) + pd.Timedelta(weeks=week)
                for a, b in pairs:
                    lead = strength(a) - strength(b)
                    rows.append((day, tier + 1, a, b, *random.poisson(goals * np.exp([lead + 0.25, -lead]))))
        for edge in range(teams, len(ladder), teams):
            ladder[edge - 1], ladder[edge] = ladder[edge], ladder[edge - 1]
        ladder[-1] = f"t{len(ladder) + age:02}"
    matches = pd.DataFrame(rows, columns=["day", "tier", "a", "b", "goals_a", "goals_b"])
    midnight, division = matches["day"].dt.tz_localize("UTC"), "GER" + matches["tier"].astype(str)
    matches = matches.astype({"goals_a": float, "goals_b": float}).assign(
        match_id=matches["day"].astype(str) + matches["a"],
        league=division,
        division=division,
        country="GER",
        neutral=False,
        status="completed",
        opens_at=midnight - pd.Timedelta(hours=10),
        starts_at=midnight + pd.Timedelta(hours=15),
        known_at=midnight + pd.Timedelta(days=1),
    )
    return matches.sort_values(["known_at", "match_id"], ignore_index=True)


def winners(matches):
    return (1 - np.sign(matches["goals_a"] - matches["goals_b"])).to_numpy(int)


def reversed_on(matches, changed):
    """Every one of those results is different."""
    goals = np.where((matches["goals_a"] > matches["goals_b"]).to_numpy()[:, None], [0, 5], [5, 0])
    return matches.assign(
        goals_a=matches["goals_a"].mask(changed, goals[:, 0]), goals_b=matches["goals_b"].mask(changed, goals[:, 1])
    )
