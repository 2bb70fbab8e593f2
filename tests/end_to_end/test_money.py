"""The commands that show and change money, as the user types them, on invented soccer and tennis."""

import asyncio
import csv
import random
from dataclasses import replace
from datetime import date, timedelta

import pytest

from bot.ledger.ledger import ledger_path
from bot.ledger.statement import read_ledger
from tests.builders import EVENS, fixture, quotes, result, shelve, trade
from tests.entries import Shell, sql

HEADER = "Div,Date,Time,HomeTeam,AwayTeam,FTHG,FTAG,FTR,B365H,B365D,B365A,PSH,PSD,PSA,PSCH,PSCD,PSCA"
TEAMS = ("Ashby Town", "Ashby Rovers", "Córdia", "Dunmere", "Eastwick", "Fenwold")
SEASON = ("--sport", "soccer", "--from", "2020-07-01", "--to", "2021-06-30", "--strategy", "price-only")
PLAIN = (*SEASON, "--bankroll", "10000", "--fixed-bankroll", "--slippage", "0")


def season():
    """Three matches each Saturday. The first of them has value at bet365, and in week 2 too much."""
    luck = random.Random(1)
    for week in range(10):
        day, teams = date(2020, 7, 4) + timedelta(weeks=week), TEAMS[week % 6 :] + TEAMS[: week % 6]
        for place in range(3):
            goals, home = luck.choice(["1,0,H", "2,0,H", "1,1,D", "0,1,A"]), 1.9 if place else 2.7 if week == 2 else 2.2
            prices = f"{home},3.2,3.2,2,4,4,{1.9 + week / 100:.2f},4,4"
            yield f"E0,{day:%d/%m/%Y},20:00,{teams[place]},{teams[-1 - place]},{goals},{prices}"


@pytest.fixture
def shell(capsys, monkeypatch):
    return Shell(capsys, monkeypatch)


@pytest.fixture
def soccer(shell, tmp_path):
    (tmp_path / "E0.csv").write_text("\n".join([HEADER, *season()]), encoding="utf-8")
    shell.lines("import", tmp_path / "E0.csv")


@pytest.fixture
def paper(home):
    """Bet 1 is won and bet 2 is open."""
    other = fixture("n", a="charlie", a_name="[red]\x1b[2J Charlie")
    asyncio.run(
        trade(home, fixture(), other, fixture("o"), quotes(), quotes("n"), quotes("o", pinnacle=EVENS), result())
    )


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def test_a_backtests_summary_is_what_its_csv_comes_to(shell, soccer, tmp_path):
    summary = shell.json("backtest", *PLAIN, "--csv", tmp_path / "bets.csv", "--plot", tmp_path / "plot.svg")
    bets = [
        [float(row[name]) for name in ("stake", "odds", "close_p", "profit")] for row in rows(tmp_path / "bets.csv")
    ]
    turnover, value = sum(bet[0] for bet in bets), sum(stake * (odds * p - 1) for stake, odds, p, _ in bets)
    assert summary["bets"] == len(bets) == summary["breakdowns"]["season"]["2020/21"]["bets"] == 9
    assert summary["roi"]["value"] == pytest.approx(sum(bet[3] for bet in bets) / turnover)
    assert (summary["clv"], summary["closing_value"]) == pytest.approx((value / turnover, value), rel=1e-4)
    assert "Closing line value so far" in (tmp_path / "plot.svg").read_text()
    assert max(map(len, shell.lines("backtest", *PLAIN))) <= 80


@pytest.mark.parametrize(("sets", "statuses"), [(0, {"void"}), (1, {"won", "lost"})])
def test_a_backtest_keeps_matches_that_end_in_a_retirement(shell, home, tour, sets, statuses):
    shelve(home, replace(tour, matches=tour.matches.assign(status="retired", periods=sets)))
    shell.lines("backtest", "--sport", "atp", "--from", "2021-02-01", "--to", "2021-03-31", "--strategy", "price-only")
    assert {bet["status"] for bet in shell.json("bets", "--backtest")} == statuses


def test_costs_come_off_the_result(shell, soccer):
    free, capped, charged, elsewhere = (
        shell.json("backtest", *PLAIN, *more)
        for more in ((), ("--max-stake", "5"), ("--commission", "0.02"), ("--commission", "betfair=0.5"))
    )
    assert (capped["turnover"], free["commission"], elsewhere) == (9 * 5, 0, free)
    assert charged["commission"] > 0
    assert charged["profit"] < free["profit"]


