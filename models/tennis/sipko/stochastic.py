"""The two forecasters that feed serve probabilities to the Markov model. Without data, each says evens."""

import numpy as np

from models.learner import Records
from models.scoring import Floats, Ints
from models.tennis.markov import win_probability
from models.tennis.sipko.examples import Archive
from models.tennis.sipko.features import AVERAGED, FS, W1RP, W1SP, W2RP, W2SP, WRP, average, tally
from models.tennis.sipko.settings import Settings

USUAL_SERVE = 0.6  # the level at which the common-opponent model prices a gap


def barnett_clarke(archive: Archive, rows: Ints, settings: Settings) -> Floats:
    """Eq. 2.3 and 2.4: the tournament's serve rate, moved by the server's and the returner's edges over the tour."""
    means, plain = np.empty((len(rows), 2, AVERAGED)), settings._replace(common_opponents=False)
    for place, log, last, match in archive.replay(rows):
        average(*tally(log, last, match, plain), False, means[place])
    days, matches = archive.opens[rows], archive.log[rows]
    first_in, tour = _serve_rates(archive.log, days)
    tournament = tour.copy()
    for number in np.unique(matches["tournament"]):
        there = matches["tournament"] == number
        _, rate = _serve_rates(archive.log[archive.log["tournament"] == number], days[there])
        tournament[there] = np.where(np.isnan(rate), tour[there], rate)
    returns = first_in * means[..., W1RP] + (1 - first_in) * means[..., W2RP]
    serves = tournament + (_serve(means) - tour) - (returns[:, ::-1] - (1 - tour))
    return np.nan_to_num(_win(serves[:, 0], serves[:, 1], matches["best_of"]), nan=0.5)


def common_opponent(archive: Archive, rows: Ints, settings: Settings) -> Floats:
    """Each common opponent gives a gap in serve and return points won. The forecast is the mean of their prices."""
    p_a = np.full(len(rows), 0.5)
    for place, log, last, match in archive.replay(rows):
        sums, weights = tally(log, last, match, settings._replace(common_opponents=True))
        means = sums[1:] / np.where(weights[1:] > 0, weights[1:], np.nan)
        strengths = _serve(means) + means[..., WRP]
        gaps = strengths[:, 0] - strengths[:, 1]
        if len(gaps := gaps[np.isfinite(gaps)]):
            on_serve = _win(USUAL_SERVE + gaps, USUAL_SERVE, match["best_of"])
            on_return = _win(USUAL_SERVE, USUAL_SERVE - gaps, match["best_of"])
            p_a[place] = np.mean(on_serve + on_return) / 2
    return p_a


def _serve(means: Floats) -> Floats:
    return means[..., FS] * means[..., W1SP] + (1 - means[..., FS]) * means[..., W2SP]


def _serve_rates(results: Records, days: Floats) -> Floats:
    """Two columns: the shares of first serves in and of serve points won, in the results known by each day."""
    counts = np.stack([results["serve_points"], results["first_in"], results["first_won"] + results["second_won"]])
    counts = counts.sum(axis=2, dtype=float)
    running = np.pad(np.where(np.isfinite(counts).all(axis=0), counts, 0).cumsum(axis=1), ((0, 0), (1, 0)))
    known = running[:, np.searchsorted(results["day"], days, side="right"), None]
    return np.asarray(known[1:] / np.where(known[0] > 0, known[0], np.nan))


def _win(serve_a: Floats | float, serve_b: Floats | float, best_of: Ints) -> Floats:
    matches = np.broadcast(np.clip(serve_a, 0.01, 0.99), np.clip(serve_b, 0.01, 0.99), best_of)
    return np.array([win_probability(float(a), float(b), int(sets)) for a, b, sets in matches])
