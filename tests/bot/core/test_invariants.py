from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from msgspec import structs

from bot.events import Entry, at
from models.events import Market, Status
from strategies.bankroll import Bankroll
from strategies.events import POOL, Intent, Transfer
from strategies.quotes import Depth
from tests.builders import EVENS, START, Desk, coupon, fill, fixture, hour, live, result

MATCHES = "mnopqrstuv"
MARKETS = (Market("match", ("a", "b")), Market("first set", ("a", "b")))
BOOKS = ("betfair", "bet365")
PENNY = 1e-6


def priced(match, market, book, selection, price, lay):
    """Value in backing the selection, and perhaps more in laying the other."""
    other = "b" if selection == "a" else "a"
    prices = {"pinnacle": EVENS, book: {selection: price, other: 1.6}}
    return live(match, market=market.name, depth={book: Depth({other: lay})} if lay else None, **prices)


matches = st.sampled_from(MATCHES)
prices = st.builds(
    priced,
    *(matches, st.sampled_from(MARKETS), st.sampled_from(BOOKS), st.sampled_from("ab")),
    *(st.floats(2.1, 2.49), st.none() | st.floats(1.67, 1.9)),
)
coupons = st.lists(prices, min_size=1, max_size=6)
results = st.builds(result, st.sampled_from("ab"), matches, status=st.sampled_from([Status.COMPLETED] * 4 + [*Status]))
reports = st.tuples(st.sampled_from([1, 1, 0.5, 0]), st.sampled_from([True, True, False]))  # matched share, done
limits = st.fixed_dictionaries(
    {
        "max_bet": st.sampled_from([0.05, 0.12]),
        "max_match": st.sampled_from([0.08, 0.15]),
        "max_day": st.sampled_from([0.3, 1]),
        "max_open": st.sampled_from([0.25, 1]),
        "max_drawdown": st.sampled_from([0.2, 1]),
        "max_daily_loss": st.sampled_from([0.05, 1]),
        "cooling_off_days": st.sampled_from([0, 1]),
        "fixed_bankroll": st.booleans(),
        "staking": st.sampled_from(["kelly", "flat"]),
    }
)


def check_limits(order, bankroll, caps):
    """At the moment that the order has been booked."""
    bets, now = list(bankroll.bets.values()), order.known_at
    base = 100_00 if caps["fixed_bankroll"] else bankroll.total
    today = [bet for bet in bets if bet.intent.known_at.date() == now.date()]
    on_match = [bet for bet in bets if bet.intent.match_id == order.match_id]
    same_way = bankroll.bets[order.ref].wins_on("alpha")
    on_pick = [bet for bet in on_match if bet.intent.market == order.market and bet.wins_on("alpha") == same_way]
    for cap, counted in (("max_bet", on_pick), ("max_match", on_match), ("max_day", today)):
        assert sum(bet.risked for bet in counted) <= base * caps[cap] + PENNY
    assert sum(bet.reserved for bet in bets) <= base * caps["max_open"] + PENNY
    lost = -sum(bet.profit for bet in bets if bet.settlement and bet.settlement.known_at.date() == now.date())
    assert lost < (base if caps["fixed_bankroll"] else base + lost) * caps["max_daily_loss"]
    assert order.stake >= 1_00


@settings(derandomize=True, database=None, deadline=None, max_examples=120, phases=[Phase.generate])
@given(st.lists(st.one_of(coupons, reports, results), min_size=15, max_size=40), limits)
def test_the_books_balance_and_every_limit_holds_whatever_comes(steps, caps):
    fixtures = (fixture(match, starts=99, markets=MARKETS) for match in MATCHES)
    funding = Transfer(**at(START), ref="t", amount=20_00, source=POOL, target="bet365")
    desk = Desk(*fixtures, funding, bankroll=100, kelly_fraction=1, flat_stake=0.1, **caps)
    bankroll, peak, endings = desk.bankroll, 100_00, {}
    desk.core.bus.subscribe(Intent, lambda order: check_limits(order, bankroll, caps))
    for number, step in enumerate(steps):
        now = at(hour(2 * number))
        if isinstance(step, list):
            desk.see(coupon(*(structs.replace(quotes, **now) for quotes in step)))
        elif isinstance(step, tuple):
            for order in [bet.intent for bet in bankroll.bets.values() if bet.pending]:
                desk.see(fill(int(order.stake * step[0]), order.odds, order.ref, 2 * number, done=step[1]))
        else:
            step = endings.setdefault(step.match_id, step)  # a correction could take back money that is staked again
            desk.see(structs.replace(step, **now, winners=dict.fromkeys(["match", "first set"], step.winners["match"])))
        bets, peak = bankroll.bets.values(), max(peak, bankroll.total)
        assert min(map(bankroll.available, BOOKS)) >= 0
        assert bankroll.cash + sum(bet.reserved for bet in bets) == 100_00 + sum(bet.profit for bet in bets)
        assert caps["fixed_bankroll"] or bankroll.total >= peak * (1 - caps["max_drawdown"]) - 1
    assert {sum(entry.postings.values()) for entry in desk.said(Entry)} == {0}
    assert Bankroll([entry.cause for entry in desk.said(Entry)] * 2).balances == bankroll.balances
