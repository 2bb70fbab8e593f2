import io
import tomllib

import pytest
from msgspec import structs

from bot.config import load_config
from bot.feeds.live.settings import Feeds
from bot.secrets import find_secret
from bot.setup.offers import OFFERS, TABLES
from bot.setup.profiles import parsed, profile
from tests.entries import Shell


@pytest.fixture
def shell(capsys, monkeypatch):
    return Shell(capsys, monkeypatch)


@pytest.fixture
def typing(monkeypatch):
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))


def comments(text):
    return {line.partition("# ")[2] for line in text.splitlines() if "  # " in line and not line.startswith("#")}


@pytest.mark.parametrize("mode", ["paper", "manual", "live"])
def test_the_defaults_are_the_profile_with_its_comments(home, shell, mode):
    shell.lines("init", "--yes", "--mode", mode, "--timezone", "UTC")
    assert load_config(home) == parsed(profile(mode))
    assert comments((home / "fairline.toml").read_text()) == comments(profile(mode)) != set()


@pytest.mark.parametrize("mode", ["paper", "manual", "live"])
def test_every_feed_can_be_chosen_and_gets_its_defaults(home, shell, mode):
    shell.lines("init", "-y", "--mode", mode, "--feeds", ",".join(OFFERS), "--slack")
    config = load_config(home)
    assert all(offer.chosen(config) == offer.settings() for offer in TABLES.values())
    assert all(structs.astuple(config.feeds)), f"Offer each of {Feeds.__struct_fields__}."
    assert "# [feeds.odds_api]" not in (home / "fairline.toml").read_text()


def test_answers_are_taken_as_people_type_them_and_a_bad_one_is_asked_again(home, shell, typing):
    feeds, brokers = "odds-api, MQTT nhl", ("mqtt://me:hunter2@localhost", "mqtts://localhost")
    typing(
        "real",
        " Manual",
        "$",
        "eur",
        "0",
        "£2,500",
        "Mars",
        "new york",
        'B365, "Zoë\\s" # 1',
        "x",
        feeds,
        *brokers,
        "Y",
    )
    assert "Fill in ODDS_API_KEY, SLACK_WEBHOOK_URL in" in shell.lines("init")[1]
    config = load_config(home)
    assert (config.mode, config.currency, config.bankroll, config.timezone) == (
        "manual",
        "EUR",
        2500,
        "America/New_York",
    )
    assert (config.betting.books, config.mqtt.url) == (("bet365", '"zoë\\s" # 1'), "mqtts://localhost")
    assert tomllib.loads((home / "fairline.toml").read_text(encoding="utf-8"))["feeds"].keys() == {"odds_api", "nhl"}


def test_a_config_is_replaced_only_when_asked_and_is_always_kept(home, shell, typing):
    home.mkdir()
    (home / "fairline.toml").write_bytes(mine := b"# \xa3\nnot even [toml")
    assert "--replace" in shell.error("init", "--yes")
    typing("")
    assert "left as it is" in shell.error("init")
    assert (home / "fairline.toml").read_bytes() == mine
    shell.lines("init", "-y", "--replace", "--bankroll", "7")
    typing("y", *[""] * 7)
    shell.lines("init")
    assert (home / "fairline.1.old.toml").read_bytes() == mine
    assert (parsed((home / "fairline.2.old.toml").read_text()).bankroll, load_config(home).bankroll) == (7, 1000)


def test_secrets_get_a_private_file_and_stay_out_of_the_config(home, shell, monkeypatch):
    home.mkdir()
    (home / "secrets.env").write_text("# mine\r\nODDS_API_KEY=kept-key", encoding="utf-16")
    monkeypatch.setenv("API_TENNIS_KEY", "from-the-environment")
    for _ in range(2):
        shell.lines("init", "-y", "--replace", "--feeds", "odds_api,api_tennis,football_data")
    assert (home / "secrets.env").read_text() == "# mine\nODDS_API_KEY=kept-key\nFOOTBALL_DATA_KEY=\n"
    assert ((home / "secrets.env").stat().st_mode & 0o777, find_secret(home, "ODDS_API_KEY")) == (0o600, "kept-key")
    assert not any(secret in (home / "fairline.toml").read_text() for secret in ("kept-key", "from-the-environment"))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--bankroll", "-5"], "not an amount"),
        (["--timezone", "../etc"], "no time zone"),
        (["--books", 'a"]\nmode = "live'], "one line"),
        (["--mode", "live", "--books", "bet365"], "bets only at betfair"),
        (["--database", "postgresql://me:hunter2@localhost/bets"], "no password"),
    ],
)
def test_a_bad_flag_writes_nothing(home, shell, flags, message):
    assert message in (said := shell.error("init", "--yes", *flags))
    assert "hunter2" not in said
    assert not home.exists()


def test_a_script_that_gives_no_answers_writes_nothing(home, shell, typing):
    typing("paper")
    assert "add --yes" in shell._run(["init"], 1).err
    assert not home.exists()
