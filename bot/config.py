"""`fairline.toml`, which is optional. `config/paper.toml` shows every setting at its default."""

import os
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import Meta, Struct, structs

from bot.alerts.settings import Alerts, Slack
from bot.betfair.settings import Betfair
from bot.feeds.live.settings import Feeds, Seconds
from bot.feeds.mqtt.settings import Mqtt
from bot.jobs.settings import Jobs
from bot.ledger.places import database_url
from bot.settings import read_settings, tidied
from bot.web.settings import Dashboard
from models.errors import TooNew, UserError
from models.sport import family
from strategies.books import book_name, usual_terms
from strategies.catalogue import strategy_name
from strategies.events import Deposit
from strategies.money import to_minor
from strategies.odds import OddsFormat
from strategies.rules import Amount, Rules

Mode = Literal["paper", "manual", "live"]  # each has a ledger of its own


class Paper(Struct, frozen=True, forbid_unknown_fields=True):
    slippage: Annotated[float, Meta(ge=0, lt=1)] = 0.01
    max_stake: Amount = 500.0
    bet_delay_seconds: Annotated[float, Meta(ge=0, le=3600)] = 5.0


class Orders(Struct, frozen=True, forbid_unknown_fields=True):
    """At a real venue."""

    reply_seconds: Seconds = 15.0
    retry_seconds: Seconds = 2.0
    reconcile_seconds: Seconds = 300.0


class Config(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    version: Literal[1] = 1
    mode: Mode = "paper"
    sports: tuple[str, ...] = ()
    database: str = ""
    currency: Annotated[str, Meta(pattern="^[A-Z]{3}$")] = "GBP"
    bankroll: Amount = 1000.0
    timezone: str = "UTC"
    odds_format: OddsFormat = "decimal"
    journal_megabytes: Annotated[float, Meta(gt=0, le=1e9)] = 1000
    betting: Rules = Rules()
    paper: Paper = Paper()
    orders: Orders = Orders()
    dashboard: Dashboard = Dashboard()
    alerts: Alerts = Alerts()
    jobs: Jobs = Jobs()
    feeds: Feeds = Feeds()
    slack: Slack | None = None
    mqtt: Mqtt | None = None
    betfair: Betfair | None = None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def has_feeds(self) -> bool:
        return self.feeds != Feeds() or bool(self.betfair or (self.mqtt and self.mqtt.listen))

    @property
    def journal_bytes(self) -> int:
        return round(self.journal_megabytes * 2**20)

    def opening_deposit(self, moment: datetime) -> Deposit:
        return Deposit(happened_at=moment, known_at=moment, ref="opening", amount=to_minor(self.bankroll))


def load_config(home: Path, as_written: bool = False) -> Config:
    """Unless `as_written`, which a bot insists on, the mode is that of the ledger which the user means to see."""
    path = home / "fairline.toml"
    if not path.exists() and (misnamed := path.with_suffix(".toml.txt")).exists():  # as Notepad saves it
        raise UserError(f"{misnamed} would not be read. Rename it to {path.name}.")
    try:
        config = _checked(read_settings(path) if path.exists() else {}, home)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
    return config if as_written else structs.replace(config, mode=_meant(home, config.mode))


def _meant(home: Path, mode: Mode) -> str:
    if asked := os.environ.get("FAIRLINE_MODE", "").strip().casefold():
        if asked not in get_args(Mode):
            raise UserError(f"FAIRLINE_MODE is {asked!r}. Choose from: {', '.join(get_args(Mode))}.")
        return asked
    only_picks = mode == "paper" and any(home.glob("manual.ledger.*")) and not any(home.glob("paper.ledger.*"))
    return "manual" if only_picks else mode


def with_options(config: Config, **options: object) -> Config:
    """Command-line options over the config, each under its setting's name. None leaves a setting alone."""
    settings = msgspec.to_builtins(config)
    for name, value in options.items():
        if value is not None:
            next(table for table in (settings, settings["betting"], settings["paper"]) if name in table)[name] = value
    return _checked(settings, Path())


def _checked(settings: dict[str, Any], folder: Path) -> Config:
    """`folder` is where the path of a strategy's file starts from."""
    if isinstance(found := settings.get("version"), int) and found > Config().version:  # before any unknown setting
        raise TooNew("it", found, Config().version)
    settings = tidied(settings, Config)
    try:
        config = msgspec.convert(settings, Config, strict=False)
        ZoneInfo(config.timezone)
    except msgspec.ValidationError as error:
        raise UserError(f"A setting is wrong: {str(error).replace('$.', '')}.") from error
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise UserError(f"There is no time zone {settings['timezone']!r}. Use a name like Europe/London.") from error
    for sport in config.sports:
        family(sport)  # which refuses a name that it does not know
    rules = config.betting
    strategy = strategy_name(rules.strategy, folder)
    # A term left out keeps the book's usual value.
    terms = {
        book_name(book): structs.replace(
            usual_terms(book_name(book)), **{term: getattr(own, term) for term in settings["betting"]["terms"][book]}
        )
        for book, own in rules.terms.items()
    }
    books, references = tuple(map(book_name, rules.books)), tuple(map(book_name, rules.references))
    rules = structs.replace(rules, strategy=strategy, books=books, references=references, terms=terms)
    return structs.replace(config, betting=rules, database=database_url(config.database))
