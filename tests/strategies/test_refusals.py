import pytest

from strategies.events import Fill, Intent
from tests.builders import Desk, fixture, quotes

BACKING_OFF = [0, 1, 11, 31, 71, 151, 311]


def seconds_of_orders(note, move):
    """A price comes every second for ten minutes, and no order is matched."""
    desk, seconds = Desk(fixture()), []
    for second in range(600):
        desk.see(quotes(when=1 + second / 3600, pinnacle=(1.95, 1.95), unibet=(2.1 + second % 2 * move, 1.75)))
        for own in desk.said(Intent)[len(seconds) :]:
            seconds.append(second)
            now = own.known_at
            desk.see(Fill(happened_at=now, known_at=now, ref=own.ref, matched=0, odds=own.odds, note=note))
        if len(seconds) > 10:
            break
    return seconds


@pytest.mark.parametrize(
    ("note", "move", "expected"),
    [("INSUFFICIENT_FUNDS", 0.02, BACKING_OFF), ("", 0, BACKING_OFF), ("", 0.02, list(range(11)))],
)
def test_a_venue_that_keeps_refusing_is_asked_ever_less_often_but_a_new_price_is_tried(note, move, expected):
    assert seconds_of_orders(note, move) == expected
