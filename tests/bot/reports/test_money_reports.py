import csv
from datetime import timedelta

import pytest
from scipy import stats

from bot.events import Entry
from bot.ledger.statement import Statement
from bot.reports.csv_files import write_bets
from bot.reports.summary import breakdowns, summarise
from models.events import Status
from strategies.events import Side
from tests.builders import EVENS, START, Desk, bet, fill, fixture, intent, quotes, result, trade


def record_of(*events):
    return Statement("GBP", Desk(*events).said(Entry))


def test_the_summary_counts_won_and_lost_bets_only():
    record = record_of(
        *(*bet(10_00, 4.0), *bet(20_00, ref="n/1"), *bet(ref="o/1"), *bet(ref="p/1"), *bet(ref="q/1")),
        *(intent(ref="r/1"), fill(0, ref="r/1")),
        *(result("a"), result("b", "n"), result("a", "o"), result("a", "p", status=Status.WALKOVER)),
    )
    summary = summarise(record)
    assert (summary.bets, summary.won, summary.void, summary.open) == (3, 2, 1, 1)
    assert (summary.turnover, summary.profit, summary.bankroll, summary.drawdown) == (40, 20, 1020, 0)
    assert (summary.roi.value, summary.roi_without_best.value) == pytest.approx((0.5, -1 / 3))
    assert summary.expected_roi == pytest.approx(0.375)


@pytest.mark.parametrize(("odds", "winner", "margin"), [(1.1, "a", 0.1386), (21.0, "b", 1.96)])
def test_a_streak_that_fair_odds_often_give_has_an_interval_that_covers_zero(odds, winner, margin):
    """Twenty wins at 1.1 come one time in seven, and twenty losses at 21 one time in three."""
    events = [event for n in range(20) for event in (*bet(10_00, odds, ref=f"m{n}/1"), result(winner, f"m{n}"))]
    roi = summarise(record_of(*events)).roi
    assert roi.low < 0 < roi.high
    assert roi.high - roi.value == pytest.approx(margin, abs=1e-4)


def test_a_bankroll_that_halves_on_the_first_day_shows_a_drawdown_of_a_half():
    assert summarise(record_of(*bet(500_00), result("b"))).drawdown == 0.5


async def test_closing_line_value_comes_through_the_store(home):
    prices = quotes(), quotes("n"), quotes(when=12, pinnacle=EVENS)
    summary = summarise(await trade(home, fixture(), fixture("n"), *prices, result(), result(match="n")))
    assert (summary.clv, summary.with_close, summary.bets) == (pytest.approx(0.05), 1, 2)


def test_the_bets_csv_keeps_a_formula_as_text_and_a_loss_as_a_number(tmp_path):
    write_bets(tmp_path / "bets.csv", record_of(*bet(a_name="=1+1", b_name='Bravo, "B"'), result("b")).bets)
    assert list(csv.reader((tmp_path / "bets.csv").read_text().splitlines())) == [
        "placed_at,date,match_id,league,a,b,selection,side,book,odds,stake,p,close_p,status,profit".split(","),  # noqa: SIM905
        [
            *("2021-07-01T01:00:00+00:00", "2021-07-01", "m", "SIM", "'=1+1", 'Bravo, "B"'),
            *("a", "back", "unibet", "2", "10.00", "0.55", "", "lost", "-10.00"),
        ],
    ]


def closed_at(chance, match="m"):
    return fixture(match), quotes(match, 12, pinnacle=(0.98 / chance, 0.98 / (1 - chance)))


def test_a_lay_gains_value_when_its_price_drifts_and_can_lose_more_than_its_stake():
    record = record_of(*bet(10_00, 1.8, side=Side.LAY), *closed_at(0.5), result("b"))
    summary = summarise(record)
    assert (summary.clv, summary.closing_value, summary.expected_roi) == pytest.approx((0.1, 1, 0.01))
    assert summarise(record_of(*bet(10_00, 6.0, side=Side.LAY), result())).roi.low == -5


def test_the_interval_of_clv_is_students_for_equal_stakes():
    prices = [1.9, 2.0, 2.1, 2.2, 2.3, 2.0, 2.1, 2.2, 2.1, 2.1]
    matches = [
        (*bet(10_00, own, f"{n}/1"), *closed_at(0.5, str(n)), result(match=str(n))) for n, own in enumerate(prices)
    ]
    found = summarise(record_of(*(event for match in matches for event in match))).clv_interval
    expected = stats.ttest_1samp([price / 2 - 1 for price in prices], 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-3)


def test_each_breakdown_shares_out_every_bet():
    june = {"starts_at": START - timedelta(hours=1)}
    record = record_of(
        *(*bet(10_00, 2.0, sport="soccer", league="E0"), *bet(20_00, 1.2, "n/1", sport="soccer", book="bwin", **june)),
        *(*bet(5_00, 12.0, "o/1"), result(), result("b", "n"), result("b", "o")),
    )
    assert {by: [(name, own.profit) for name, own in groups.items()] for by, groups in breakdowns(record).items()} == {
        "season": [("2020/21", -20), ("2021", -5), ("2021/22", 10)],
        "league": [("E0", 10), ("SIM", -25)],
        "book": [("bwin", -20), ("unibet", 5)],
        "odds": [("under 1.5", -20), ("2 to 3", 10), ("5 and over", -5)],
    }
