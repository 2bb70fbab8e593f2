"""Checks of what is in the home. They use no network, and change nothing."""

import os
import shutil
from collections.abc import Iterator
from datetime import datetime
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path

from bot.config import Config
from bot.forecasting.recipes import sport_at_home
from bot.forecasting.trained import current_model, model_path
from bot.history import store
from bot.history.names import load_aliases
from bot.kill_switch import stop_in_force
from bot.modes.profiles import for_trading
from bot.secrets import SECRETS_FILE, find_secret
from bot.setup.findings import Finding, fault, ok, warning
from bot.setup.offers import OFFERS, secrets_needed
from bot.setup.profiles import CONFIG_FILE
from models.errors import UserError
from models.sport import family
from strategies.books import BOOKS, is_known
from strategies.catalogue import find_strategy
from strategies.reference import USUAL_SOURCES

LEAST_ROOM = 100 * 2**20  # bytes
OLD_MODEL_DAYS = 365  # of results that it has not been trained on


def settings(home: Path, config: Config) -> Iterator[Finding]:
    path, rules = home / CONFIG_FILE, config.betting
    source = path if path.exists() else "the defaults; `fairline init` writes a config"
    yield ok("config", f"{config.mode} mode, {rules.strategy} strategy, in {config.currency}, from {source}")
    for name in dict.fromkeys((*rules.books, *rules.terms, *rules.references)):
        near = get_close_matches(name, [*BOOKS, *USUAL_SOURCES], 1, cutoff=0.85)
        if near and near != [name] and not is_known(name):
            yield warning("config", f"No book that Fairline knows is called {name!r}.", f"Did you mean {near[0]!r}?")
    if config.mode == "manual" and not rules.books:
        yield warning("config", "Bets will be suggested at every book.", "List your accounts in `books`.")
    if stop := stop_in_force(home):
        yield warning(
            "config", "Betting is paused." if stop.until else "The kill switch is on.", "Run: fairline resume"
        )
    find_strategy(rules.strategy)
    for_trading(config, live=config.mode == "live")


def room(home: Path, config: Config) -> Iterator[Finding]:
    folder = next(own for own in (home, *home.parents) if own.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        yield fault("home", f"{folder} is not a folder that you can write in.", "Point FAIRLINE_HOME at one that is.")
    elif (free := shutil.disk_usage(folder).free) < max(LEAST_ROOM, config.journal_bytes):
        report = fault if free < LEAST_ROOM else warning
        yield report("home", f"Only {free // 2**20:,} MB are free.", "Make room, or lower `journal_megabytes`.")
    else:
        yield ok("home", f"{home}, with {free / 2**30:,.0f} GB free")


def keys(home: Path, config: Config) -> Iterator[Finding]:
    path = home / SECRETS_FILE
    for feed, names in secrets_needed(config).items():
        if missing := [name for name in names if not find_secret(home, name)]:
            said = f"{feed} needs {', '.join(missing)}."
            yield fault("keys", said, f"Put {missing[0]}=... in {path}, or in the environment.")
        elif names:
            yield ok("keys", f"{feed} has {', '.join(names)}")
    if os.name == "posix" and path.exists() and path.stat().st_mode & 0o044:
        yield warning("keys", "Other users of this machine can read your secrets.", f"Run: chmod 600 {path}")


def coverage(home: Path, config: Config) -> Iterator[Finding]:
    offers = [offer for name, offer in OFFERS.items() if offer.chosen(config) and _heard(name, config)]
    if not offers:
        yield ok("feeds", "none, so prices and results come only from imported files")
    elif not any(offer.odds for offer in offers):
        yield warning("feeds", "No feed has odds to bet at.", "Add [feeds.odds_api], [betfair] or [mqtt].")
    elif config.mode != "live":  # Betfair settles its own bets
        for sport in (
            own for own in config.sports or store.sports(home) if not any(own in offer.results for offer in offers)
        ):
            tables = " or ".join(f"[{offer.table}]" for offer in OFFERS.values() if sport in offer.results)
            yield warning("feeds", f"No feed has {sport} results, so its bets wait for an import.", f"Add {tables}.")


def history(home: Path, config: Config) -> Iterator[Finding]:
    load_aliases(home)
    found = imported(home, config)
    for lacking in [f"No {own} history" for own in config.sports if own not in found] or ["None"] * (not found):
        if config.has_feeds and not _uses_model(config):
            yield ok("history", f"{lacking} is imported, and this strategy needs none")
        else:
            yield fault("history", f"{lacking} is imported.", "Download results and odds. Run: fairline import PATH")


def imported(home: Path, config: Config) -> list[str]:
    """The sports that the bot would run, and has history for."""
    return [own for own in store.sports(home) if own in config.sports or not config.sports]


def sport(home: Path, config: Config, now: datetime, name: str) -> Iterator[Finding]:
    """Its history, and the model that was trained on that."""
    matches, modelled = store.load(home, name).matches, _uses_model(config)
    if matches.empty:
        yield warning("history", f"{name} has fixtures, but no results.", "Import its past seasons.")
        return
    last = matches["known_at"].max().to_pydatetime()
    said = f"{name} has {len(matches):,} matches, up to {matches['day'].max():%Y-%m-%d}"
    if modelled and (now - last).days > import_module(f"models.{family(name)}.ensemble").STALE_DAYS:
        fix = "Import newer results. On stale history, bets rest on prices alone."
        yield warning("history", f"{said}, which is {(now - last).days:,} days ago.", fix)
    else:
        yield ok("history", said)
    if modelled:
        yield _model(home, name, last)


def _model(home: Path, name: str, last_result: datetime) -> Finding:
    train = f"Run: fairline train --sport {name}"
    if not model_path(home, name).exists():
        return warning("models", f"{name} has no trained model.", train)
    try:
        _, cutoff = current_model(home, sport_at_home(home, name))
    except UserError as error:
        return fault("models", str(error).removesuffix(train).strip(), train)
    said = f"{name} is trained up to {cutoff:%Y-%m-%d}"
    if (last_result - cutoff).days > OLD_MODEL_DAYS:
        return warning("models", f"{said}, over a year short of its history.", train)
    return ok("models", said)


def _heard(feed: str, config: Config) -> bool:
    return feed != "mqtt" or bool(config.mqtt and config.mqtt.listen)


def _uses_model(config: Config) -> bool:
    try:
        return find_strategy(config.betting.strategy).uses_model
    except UserError:  # which `settings` reports
        return True
