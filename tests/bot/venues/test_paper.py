from datetime import timedelta

import pytest

from bot.config import Paper
from bot.venues.paper import PaperVenue
from strategies.events import Side
from strategies.quotes import Depth
from tests.builders import EVENS, Desk, fixture, hour, intent, live, odds, quotes, result, trade

SECOND = 1 / 3600
AT_ONCE = Paper(slippage=0, bet_delay_seconds=0)


async def matched(prices, terms, *orders):
    """Each order is booked and then sent, and its fill booked, as the engine does."""
    desk = Desk(fixture(), prices, min_edge=1)
    venue = PaperVenue(desk.core, terms)
    for order in orders:
        desk.see(order).see(*await venue.place(order))
    return [(bet.stake, bet.odds) for bet in desk.bankroll.bets.values()]


@pytest.mark.parametrize(
    ("asked", "offered", "terms", "expected"),
    [
        (2.1, 2.1, Paper(), (50_00, 2.079)),
        (2.1, 2.1, Paper(slippage=0, max_stake=5), (5_00, 2.1)),
        (2.1, 1.95, Paper(), (0, 2.1)),
        (2.1, 2.3, Paper(slippage=0), (50_00, 2.1)),
        (1.02, 1.02, Paper(slippage=0.5), (50_00, 1.01)),
    ],
)
async def test_a_paper_fill_is_no_better_than_what_was_asked_or_is_on_offer(asked, offered, terms, expected):
    assert await matched(quotes(unibet=(offered, 1.8)), terms, intent(50_00, asked)) == [expected]


async def test_the_size_on_offer_is_filled_once():
    prices = live(unibet=EVENS, depth={"unibet": Depth(back_sizes={"a": 12_00, "b": 12_00})})
    orders = [intent(100_00, 1.95), intent(100_00, 1.95, "m/2"), intent(100_00, 1.95, "m/3", selection="b")]
    assert [stake for stake, _ in await matched(prices, AT_ONCE, *orders)] == [12_00, 0, 12_00]


async def test_a_books_limit_cannot_be_beaten_by_splitting_the_bet():
    orders = [intent(3_00, 2.1, f"m/{number}") for number in (1, 2, 3)]
    assert [stake for stake, _ in await matched(quotes(), Paper(max_stake=5), *orders)] == [3_00, 2_00, 0]


@pytest.mark.parametrize(
    ("lays", "slippage", "expected"),
    [({"a": 6.0}, 0, (10_00, 6.0)), ({"a": 6.0}, 0.01, (9_88, 6.06)), ({"a": 6.2}, 0, (0, 6.0)), ({}, 0, (0, 6.0))],
)
async def test_a_lay_needs_a_lay_price_and_slips_to_longer_odds_within_its_liability(lays, slippage, expected):
    prices = live(unibet=(5.8, 1.18), depth={"unibet": Depth(lays)})
    terms = Paper(slippage=slippage, bet_delay_seconds=0)
    assert await matched(prices, terms, intent(10_00, 6.0, side=Side.LAY)) == [expected]


async def test_a_lay_price_is_never_taken_for_a_back_price():
    prices = live(unibet=EVENS, depth={"unibet": Depth(odds(2.1, 2.1))})
    assert await matched(prices, AT_ONCE, intent(10_00, 2.1)) == [(0, 2.1)]


@pytest.mark.parametrize(
    ("meanwhile", "stake"),
    [
        ([], 11_36),
        ([live(when=1 + 2 * SECOND)], 11_36),
        ([live(when=1 + 2 * SECOND, unibet=(1.95, 1.9))], 0),
        ([live(when=1 + 6 * SECOND, unibet=(1.95, 1.9))], 11_36),
        ([live(when=1 + SECOND, suspended=("unibet",)), live(when=1 + 2 * SECOND)], 0),
        ([quotes(when=1 + SECOND, in_play=True)], 0),
        ([fixture(when=1 + SECOND, starts=1 + 3 * SECOND)], 0),
        ([result(when=1 + SECOND)], 0),
    ],
)
async def test_a_live_price_must_outlast_the_bet_delay(home, meanwhile, stake):
    record = await trade(home, fixture(), live(), *meanwhile)
    [bet] = record.bankroll.bets.values()
    assert (bet.stake, bet.fill.known_at) == (stake, hour(1) + timedelta(seconds=5))


async def test_a_files_price_knows_no_delay(home):
    [bet] = (await trade(home, fixture(), quotes(), quotes(when=1 + SECOND, unibet=(1.95, 1.9)))).bets
    assert (bet.stake, bet.fill.known_at) == (11_36, hour(1))


async def test_a_book_that_cuts_a_bet_is_asked_again_only_when_its_price_moves(home):
    ticks = [live(when=1), live(when=2), live(when=3), live(when=4, pinnacle=EVENS, unibet=(2.12, 1.75))]
    record = await trade(home, fixture(), *ticks, max_stake=5)
    assert [(bet.intent.known_at, bet.stake) for bet in record.bankroll.bets.values()] == [
        (hour(1), 5_00),
        (hour(4), 0),
    ]
