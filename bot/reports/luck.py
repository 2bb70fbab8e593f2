"""Whether a record can be told from luck, and whether it has decayed."""

from collections.abc import Callable, Iterator, Mapping
from math import hypot, log, sqrt
from typing import Literal

import numpy as np

from bot.ledger.daybook import Rows
from models.scoring import Floats, Ints
from strategies.events import Verdict
from strategies.returns import norm

Finding = Literal["too few", "luck", "edge", "behind"]

FEWEST = 50  # matches, below which no normal curve is to be trusted
RISK = 0.025  # that a test ever passes by luck, however often the report is read. Profit and CLV have one each
SHARPEST_AT = 100
WINDOWS = (100, 300, 1000)  # the latest matches, in which decay is looked for
ALARM = 3.5  # standard errors. It is high since several windows are tried every day
LEAST_FALL = 0.005  # of CLV, that is worth a warning


def judge(bets: Rows) -> tuple[Finding, str]:
    """Of decided bets: a word, and a sentence. Bets on one match stand or fall together, so they count as one."""
    if not len(bets):
        return "too few", "No bet has been decided yet, so there is nothing to tell from luck."
    stakes, profits, swings = _by_match(bets, bets.stake, bets.profit, fair_swings(bets))
    if len(stakes) < FEWEST:
        few = "one match" if len(stakes) == 1 else f"{len(stakes)} matches"
        return "too few", f"With bets on only {few} decided, the record cannot be told from luck."
    money = _surely(profits.sum(), max(norm(profits), norm(swings)), len(stakes))
    roi = profits.sum() / stakes.sum()
    result = f"The {'loss' if roi < 0 else 'profit'} of {abs(roi):.1%} on {len(bets):,} bets"
    value, prices = _against_the_close(bets)
    if money > 0 and value < 0:
        return "luck", f"{result} is more than luck usually gives, but {prices}, so do not count on it."
    if money > 0:
        return "edge", f"{result} is more than luck would explain, {'and' if value else 'though'} {prices}."
    if money < 0:
        return "behind", f"{result} is more than bad luck would explain, {'though' if value > 0 else 'and'} {prices}."
    if value > 0:
        return "edge", f"{result} cannot be told from luck yet, but {prices}, which points to an edge."
    if value < 0:
        return "behind", f"{result} cannot be told from luck, but {prices}, which points to losses ahead."
    return "luck", f"{result} cannot be told from luck, and {prices}."


def fair_swings(bets: Rows) -> Floats:
    """The standard deviation of each profit at fair odds. A run of wins on favourites shows far less than that."""
    return np.sqrt(bets.odds - 1) * bets.stake


def _against_the_close(bets: Rows) -> tuple[int, str]:
    """1 if the prices surely beat the close by more than the commission paid, -1 if they surely did not, else 0."""
    closed = bets[bets.closed]
    stakes, values = _by_match(closed, closed.stake, closed.stake * closed.clv - closed.commission)
    if len(stakes) < FEWEST:
        return 0, "too few bets have a closing price to check it by"
    mean, error = _rate(stakes, values)
    value, share = _surely(mean, error, len(stakes)), len(closed) / len(bets)
    terms = " after commission" * bool(closed.commission.any()) + f" on the {share:.0%} with a close" * (share < 0.9)
    return value, f"a CLV of {mean:+.1%}{terms} " + ("is no accident" if value else "could be chance")


def _surely(total: float, error: float, count: int) -> int:
    """Its sign, if it is past Robbins's normal mixture boundary: about three errors, and more with few matches."""
    bar = sqrt((1 + SHARPEST_AT / count) * (log(1 + count / SHARPEST_AT) - 2 * log(RISK)))
    return int(np.sign(total)) if abs(total) > bar * error + 1e-9 else 0


def decay(bets: Rows, sports: Mapping[str, Rows]) -> list[str]:
    """Of decided bets, oldest first. Each sport is also tried alone, where the others might hide its decay."""
    groups = {"": bets} | {f" in {sport}": own for sport, own in sports.items() if len(sports) > 1}
    checks: tuple[Callable[[Rows, str], Iterator[tuple[float, str]]], ...] = (_clv_falls, _shortfalls)
    found = [[sign for where, own in groups.items() for sign in check(own, where)] for check in checks]
    return [max(signs)[1] for signs in found if signs and max(signs)[0] > ALARM]


def _clv_falls(bets: Rows, where: str) -> Iterator[tuple[float, str]]:
    closed = bets[bets.closed]
    stakes, values = _by_match(closed, closed.stake, closed.stake * closed.clv)
    for window in (window for window in WINDOWS if len(stakes) >= window + WINDOWS[0]):
        (before, one), (now, other) = (_rate(stakes[p], values[p]) for p in (slice(-window), slice(-window, None)))
        if before - now >= LEAST_FALL:
            yield (
                (before - now) / (hypot(one, other) + 1e-9),
                f"CLV has decayed{where}: {now:+.1%} on the last {window:,} matches, against {before:+.1%} before.",
            )


def _shortfalls(bets: Rows, where: str) -> Iterator[tuple[float, str]]:
    """Fewer wins than were forecast. More would be a fault too, but one that costs nothing."""
    bets = bets[~bets.are(Verdict.CASHED)]
    spread = np.sqrt(bets.chance * (1 - bets.chance))
    figures = _by_match(bets, np.ones(len(bets)), bets.are(Verdict.WON).astype(float), bets.chance, spread)
    for window in (window for window in WINDOWS if len(figures[0]) >= window):
        count, wins, chances, spreads = (figure[-window:] for figure in figures)
        yield (
            (chances.sum() - wins.sum()) / (norm(spreads) + 1e-9),
            f"Calibration has decayed{where}: bets on the last {window:,} matches won {wins.sum() / count.sum():.0%} "
            f"of the time, where {chances.sum() / count.sum():.0%} was expected.",
        )


def _by_match(bets: Rows, *figures: Floats | Ints) -> list[Floats]:
    """Each figure's sum on each match, in the order in which the matches were bet on."""
    matches, places = np.unique(bets.match, return_inverse=True)
    latest = np.zeros(len(matches), int)
    latest[places] = bets.bet
    order = np.argsort(latest)
    return [np.bincount(places, figure, len(matches)).astype(float)[order] for figure in figures]


def _rate(stakes: Floats, amounts: Floats) -> tuple[float, float]:
    """With its standard error."""
    turnover = stakes.sum()
    mean = amounts.sum() / turnover
    return mean, norm(amounts - mean * stakes) / turnover
