"""Kelly for bets that are open at the same time, on any outcomes of any number of independent markets.

Growth is E log W over every combination of results, of which there are far too many to list. But
log W = ∫ (exp(-t) - exp(-tW)) dt / t, and E exp(-tW) is a product over the markets. So a few dozen values of t give
the growth, its slope and its curvature, and Newton's method does the rest.
"""

from collections.abc import Iterator, Sequence
from math import exp, inf, log, sqrt

import numpy as np

from models.scoring import Floats
from strategies.kelly import Gamble, kelly_alone

KEPT = 1e-3  # of the bankroll, even if every bet loses
STEP = 0.6  # between values of log t, which makes the integral good to six digits
T = np.exp(np.arange(-8, log(30 / KEPT) + STEP, STEP))
WEIGHTS = np.append(STEP / (1 - exp(-STEP)), np.full(len(T) - 1, STEP))  # the first stands for all below it too
SETTLED = 1e-7
MOST_ROUNDS = 100


class _Portfolio:
    """Arrays are by outcome, then market or wager. A market with fewer outcomes repeats its last, at no chance."""

    def __init__(self, gambles: Sequence[Gamble]) -> None:
        width = max(len(gamble.chances) for gamble in gambles)

        def table(rows: list[Sequence[float]], repeat: int = 1) -> Floats:
            return np.array([[*row, *[row[-1] * repeat] * (width - len(row))] for row in rows], float).T.copy()

        self.chances = table([gamble.chances for gamble in gambles], repeat=0)
        self.held = table([gamble.held for gamble in gambles])
        self.returns = table([wager.returns for gamble in gambles for wager in gamble.wagers])
        self.most = np.array([wager.most for gamble in gambles for wager in gamble.wagers], float)
        self.market = np.array([place for place, gamble in enumerate(gambles) for _ in gamble.wagers])
        self.same_market = self.market[:, None] == self.market
        self._member = (self.market[:, None] == np.arange(len(gambles))).astype(float)

    def profits(self, stakes: Floats) -> Floats:
        found: Floats = self.held + (self.returns * stakes) @ self._member
        return found

    def transform(self, profits: Floats, t: Floats) -> tuple[Floats, Floats]:
        """log E exp(-tW) for each t, and the outcomes' chances as that weighs them."""
        worst = profits.min(axis=0)
        tilted = self.chances[:, None] * np.exp((worst - profits)[:, None] * t[:, None])
        totals = tilted.sum(axis=0) + 1e-300
        return np.log(totals).sum(axis=1) - t * (1 + worst.sum()), tilted / totals

    def growth(self, stakes: Floats) -> tuple[float, Floats, Floats]:
        """Up to a constant; with its slope, and its curvature negated."""
        logs, tilted = self.transform(self.profits(stakes), T)
        weights = WEIGHTS * np.exp(logs)
        own, twice = tilted[:, :, self.market], weights * T * T
        means = np.einsum("otw,ow->tw", own, self.returns)
        within, between = (twice @ own * self.returns).T @ self.returns, (means.T * twice) @ means
        return -weights.sum(), (weights * T) @ means, np.where(self.same_market, within, between)


def joint_kelly(gambles: Sequence[Gamble], budget: float = inf) -> list[float]:
    """The liability of each wager in turn that makes the bankroll grow fastest, with `budget` at most in all."""
    budget = min(budget, (1 + sum(min(gamble.held) for gamble in gambles)) * (1 - KEPT))
    alone = [min(kelly_alone(gamble, wager), wager.most) for gamble in gambles for wager in gamble.wagers]
    if len(alone) == 1 or budget <= 0 or not any(alone):
        return [max(min(stake, budget), 0.0) for stake in alone]
    portfolio = _Portfolio(gambles)
    most = np.minimum(portfolio.most, budget)
    stakes = _share_out(np.array(alone), 1 / portfolio.returns.max(axis=0), most, min(budget, 0.9))
    growth, slope, curvature = portfolio.growth(stakes)
    for _ in range(MOST_ROUNDS):
        for trial in _trials(stakes, slope, curvature, most, budget):
            if (found := portfolio.growth(trial))[0] > growth:
                stakes, (growth, slope, curvature) = trial, found
                break
        else:
            break
    return list(stakes.tolist())


