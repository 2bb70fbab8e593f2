import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.events import Entry
from models.events import Status
from strategies.bankroll import COMMISSION, Bankroll, cash_at
from strategies.events import POOL, Deposit, Side, Transfer
from tests.builders import EVENS, Desk, bet, fill, fixture, hour, intent, quotes, result
from tests.entries import amend, move, refusals, reset, settle

PAY_IN = "If it is right, record the money with `fairline ledger deposit` first."


def test_a_book_with_an_account_pays_for_its_own_bets_and_keeps_their_returns():
    desk = Desk(*bet(ref="n/1"), move(100_00, POOL, "unibet"), *bet(), *bet(ref="m/2", book="bwin"))
    assert [desk.bankroll.available(book) for book in ("unibet", "bwin")] == [90_00, 880_00]
    desk.see(result(), result(match="n"))  # the first bet was the pool's
    assert [desk.bankroll.available(book) for book in ("unibet", "bwin")] == [110_00, 920_00]


@pytest.mark.parametrize(
    ("command", "refusal"),
    [
        (move(990_01, POOL), "There is only 990.00 free in the pool."),
        (move(1, "unibet", POOL), "There is only 0.00 free at unibet."),
        (move(0, None, POOL), "Give an amount above 0, and two different accounts."),
        (move(5, POOL, POOL), "Give an amount above 0, and two different accounts."),
        (amend(10**14, 10**6), "That stake and those odds come to more than any book pays."),
        (amend(odds=20.0), "Bet m/1 was asked at 2, so 20 looks like a typing error."),
        (amend(1000_01), f"That risks 990.01 more, and there is only 990.00 free in the pool. {PAY_IN}"),
        (settle("won", "x/1"), "There is no bet 'x/1'."),
        (settle("cashed", returned=20_01), "Bet m/1 can return from 0 to 20.00."),
    ],
)
def test_a_refused_command_changes_nothing(command, refusal):
    desk = Desk(*bet(), command)
    assert (refusals(desk), len(desk.said(Entry))) == ([refusal], 3)


def test_money_paid_in_or_taken_out_is_neither_profit_nor_drawdown():
    desk = Desk(move(200_00, None, "bwin", 0), *bet(200_00), result(), move(700_00, POOL))
    desk.see(*bet(70_00, ref="n/1", when=21), result("b", "n", 30))
    assert [total for _, total in desk.bankroll.curve] == [1200_00, 1400_00, 1260_00]
    assert [desk.bankroll.profit_on_day(hour(when)) for when in (0, 30)] == [200_00, -70_00]


def test_an_amendment_can_use_the_free_cash_of_its_own_account_and_no_more():
    assert Desk(*bet(), amend(1000_00)).bankroll.cash == 0
    lay = bet(side=Side.LAY, book="betfair")
    desk = Desk(move(50_00, POOL, "betfair"), *lay, amend(odds=6.01), amend(odds=6.0))
    assert refusals(desk) == [f"That risks 40.10 more, and there is only 40.00 free at betfair. {PAY_IN}"]
    assert (desk.bankroll.liability, desk.faults) == (50_00, [])
    for winner, profit in (("a", 10_00), ("b", -10_00)):
        assert Desk(*bet(), result(winner), amend(50_000_00)).profit == profit


def test_the_drawdown_of_an_empty_bankroll_cannot_be_reset():
    assert "no bankroll to measure from" in refusals(Desk(move(1000_00, POOL), reset()))[0]


def test_the_users_word_outranks_any_result_and_the_close_still_arrives():
    desk = Desk(fixture(), *bet(), quotes(when=12, pinnacle=EVENS), settle("void"), result("a", when=21, revision=3))
    own = desk.bankroll.bets["m/1"]
    assert (own.status, own.close_p, desk.profit) == ("void", pytest.approx(0.5), 0)
    assert [desk.see(settle(verdict)).profit for verdict in ("lost", "won", "lost")] == [-10_00, 10_00, -10_00]


def test_the_user_ends_a_dispute():
    assert Desk(*bet(), result("a"), result("b"), settle("won")).bankroll.cash == 1010_00


def test_voiding_one_bet_changes_the_commission_on_another():
    desk = Desk(*bet(10_00, 2.5, book="betfair"), *bet(ref="m/2", selection="b", book="betfair"), result())
    assert desk.see(settle("void", "m/2")).bankroll.balances[COMMISSION] == 75


