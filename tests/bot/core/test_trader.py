from math import inf, nan

import pytest
from msgspec import structs

from models.events import Market
from strategies.events import Intent
from tests.builders import EVENS, NO_CAPS, Desk, bet, fill, fixture, hour, odds, quotes, result

THE_BET = ("unibet", "a", 2.1, 11_36)
SWAPPED = {"a": "bravo", "b": "alpha", "a_name": "Ben Bravo", "b_name": "Abe Alpha"}


def test_the_best_price_after_commission_is_backed_with_its_reason():
    desk = Desk(fixture(), quotes(pinnacle=EVENS, bwin=(2.08, 1.75), unibet=(2.1, 1.75), betfair=(2.12, 1.85)))
    [order] = desk.said(Intent)
    assert desk.orders == [THE_BET]
    assert (order.p, order.reason) == (pytest.approx(0.5), "edge 5.0% on pinnacle's price alone")


def test_a_reference_is_not_an_account():
    prices = quotes(pinnacle=EVENS, bwin=(2.2, 1.7), unibet=(2.1, 1.75))
    assert Desk(fixture(), prices, books=["unibet"]).orders == [THE_BET]
    assert Desk(fixture(), prices, books=["bet365"]).reasons == ["no price at your books"]


def test_a_refusal_is_recorded_when_its_reason_changes():
    lone, fair = quotes(unibet=(2.0, 1.8)), quotes(pinnacle=EVENS)
    assert Desk(fixture(), lone, lone, fair, fair).reasons == ["no reference price", "edge too small"]


def test_two_signals_in_flight_stay_within_the_match_cap():
    signals = quotes(), quotes(when=2, pinnacle=EVENS, unibet=(1.75, 2.1))
    desk = Desk(fixture(), *signals, kelly_fraction=1, max_bet=0.03, max_match=0.05)
    assert [order.stake for order in desk.said(Intent)] == [30_00, 20_00]


def test_thirty_signals_cannot_spend_more_than_the_bankroll():
    desk = Desk(bankroll=100, kelly_fraction=1, **NO_CAPS | {"max_bet": 0.05})
    for match in map(str, range(30)):
        desk.see(fixture(match), quotes(match, pinnacle=EVENS, unibet=(2.3, 1.6)))
    assert [order.stake for order in desk.said(Intent)] == [5_00] * 20
    assert (desk.bankroll.cash, desk.bankroll.total, len(desk.reasons)) == (0, 100_00, 10)


def test_a_match_whose_start_moves_is_bet_once():
    assert Desk(fixture(), quotes(), fill(11_36, 2.1), fixture(when=2, starts=36), quotes(when=30)).orders == [THE_BET]


def test_betting_ends_at_the_start_as_last_announced():
    assert Desk(fixture(), quotes(when=12)).orders == []
    assert Desk(fixture(), fixture(starts=36), quotes(when=30)).orders == [THE_BET]


def test_an_order_that_missed_can_be_placed_again():
    desk = Desk(fixture(), quotes(), fill(0), quotes(when=2))
    assert [order.ref for order in desk.said(Intent)] == ["m/1", "m/2"]


def test_a_finished_match_is_not_opened_again():
    assert Desk(fixture(), result(when=2), fixture(when=3), quotes(when=4)).orders == []


def test_play_that_begins_early_ends_the_betting_even_at_books_that_lag():
    desk = Desk(fixture(), quotes(pinnacle=EVENS), quotes(when=2, in_play=True, unibet=(2.2, 1.7)), quotes(when=3))
    assert desk.orders == []


def test_outcomes_in_reverse_order_give_the_same_bet():
    prices = quotes(unibet={"b": 1.75, "a": 2.1}, pinnacle={"b": 1.95, "a": 1.95})
    assert Desk(fixture(), prices).orders == [THE_BET]


def test_a_fixture_listed_the_other_way_round_does_not_inherit_the_old_prices():
    desk = Desk(fixture(), quotes(pinnacle=(1.75, 2.2)), fixture(when=2, **SWAPPED), quotes(when=3, unibet=(2.1, 1.7)))
    assert (desk.orders, desk.reasons[-1]) == ([], "no reference price")


