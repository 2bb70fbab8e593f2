from math import nan

import pytest

from bot.events import Entry
from models.events import Status
from strategies.bankroll import CASH, COMMISSION, WINNINGS
from strategies.events import Side
from tests.builders import Desk, bet, fill, hour, intent, result


def moved(desk, account):
    """By each entry after the deposit."""
    return [entry.postings.get(account, 0) for entry in desk.said(Entry)[1:]]


def test_each_correction_is_a_new_entry_and_no_version_counts_twice():
    versions = [result("a"), result("b", revision=1), result(status=Status.ABANDONED, revision=2)]
    desk = Desk(*bet(10_00, 2.5))
    for count in (1, 2, 3):
        desk.see(*versions[:count], *versions[:count][::-1])
    assert moved(desk, WINNINGS)[2:] == [-15_00, 25_00, -10_00]
    assert (desk.bankroll.cash, desk.bankroll.bets["m/1"].status) == (1000_00, "void")


@pytest.mark.parametrize(
    ("book", "status", "sets", "profit"),
    [
        ("pinnacle", Status.RETIRED, 1, 10_00),
        ("pinnacle", Status.RETIRED, 0, 0),
        ("bet365", Status.RETIRED, 1, 0),
        ("bet365", Status.COMPLETED, 2, 10_00),
        ("lenient", Status.RETIRED, 0, 10_00),
        ("lenient", Status.WALKOVER, 0, 0),
    ],
)
def test_retirements_follow_the_books_rule_and_a_walkover_is_void(book, status, sets, profit):
    ending = result("b", status=status, periods=sets)
    desk = Desk(*bet(selection="b", book=book), ending, terms={"lenient": {"retirement": "any-play"}})
    assert desk.bankroll.cash == 1000_00 + profit


@pytest.mark.parametrize(("other_book", "commission"), [("betfair", 25), ("unibet", 75)])
def test_commission_is_on_net_winnings_in_one_books_market(other_book, commission):
    desk = Desk(*bet(10_00, 2.5, book="betfair"), *bet(ref="m/2", selection="b", book=other_book), result())
    assert (desk.bankroll.balances[COMMISSION], desk.profit) == (commission, 5_00 - commission)


def test_shares_of_commission_add_up_and_a_correction_refunds_them():
    desk = Desk(*(event for n in "123" for event in bet(1_10, ref=f"m/{n}", book="betfair")), result())
    assert desk.bankroll.balances[COMMISSION] == 16
    assert desk.see(result("b", revision=1)).profit == -3_30


@pytest.mark.parametrize(("winner", "profit"), [("a", -50_00), ("b", 10_00)])
def test_a_lay_risks_its_liability_to_win_its_stake(winner, profit):
    assert Desk(*bet(10_00, 6.0, side=Side.LAY), result(winner)).profit == profit


@pytest.mark.parametrize(("winner", "profit"), [("a", 6_60), ("b", -6_00)])
def test_a_partial_fill_frees_the_rest_and_settles_at_its_own_odds(winner, profit):
    desk = Desk(intent(), fill(6_00, 2.1))
    assert moved(desk, CASH) == [-10_00, 4_00]
    assert desk.see(result(winner)).bankroll.cash == 1000_00 + profit


def test_a_refused_order_frees_its_stake_at_once():
    assert Desk(intent(), fill(0, 0.0)).bankroll.cash == 1000_00


def test_the_average_odds_of_the_last_report_settle_the_whole_bet():
    assert Desk(intent(), fill(4_00, 2.0, done=False), fill(10_00, 2.12), result()).profit == 4_00 + 7_20


def test_a_result_that_overtakes_a_fill_waits_for_it():
    desk = Desk(intent(), fill(4_00, done=False), result("b", revision=1), result("a"))
    assert desk.bankroll.cash == 990_00
    desk.see(fill(10_00, when=15))
    assert (desk.profit, desk.said(Entry)[-1].known_at) == (-10_00, hour(15))


@pytest.mark.parametrize("report", [fill(ref="other/1"), fill(10_01), fill(price=nan), fill(price=1.0)])
def test_a_fill_that_fits_no_order_is_a_fault(report):
    desk = Desk(intent(), report)
    assert desk.faults == [f"A fill for {report.ref} fits no order: not booked"]
    assert desk.bankroll.bets["m/1"].pending


def test_a_result_in_reverse_order_settles_the_same():
    assert Desk(*bet(), result("b", a="bravo", b="alpha")).profit == 10_00


def test_a_result_between_other_players_settles_nothing():
    desk = Desk(*bet(), result("a", b="charlie"))
    assert desk.bankroll.bets["m/1"].status == "open"
    assert desk.faults == ["The result of Abe Alpha v Ben Bravo names other competitors, so its bets stay open"]
