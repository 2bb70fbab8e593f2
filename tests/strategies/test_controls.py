"""Each risk control, through the real core. Unhindered, the usual quotes get a stake of 11.36."""

import pytest

from bot.events import Entry, Halt, at
from models.teams.events import MONEYLINE, REGULATION
from strategies.blend import Blend, Weights
from strategies.events import POOL, Authority, Deposit, Intent, Settlement, Side, Transfer, Verdict
from strategies.quotes import Depth
from tests.builders import (
    EVENS,
    NO_CAPS,
    Desk,
    bet,
    coupon,
    fill,
    fixture,
    forecast,
    hour,
    intent,
    live,
    odds,
    quotes,
    result,
)
from tests.entries import reset, settle

DAY = 24
GAME = fixture(starts=99 * DAY)


def outcome(*events, **options):
    """The stakes on the match, or else the last reason for none."""
    desk = Desk(GAME, *events, **options)
    stakes = [order.stake for order in desk.said(Intent) if order.match_id == "m" and order.reason != "a test"]
    return stakes or desk.reasons[-1]


def settled(winnings, match="old", when=1):
    ref, verdict = f"{match}/1", Verdict.WON if winnings > 0 else Verdict.LOST
    return *bet(abs(winnings), ref=ref, when=0), Settlement(
        **at(hour(when)), ref=ref, verdict=verdict, winnings=winnings
    )


def paid(amount, when=2):
    return Deposit(**at(hour(when)), ref=str(amount), amount=amount)


@pytest.mark.parametrize("cap", ["max_match", "max_day", "max_open", "max_drawdown"])
def test_a_lay_counts_its_liability_against_every_cap(cap):
    lay = intent(10_00, 6.0, side=Side.LAY, selection="b", book="betfair")
    assert outcome(lay, quotes(), staking="flat", flat_stake=0.5, **NO_CAPS | {cap: 0.06}) == [10_00]


def test_a_new_lay_is_capped_by_its_liability():
    prices = live(pinnacle=(7.0, 7 / 6), betfair=(5.8, 1.19), depth={"betfair": Depth({"a": 6.0})})
    assert outcome(prices, max_bet=0.005, min_edge=0.01) == [1_00]


def test_the_daily_limit_starts_again_at_local_midnight_and_the_open_limit_does_not():
    events = [intent(60_00, ref="old/1", when=22.5), quotes(when=23.5)]
    assert outcome(*events, max_day=0.06) == "limit per day reached"
    assert outcome(*events, max_day=0.06, timezone="Europe/London") == [11_36]
    assert outcome(*events, max_open=0.06, timezone="Europe/London") == "limit on open bets reached"


def test_a_bad_day_stops_betting_until_local_midnight():
    assert outcome(*settled(-99_99), quotes(when=2)) == [10_22]
    assert outcome(*settled(-100_00), quotes(when=23.5)) == "daily loss limit reached"
    assert outcome(*settled(-100_00), quotes(when=23.5), timezone="Europe/London") == [10_22]


@pytest.mark.parametrize(("balance", "order"), [(4_00, ("unibet", "a", 2.1, 4_00)), (50, ("bwin", "a", 2.08, 9_25))])
def test_a_bet_needs_the_money_in_that_books_account_or_goes_to_the_next_best(balance, order):
    funding = Transfer(**at(hour(0)), ref="t", amount=balance, source=POOL, target="unibet")
    assert Desk(GAME, funding, quotes(pinnacle=EVENS, unibet=(2.1, 1.75), bwin=(2.08, 1.75))).orders == [order]


def test_odds_outside_the_range_are_refused_and_a_short_lay_is_a_long_shot():
    assert outcome(quotes(), max_odds=2.05) == "odds too long"
    assert outcome(quotes(), min_odds=2.2) == "odds too short"
    prices = live(pinnacle=(1.1, 11), betfair=(1.08, 10.5), depth={"betfair": Depth({"a": 1.09})})
    assert outcome(prices) == "odds too long"


@pytest.mark.parametrize(("fair", "lay"), [((9.0, 1.125), 5.0), ((2.0, 2.0), 1.62)])
def test_a_lay_far_under_the_reference_is_taken_for_an_error(fair, lay):
    prices = live(pinnacle=fair, betfair=(lay - 0.1, 1.1 if lay > 2 else 1.9), depth={"betfair": Depth({"a": lay})})
    assert outcome(prices) == "price too far from the reference"


def test_no_more_is_asked_than_is_on_offer():
    assert outcome(live(depth={"unibet": Depth(back_sizes={"a": 7_00})})) == [7_00]
    assert outcome(live(depth={"unibet": Depth(back_sizes={"a": 0})})) == "too little on offer"


@pytest.mark.parametrize("depth", [Depth({"a": 1.0}), Depth({"draw": 3.0}), Depth(back_sizes={"a": -1})])
def test_an_unusable_lay_price_or_size_takes_the_book_out(depth):
    desk = Desk(GAME, live(depth={"unibet": depth}))
    assert (desk.orders, desk.reasons[0]) == ([], "unusable prices")