def test_an_overtaken_quote_does_not_replace_a_newer_one():
    late = structs.replace(quotes(when=1), known_at=hour(3))
    assert Desk(fixture(), quotes(when=2, pinnacle=EVENS, unibet=(1.9, 1.9)), late).orders == []


@pytest.mark.parametrize(
    "prices", [{"a": 2.1}, odds(2.1, 3.4, 3.4), *(odds(2.1, bad) for bad in (None, nan, inf, 0, 1))]
)
def test_an_unusable_price_is_counted_and_takes_the_books_last_one_with_it(prices):
    desk = Desk(fixture(), quotes(unibet=(2.1, 1.75)), quotes(when=2, pinnacle=EVENS, unibet=prices))
    assert (desk.orders, desk.reasons.count("unusable prices")) == ([], 1)
    assert desk.faults == [f"unibet sent unusable prices for Abe Alpha v Ben Bravo: {prices}"]


@pytest.mark.parametrize(
    ("books", "reason"),
    [
        ({"one": (3.0, 1.4), "two": (3.0, 1.4), "three": (3.1, 1.38), "four": (1.01, 15.0)}, "odds too long"),
        ({"one": (1.5, 2.7), "two": (1.5, 2.7), "three": (15.0, 2.7)}, "edge too small"),
        ({"pinnacle": (1.5, 2.7), "unibet": (2.7, 1.5)}, "price too far from the reference"),
        ({"pinnacle": EVENS, "unibet": (2.2, 2.2)}, "edge too small"),
    ],
)
def test_an_outlying_book_is_not_value(books, reason):
    desk = Desk(fixture(), quotes(**books))
    assert (desk.orders, desk.reasons) == ([], [reason])


def test_three_outcomes_pass_through_and_each_market_settles_by_its_own_winner():
    markets = (Market("match", ("a", "b")), Market("regulation", ("a", "draw", "b")))
    three_way = quotes(market="regulation", pinnacle=(2.9, 2.9, 2.9), unibet=(2.6, 3.3, 2.6))
    desk = Desk(fixture(markets=markets), three_way)
    assert desk.orders == [("unibet", "draw", 3.3, 10_86)]
    desk.see(fill(10_86, 3.3), *bet(11_36, 2.1, "m/2"), result(winners={"match": "a", "regulation": "draw"}))
    assert [own.profit for own in desk.bankroll.bets.values()] == [24_98, 12_50]


@pytest.mark.parametrize(
    ("later", "close"),
    [
        ([], None),
        ([quotes(when=12, vegas=(1.25, 5.0))], 0.8),
        ([quotes(when=12, betfair=(1.25, 5.0), unibet=(1.5, 2.7))], 0.8),
        ([quotes(when=12, unibet=(1.25, 5.0))], None),
        ([quotes(when=12, pinnacle=(1.25, 5.0))], 0.8),
        ([quotes(when=11, pinnacle=(1.25, 5.0)), quotes(when=13, pinnacle=(4.0, 1.3))], 0.8),
        ([quotes(when=10, pinnacle=(1.25, 5.0)), quotes(when=11, in_play=True, pinnacle=(4.0, 1.3))], 0.8),
        ([fixture(when=2, **SWAPPED), quotes(when=11, pinnacle=(5.0, 1.25))], 0.8),
    ],
)
def test_the_close_is_the_sharp_books_last_price_after_the_bet_and_before_play(later, close):
    desk = Desk(fixture(), quotes(), fill(11_36, 2.1), *later, result(), result("b", when=20, revision=1))
    assert desk.bankroll.bets["m/1"].settlement.close_p == pytest.approx(close)


def test_a_price_is_weighed_when_it_is_known_not_when_it_was_made():
    delayed = structs.replace(quotes(), known_at=hour(13))
    assert Desk(fixture(), delayed).orders == []
