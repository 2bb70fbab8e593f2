from datetime import date
from math import isnan

import pytest
from openpyxl import Workbook

from bot.tables import Table, read_table
from models.errors import UserError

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


def test_a_sheet_with_a_far_cell_is_refused(tmp_path):
    book = Workbook()
    book.active["A1"] = book.active["ZZ50000"] = "date"
    book.save(path := tmp_path / "t.xlsx")
    with pytest.raises(UserError, match="the limit of"):
        read_table(path, ("date",))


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
        *("13-Jun-21", "June 13th, 2021", "Sun, 13 Jun 2021"),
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


def test_numbers():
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