def test_a_resent_old_quote_is_stale_with_one_alert_however_many_markets():
    resent = [live(match, when, age=when * 3600) for when in (1, 2) for match in "mn"]
    desk = Desk(GAME, fixture("n"), *resent)
    assert (desk.orders, desk.reasons) == ([], ["stale price"] * 2)
    assert desk.faults == ["The prices from test are stale, so they are not used"]
    assert len(desk.see(live(when=3, age=300)).orders) == 1


def test_a_stale_price_is_neither_bet_at_nor_a_reference():
    sharp, soft = {"pinnacle": EVENS, "source": "one"}, {"unibet": (2.1, 1.75), "source": "two"}
    assert outcome(live(**soft), live(when=2, **sharp)) == "stale price"
    assert outcome(live(**sharp), live(when=2, **soft), books=["unibet"]) == "no reference price"
    assert outcome(live(**soft), live(when=1.05, **sharp)) == [11_36]


def test_a_suspended_book_takes_no_bet_until_it_quotes_again():
    events = [live(unibet=(2.1, 1.75)), live(when=1.01, pinnacle=EVENS, suspended=("unibet",))]
    assert outcome(*events) == "edge too small"
    assert outcome(*events, live(when=1.02, pinnacle=EVENS, unibet=(2.1, 1.75))) == [11_36]


def test_a_price_in_play_before_the_listed_start_is_refused():
    assert outcome(quotes(pinnacle=EVENS), quotes(when=2, in_play=True, unibet=(2.2, 1.7))) == "in play"


def test_an_ambiguous_match_is_blocked_until_that_feed_is_sure():
    events = [live(source="other", doubt="Pliskova K. fits two players", bwin=(2.4, 1.6)), live()]
    assert outcome(*events) == "ambiguous match"
    assert outcome(*events, live(source="other", betway=EVENS)) == [11_36]


def test_the_kill_switch_refuses_until_it_is_off():
    on, off = (Halt(**at(hour(0)), on=state) for state in (True, False))
    assert outcome(on, quotes()) == "kill switch"
    assert outcome(on, quotes(), off, quotes(when=2)) == [11_36]


def test_a_deep_fall_halts_betting_until_it_has_cooled_off():
    assert outcome(*settled(-300_00), quotes(when=14 * DAY)) == "drawdown halt"
    assert outcome(*settled(-300_00), quotes(when=14 * DAY + 1)) == [7_95]
    assert outcome(*settled(-300_00), quotes(when=DAY), fixed_bankroll=True) == [11_36]


def test_after_a_halt_the_peak_is_remembered_and_stakes_shrink_to_nothing_at_the_limit():
    def after(loss):
        return outcome(*settled(-300_00), *settled(-loss, "older", 15 * DAY), quotes(when=17 * DAY))

    assert after(150_00) == [3_12]  # half of quarter Kelly on 550
    assert after(300_00) == "drawdown limit"


def test_a_new_peak_arms_the_halt_again():
    ups_and_downs = *settled(-300_00), *settled(500_00, "up", 15 * DAY), *settled(-360_00, "down", 20 * DAY)
    assert outcome(*ups_and_downs, quotes(when=22 * DAY)) == "drawdown halt"


def test_a_withdrawal_is_no_drawdown_and_a_deposit_is_no_recovery():
    assert outcome(*settled(-10_00), paid(-490_00), quotes(when=3)) == [5_68]
    assert outcome(*settled(-200_00), paid(9200_00), *settled(-1300_00, "more", 3), quotes(when=DAY)) == "drawdown halt"


def test_a_bet_counts_against_the_bankroll_that_it_was_placed_from():
    emptied = *bet(ref="old/1"), paid(-990_00), result("b", "old")
    assert [total for _, total in Desk(*emptied).bankroll.curve] == [1000_00, 990_00]
    assert outcome(*emptied, paid(5000_00, 20), quotes(when=DAY)) == [56_81]
    corrected = *bet(ref="old/1"), result("a", "old"), paid(-1010_00, 15), result("b", "old", 16, revision=1)
    assert [total for _, total in Desk(*corrected).bankroll.curve] == [1000_00, 1010_00, 990_00]


def test_a_bet_placed_after_a_withdrawal_counts_against_what_was_left():
    desk = Desk(*bet(ref="old/1"), paid(-900_00), *settled(-20_00, "new", 3))
    assert desk.bankroll.curve[-1][1] == 800_00


@pytest.mark.parametrize("loss", [300_00, 600_00, 1000_00])
def test_only_a_reset_ends_a_halt_or_the_hard_limit(loss):
    fallen = *settled(-loss), paid(loss)
    assert outcome(*fallen, quotes(when=DAY)) == "drawdown halt"
    assert outcome(*fallen, reset(), quotes(when=DAY)) == [11_36]
    assert outcome(*fallen, reset(), *settled(-300_00, "again", 20), quotes(when=DAY)) == "drawdown halt"


def test_bets_that_settle_together_cause_no_halt_between_them():
    assert outcome(*settled(-350_00), quotes(), *settled(350_00, "other"), quotes(), max_day=1) == [11_36]


