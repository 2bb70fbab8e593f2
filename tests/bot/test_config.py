import tomllib
from math import nan
from pathlib import Path

import msgspec
import pytest

from bot.config import Config, Paper, load_config, with_options
from bot.modes.comparison import variants, with_commission
from models.errors import UserError
from strategies.books import Terms

PROFILE = Path(__file__).parents[2] / "config" / "paper.toml"


def load(folder, text, encoding="utf-8"):
    (folder / "fairline.toml").write_text(text, encoding)
    return load_config(folder)


def test_the_paper_profile_shows_every_setting_at_its_default(tmp_path):
    shown = tomllib.loads(PROFILE.read_text())
    shown["betting"]["terms"] = {}  # an example in comments
    usual = msgspec.json.decode(msgspec.json.encode(Config())) | {"feeds": None}
    assert shown == {name: value for name, value in usual.items() if value is not None}  # but for optional tables
    assert load_config(tmp_path) == load(tmp_path, "") == load(tmp_path, PROFILE.read_text()) == Config()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_config_is_read_as_editors_save_it(tmp_path, encoding):
    assert load(tmp_path, "# No more than £250 in all\r\nbankroll = 250\r\n", encoding).bankroll == 250


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" = ", "\u00a0=\u00a0"),
        lambda text: text.replace('"EUR"', "\u201cEUR\u201d"),
        lambda text: text.replace('"', "").replace(".5", ",5").replace("0.25", "25 %").replace("false", "False"),
        lambda text: (
            text.replace("kelly_f", "Kelly-F").replace("betting", "Betting").replace("commission", "COMMISSION")
        ),
    ],
)
def test_a_config_is_read_as_people_type_it(tmp_path, change):
    text = 'bankroll = 250.5  # all\ncurrency = "EUR"\n[betting]\nkelly_fraction = 0.25\ntop_up = false\n'
    text += "[betting.terms.B365]\ncommission = 0.1\n"
    assert load(tmp_path, change(text)) == load(tmp_path, text) != Config()


def test_a_config_that_notepad_misnamed_is_not_passed_over(tmp_path):
    (tmp_path / "fairline.toml.txt").write_text("bankroll = 5")
    with pytest.raises(UserError, match="Rename it"):
        load_config(tmp_path)


def test_utf8_is_never_taken_for_another_encoding(tmp_path):
    name = "".join(chr(0xFEE0 + ord(letter)) for letter in "strategy") + ".py"  # in full-width letters
    assert load(tmp_path, f'# £ only\n[betting]\nstrategy = "{name}"').betting.strategy == str(tmp_path / name)


def test_options_override_the_file_and_a_term_left_out_keeps_the_books_own(tmp_path):
    config = load(tmp_path, 'bankroll = 50\n[betting]\nbooks = ["PS"]\n[betting.terms.B365]\ncommission = 0.1')
    config = with_options(config, bankroll=None, books=("B365",), slippage=0)
    assert (config.bankroll, config.betting.books, config.paper.slippage) == (50, ("bet365",), 0)
    assert config.betting.terms_at("bet365") == Terms(0.1, "full-match")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bankroll = ", "Invalid value"),
        ("bankrol = 5", "no setting `bankrol`. Did you mean `bankroll`"),
        ("bankroll = 5\nBankroll = 6", "given twice"),
        ("[betting]\nmax_odds = 2,500", "could be 2500 or 2.5"),
        ('[feeds.folder]\npath = "C:\\new\\tennis"', "forward slashes"),
        ('[feeds.folder]\npath = "C:\\Users"', "forward slashes"),
        ("bankroll = -5", "bankroll"),
        ("bankroll = nan", "bankroll"),
        ('currency = "pounds"', "currency"),
        ('timezone = "Europe"', "no time zone 'Europe'"),
        ("[betting]\nkelly_fraction = 25", "betting.kelly_fraction"),
        ("[betting]\nmin_odds = 11", "`min_odds` is above `max_odds`"),
        ('odds_format = "malay"', "odds_format"),
        ('[betting]\nstrategy = "hunch"', "Choose from: value, price-only"),
        ('[betting.terms.bwin]\nretirement = "never"', "retirement"),
    ],
)
def test_a_wrong_setting_is_named_with_its_file(tmp_path, text, message):
    with pytest.raises(UserError, match=f"fairline.toml: .*{message}"):
        load(tmp_path, text)


@pytest.mark.parametrize(("name", "value"), [("slippage", 1), ("slippage", nan), ("bankroll", 0), ("bankroll", 1e30)])
def test_options_are_checked_like_settings(name, value):
    with pytest.raises(UserError, match=name):
        with_options(Config(), **{name: value})


def test_choices_are_read_in_any_case_and_numbers_as_people_type_them(tmp_path):
    text = 'odds_format = "American"\ncurrency = "eur"\n[betting]\ndevig = "SHIN"\nmin_edge = "3.5%"'
    config = with_options(load(tmp_path, text), bankroll="£10,000", slippage="0,015", max_stake="1,250.50")
    assert (config.odds_format, config.currency, config.betting.devig) == ("american", "EUR", "shin")
    assert (config.bankroll, config.betting.min_edge, config.paper) == (10_000, 0.035, Paper(0.015, 1250.5))
    assert with_commission(config, "betfair=2 %").betting.terms_at("betfair").commission == 0.02
    assert [own.betting.min_edge for own in variants(config, ["min_edge=2%,4%"]).values()] == [0.02, 0.04]


@pytest.mark.parametrize(
    ("name", "typed", "message"),
    [
        ("slippage", "1", "`paper.slippage` cannot be '1'. It is a share, at least 0 and under 1. For 1%, write 0.01."),
        ("slippage", "200%", "It is a share, at least 0 and under 1."),
        ("bankroll", "10.000", "It is an amount, at least 0.01 and at most 1,000,000,000,000."),
        ("max_odds", "500%", "It is a number, above 1 and at most 1,000,000."),
        ("cooling_off_days", "1.5", "It is a whole number, at least 0 and at most 36,500."),
        ("staking", "level", "`betting.staking` cannot be 'level'. Choose from: flat, kelly."),
        ("top_up", "maybe", "`betting.top_up` must be true or false."),
        ("books", "bet365", 'must be a list, such as ["one", "two"].'),
    ],
)
def test_a_wrong_value_is_answered_with_what_is_wanted(name, typed, message):
    with pytest.raises(UserError) as error:
        with_options(Config(), **{name: typed})
    assert str(error.value).endswith(message)