def _trials(stakes: Floats, slope: Floats, curvature: Floats, most: Floats, budget: float) -> Iterator[Floats]:
    """Stakes that may be better, boldest first. There are none once these are the best."""
    give = 1 / curvature.diagonal()
    plain = _share_out(stakes + slope * give, give, most, budget)  # each moves as if the others stood still
    if abs(plain - stakes).max() < SETTLED:
        return
    newton = _share_out(_newton(stakes, slope, curvature, most, budget, plain), give, most, budget)
    for share in 0.5 ** np.arange(12):
        yield from (stakes + share * (target - stakes) for target in (newton, plain))


def _newton(stakes: Floats, slope: Floats, curvature: Floats, most: Floats, budget: float, guess: Floats) -> Floats:
    """The best stakes if growth were quadratic. `guess` says which to try at their limits first."""
    best, free, give = guess.copy(), (guess > 0) & (guess < most), 1 / curvature.diagonal()
    for _ in range(MOST_ROUNDS // 5):
        if not free.any():
            break
        bend = curvature[free]
        pulls = np.stack([slope[free] - bend @ (best - stakes), np.ones(len(bend))], axis=1)
        step, yields = np.linalg.solve(bend[:, free] + np.diag(1e-9 / give[free]), pulls).T
        charge = max((best.sum() + step.sum() - budget) / yields.sum(), 0)
        best[free] += step - charge * yields
        wishes = best + ~free * (slope - charge - curvature @ (best - stakes)) * give
        best, was_free, free = best.clip(0, most), free, (wishes > 0) & (wishes < most)
        free |= ~was_free & (wishes.clip(0, most) != best)
        if (free == was_free).all():
            break
    return best


def _share_out(wishes: Floats, give: Floats, most: Floats, budget: float) -> Floats:
    """The nearest stakes within the limits. Each is charged the same for the budget, and yields by its `give`."""
    stakes: Floats = wishes.clip(0, most)
    if stakes.sum() > budget:
        charges = np.sort(np.concatenate([wishes / give, (wishes - most) / give]))[::-1]  # where the total has a corner
        totals = (wishes - charges[:, None] * give).clip(0, most).sum(axis=1)
        stakes = (wishes - np.interp(budget, totals, charges) * give).clip(0, most)
    return stakes


def safe_share(gambles: Sequence[Gamble], stakes: Sequence[float], scale: float, fall: float, chance: float) -> float:
    """How much of the stakes keeps the chance of ever losing `fall` of today's bankroll under `chance`.

    The stakes are shares of `scale` bankrolls. If every round of bets has E W^-k <= 1, then W^-k is a supermartingale,
    and the chance that W ever reaches 1 - `fall` is at most (1 - `fall`)^k.
    """
    if (k := log(chance) / log(1 - fall)) <= 1:  # full Kelly is that safe already
        return 1.0
    portfolio, full = _Portfolio(gambles), np.array(stakes)
    # E W^-k is the mean of E exp(-t(W - 1)) over a gamma distribution of t.
    width = 1 / sqrt(k)
    t = k * np.exp(np.arange(-20 / k - 6 * width, -log(max(1 - scale, KEPT)) + 6 * width, width / 2))
    density = k * np.log(t)
    whole = np.logaddexp.reduce(density - t)

    def is_safe(share: float) -> bool:
        logs, _ = portfolio.transform(scale * portfolio.profits(share * full), t)
        return bool(np.logaddexp.reduce(density + logs) <= whole)

    if is_safe(1.0):
        return 1.0
    share = 0.0
    for step in 0.5 ** np.arange(1, 13):
        share += step * is_safe(share + step)
    return float(share)
