import pytest

from bot.history.names import Names, load_aliases
from models.errors import UserError

NAMES = {
    "1": "Nova Testovic",
    "2": "Jon Mark Del Ejemplo",
    "3": "Kara Twin",
    "4": "Kris Twin",
    "5": "Sam O'Sample",
    "6": "Mockova A.",
    "7": "Ana Li",
    "8": "Yu Lin",
    "9": "Dan Double",
    "10": "Dan Double (2)",
    "11": "Mariana Prueba Falsa",
}


@pytest.mark.parametrize(
    ("typed", "ids"),
    [
        *((typed, ["1"]) for typed in ("testovic", "NOVA  TESTOVIĆ", "N. Testovic", "Testovic N.", "Testovic, Nova")),
        *(
            (typed, ["2"])
            for typed in ("Del Ejemplo J.M.", "del ejemplo j. m.", "Jon-Mark Delejemplo", "Del Ejemplo JM")
        ),
        ("Twin K.", ["3", "4"]),
        ("Twin Kr.", ["4"]),
        ("osample", ["5"]),
        ("Anna Mockova", ["6"]),
        ("Li N.", []),
        ("Yue Lin", []),
        ("An Li", []),
        ("Dan Double", ["10", "9"]),
        ("Dan Double (2)", ["10"]),
        ("Prueba M.", ["11"]),
        ("Maria Prueba Falsa", []),
        ("Testovic M.", []),
        ("Nova", []),
        ("", []),
        ("the nova", ["1"]),
    ],
)
def test_find(typed, ids):
    assert Names(NAMES, {"The Nova": "Nova Testovic"}).find(typed) == ids


@pytest.mark.parametrize("typed", ["Testovich", "Noav Testovic"])
def test_a_near_miss_is_suggested_but_not_found(typed):
    names = Names(NAMES)
    assert (names.find(typed), names.suggest(typed)[0]) == ([], "1")


def test_aliases(tmp_path):
    assert load_aliases(tmp_path) == {}
    path = tmp_path / "aliases.csv"
    path.write_text("Alias;Name\n")
    assert load_aliases(tmp_path) == {}
    path.write_text("Alias;Name\nTwin K.;Kara Twin\n")
    assert load_aliases(tmp_path) == {"Twin K.": "Kara Twin"}
    path.write_text("alias,name\nTwin K.,Kara Twin\ntwin k,Kris Twin\n")
    with pytest.raises(UserError, match=r"line 3.*already"):
        load_aliases(tmp_path)
