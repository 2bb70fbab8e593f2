import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from msgspec import structs

from bot.events import Entry, at
from bot.ledger.daybook import Daybook
from models.events import Market, Status
from strategies.bankroll import COMMISSION, WINNINGS, Bankroll
from strategies.events import POOL, Authority, Intent, Transfer
from strategies.quotes import Depth
from tests.builders import START, Desk, coupon, fill, fixture, hour, live, result
from tests.entries import amend, move, settle

MATCHES = "mnopqrstuv"
MARKETS = (Market("match", ("a", "b")), Market("regulation", ("a", "draw", "b")))
VICTORS = {"match": ("alpha", "bravo"), "regulation": ("alpha", "draw", "bravo")}
BOOKS = ("betfair", "bet365")
PENNY = 1e-6


def priced(match, market, book, selection, overlay, lay):
    """Value in backing the selection, and perhaps more in laying the other side."""
    fair, other = len(market.outcomes), "b" if selection == "a" else "a"
    own = dict.fromkeys(market.outcomes, fair * 0.86) | {
        selection if selection in market.outcomes else "b": fair * overlay
    }
    depth = {book: Depth({other: fair * lay})} if lay else None
    return live(match, market=market.name, depth=depth, pinnacle=[fair * 0.975] * fair, **{book: own})


def ended(match, winner, overtime, status):
    return result(match=match, status=status, winners={"match": winner, "regulation": "draw" if overtime else winner})


matches, sides = st.sampled_from(MATCHES), st.sampled_from("ab")
prices = st.builds(
    priced,
    *(matches, st.sampled_from(MARKETS), st.sampled_from(BOOKS), st.sampled_from(["a", "draw", "b"])),
    *(st.floats(1.05, 1.18), st.none() | st.floats(0.87, 0.95)),
)
coupons = st.lists(prices, min_size=1, max_size=6)
results = st.builds(ended, matches, sides, st.booleans(), st.sampled_from([Status.COMPLETED] * 4 + [*Status]))
reports = st.tuples(st.sampled_from([1, 1, 0.5, 0]), st.sampled_from([True, True, False]))  # matched share, done
deeds = st.fixed_dictionaries(
    {
        "deed": st.sampled_from(["withdraw", "withdraw", "withdraw", "deposit", "correct", "amend", "void"]),
        "which": st.integers(0, 99),
        "share": st.sampled_from([0.5, 1, 3, 500]),
    }
)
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


def check_limits(order, desk, caps):
    """At the moment that the order has been booked."""
    bankroll, now = desk.bankroll, order.known_at
    bets = list(bankroll.bets.values())
    base = bankroll.capital if caps["fixed_bankroll"] else bankroll.total
    today = [bet for bet in bets if bet.intent.known_at.date() == now.date()]
    on_match = [bet for bet in bets if bet.intent.match_id == order.match_id]
    ways = {bet.intent.ref: (bet.intent.market, *map(bet.wins_on, VICTORS[order.market])) for bet in on_match}
    on_pick = [bet for bet in on_match if ways[bet.intent.ref] == ways[order.ref]]
    for cap, counted in (("max_bet", on_pick), ("max_match", on_match), ("max_day", today)):
        assert sum(bet.risked for bet in counted) <= base * caps[cap] + PENNY
    assert sum(bet.reserved for bet in bets) <= base * caps["max_open"] + PENNY
    assert {bet.intent.market for bet in on_match if bet.reserved} == {order.market}
    assert not any(bet.settlement and bet.settlement.by is Authority.USER for bet in on_match)
    postings = [entry.postings for entry in desk.said(Entry) if entry.known_at.date() == now.date()]
    lost = sum(own.get(WINNINGS, 0) + own.get(COMMISSION, 0) for own in postings)
    assert lost < (base if caps["fixed_bankroll"] else base + max(lost, 0)) * caps["max_daily_loss"]
    assert bankroll.available(order.book) >= 0
    assert order.stake >= 1_00


