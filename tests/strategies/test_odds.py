from typing import get_args

import pytest

from models.errors import UserError
from strategies.odds import OddsFormat, read_odds, show_odds


@pytest.mark.parametrize(
    ("odds", "spellings"),
    [
        (2.5, ["2.5", " 2,50 ", "+150", "6/4", "6 / 4", "6-4", "40c", "40¢", "40%", "$0.40", "$.4"]),
        (1.5, ["-200", "\N{MINUS SIGN}200", "1/2", "½"]),
        (2.0, ["Evens", "EVS", "+100", "-100", "1/1", "2"]),
        (13.0, ["+1,200", "12/1"]),
    ],
)
def test_a_price_is_read_however_it_is_written(odds, spellings):
    assert list(map(read_odds, spellings)) == pytest.approx([odds] * len(spellings))


@pytest.mark.parametrize("text", ["1.00001", "-9999999", "2500", "0.01c"])
def test_a_price_that_no_book_offers_is_refused(text):
    with pytest.raises(UserError, match="is not a price"):
        read_odds(text)


def test_a_bare_number_is_read_in_the_users_own_format():
    assert [read_odds("150"), read_odds("150", "american"), read_odds("2.5", "american")] == [150, 2.5, 2.5]
    assert [read_odds("40", "contract"), read_odds("0.40", "contract")] == [2.5, 2.5]


@pytest.mark.parametrize(
    "text", ["", "1", "0.4", "+50", "-99", "5/0", "0/5", "100c", "0c", "$1.20", "nan", "inf", "1e9", "1,200", "9" * 99]
)
def test_what_is_no_price_is_refused(text):
    with pytest.raises(UserError, match="is not a price"):
        read_odds(text)


@pytest.mark.parametrize(
    ("odds", "shown"),
    [
        (2.5, ["2.50", "+150", "3/2", "40.0c"]),
        (1.91, ["1.91", "-110", "10/11", "52.4c"]),
        (1.001, ["1.0010", "-100000", "1/1000", "99.9c"]),
    ],
)
def test_a_price_is_shown_in_each_format_and_reads_back(odds, shown):
    assert [show_odds(odds, style) for style in get_args(OddsFormat)] == shown
    assert list(map(read_odds, shown)) == pytest.approx([odds] * 4, rel=1e-3)