def test_each_compared_run_is_the_backtest_of_its_settings(shell, soccer):
    runs = shell.json("backtest", *PLAIN, "--compare", "slippage=0,0.02", "--compare", "max-stake=5,500")["runs"]
    assert len({run["profit"] for run in runs.values()}) == 4
    assert runs["slippage=0.02 max_stake=5"] == shell.json("backtest", *PLAIN, "--slippage", "0.02", "--max-stake", "5")


def test_shuffled_files_and_any_speed_give_the_ledger_of_the_backtest(shell, soccer, home, tmp_path, monkeypatch):
    shell.lines("backtest", *SEASON)
    tested = asyncio.run(read_ledger(home, "GBP", "backtest")).entries
    for speed in ("2e7", "1e12"):
        lines = random.Random(speed).sample(list(season()), 30)
        monkeypatch.setenv("FAIRLINE_HOME", str(tmp_path / speed))
        for name, part in (("one.csv", lines[:11]), ("two.csv", lines[11:])):
            (tmp_path / name).write_text("\n".join([HEADER, *part]), encoding="utf-8")
            shell.lines("import", tmp_path / name)
        shell.lines("run", *SEASON, "--speed", speed)
        assert asyncio.run(read_ledger(tmp_path / speed, "GBP")).entries == tested


def test_why_explains_a_backtested_bet_and_a_refusal(shell, soccer):
    shell.lines("backtest", *PLAIN)
    assert {
        "Ashby Town v Fenwold, E0, 2020-07-04 19:00 UTC",  # 20:00 in the UK
        "Offer Ashby Town at 2.20 with bet365 (90 minutes)",
        "Reference 50.0%, or 2.00, from pinnacle",
        "Edge +10.0% after commission",
        "Stake 200.00, cut from 208.33: limit per bet reached",
    } <= set(shell.lines("why", "Ashby Town v Fenwold", "--day", "2020-07-04"))
    [refusal] = shell.json("why", "cordia", "--day", "2020-07-18")["decisions"]
    assert (refusal["odds"], refusal["refused"]) == (2.7, "price too far from the reference")


def test_why_takes_a_match_however_it_is_typed(shell, soccer):
    shell.lines("backtest", *PLAIN)
    found = shell.json("why", "Ashby Town", "Fenwold")
    assert [match["title"] for match in (found["match"], *found["others"])] == [
        *("Fenwold v Ashby Town", "Ashby Town v Fenwold") * 2
    ]
    for typed in ("fenwold vs. ASHBY TOWN", "Fen - Town", "Fenwold United Ashby Town FC", found["match"]["match_id"]):
        assert shell.json("why", typed)["match"] == found["match"]
    assert "Did you mean Dunmere?" in shell.error("why", "Dunmore")


def test_why_prefers_the_paper_ledger(shell, soccer, paper):
    shell.lines("backtest", *PLAIN)
    assert "Outcome won +12.50 (Abe Alpha won)" in shell.lines("why", "m/1")
    assert "Refused edge too small" in shell.lines("why", "o")
    assert "No match in the last backtest fits 'Alpha'" in shell.error("why", "Alpha", "--backtest")


def test_simulate_trusts_the_staked_edge_least(shell, soccer):
    assert "imagined at 2.50" in shell.json("simulate", "--bets", "10")["source"]
    shell.lines("backtest", *PLAIN)
    found = shell.json("simulate", "--bets", "200", "--fractions", "1,0.25")
    assert [world["edge"] for world in found["worlds"]] == pytest.approx([0.1, 0.05, 0], abs=1e-4)
    quarter, full = found["worlds"][2]["spreads"]
    assert quarter["ruined"] < 0.01 < 0.1 < full["ruined"]


def test_bets_are_listed_and_changed_by_number_or_reference(shell, paper, home):
    before = asyncio.run(read_ledger(home, "GBP")).entries
    assert [bet["ref"] for bet in shell.json("bets", "--open")] == ["n/1"]
    assert "1 Abe Alpha unibet 2.10 11.36 won" in shell.lines("bets")
    assert any("[red] [2J Charlie" in line for line in shell.lines("bets", "list"))
    assert shell.json("bets", "amend", "1", "--stake", "£20", "--odds", "6/4")["profit"] == 30
    assert shell.json("bets", "cash-out", "n/1", "12,36")["profit"] == 1
    assert "The bankroll is 1,001.00 GBP." in shell.lines("bets", "void", "#1")
    assert shell.json("bets", "settle", "1", "Lost")["profit"] == -20
    assert asyncio.run(read_ledger(home, "GBP")).entries[: len(before)] == before
    assert shell.json("report")["so_far"]["profit"] == -19


