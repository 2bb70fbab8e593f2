import resource
from datetime import date, timedelta
from math import isnan
from random import Random

import pandas as pd
import pytest
from openpyxl import Workbook

from bot.tables import Table, read_table
from bot.unpacker import MAX_MEMORY
from models.errors import UserError

SEASON = [date(2020, 8, 8) + timedelta(days) for days in range(0, 280, 3)]
CLEAN = "date,best of,name,odds\n2021-06-13,3,Zoë Éxample,2.25\n2021-06-01,5,René Tést,1.5\n"


def column(*cells):
    return Table("t.csv", range(2, 2 + len(cells)), {"x": cells})


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace(",", ";").replace(".", ",").encode(),
        CLEAN.replace(",", " \t ").encode(),
        ("My matches, June\n\n" + CLEAN.replace("date,best of", " Date ,BEST OF") + ",,,\n\n").encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, data):
    (path := tmp_path / "t").write_bytes(data)
    table = read_table(path, ("date", "name"))
    assert table.dates("date") == [date(2021, 6, 13), date(2021, 6, 1)]
    assert table.texts("name") == ["Zoë Éxample", "René Tést"]
    assert (table.numbers("odds"), table.numbers("best_of")) == ([2.25, 1.5], [3, 5])
    assert table.texts("absent") == ["", ""]


def test_a_workbook_keeps_its_line_numbers(tmp_path):
    book = Workbook()
    for row in ([], ["Title"], ["Date", "N"], [], [date(2021, 6, 1), 7]):
        book.active.append(row)
    book.save(path := tmp_path / "renamed.csv")
    table = read_table(path, ("date", "n"))
    assert (table.dates("date"), table.texts("n"), table.where(0)) == ([date(2021, 6, 1)], ["7"], f"{path}, line 5")


def test_text_cannot_steer_a_terminal():
    assert column(" Zed\x1b\x00 \n Zulu").texts("x") == ["Zed Zulu"]


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "20210613",
            "2021/6/13",
            "2021-06-13T18:00:00Z",
            "13/06/2021",
            "6/13/21 0:00",
            "13.06.2021",
            "44360",
            "20,210,613",
        ),
        *("13-Jun-21", "June 13th, 2021", "Sun, 13 Jun 2021", "SUNDAY 13 JUNE 2021", "2021-06-13t18:00"),
    ],
)
def test_date_spellings(cell):
    assert column(cell).dates("x") == [date(2021, 6, 13)]


def test_the_column_decides_between_day_and_month():
    assert column("01/02/2021", "13/02/2021", "?").dates("x") == [date(2021, 2, 1), date(2021, 2, 13), None]
    assert column("01/02/2021", "02/13/2021").dates("x")[0] == date(2021, 1, 2)
    for cells in (("01/02/2021", "03/02/2021"), ("13/02/2021", "02/13/2021")):
        with pytest.raises(UserError, match=r"line 2.*day or the month"):
            column(*cells).dates("x")


def half_converted(days, order="%d/%m/%Y"):
    """As a spreadsheet that expects the other order saves them."""
    return [str(date(day.year, day.day, day.month)) if day.day <= 12 else f"{day:{order}}" for day in days]


@pytest.mark.parametrize("order", ["%d/%m/%Y", "%m/%d/%y"])
@pytest.mark.parametrize("days", [SEASON, SEASON[::-1], SEASON[:4], SEASON * 3])
def test_dates_that_a_spreadsheet_half_converted_are_put_right(days, order):
    assert column(*half_converted(days, order)).dates("x") == days


@pytest.mark.parametrize(
    ("cells", "day_first"),
    [
        (half_converted(SEASON, "%Y-%m-%d"), False),
        (half_converted(Random(1).sample(SEASON, len(SEASON))), False),
        (half_converted([date(2021, 2, day) for day in (5, 6, 7)]), True),
    ],
)
def test_swapped_dates_that_cannot_be_put_right_are_refused(cells, day_first):
    with pytest.raises(UserError, match="swapped the day and the month"):
        column(*cells).dates("x", day_first)


@pytest.mark.parametrize(
    "days", [SEASON, Random(1).sample(SEASON, len(SEASON)), [date(2021, month, 1) for month in range(1, 13)]]
)
def test_sound_dates_are_left_alone(days):
    assert column(*map(str, days)).dates("x") == days


def test_a_file_joined_from_two_spellings_is_left_alone():
    days = [date(2021, 6, day) for day in (1, 2, 9, 14, 20)]
    assert column(*(f"{day:%d/%m/%Y}" if day.day > 12 else str(day) for day in days)).dates("x") == days


@pytest.mark.parametrize(("mark", "day_first"), [("/", True), (".", False)])
def test_a_habit_of_writing_the_day_first_gives_way_to_the_column(mark, day_first):
    def read(*cells):
        return column(*(cell.replace("/", mark) for cell in cells)).dates("x", day_first)

    assert read("05/02/2021", "06/02/2021") == [date(2021, 2, 5), date(2021, 2, 6)]
    assert read("02/05/2021", "02/13/2021") == [date(2021, 2, 5), date(2021, 2, 13)]


def test_a_publishers_habit_is_not_believed_against_the_order_of_the_rows():
    with pytest.raises(UserError, match="day or the month"):
        column("02/05/2021", "02/06/2021", "02/07/2021").dates("x", day_first=True)


def test_a_letter_has_one_spelling():
    assert column("Zoe\u0308", "\uff3a\uff4f\u00eb").texts("x") == ["Zoë", "Zoë"]


def test_numbers():
    assert column("(150)", "-1,100", "+1,250.00", "\u22121 100").numbers("x", whole=True) == [-150, -1100, 1250, -1100]
    assert column("1,250", "1.250", "1 250", "12").numbers("x", whole=True) == [1250, 1250, 1250, 12]
    assert list(map(isnan, column("1,250", "5..5", "inf", "").numbers("x"))) == [False, True, True, True]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"date,nom\n1,2\n", "no column name"),
        (b"date,name\n", "no rows"),
        (b"", "header"),
        (b"PK\x03\x04..", "damaged"),
    ],
)
def test_refusals_name_the_cause(tmp_path, data, message):
    (path := tmp_path / "t.csv").write_bytes(data)
    with pytest.raises(UserError, match=message):
        read_table(path, ("date", "name"))


def test_a_small_parquet_opens_however_much_a_thread_for_each_core_would_take(tmp_path, monkeypatch):
    """One thread with a huge stack stands for those of a machine with many cores."""
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "64")
    pd.DataFrame({"x": ["cores"]}).to_parquet(path := tmp_path / "t.parquet")
    before = resource.getrlimit(resource.RLIMIT_STACK)
    if before[1] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_STACK, (MAX_MEMORY, before[1]))
    try:
        assert read_table(path, ["x"]).texts("x") == ["cores"]
    finally:
        resource.setrlimit(resource.RLIMIT_STACK, before)
