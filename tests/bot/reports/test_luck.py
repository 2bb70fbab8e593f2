"""On simulated records, whose truth is known."""

import numpy as np
import pytest

from bot.ledger.daybook import LAYOUT, STATUSES, Rows
from bot.reports.luck import decay, judge


def record(seed, count, odds=2.0, edge=0.0, clv=None, believed=None, commission=0, a_match=1):
    """`edge` is real, `believed` is what was staked on, and `clv` the mean that the closes show."""
    chance, rows, matches = np.random.default_rng(seed), np.zeros(count, LAYOUT), np.arange(count) // a_match
    won = chance.random(count)[matches] < (1 + np.asarray(edge)) / odds
    rows["bet"], rows["match"], rows["odds"], rows["stake"] = (
        np.arange(count),
        matches,
        odds,
        chance.integers(500, 2000, count),
    )
    rows["status"] = np.where(won, STATUSES.index("won"), STATUSES.index("lost"))
    rows["commission"] = rows["stake"] * commission
    rows["profit"] = rows["stake"] * (won * odds - 1) - rows["commission"]
    rows["chance"] = (1 + np.asarray(edge if believed is None else believed)) / odds
    rows["clv"] = np.nan if clv is None else clv + 0.04 * chance.standard_t(5, count)[matches]
    return Rows(rows.__getitem__)


def change(before, after, count=1300, since=300):
    return np.where(np.arange(count) < count - since, before, after)


@pytest.mark.parametrize(
    ("bets", "verdict", "words"),
    [
        ({"count": 0}, "too few", "No bet has been decided"),
        (
            {"count": 20, "edge": 1, "clv": 0.2},
            "too few",
            "only 20 matches decided, the record cannot be told from luck",
        ),
        ({"count": 200, "edge": 1, "a_match": 10}, "too few", "only 20 matches"),
        ({"count": 60, "odds": 1.05, "edge": 0.05}, "luck", "profit of 5.0% on 60 bets cannot be told from luck"),
        ({"count": 60, "odds": 30, "edge": -1}, "luck", "too few bets have a closing price"),
        ({"count": 300, "clv": 0}, "luck", "could be chance"),
        ({"count": 300, "edge": 0.03, "clv": 0.03}, "edge", "cannot be told from luck yet, but a CLV of +"),
        ({"count": 300, "clv": -0.03}, "behind", "points to losses ahead"),
        ({"count": 300, "clv": 0.02, "commission": 0.04}, "behind", "after commission"),
        ({"count": 9000, "edge": 0.08, "clv": 0.03}, "edge", "is more than luck would explain, and"),
        ({"count": 9000, "edge": 0.08, "clv": -0.03}, "luck", "do not count on it"),
        ({"count": 9000, "edge": -0.08}, "behind", "more than bad luck would explain"),
    ],
)
def test_the_sentence_weighs_profit_and_closing_prices(bets, verdict, words):
    found, sentence = judge(record(1, **bets))
    assert (found, sentence.count(". ")) == (verdict, 0)
    assert words in sentence


@pytest.mark.parametrize("a_match", [1, 4])
def test_a_bettor_with_no_edge_is_seldom_told_of_one_however_often_they_look(a_match):
    records = [record(seed, 1500, clv=0, a_match=a_match) for seed in range(40)]
    assert sum(any(judge(bets[:end])[0] == "edge" for end in range(50, 1501, 50)) for bets in records) <= 2


def test_a_steady_record_stays_quiet_however_often_it_is_read():
    records = [record(seed, 2000, edge=0.03, clv=0.03) for seed in range(40)]
    assert sum(any(decay(bets[:end], {}) for end in range(50, 2001, 50)) for bets in records) <= 2


@pytest.mark.parametrize(
    ("bets", "warning"),
    [
        ({"edge": 0.03, "clv": change(0.03, 0.01)}, "CLV has decayed: +"),
        ({"edge": change(0.03, -0.27), "believed": 0.03, "clv": 0.03}, "Calibration has decayed: bets on the last"),
    ],
)
def test_decay_is_noticed(bets, warning):
    found = [decay(record(seed, 1300, **bets), {}) for seed in range(20)]
    assert sum(len(own) == 1 and own[0].startswith(warning) for own in found) >= 18


def test_a_record_that_gets_better_draws_no_warning():
    assert not decay(record(1, 1300, edge=change(0.03, 0.3), believed=0.03, clv=change(0.01, 0.04)), {})


def test_decay_in_one_sport_is_not_hidden_by_another():
    steady, fading = record(1, 5000, clv=0.03), record(2, 1300, clv=change(0.03, 0))
    [warning] = decay(steady, {"atp": steady, "hockey": fading})
    assert warning.startswith("CLV has decayed in hockey")
