import pytest

from strategies.events import Fill, Intent
from tests.builders import Desk, fixture, quotes


def seconds_of_orders(note):
    """The price moves every second for ten minutes, and no order is matched."""
    desk, seconds = Desk(fixture()), []
    for second in range(600):
        desk.see(quotes(when=1 + second / 3600, pinnacle=(1.95, 1.95), unibet=(2.1 + second % 2 / 50, 1.75)))
        for own in desk.said(Intent)[len(seconds) :]:
            seconds.append(second)
            now = own.known_at
            desk.see(Fill(happened_at=now, known_at=now, ref=own.ref, matched=0, odds=own.odds, note=note))
        if len(seconds) > 10:
            break
    return seconds


@pytest.mark.parametrize(
    ("note", "expected"), [("INSUFFICIENT_FUNDS", [0, 1, 11, 31, 71, 151, 311]), ("", list(range(11)))]
)
def test_a_venue_that_keeps_refusing_is_asked_ever_less_often_but_a_miss_is_tried_again(note, expected):
    assert seconds_of_orders(note) == expected