@pytest.mark.parametrize(("side", "returned", "profit"), [(Side.BACK, 13_50, 3_50), (Side.LAY, 42_00, -8_00)])
def test_a_cash_out_is_final(side, returned, profit):
    desk = Desk(*bet(10_00, 6.0, side=side, book="betfair"), settle("cashed", returned=returned), result())
    assert desk.bankroll.cash == 1000_00 + profit
    assert desk.see(amend(odds=7.0)).profit == profit - 10_00 * (side is Side.LAY)


def test_an_amended_bet_is_paid_again_and_still_follows_corrections():
    desk = Desk(*bet(), result(), amend(25_00, 3.0), fill())
    assert (desk.profit, desk.faults) == (50_00, [])
    assert desk.see(result("b", revision=1)).profit == -25_00
    assert desk.see(amend(0)).bankroll.cash == 1000_00


def test_an_order_in_flight_must_be_confirmed_before_it_is_settled():
    desk = Desk(intent(), result(), settle("lost"))
    assert "is still being matched" in refusals(desk)[0]
    assert desk.see(amend(odds=2.2)).profit == 12_00


@pytest.mark.parametrize(
    "command", [move(5_00, POOL, "bwin"), settle("cashed", returned=4_00), amend(5_00, 2.2), reset()]
)
def test_a_command_that_comes_twice_is_carried_out_once(command):
    once, twice = (Desk(*bet(), result(), *[command] * times).said(Entry) for times in (1, 2))
    assert once == twice
    assert len(once) > 4


refs = st.sampled_from(["m/1", "m/2", "m/3", "n/1"])
amounts, prices = st.integers(0, 60_00), st.floats(1.01, 9)
books, accounts = st.sampled_from(["betfair", "bet365"]), st.sampled_from([None, POOL, "betfair", "bet365"])
sides, picks = st.sampled_from(Side), st.sampled_from("ab")
steps = st.one_of(
    st.builds(bet, st.integers(1, 60_00), prices, refs, book=books, side=sides, selection=picks),
    st.tuples(st.builds(intent, st.integers(1, 60_00), prices, refs, book=books, side=sides)),
    st.tuples(st.builds(fill, amounts, prices, refs, done=st.booleans())),
    st.tuples(
        st.builds(result, picks, st.sampled_from("mn"), status=st.sampled_from(Status), revision=st.integers(0, 2))
    ),
    st.tuples(st.builds(settle, st.sampled_from(["won", "lost", "void", "cashed"]), refs, amounts)),
    st.tuples(st.builds(amend, st.none() | amounts, st.none() | prices, refs)),
    st.tuples(st.builds(move, amounts, accounts, accounts)),
)


def due(own):
    """Worked out afresh, as a book's cashier would."""
    margin = round(own.stake * (own.odds - 1))
    gain, loss = (margin, own.stake) if own.intent.side is Side.BACK else (own.stake, margin)
    return {"won": gain, "lost": -loss}.get(own.status, 0)


@settings(derandomize=True, database=None, deadline=None, max_examples=120)
@given(st.lists(steps, min_size=20, max_size=45))
def test_every_account_holds_what_its_moves_and_bets_come_to(sequence):
    desk = Desk()
    bankroll = desk.bankroll
    for step in sequence:
        desk.see(*step)
        causes, bets = [entry.cause for entry in desk.said(Entry)], bankroll.bets.values()
        for book in (POOL, "betfair", "bet365"):
            paid_in = sum(own.amount for own in causes if isinstance(own, Deposit) and own.book == book) + sum(
                own.amount * ((own.target == book) - (own.source == book))
                for own in causes
                if isinstance(own, Transfer)
            )
            earned = sum(own.profit - own.reserved for own in bets if own.account == book)
            assert bankroll.balances[cash_at(book)] == paid_in + earned
        assert bankroll.total == bankroll.capital + sum(own.profit for own in bets)
        assert bankroll.liability == sum(own.reserved for own in bankroll.open.values())
        assert all(own.profit + own.commission == due(own) for own in bets if own.status != "cashed")
        assert all(own.profit >= -own.risked for own in bets)
        for match in "mn":
            exchange = [own for own in bankroll.on_match(match) if own.intent.book == "betfair"]
            assert sum(own.commission for own in exchange) == round(max(sum(map(due, exchange)), 0) * 0.05)
    assert {sum(entry.postings.values()) for entry in desk.said(Entry)} == {0}
    assert Bankroll(causes * 2).bets == bankroll.bets
