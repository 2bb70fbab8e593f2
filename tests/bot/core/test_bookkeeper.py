from math import nan

import pytest

from bot.events import Entry, at
from models.events import Status
from models.teams.events import MONEYLINE, NINETY_MINUTES, REGULATION
from strategies.bankroll import CASH, COMMISSION, WINNINGS
from strategies.books import usual_terms
from strategies.events import Authority, Settlement, Side, Verdict
from tests.builders import Desk, bet, fill, fixture, hour, intent, result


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


@pytest.mark.parametrize("report", [fill(ref="other/1"), fill(price=nan), fill(price=1.0)])
def test_a_fill_that_fits_no_order_is_a_fault(report):
    desk = Desk(intent(), report)
    assert desk.faults == [f"A fill for {report.ref} fits no order: not booked"]
    assert desk.bankroll.bets["m/1"].pending


@pytest.mark.parametrize(
    ("side", "report", "liability", "alerts"),
    [
        (Side.LAY, fill(price=60.0), 590_00, 1),
        (Side.LAY, fill(price=2.1), 11_00, 1),
        (Side.BACK, fill(10_01), 10_01, 1),
        (Side.BACK, fill(price=1.2), 10_00, 1),
        (Side.BACK, fill(price=2.1), 10_00, 0),
        (Side.LAY, fill(price=1.9), 9_00, 0),
        (Side.LAY, fill(9_80, 2.02), 10_00, 0),
    ],
)
def test_a_fill_beyond_its_order_is_booked_with_one_alert(side, report, liability, alerts):
    desk = Desk(intent(side=side), report, report)
    assert (desk.bankroll.liability, len(desk.faults)) == (liability, alerts)
    assert all(f"risks {liability / 100:.2f}. It is booked" in fault for fault in desk.faults)


def test_a_result_in_reverse_order_settles_the_same():
    assert Desk(*bet(), result("b", a="bravo", b="alpha")).profit == 10_00


def test_a_result_between_other_players_settles_nothing():
    desk = Desk(*bet(), result("a", b="charlie"))
    assert desk.bankroll.bets["m/1"].status == "open"
    assert desk.faults == ["The result of Abe Alpha v Ben Bravo names other competitors, so its bets stay open"]


SOCCER = {"market": NINETY_MINUTES.name}


def statuses(desk):
    return [own.status for own in desk.bankroll.bets.values()]


def from_the_venue(verdict, winnings, ref="m/1", **changes):
    return Settlement(**at(hour(16)), ref=ref, verdict=verdict, winnings=winnings, by=Authority.VENUE, **changes)


def test_a_hockey_shootout_is_a_draw_in_regulation_and_a_win_on_the_moneyline():
    picks = [(REGULATION, "a"), (REGULATION, "draw"), (MONEYLINE, "a"), (MONEYLINE, "b")]
    bets = [bet(ref=f"m/{n}", market=market.name, selection=pick) for n, (market, pick) in enumerate(picks)]
    desk = Desk(*(event for own in bets for event in own), result(winners={"regulation": "draw", "moneyline": "a"}))
    assert statuses(desk) == ["lost", "won", "won", "lost"]


@pytest.mark.parametrize(("periods", "regulation"), [(2, "void"), (3, "won")])
def test_an_abandonment_spares_a_market_that_was_already_decided(periods, regulation):
    bets = *bet(market="regulation", selection="draw"), *bet(ref="m/2", market="moneyline")
    ending = result(status=Status.ABANDONED, periods=periods, winners={"regulation": "draw", "moneyline": "a"})
    assert statuses(Desk(*bets, ending)) == [regulation, "void"]


@pytest.mark.parametrize(("minutes", "at_pinnacle"), [(84, "void"), (85, "won")])
def test_a_soccer_match_abandoned_late_stands_only_at_pinnacle(minutes, at_pinnacle):
    ending = result(status=Status.ABANDONED, periods=1, minutes=minutes, winners={"90 minutes": "a"})
    assert statuses(Desk(*bet(book="pinnacle", **SOCCER), *bet(ref="m/2", **SOCCER), ending)) == [at_pinnacle, "void"]


