"""The manual's links, settings and files. `end_to_end/test_examples.py` runs its commands."""

import re

import pytest

from bot.config import Config, load_config
from bot.history import store
from bot.history.importer import import_paths
from tests.manual import PAGES, ROOT, blocks, prose

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).casefold().replace(" ", "-") for heading in headings}


@each_page
def test_links_and_the_files_named_exist(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
    named = re.findall(r"[` ]((?:bot|strategies|models|benchmarks|config|docker|tests)/[a-z_/.]+\.\w+)", prose(page))
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in prose(PAGES[0])] == []


@pytest.mark.parametrize("text", [text for page in PAGES for text in blocks(page, "toml")])
def test_a_config_is_read(home, text):
    home.mkdir()
    (home / "fairline.toml").write_text(text)
    assert load_config(home) != Config()


def test_the_plain_csv_is_imported(home, tmp_path):
    [text] = [text for text in blocks(ROOT / "docs" / "team-history.md", "") if text.startswith("date,")]
    (tmp_path / "league.csv").write_text(text)
    import_paths(home, [tmp_path / "league.csv"])
    history = store.load(home, "hockey")
    assert history.matches[["league", "result"]].to_numpy().tolist() == [["Liiga", "b"]]
    assert history.prices[["book", "odds_a"]].to_numpy().tolist() == [["unibet", 1.8]]


def test_the_markov_example_prices_a_favourite_who_is_a_set_down():
    [text], names = blocks(ROOT / "docs" / "sipko.md", "python"), {}
    exec(text, names)
    assert names["matchup"].win() == pytest.approx(0.7, abs=1e-3)
    assert 0.3 < names["matchup"].win(names["score"]) < 0.7
