import asyncio
import csv
import html
import re
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from bot.events import Entry
from bot.reports.report import load_report
from strategies.bankroll import COMMISSION, WINNINGS, Bankroll
from strategies.events import POOL, Side
from tests.builders import Desk, bet, result, settings
from tests.entries import Shell, move
from tests.records import muddle, write_ledger

FIRST = date(2021, 7, 1)
NASTY = ("<script>alert(1)</script>", "=1+1", "<!channel>", "[red]", "\x1b[31m*b*\n`x`\u202e")
EVES_OF_CLOCK_CHANGES = [
    ("Europe/London", "2021-03-26"),
    ("Europe/London", "2021-10-29"),
    ("America/Sao_Paulo", "2018-11-02"),  # a day with no midnight
    ("America/Havana", "2021-11-05"),  # and one with two
    ("Australia/Lord_Howe", "2021-10-01"),  # half an hour
    ("Pacific/Apia", "2011-12-28"),  # no 30 December
]


@pytest.fixture
def shell(home, capsys, monkeypatch):
    return Shell(capsys, monkeypatch)


async def keep(home, *events):
    await write_ledger(home, [entry.cause for entry in Desk(*events).said(Entry)])


async def days_of(home, count, zone="Europe/London", first=FIRST):
    days = [first + timedelta(number) for number in range(count)]
    return [await load_report(home, settings(timezone=zone), day, day) for day in days]


def minor(figure):
    amount = Decimal(str(figure).replace(",", "")) * 100
    assert amount == int(amount)
    return int(amount)


def page_rows(page, title):
    table = page.partition(f"<h2>{title}</h2>")[2].partition("</table>")[0]
    return [re.findall(r"<td[^>]*>([^<]*)", row) for row in table.split("<tr>")[2:]]


@pytest.mark.parametrize(("seed", "case"), list(enumerate(EVES_OF_CLOCK_CHANGES)))
def test_daily_figures_sum_to_the_ledgers_total_in_every_rendering(shell, home, tmp_path, seed, case):
    zone, eve = case
    events, bankroll, expected = (
        list(muddle(seed, datetime.fromisoformat(eve).replace(tzinfo=UTC))),
        Bankroll(),
        Counter(),
    )
    for event in events:
        postings = bankroll.book(event) or {}
        day = str(event.known_at.astimezone(ZoneInfo(zone)).date())
        expected[day] -= postings.get(WINNINGS, 0) + postings.get(COMMISSION, 0)
    asyncio.run(write_ledger(home, events))
    (home / "fairline.toml").write_text(f'timezone = "{zone}"')
    total = bankroll.total - bankroll.capital

    whole = shell.json("report", "--all", "--html", tmp_path / "r.html", "--csv", tmp_path / "r.csv")
    rows = list(csv.DictReader((tmp_path / "r.csv").read_text().splitlines()))
    page, lines = (tmp_path / "r.html").read_text(), shell.lines("report", "--all")
    slack = html.unescape("".join(shell.lines("report", "--all", "--slack"))).replace("\\n", "\n")
    daily = {
        "json": [(day["day"], day["profit"]) for day in whole["days"]],
        "csv": [(row["name"], row["profit"]) for row in rows if row["section"] == "day"],
        "page": [(row[0], row[4]) for row in page_rows(page, "By day")],
        "terminal": [(line[:10], line.split()[4]) for line in lines if re.match(r"\d{4}-", line)],
        "slack": re.findall(r"(\d{4}-\d\d-\d\d): (\S+) · bets", slack),
    }
    for rendering, days in daily.items():
        assert {day: minor(profit) for day, profit in days} == dict(expected), rendering
    for text, pattern in (
        (page, r"<dt>Profit</dt><dd>(\S+)"),
        (slack, r"\nProfit: (\S+)"),
        ("\n".join(lines), r"\nProfit (\S+)"),
    ):
        assert [minor(figure.rstrip(",")) for figure in re.findall(pattern, text)] == [total, total]
    for section in ("total", "so far", "day", "sport", "league", "book", "strategy", "bet"):
        assert sum(minor(row["profit"]) for row in rows if row["section"] == section) == total, section

    listed = [(row["day"], row["league"]) for row in rows if row["section"] == "bet"]
    assert listed == [(line["day"], line["league"]) for line in whole["bets"]]
    # The tile's profit is after commission, so what it is set against must be too.
    assert f"{whole['trend'][-1]['expected_profit']:+,.2f} expected" in page

    alone = [shell.json("report", "--day", day) for day in expected]
    assert any(day["corrections"] for day in alone)
    assert [day["days"] for day in alone] == [[day] for day in whole["days"]]
    assert [day["opening_bankroll"] for day in alone] == [0, *(day["closing_bankroll"] for day in alone[:-1])]
    assert (minor(whole["closing_bankroll"]), minor(whole["open_liability"])) == (bankroll.total, bankroll.liability)
    for figure in ("bets", "turnover", "profit", "commission", "expected_profit", "with_close", "closing_value"):
        assert sum(minor(day["period"][figure]) for day in alone) == minor(whole["so_far"][figure]), figure
        for day in alone:
            for groups in day["breakdowns"].values():
                assert sum(minor(own[figure]) for own in groups.values()) == minor(day["period"][figure])
    for day in alone:
        assert sum(minor(line["profit"]) for line in day["bets"]) == minor(day["period"]["profit"])


