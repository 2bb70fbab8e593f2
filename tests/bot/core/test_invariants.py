from hypothesis import given, settings
from hypothesis import strategies as st

from bot.events import Entry
from models.events import Market, Status
from strategies.bankroll import Bankroll
from strategies.events import Intent
from tests.builders import EVENS, Desk, fill, fixture, quotes, result

MARKETS = (Market("match", ("a", "b")), Market("first set", ("a", "b")))
CAPS = {"max_bet": 0.12, "max_match": 0.15, "max_day": 0.4}

matches = st.sampled_from("mnopq")
prices = st.builds(
    lambda match, market, book, price: quotes(match, 1, market.name, pinnacle=EVENS, **{book: (price, 1.6)}),
    matches,
    st.sampled_from(MARKETS),
    st.sampled_from(["betfair", "bet365"]),
    st.floats(2.1, 2.49),
)
results = st.builds(result, st.sampled_from("ab"), matches, status=st.sampled_from(Status))
reports = st.tuples(st.integers(0, 9), st.floats(0, 1), st.booleans())  # which order, its matched share, done


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(st.one_of(prices, prices, reports, reports, results), min_size=15, max_size=50), st.booleans())
def test_the_books_balance_and_the_caps_hold_whatever_comes(steps, fixed):
    fixtures = (fixture(match, markets=MARKETS) for match in "mnopq")
    desk = Desk(*fixtures, bankroll=100, kelly_fraction=1, fixed_bankroll=fixed, **CAPS)
    bankroll = desk.bankroll
    for step in steps:
        orders, base = desk.said(Intent), 100_00 if fixed else bankroll.total
        if not isinstance(step, tuple):
            desk.see(step)
        elif orders:
            order = orders[step[0] % len(orders)]
            desk.see(fill(int(order.stake * step[1]), order.odds, order.ref, done=step[2]))
        bets = bankroll.bets.values()
        assert bankroll.cash >= 0
        assert bankroll.cash + sum(bet.reserved for bet in bets) == 100_00 + sum(bet.profit for bet in bets)
        for order in desk.said(Intent)[len(orders) :]:
            assert order.stake <= base * CAPS["max_bet"] + 1e-6
            assert sum(bet.risked for bet in bankroll.on_match(order.match_id)) <= base * CAPS["max_match"] + 1e-6
            assert sum(bet.risked for bet in bets) <= base * CAPS["max_day"] + 1e-6
    assert {sum(entry.postings.values()) for entry in desk.said(Entry)} == {0}
    assert Bankroll([entry.cause for entry in desk.said(Entry)] * 2).balances == bankroll.balances
