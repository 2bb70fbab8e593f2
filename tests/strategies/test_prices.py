from math import log

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from strategies.books import book_name
from strategies.prices import power, proportional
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