@pytest.mark.parametrize(("zone", "profits"), [("UTC", [10, 0]), ("Europe/London", [0, 10])])
async def test_a_settlement_belongs_to_its_local_day(home, zone, profits):
    await keep(home, *bet(), result(when=23.5))
    assert [day.period.profit for day in await days_of(home, 2, zone)] == profits


async def test_a_day_shows_its_bets_as_they_stood_and_a_correction_as_a_change(home):
    await keep(home, *bet(10_00, 2.5), result(when=30), result("b", when=60, revision=1))
    days = await days_of(home, 3)
    assert [
        (day.bets[0].status, day.period.profit, day.corrections, day.open_liability, day.placed) for day in days
    ] == [
        ("open", 0, 0, 10, 1),
        ("won", 15, 0, 0, 0),
        ("lost", -25, -25, 0, 0),
    ]
    assert [(day.period.turnover, day.period.expected_profit) for day in days] == [(0, 0), (10, 3.75), (0, 0)]
    assert [day.period.roi and day.period.roi.value for day in days] == [None, 1.5, None]
    assert [day.drawdown for day in days] == pytest.approx([0, 0, 25 / 1015])


def test_a_day_that_loses_by_a_correction_says_why_its_roi_is_a_gain(shell, home):
    bets, corrected = (*bet(), *bet(ref="n/1")), result("b", when=30, revision=1)
    asyncio.run(keep(home, *bets, result(), corrected, result(match="n", when=31)))
    lines = shell.lines("report")
    assert "Profit -10.00, of which -20.00 corrects earlier results" in lines
    assert "Turnover 10.00, net of corrections" in lines
    assert any(line.startswith("ROI without corrections +100.00%") for line in lines)


async def test_a_day_tells_money_paid_in_from_profit_at_any_account(home):
    moves = move(100_00, POOL, "unibet", 0), *bet(side=Side.LAY), result("b"), move(30_00, "unibet")
    await keep(home, *moves, move(5_00, None, POOL, 30))
    days = await days_of(home, 2)
    figures = [(day.opening_bankroll, day.deposits, day.period.profit, day.closing_bankroll) for day in days]
    assert figures == [(0, 970, 10, 980), (980, 5, 0, 985)]
    assert days[0].bets[0].pick == "lay Abe Alpha"


async def test_a_deposit_made_today_counts_from_the_start_of_a_season_played_afterwards(home):
    await keep(home, move(500_00, None, POOL, when=50_000), *bet(), result())
    assert (await days_of(home, 1))[0].closing_bankroll == 1510


