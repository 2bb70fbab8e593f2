"""Stakes, through the real core. Pinnacle has no margin here, so its price is the probability."""

import pytest

from models.events import Market
from strategies.events import Intent, Refusal, Side
from strategies.quotes import Depth
from tests.builders import NO_CAPS, Desk, bet, coupon, fill, fixture, live, odds, quotes

THREE_WAY = Market("match", ("a", "draw", "b"))


def offer(p=0.55, price=2.0, match="m", when=1, book="unibet"):
    return quotes(match, when, pinnacle=(1 / p, 1 / (1 - p)), **{book: (price, 1 / (1.04 - 1 / price))})


def stakes(desk):
    return [order.stake for order in desk.said(Intent) if order.reason != "a test"]


def staked(*events, **options):
    return stakes(Desk(fixture(), *events, **NO_CAPS | {"min_edge": 0} | options))


def friday(chances, **options):
    matches = [f"m{number:03}" for number in range(len(chances))]
    prices = coupon(*(offer(p, match=match) for p, match in zip(chances, matches, strict=True)))
    return Desk(*map(fixture, matches), prices, **options)


def test_kelly_stakes_on_the_odds_after_commission():
    assert staked(offer()) == [25_00]
    assert staked(offer(book="betfair")) == [19_07]
    assert staked(offer(0.51, book="betfair")) == []
    assert staked(offer(), kelly_fraction=1) == [100_00]


@pytest.mark.parametrize(("share", "expected"), [(0.0169, 16_90), (0.00953, 9_53), (0.009539, 9_53)])
def test_stakes_are_rounded_down_but_lose_no_penny_to_binary_fractions(share, expected):
    assert staked(offer(), max_bet=share) == [expected]


def test_a_stake_under_the_minimum_is_skipped_not_raised():
    assert staked(offer(0.5028), min_stake=1.4) == [1_40]
    [refusal] = Desk(fixture(), offer(0.5028), min_edge=0, min_stake=2).said(Refusal)
    assert (refusal.reason, refusal.wanted) == ("stake under the minimum", 1_40)


def test_a_cut_stake_says_what_was_wanted_and_what_cut_it():
    [order] = Desk(fixture(), offer()).said(Intent)
    assert (order.stake, order.wanted, order.cut_by) == (20_00, 25_00, "limit per bet reached")
    assert (order.reference, order.reference_p, order.edge) == ("pinnacle", pytest.approx(0.55), pytest.approx(0.1))


@pytest.mark.parametrize("again", [offer(when=2), offer(when=2, book="bwin"), offer(0.53, when=2)])
@pytest.mark.parametrize("report", [[], [fill(25_00)]])
def test_the_same_edge_is_never_staked_twice(report, again):
    assert staked(offer(), *report, again) == [25_00]


def test_a_larger_edge_adds_only_the_difference_and_stays_within_the_limit_per_bet():
    events = [offer(), fill(25_00), offer(0.58, when=2, book="bwin")]
    assert staked(*events) == [25_00, pytest.approx(15_00, abs=1)]
    assert staked(*events, max_bet=0.03) == [25_00, 5_00]


def test_a_bet_on_the_other_side_is_sized_given_the_first():
    turned = quotes(when=2, pinnacle=(1 / 0.45, 1 / 0.55), bwin=(1.8, 2.0))
    assert staked(offer(), fill(25_00), turned) == [25_00, pytest.approx(50_00, abs=1)]


def test_two_outcomes_of_one_market_are_sized_together():
    prices = quotes(pinnacle=(2, 1 / 0.3, 5), unibet=(2.2, 3.6, 3.4))
    desk = Desk(fixture(markets=(THREE_WAY,)), prices, kelly_fraction=1, **NO_CAPS)
    kept = 0.2 / (1 - 1 / 2.2 - 1 / 3.6)  # Kelly's own solution for a horse race
    assert stakes(desk) == pytest.approx([1000_00 * (0.5 - kept / 2.2), 1000_00 * (0.3 - kept / 3.6)], abs=2)


def test_the_match_cap_cuts_a_hedged_position_in_proportion():
    prices = quotes(pinnacle=(2, 1 / 0.3, 5), unibet=(2.2, 3.6, 3.4))
    whole, cut = (stakes(Desk(fixture(markets=(THREE_WAY,)), prices, max_bet=1, max_match=cap)) for cap in (1, 0.03))
    assert cut == pytest.approx([30_00 * stake / sum(whole) for stake in whole], abs=2)


def test_a_lay_is_sized_by_its_liability():
    prices = live(pinnacle=(1 / 0.1, 1 / 0.3, 1 / 0.6), betfair=(5.8, 3.2, 1.6), depth={"betfair": Depth({"a": 8.5})})
    [order] = Desk(fixture(markets=(THREE_WAY,)), prices, min_edge=0.01, **NO_CAPS).said(Intent)
    won = 0.95 / 7.5  # for each unit of liability
    assert (order.side, order.odds, order.p) == (Side.LAY, 8.5, pytest.approx(0.1))
    assert order.stake == int(250_00 * (0.9 - 0.1 / won) / 7.5)


def test_of_a_back_and_a_lay_that_are_the_same_bet_only_the_better_is_taken():
    prices = live(pinnacle=(2, 2), unibet=(2.1, 1.75), betfair=(1.9, 1.78), depth={"betfair": Depth(odds(2.3, 1.8))})
    desk = Desk(fixture(), prices)
    assert [(order.side, order.selection, order.stake) for order in desk.said(Intent)] == [(Side.LAY, "b", 24_66)]
    assert len(desk.see(prices).said(Intent)) == 1


def test_prices_that_arrive_together_are_sized_by_joint_kelly():
    desk = friday([0.55] * 10, **NO_CAPS)
    assert stakes(desk) == pytest.approx([0.0897 * 250_00] * 10, abs=2)
    assert {order.cut_by for order in desk.said(Intent)} == {"shared with simultaneous bets"}


def test_when_the_days_limit_binds_the_best_edges_get_the_money():
    desk = friday([0.52] * 190 + [0.55] * 10, max_day=0.1)
    assert {order.match_id for order in desk.said(Intent)} == {f"m{number}" for number in range(190, 200)}
    assert 99_90 <= sum(stakes(desk)) <= 100_00
    assert desk.reasons == ["limit per day reached"] * 190


def test_a_limit_too_small_to_share_goes_to_fewer_bets():
    found = stakes(friday([0.52] * 100, max_day=0.05))
    assert min(found) >= 1_00
    assert 49_00 <= sum(found) <= 50_00


def test_flat_stakes_ignore_the_edge_but_not_the_position_or_the_limits():
    desk = friday([0.52, 0.58, 0.55], staking="flat", flat_stake=0.01, max_day=0.025, max_book_gap=1)
    assert [(order.match_id, order.stake) for order in desk.said(Intent)] == [
        ("m001", 10_00),
        ("m002", 10_00),
        ("m000", 5_00),
    ]
    assert staked(offer(), offer(0.58, when=2, book="bwin"), staking="flat") == [5_00]
    assert staked(*bet(2_00), offer(when=2), staking="flat") == [3_00]


def test_a_bound_on_the_chance_of_a_fall_cuts_the_stake_for_good():
    desk = Desk(fixture(), offer(), offer(when=2), fall=0.1, fall_chance=0.05, **NO_CAPS)
    [order] = desk.said(Intent)
    assert (order.stake, order.cut_by) == (pytest.approx(6_80, abs=5), "chance of a fall too high")