def test_a_bet_amended_to_nothing_is_not_shown_as_open(shell, paper):
    before, after = (line for line in shell.lines("bets", "amend", "2", "--stake", "0") if line.startswith("2 "))
    assert (before.endswith(" open"), after.endswith(" 0.00 not matched")) == (True, True)


def test_a_reset_of_the_drawdown_is_kept_in_the_ledger_and_moves_no_money(shell, paper, home):
    shell.lines("bets", "settle", "1", "lost")
    assert shell.json("ledger", "reset-drawdown") == {"peak": 988.64}
    bankroll = asyncio.run(read_ledger(home, "GBP")).bankroll
    assert (bankroll.capital, [level for _, level in bankroll.curve[bankroll.path.start :]]) == (1000_00, [988_64])
    assert shell.json("ledger", "verify")["problems"] == []


def test_money_moves_and_the_export_adds_up_to_the_balances(shell, paper, tmp_path):
    shell.lines("ledger", "deposit", "250", "--book", "B365", "--note", "=bonus")
    shell.lines("ledger", "transfer", "50.50", "--from", "bet365", "--to", "William Hill")
    assert "total 1,150.00 +12.50 11.36 1,151.14" in shell.lines("ledger", "withdraw", "100")
    cash = {name: own["cash"] for name, own in shell.json("ledger")["accounts"].items()}
    assert cash == {"pool": 901.14, "bet365": 199.5, "williamhill": 50.5}
    shell.lines("ledger", "export", tmp_path / "postings.csv")
    postings = rows(tmp_path / "postings.csv")
    assert sum(float(row["amount"]) for row in postings if row["account"] == "cash:bet365") == 199.5
    assert "'=bonus" in {row["note"] for row in postings}


def test_verify_fails_on_a_tampered_ledger_and_passes_after_a_restore(shell, paper, home):
    backup = shell.json("ledger", "backup")["file"]
    sql(ledger_path(home), "UPDATE entries SET body = replace(body, 'won', 'lost')")
    assert "is damaged" in shell.error("ledger", "verify")
    shell.lines("ledger", "restore", backup)
    assert shell.lines("ledger", "verify") == ["All 6 entries are unaltered, and each balances."]
    assert "not to be written over" in shell.error("ledger", "export", ledger_path(home))


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("why", "Alpha"), "nothing to explain yet"),
        (("bets", "--backtest"), "no backtest yet"),
        (("bets", "void", "1"), "There is no bet '1'"),
        (("bets", "settle", "1", "cashed"), "is not a verdict"),
        (("bets", "amend", "1"), "Give --stake, --odds or both"),
        (("bets", "amend", "1", "--odds", "1"), "is not a price"),
        (("ledger", "deposit", "10", "--book", "bet356"), "There is no book 'bet356'"),
        (("ledger", "deposit", "ten"), "is not an amount"),
        (("ledger", "withdraw", "10"), "no ledger yet"),
        (("ledger", "backup"), "no ledger yet"),
        (("ledger", "restore", "absent.sqlite"), "No such file"),
        (("ledger", "reset-drawdown"), "no ledger yet"),
        (("backtest", *SEASON, "--commission", "5"), "For 5%, write 0.05"),
        (("backtest", *SEASON, "--commission", "0,5%"), "takes one rate"),
        (("simulate", "--edge", "some"), "is not a number"),
        (("simulate", "--fractions", "half"), "--fractions takes"),
        (("simulate", "--edge", "3"), "--edge is a fraction"),
        (("simulate", "--paths", "1000000"), "at most"),
        (("simulate", "--paper"), "no bets in the paper ledger"),
        (("backtest", *SEASON, "--compare", "price-only"), "from 2 to 24 runs"),
        (("backtest", *SEASON, "--compare", "luck=1,2"), "no setting 'luck'"),
        (("backtest", *SEASON, "--compare", "min_edge=0.02,lots"), "min_edge"),
        (("backtest", *SEASON, "--commission", "5"), "commission"),
        (("backtest", *SEASON, "--plot", "plot.doc"), "--plot takes"),
    ],
)
def test_a_mistake_gets_one_line_and_starts_no_ledger(shell, home, args, message):
    assert message in shell.error(*args)
    assert not ledger_path(home).exists()