def test_thirty_signals_at_once_cannot_spend_more_than_the_bankroll():
    matches = list(map(str, range(30)))
    prices = coupon(*(quotes(match) for match in matches))
    desk = Desk(*map(fixture, matches), prices, bankroll=100, staking="flat", flat_stake=0.05, **NO_CAPS)
    assert [order.stake for order in desk.said(Intent)] == [5_00] * 20
    assert (desk.bankroll.cash, desk.bankroll.total, len(desk.reasons)) == (0, 100_00, 10)


def test_a_lay_price_is_never_used_as_a_back_price():
    assert outcome(live(pinnacle=EVENS, betfair=EVENS, depth={"betfair": Depth(odds(2.4, 2.4))})) == "edge too small"


AGREED = {"unibet": (1.72, 2.1), "bwin": (1.72, 2.1), "coral": (1.7, 2.12)}
OTHER_BOOKS = "reference too far from the other books"


@pytest.mark.parametrize("strategy", ["value", "price-only"])
@pytest.mark.parametrize(
    ("books", "options"),
    [
        (AGREED | {"pinnacle": (2.15, 1.78)}, {}),
        (AGREED | {"betfair": (2.2, 1.8)}, {}),
        (AGREED | {"bet365": (2.1, 1.72)}, {"references": ["bet365"]}),
        ({"unibet": (1.72, 2.1), "pinnacle": (2.15, 1.78)}, {}),
        ({"unibet": (1.72, 2.1), "bwin": (2.1, 1.72)}, {}),
        (AGREED | {"bwin": (2.1, 1.72)}, {"books": ["coral"]}),
    ],
)
def test_a_swapped_reference_holds_the_market(books, options, strategy):
    assert outcome(quotes(**books), strategy=strategy, **options) == OTHER_BOOKS


def test_a_real_disagreement_is_bet_on_and_one_wrong_book_does_not_hold_the_market():
    assert outcome(quotes(**AGREED, pinnacle=EVENS)) == [13_39]
    assert outcome(quotes(**AGREED, pinnacle=EVENS, bet365=(1.2, 4.5)), books=["coral"]) == [13_39]


@pytest.mark.parametrize(
    ("line", "uncertainty", "held"), [((8.6, 1.08), 0.1, True), ((2.4, 1.62), 0.1, True), ((2.4, 1.62), 0.3, False)]
)
def test_a_lone_price_is_judged_by_a_forecast_that_is_sure_enough(line, uncertainty, held):
    desk = Desk(GAME, forecast(0.55, 0.45, uncertainty=uncertainty))
    desk.core.trader.blends["atp"] = {"match/pinnacle": Blend((Weights(model=1.0),))}
    desk.see(quotes(vegas=line))
    assert (desk.reasons, len(desk.orders)) == (["reference too far from the forecast"] * held, not held)
    assert len(desk.see(quotes(when=2, vegas=(2.05, 1.87))).orders) == 1


HOCKEY = fixture(markets=(MONEYLINE, REGULATION))
ON_MONEYLINE = quotes(market="moneyline")
IN_REGULATION = quotes(market="regulation", pinnacle=(2.45, 4.9, 2.45), unibet=(2.68, 4.2, 2.2))


@pytest.mark.parametrize(
    ("events", "order"),
    [
        ([ON_MONEYLINE, IN_REGULATION], (2.1, 11_36)),
        ([coupon(ON_MONEYLINE, IN_REGULATION)], (2.68, 11_14)),
        ([coupon(IN_REGULATION, ON_MONEYLINE)], (2.68, 11_14)),
    ],
)
def test_one_edge_is_staked_in_one_market_of_a_match(events, order):
    desk = Desk(HOCKEY, *events)
    assert (desk.orders, desk.reasons) == ([("unibet", "a", *order)], ["one market per match"])


def test_an_order_that_was_not_matched_leaves_the_other_market_open():
    assert len(Desk(HOCKEY, ON_MONEYLINE, fill(0), IN_REGULATION).orders) == 2


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        (settle("cashed", returned=10_00), "closed by you"),
        (settle("void"), "closed by you"),
        (
            Settlement(**at(hour(2)), ref="m/1", verdict=Verdict.VOID, winnings=0, by=Authority.VENUE),
            "closed by the venue",
        ),
    ],
)
def test_a_bet_that_was_closed_is_not_placed_again_even_after_a_restart(ending, reason):
    booked = [entry.cause for entry in Desk(*bet(), ending).said(Entry)]
    assert outcome(*bet(), ending, live(when=21)) == outcome(*booked, live(when=21)) == reason


@pytest.mark.parametrize(("fair", "orders"), [(EVENS, 1), ((2.06, 1.85), 0)])
def test_a_price_that_moves_long_after_the_reference_waits_for_its_next_word(fair, orders):
    minute = 1 / 60
    desk = Desk(fixture(), live(pinnacle=EVENS), live(when=1 + minute, source="stream", unibet=(2.1, 1.75)))
    assert (desk.orders, desk.reasons[-1]) == ([], "the reference is older than the price")
    assert len(desk.see(live(when=1 + 2 * minute, pinnacle=fair)).orders) == orders