def test_a_range_runs_to_the_ledgers_own_end_and_may_miss_it(shell, home):
    asyncio.run(keep(home, *bet(), result(when=60)))
    for options, expected in {
        "": ("2021-07-03", "2021-07-03", 10, 1010),
        "--from 2021-07-02": ("2021-07-02", "2021-07-03", 10, 1010),
        "--to 2021-07-02": ("2021-07-01", "2021-07-02", 0, 1000),
        "--to 1999-01-01": ("1999-01-01", "1999-01-01", 0, 0),
        "--from 2030-01-01": ("2030-01-01", "2030-01-01", 0, 1010),
        "--from 0001-01-01 --to 9999-12-31": ("1900-01-01", "2999-12-31", 10, 1010),
    }.items():
        found = shell.json("report", *options.split())
        assert (found["first"], found["last"], found["period"]["profit"], found["closing_bankroll"]) == expected
    assert "No bet was placed or settled." in shell.lines("report", "--day", "2021-07-02")
    assert "is after" in shell.error("report", "--from", "2021-07-02", "--to", "2021-07-01")
    assert "Give one of" in shell.error("report", "--day", "2021-07-02", "--all")
    assert "not to be written over" in shell.error("report", "--html", home / "paper.ledger.sqlite")


async def test_bets_left_off_the_list_still_add_up(home):
    bankroll = await write_ledger(home, muddle(1))
    report = await load_report(home, settings(), most_bets=5, whole=True)
    assert (len(report.bets), report.unlisted) == (5, sum(bool(bet.stake) for bet in bankroll.bets.values()) - 5)
    assert sum(map(minor, [report.unlisted_profit, *(line.profit for line in report.bets)])) == minor(
        report.period.profit
    )


def test_names_stay_text_in_every_rendering(shell, home, tmp_path):
    fields = ("a_name", "b_name", "league", "book", "strategy", "reason")
    bets = [(*bet(ref=f"{n}/1", **dict.fromkeys(fields, name)), result(match=str(n))) for n, name in enumerate(NASTY)]
    asyncio.run(keep(home, *(event for own in bets for event in own)))
    shell.lines("report", "--html", tmp_path / "r.html", "--csv", tmp_path / "r.csv")

    page = (tmp_path / "r.html").read_text()
    assert {html.unescape(row[0]) for row in page_rows(page, "By league")} >= set(NASTY[:4])
    assert not re.search("<script|<!channel|https?:|src=", page)

    with (tmp_path / "r.csv").open(newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert "'=1+1" in cells
    assert not any(cell.startswith("=") for cell in cells)

    [slack] = shell.lines("report", "--slack")
    assert "&lt;!channel&gt;: +10.00" in slack
    assert "<" not in slack
    assert '"type":"mrkdwn"' not in slack

    lines = shell.lines("report")
    assert {f"{name} v {name}" for name in NASTY[:4]} | {"[31m*b* `x` v [31m*b* `x`"} <= set(lines)


def test_with_no_bets_every_rendering_says_so_and_succeeds(shell, home, tmp_path):
    assert "no bets yet" in shell.lines("report", "--all")[0]
    assert "no bets yet" in shell.lines("report", "--slack")[0]
    assert shell.json("report", "--html", tmp_path / "r.html", "--csv", tmp_path / "r.csv")["empty"]
    assert "no bets yet" in (tmp_path / "r.html").read_text()
    assert not home.exists()


def test_on_a_terminal_of_80_columns_no_figure_is_cut(shell, home, monkeypatch):
    from bot.cli.terminal import out

    asyncio.run(write_ledger(home, muddle(2)))
    piped = shell.lines("report", "--all")
    monkeypatch.setattr(out, "_force_terminal", True)
    monkeypatch.setattr(out, "_width", 80)
    shown = shell.lines("report", "--all")
    assert max(map(len, shown)) <= 80
    assert {line for line in piped if re.search(r"\d\.\d\d", line)} <= set(shown)
