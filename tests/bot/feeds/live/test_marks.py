from datetime import UTC, datetime
from itertools import product

import pytest

from bot.feeds.live.known import Known

TEAMS = """Man Utd, Manchester United FC, Manchester, QPR, Queens Park Rangers, Leeds, Leeds United, M'gladbach,
Borussia Mönchengladbach, Wolverhampton, Wolverham, Mönchengladbach, St. Pauli, Stpauli, Saint Pauli,
Real Madrid B, FC"""
PLAYERS = """Del Potro J.M., Juan Martin Del Potro, Delpotro J., J. Del Potro, Potro, Wang Xinyu, Xin Yu Wang, Wang X.,
Auger-Aliassime F., Felix Auger Aliassime, Auger F., O'Connell C., Christopher Oconnell, Wang X. (1999)"""


@pytest.mark.parametrize(("sport", "listed"), [("soccer", TEAMS), ("atp", PLAYERS)])
def test_names_that_could_be_one_competitor_share_a_mark_and_most_others_do_not(tmp_path, sport, listed):
    known, names = Known(tmp_path, sport, {}, datetime.now(UTC)), [name.strip() for name in listed.split(",")]
    alike = {(one, other) for one, other in product(names, names) if known.could_be(one, "", other)}
    sharing = {(one, other) for one, other in product(names, names) if known.marks("", one) & known.marks("", other)}
    assert len(alike) > 2 * len(names)
    assert alike <= sharing
    assert len(sharing) < len(names) ** 2 / 2
