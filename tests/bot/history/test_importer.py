import subprocess
import sys
import zipfile
from dataclasses import replace
from datetime import timedelta
from itertools import permutations

import pytest
from pandas.testing import assert_frame_equal
from typer.testing import CliRunner

from bot import sheets
from bot.cli.app import app
from bot.history import sources, store
from bot.history.importer import import_paths
from models.errors import UserError
from models.tennis.records import from_table, new_roster
from tests.bot.history.files import MONDAY, Match, knockout, write_odds, write_results, write_rows

NEXT_YEAR = MONDAY + timedelta(weeks=52)


@pytest.fixture
def results(tmp_path):
    return write_results(tmp_path / "files/results.csv", knockout())


@pytest.fixture
def odds(tmp_path):
    return write_odds(tmp_path / "files/odds.xlsx", knockout())


def zipped(path, *files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.write(file, file.name)
    return path


def test_history_keeps_its_contract(imported, results, odds):
    history = imported([results, odds])
    matches, names = history.matches, history.competitors["name"]
    assert len(from_table(matches, new_roster())) == 7
    assert (matches["a"].map(names) < matches["b"].map(names)).all()
    assert ((matches["opens_at"] < matches["starts_at"]) & (matches["starts_at"] < matches["known_at"])).all()
    assert str(matches["known_at"].dtype) == str(history.prices["at"].dtype) == "datetime64[us, UTC]"
    assert set(history.prices["book"]) == {"bet365", "pinnacle"}
    final = matches.iloc[-1]
    assert final["match_id"] == "atp-20210607-a.alpha-e.echo"
    assert (final["result"], final["round"], final["indoor"], final["games_a"], final["games_b"]) == ("a", 2, 1, 12, 4)
    assert final["close"] == pytest.approx(0.65, abs=0.01)


def test_any_order_of_imports_gives_one_history(tmp_path, results, odds):
    later = write_odds(tmp_path / "later.csv", knockout(start=NEXT_YEAR))
    import_paths(tmp_path / "whole", [results, odds, later])
    for number, order in enumerate(list(permutations([results, odds, later]))[::2]):
        for path in order:
            import_paths(tmp_path / str(number), [path])
        assert store.edition(tmp_path / str(number), "atp") == store.edition(tmp_path / "whole", "atp")


def test_match_ids_are_the_same_from_either_source(imported, results, odds):
    assert set(imported(results).matches["match_id"]) == set(imported(odds).matches["match_id"])


def test_importing_twice_changes_nothing(home, results):
    import_paths(home, [results])
    before = {path: path.read_bytes() for path in home.rglob("*.*")}
    assert not import_paths(home, [results]).sports
    assert {path: path.read_bytes() for path in home.rglob("*.*")} == before


@pytest.mark.parametrize("name", ["results.csv", "results (1).csv"])
def test_a_corrected_file_is_believed(home, results, name):
    import_paths(home, [results])
    *earlier, final = knockout()
    import_paths(home, [write_results(results.with_name(name), [*earlier, final.reversed()])])
    assert list(store.load(home, "atp").matches["result"]) == [*"aaaaaa", "b"]


def test_a_file_downloaded_again_loses_no_tournament_and_keeps_no_wrong_row(home, tmp_path):
    old, wrong, right = (
        Match("Abe Alpha", "Ben Bravo"),
        *(Match("Cal Charlie", x, start=NEXT_YEAR) for x in ("D D", "E E")),
    )
    for matches in ([old, wrong], [right]):
        import_paths(home, [write_results(tmp_path / "ongoing.csv", matches)])
    assert list(store.load(home, "atp").matches["b"]) == ["ben-bravo", "e-e"]


def test_folders_and_zips_are_read_by_content(imported, tmp_path, results, odds):
    expected = imported([results, odds]).matches
    write_rows(results.with_name("players.csv"), [{"player_id": 1, "name_first": "Abe"}])
    results.with_name("notes.txt").write_text('Key, to "the data\n' * 5)
    zipped(results.with_name("odds.dat"), odds.rename(tmp_path / "2021"))
    assert_frame_equal(imported(zipped(tmp_path / "all.zip", *results.parent.iterdir())).matches, expected)
    assert_frame_equal(imported(results.parent).matches, expected)
    assert len(imported.report.skipped) == 2


def test_a_stray_file_is_passed_over_beside_history_and_refused_alone(home, tmp_path, results):
    notes = tmp_path / "notes.txt"
    notes.write_text("")
    with pytest.raises(UserError, match=r"notes\.txt: has no header of a known format"):
        import_paths(home, [notes])
    assert len(import_paths(home, [notes, results]).skipped) == 1
    assert store.sports(home) == ["atp"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.splitlines()[0], "no rows"),
        (lambda text: text.replace("tourney_date", "when"), "no column tourney_date"),
        (lambda text: text.replace("20210607", "soon"), "line 2: column tourney_date should hold dates, not 'soon'"),
        (lambda text: text.replace(",90,", ",long,"), "line 2: column minutes should hold whole numbers from 1 to 700"),
        (lambda text: text.replace("Dan Delta", '"Dan Delta'), "line 3: a quotation mark is not closed"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(home, results, odds, change, message):
    results.write_text(change(results.read_text()))
    with pytest.raises(UserError, match=f"results.csv.*{message}"):
        import_paths(home, [odds, results])
    assert store.sports(home) == []


@pytest.mark.parametrize(
    ("module", "limit"), [(sheets, "MAX_FILE"), (sources, "MAX_UNPACKED_ZIP"), (sources, "MAX_FILES")]
)
def test_limits_are_refused(home, tmp_path, results, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(UserError, match="the limit of"):
        import_paths(home, [zipped(tmp_path / "all.zip", results)])


def test_an_interrupted_import_leaves_the_store_as_it_was(home, tmp_path, results, odds):
    def interrupt(step):
        if step == "Linking wta":
            raise KeyboardInterrupt

    import_paths(home, [results])
    before = store.edition(home, "atp")
    with pytest.raises(KeyboardInterrupt):
        import_paths(home, [odds, write_odds(tmp_path / "women.csv", knockout(), "WTA")], interrupt)
    assert (store.sports(home), store.edition(home, "atp")) == (["atp"], before)
    assert store.load(home, "atp").prices.empty


def test_two_imports_do_not_run_at_once(home, results):
    with store.locked(home), pytest.raises(UserError, match="Another import"):
        import_paths(home, [results])


def test_a_missing_damaged_or_newer_store_says_what_to_do(home, results):
    with pytest.raises(UserError, match="fairline import"):
        store.load(home, "atp")
    import_paths(home, [results])
    for path in home.rglob("*.parquet"):
        path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(UserError, match="damaged"):
        store.load(home, "atp")
    (home / "history/manifest.json").write_text('{"format": 99, "sports": []}')
    with pytest.raises(UserError, match="format 99"):
        store.edition(home, "atp")


def test_the_store_and_names_load_without_pandas():
    code = "import sys, bot.history.store, bot.history.names, bot.tables; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_command_reports_held_names_and_an_alias_settles_them(home, tmp_path):
    sisters = [Match("Kara Twin", "Abe Alpha"), Match("Kris Twin", "Ben Bravo")]
    write_results(tmp_path / "in/results.csv", sisters)
    write_odds(tmp_path / "in/odds.csv", [replace(sisters[0], start=NEXT_YEAR)])
    said = CliRunner().invoke(app, ["import", str(tmp_path / "in")]).stdout
    assert "Held: Twin K. could be Kara Twin or Kris Twin" in said
    assert "`Twin K.,Kara Twin`" in said
    assert len(store.load(home, "atp").matches) == 2

    (home / "aliases.csv").write_text("alias,name\nTwin K.,Kris Twin\n")
    assert "Held" not in CliRunner().invoke(app, ["import", str(tmp_path / "in")]).stdout
    assert store.load(home, "atp").matches["b"].iloc[-1] == "kris-twin"
