import pytest

from bot.config import Paper
from bot.venues.paper import PaperVenue
from tests.builders import Desk, fixture, intent, quotes


@pytest.mark.parametrize(
    ("asked", "offered", "terms", "matched"),
    [
        (2.1, 2.1, Paper(slippage=0.01), (50_00, 2.079)),
        (2.1, 2.1, Paper(slippage=0, max_stake=5), (5_00, 2.1)),
        (2.1, 1.95, Paper(), (0, 2.1)),
        (1.02, 1.02, Paper(slippage=0.5), (50_00, 1.01)),
    ],
)
async def test_a_paper_fill_is_no_better_than_what_is_on_offer(asked, offered, terms, matched):
    markets = Desk(fixture(), quotes(unibet=(offered, 1.8))).core.markets
    [report] = await PaperVenue(markets, terms).place(intent(50_00, asked))
    assert (report.matched, report.odds) == matched