@pytest.mark.parametrize(("delay", "expected"), [(11, ["won", "won"]), (24, ["void", "won"]), (96, ["void", "void"])])
def test_a_postponement_voids_by_each_books_limit(delay, expected):
    desk = Desk(fixture(), *bet(book="pinnacle", **SOCCER), *bet(ref="m/2", book="betfair", **SOCCER))
    desk.see(fixture(when=2, starts=12 + delay, markets=(NINETY_MINUTES,)))
    desk.see(*[result(when=14 + delay, winners={"90 minutes": "a"})] * 2)
    assert (statuses(desk), desk.faults) == (expected, [])


@pytest.mark.parametrize(
    ("market", "last_start", "status"), [(SOCCER, 900, "void"), (SOCCER, 20, "open"), ({}, 900, "open")]
)
def test_a_postponed_bet_comes_back_when_the_limit_passes_unless_the_match_does(market, last_start, status):
    markets = {"markets": (NINETY_MINUTES,)} if market else {}
    desk = Desk(*bet(book="pinnacle", **market), fixture(when=13, starts=900, **markets))
    assert statuses(desk) == ["open"]
    assert statuses(desk.see(fixture(when=15, starts=last_start, **markets), fixture("n", 25, 40))) == [status]


def test_a_restart_catches_up_on_results_before_it_calls_a_bet_overdue():
    assert Desk(*bet(), fixture("n", 200, 220), result(when=200), fixture("o", 210, 220)).faults == []


def test_a_bet_still_open_after_48_hours_raises_one_alert():
    desk = Desk(*bet(), *bet(ref="n/1"), result(match="n"), fixture("o", 59, 99))
    assert desk.faults == []
    [alert] = desk.see(fixture("p", 60, 99), fixture("q", 80, 99)).faults
    assert "m/1 on Abe Alpha v Ben Bravo is still open 48 hours after the start" in alert


@pytest.mark.parametrize(
    ("last_word", "profit"), [(from_the_venue(Verdict.LOST, -10_00), -10_00), (result("a", revision=1), 10_00)]
)
def test_results_that_disagree_keep_the_bet_open_until_there_is_a_better_word(last_word, profit):
    desk = Desk(*bet(), result("a"), result("b"), result("a"), result("b"))
    assert (desk.profit, desk.bankroll.liability) == (0, 10_00)
    assert desk.faults == [
        "Results disagree (Abe Alpha won, or Ben Bravo won), so bet m/1 stays open until you settle it"
    ]
    assert desk.see(last_word, result("a"), result("b")).bankroll.cash == 1000_00 + profit


def test_results_that_differ_but_settle_alike_are_no_dispute():
    desk = Desk(*bet(**SOCCER), result(winners={"90 minutes": "b"}), result(winners={"90 minutes": "draw"}))
    assert (statuses(desk), desk.faults) == (["lost"], [])


def test_the_venues_figures_stand_against_any_result():
    statement = from_the_venue(Verdict.WON, 9_99, commission=20)
    desk = Desk(*bet(book="betfair"), *bet(ref="m/2", book="betfair"), statement, result("b", revision=5))
    assert [own.profit for own in desk.bankroll.bets.values()] == [9_79, -10_00]
    assert desk.see(from_the_venue(Verdict.WON, 1, "x/1")).faults == ["A settlement for x/1 fits no bet: not booked"]


def test_a_position_nets_backs_and_lays_after_commission_whichever_side_is_listed_first():
    desk = Desk(*bet(10_00, 2.5, book="betfair"), intent(4_00, 2.0, "m/2", book="betfair", side=Side.LAY))
    listed, swapped = fixture(), fixture(a="bravo", b="alpha")
    assert desk.bankroll.position(listed, listed.markets[0], usual_terms) == {"a": 10_45, "b": -6_00}
    assert desk.bankroll.position(swapped, listed.markets[0], usual_terms) == {"a": -6_00, "b": 10_45}