def done_by_hand(bankroll, endings, deed, which, share):
    """What the user or a result's source does, on a bet or match that there is."""
    if deed == "withdraw":
        return move(int(bankroll.available(POOL) * min(share, 1)), POOL)
    if deed == "deposit" or not (among := list(endings if deed == "correct" else bankroll.bets)):
        return move(int(50_00 * min(share, 20)), None, POOL)
    chosen = among[which % len(among)]
    if deed == "correct":
        last = endings[chosen]
        winners = dict.fromkeys(last.winners, "b" if last.winners["match"] == "a" else "a")
        endings[chosen] = structs.replace(last, winners=winners, revision=last.revision + 1)
        return endings[chosen]
    return (
        amend(int(bankroll.bets[chosen].intent.stake * share), ref=chosen)
        if deed == "amend"
        else settle("void", chosen)
    )


@settings(derandomize=True, database=None, deadline=None, max_examples=120, phases=[Phase.generate])
@given(st.lists(st.tuples(coupons, reports, deeds, results), min_size=4, max_size=10), limits, st.randoms())
def test_the_books_balance_and_every_limit_holds_whatever_comes(rounds, caps, luck):
    steps = [step for own in rounds for step in (own if luck.random() < 0.5 else luck.sample(own, 4))]
    fixtures = (fixture(match, starts=99, markets=MARKETS) for match in MATCHES)
    funding = Transfer(**at(START), ref="t", amount=20_00, source=POOL, target="bet365")
    desk = Desk(*fixtures, funding, bankroll=100, kelly_fraction=1, flat_stake=0.1, **caps)
    bankroll, endings, totals = desk.bankroll, {}, {}
    desk.core.bus.subscribe(Intent, lambda order: totals.setdefault(order.ref, bankroll.total))
    corrected = rewritten = False  # only these can take back money that is staked again, or pass the drawdown limit
    desk.core.bus.subscribe(Intent, lambda order: check_limits(order, desk, caps))
    for number, step in enumerate(steps):
        now, level = at(hour(2 * number)), bankroll.curve[-1][1]
        staked, sized_on = bankroll.liability, min([totals[ref] for ref in bankroll.open], default=0)
        sized_on -= sum(bet.risked for bet in bankroll.bets.values() if bet.profit < 0)
        if isinstance(step, list):
            desk.see(coupon(*(structs.replace(quotes, **now) for quotes in step)))
        elif isinstance(step, tuple):
            for order in [bet.intent for bet in bankroll.bets.values() if bet.pending]:
                desk.see(fill(int(order.stake * step[0]), order.odds, order.ref, 2 * number, done=step[1]))
        elif isinstance(step, dict):
            deed, before = step["deed"], {ref for ref, bet in bankroll.bets.items() if bet.settled}
            event = structs.replace(done_by_hand(bankroll, endings, **step), **now)
            desk.see(event)
            corrected |= deed == "correct" or getattr(event, "ref", None) in before
            rewritten |= corrected or deed == "amend"
        else:
            if matched := [bet.intent.match_id for bet in bankroll.open.values() if not bet.pending]:
                step = structs.replace(step, match_id=matched[0])  # or few results would settle anything
            desk.see(structs.replace(endings.setdefault(step.match_id, step), **now))
        bets, levels = bankroll.bets.values(), [level for _, level in bankroll.curve]
        # Whatever was withdrawn since, open bets can cost only their share of the bankroll that they were sized on.
        assert rewritten or sized_on <= 0 or levels[-1] >= level * (1 - staked / sized_on) - 1
        assert corrected or min(map(bankroll.available, BOOKS)) >= 0
        assert bankroll.cash + sum(bet.reserved for bet in bets) == bankroll.capital + sum(bet.profit for bet in bets)
        assert caps["fixed_bankroll"] or rewritten or levels[-1] >= max(levels) * (1 - caps["max_drawdown"]) - 1
    causes = [entry.cause for entry in desk.said(Entry)]
    assert {sum(entry.postings.values()) for entry in desk.said(Entry)} == {0}
    again = Bankroll(causes * 2)
    assert (again.balances, again.curve) == (bankroll.balances, bankroll.curve)
    assert list(Daybook().extended(causes).growth(len(causes)) * levels[0]) == pytest.approx(levels, abs=1)
