from math import log

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from strategies.books import book_name
from strategies.prices import DEVIG, power, proportional, shin
from strategies.reference import USUAL_SOURCES, reference
from tests.builders import EVENS, odds


def test_proportional_shares_the_margin_by_chance():
    assert proportional(odds(1.25, 4.0)) == pytest.approx({"a": 16 / 21, "b": 5 / 21})


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(st.lists(st.floats(1.01, 1000), min_size=2, max_size=3))
def test_power_raises_every_price_to_one_exponent_and_sums_to_one(prices):
    fair = list(power(odds(*prices)).values())
    exponents = [-log(p) / log(price) for p, price in zip(fair, prices, strict=True) if p > 1e-300]
    assert sum(fair) == pytest.approx(1)
    assert exponents == pytest.approx([exponents[0]] * len(exponents))


def test_shin_finds_the_probabilities_behind_a_book_made_by_his_model():
    truth, insiders = odds(0.6, 0.25, 0.15), 0.03
    roots = {outcome: (insiders * p + (1 - insiders) * p * p) ** 0.5 for outcome, p in truth.items()}
    book = {outcome: 1 / (root * sum(roots.values())) for outcome, root in roots.items()}
    assert shin(book) == pytest.approx(truth)


def test_on_two_outcomes_shin_takes_the_same_margin_from_each():
    assert shin(odds(1.25, 4.0)) == pytest.approx(odds(0.775, 0.225))


@pytest.mark.parametrize("method", DEVIG)
def test_every_method_leaves_fair_odds_alone_and_can_set_the_reference(method):
    assert DEVIG[method](odds(2, 4, 4)) == pytest.approx(odds(0.5, 0.25, 0.25))
    prices = odds(1.5, 4.2, 6.5)
    assert reference({"pinnacle": prices}, USUAL_SOURCES, devig=method).probabilities == DEVIG[method](prices)


def test_an_exchange_speaks_next_from_between_its_back_and_lay_prices():
    board = {"betfair": odds(1 / 0.61, 1 / 0.41), "unibet": odds(*EVENS)}
    found = reference(board, USUAL_SOURCES, lays={"betfair": odds(1 / 0.59, 1 / 0.39)})
    assert (found.source, found.probabilities) == ("exchange", pytest.approx(odds(0.6, 0.4)))
    assert reference(board | {"pinnacle": odds(*EVENS)}, USUAL_SOURCES).source == "pinnacle"


@pytest.mark.parametrize(
    ("backs", "lays"), [((1.6, 2.5), odds(1.9, 2.6)), ((1.6, 2.5), odds(1.5, 2.6)), ((1.5, 2.4), {"a": 1.52})]
)
def test_a_thin_or_crossed_exchange_says_nothing(backs, lays):
    found = reference({"betfair": odds(*backs), "unibet": odds(*EVENS)}, USUAL_SOURCES, lays={"betfair": lays})
    assert (found.source, found.probabilities) == ("consensus", pytest.approx(odds(0.5, 0.5)))


def test_the_sharp_book_is_the_reference_until_its_prices_cannot_be_right():
    soft = {"unibet": odds(1.5, 2.7)}
    assert reference(soft | {"pinnacle": odds(*EVENS)}, USUAL_SOURCES).probabilities == pytest.approx(odds(0.5, 0.5))
    assert reference(soft | {"pinnacle": odds(19.5, 1.95)}, USUAL_SOURCES).source == "consensus"


@pytest.mark.parametrize("outlier", [(1.01, 15.0), (1.01, 1.4)])
def test_an_outlier_stays_out_of_the_consensus(outlier):
    board = {"one": odds(3.0, 1.4), "two": odds(3.0, 1.4), "three": odds(*outlier)}
    assert reference(board, USUAL_SOURCES).probabilities == pytest.approx(power(odds(3.0, 1.4)))


def test_a_book_is_not_its_own_consensus():
    board = {"one": odds(*EVENS), "two": odds(2.1, 1.8)}
    assert reference(board, USUAL_SOURCES, judged="two").probabilities == pytest.approx(odds(0.5, 0.5))
    assert reference({"two": board["two"]}, USUAL_SOURCES, judged="two") is None


def test_a_book_is_named_in_any_case_or_by_its_columns():
    assert [book_name(typed) for typed in ("B365", " Bet365 ", "PS")] == ["bet365", "bet365", "pinnacle"]
