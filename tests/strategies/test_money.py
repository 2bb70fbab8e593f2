import pytest

from models.errors import UserError
from strategies.money import read_amount

TYPED = {"16.90": 16_90, " 9.53 ": 9_53, "12,5": 12_50, "1,000": 1000_00, "£1,250.05": 1250_05, ".5": 50, "0": 0}


def test_amounts_are_read_as_people_type_them():
    assert {text: read_amount(text) for text in TYPED} == TYPED


@pytest.mark.parametrize("text", ["", "£", "-5", "1.000", "0,100", "1,000,5", "1e3", "nan", "9" * 13, "5 6"])
def test_a_doubtful_amount_is_refused(text):
    with pytest.raises(UserError, match="is not an amount"):
        read_amount(text)
