"""The publishers' own soccer and hockey files."""

import shutil

from bot.history import store
from bot.history.importer import import_paths


def test_german_sources_merge_into_one_row_a_match_under_football_datas_names(home, real_data):
    import_paths(home, [*real_data.glob("soccer/1[56]*/D1.csv"), real_data / "thesis" / "GER1_all.csv"])
    history = store.load(home, "soccer")
    assert history.matches["sources"].value_counts().to_dict() == {"thesis": 15 * 306, "football-data thesis": 2 * 306}
    assert "M'gladbach|Monchengladbach" in history.competitors["spellings"].tolist()


def test_nhl_workbooks_are_dated_without_their_names_and_merge_with_the_thesis(home, real_data, tmp_path):
    for number, season in enumerate(("2013-14", "2019-20")):
        shutil.copy(real_data / "hockey" / f"nhl odds {season}.xlsx", tmp_path / f"download-{number}")
    import_paths(home, [*tmp_path.glob("download-*"), real_data / "thesis" / "NHL.csv"])
    matches = store.load(home, "hockey").matches
    priced = matches[matches["sources"].str.contains("workbook")]
    assert [f"{day:%F}" for day in priced["day"].agg(["min", "max"])] == ["2013-10-01", "2020-09-28"]
    assert (len(priced), priced["neutral"].sum()) == (1322 + 1212, 130)
    assert (priced["sources"] == "nhl-workbook thesis").sum() >= 1229  # of a regular season of 1,230


def test_the_newest_layouts_offer_no_stale_price_and_no_close_before_the_start(home, real_data):
    import_paths(home, list(real_data.glob("formats/football-data-*.csv")))
    history = store.load(home, "soccer")
    prices = history.prices.merge(history.matches[["match_id", "league", "starts_at"]])
    assert set(prices.loc[prices["at"] < prices["starts_at"], "league"]) == {"SC0"}
    assert set(prices.loc[prices["book"] == "pinnacle", "league"]) == {"USA1"}
    assert history.fixture_prices["match_id"].nunique() == len(history.fixtures) > 30
