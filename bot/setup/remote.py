"""Checks that may use the network. They reach only what the config names, and spend no credits."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from pathlib import Path
from urllib.parse import urlsplit

import aiohttp
from sqlalchemy import func, select

from bot.config import Config
from bot.failures import describe
from bot.feeds.live.adapter import Adapter
from bot.ledger import upkeep
from bot.ledger.database import Use, exists, reach
from bot.ledger.ledger import chosen_place, find_ledger
from bot.ledger.places import Schema
from bot.ledger.statement import reading
from bot.secrets import find_secret
from bot.setup.findings import Finding, fault, ok, warning
from bot.setup.offers import OFFERS, TABLES, secrets_needed
from bot.venues.funds import require_fit
from models.errors import UserError

Now = Callable[[], datetime]

PATIENCE = 45.0  # seconds for one feed
CLOCK_PATIENCE = 5.0
SKEW = 5.0  # seconds. Beyond this, prices seem to come from the future, or to be older than they are
LEDGER_SLACK = timedelta(minutes=5)
SET_CLOCK = "Turn on network time. On Linux: timedatectl set-ntp true"


class _Unfit(Exception):
    """The venue answers, but not with an account that real money can be bet from."""


async def feeds(home: Path, config: Config) -> list[Finding]:
    """One whose key is missing is not asked."""
    ready = [name for name, keys in secrets_needed(config).items() if all(find_secret(home, key) for key in keys)]
    return await asyncio.gather(*(_feed(home, config, name) for name in ready))


async def _feed(home: Path, config: Config, name: str) -> Finding:
    table, area = f"[{TABLES[name].table}]", "feeds" if name in OFFERS else "alerts"
    try:
        async with asyncio.timeout(PATIENCE):
            said = await _ask(home, config, name)
    except _Unfit as error:
        return fault(area, f"{name}: {error}", "`fairline run --live` will not start until that is put right.")
    except Exception as error:
        cause = "it did not answer" if isinstance(error, TimeoutError) else describe(error)
        keys = " and ".join([*secrets_needed(config)[name], "the network"])
        return fault(area, f"{name}: {cause}", f"Check {table}, {keys}; or take the table out of the config.")
    return ok(area, f"{name}: {said}")


async def _ask(home: Path, config: Config, name: str) -> str:
    if name == "betfair" and config.betfair:
        from bot.betfair.exchange import BetfairExchange
        from bot.betfair.feed import MarketFeed
        from bot.betfair.session import Session

        async with Session(config.betfair, home) as session:
            said = await (stream := MarketFeed(session, config.currency)).check()
            if config.mode == "live":
                account = await BetfairExchange(session, stream, lambda *_: None).reconcile([])
                try:
                    require_fit(account, config, opening=not await _has_ledger(home))
                except UserError as error:
                    raise _Unfit(error) from None
            return said
    if name == "slack":
        from bot.alerts.check import check_commands, check_webhook

        return f"{await check_webhook(home, config)}; commands: {await check_commands(home, config)}"
    if name == "mqtt" and config.mqtt:
        from bot.feeds.mqtt.feed import MqttFeed

        return await MqttFeed(config.mqtt, home).check()
    adapters: list[Adapter] = type(config.feeds)(**{name: OFFERS[name].chosen(config)}).adapters(home)
    return await adapters[0].check()


async def _has_ledger(home: Path) -> bool:
    with suppress(UserError):  # which `ledger` reports
        return await exists(find_ledger(home, "live"))
    return True


async def ledger(home: Path, config: Config, now: Now) -> list[Finding]:
    if not await exists(place := find_ledger(home, config.mode)):
        return [ok("ledger", f"none yet; the first run starts {place}")]
    if (audit := await upkeep.verify(place)).problems:
        return [fault("ledger", f"{place} is damaged: {audit.problems[0]}", "Run: fairline ledger restore FILE")]
    if (audit.mode, audit.currency) != (config.mode, config.currency):
        said = f"{place} is a {audit.mode} ledger in {audit.currency}, not a {config.mode} one in {config.currency}."
        return [fault("ledger", said, "Set `mode` and `currency` to match it, or use another home.")]
    found = [ok("ledger", f"{place} has {audit.entries:,} entries, unaltered and in balance")]
    async with reading(place) as opened:
        if opened.reached and opened.reached > now() + LEDGER_SLACK:
            found.append(fault("clock", f"It is behind the ledger, at {opened.reached:%Y-%m-%d %H:%M} UTC.", SET_CLOCK))
    return found


async def clock(home: Path, config: Config, now: Now) -> list[Finding]:
    """Against the first configured server that tells the time."""
    chosen = [own for name, offer in OFFERS.items() if name != "mqtt" and (own := offer.chosen(config))]
    urls = [url for own in chosen if (url := getattr(own, "url", None) or getattr(own, "api_url", None))]
    servers = [*urls, *([place] if isinstance(place := chosen_place(home, config.mode), Schema) else [])]
    for server in servers:
        with suppress(aiohttp.ClientError, OSError, ValueError, UserError):
            before = now()
            async with asyncio.timeout(CLOCK_PATIENCE):
                told = await (_database_time(server) if isinstance(server, Schema) else _web_time(server))
            ahead, behind = (before - told).total_seconds() - 1, (told - now()).total_seconds()  # HTTP rounds down
            name = urlsplit(server.url if isinstance(server, Schema) else server).hostname or "the database"
            if max(ahead, behind) <= SKEW:
                return [ok("clock", f"within {SKEW:g} seconds of {name}")]
            way = "ahead of" if ahead > 0 else "behind"
            return [fault("clock", f"It is {max(ahead, behind):,.0f} seconds {way} {name}.", SET_CLOCK)]
    if servers:
        return [warning("clock", "No configured server told the time.", f"See that it is {now():%H:%M:%S} UTC.")]
    return [ok("clock", f"{now():%Y-%m-%d %H:%M} UTC, with no configured server to compare it with")]


async def _web_time(url: str) -> datetime:
    """The site's front page, with no key, costs nothing. Even a refusal is dated."""
    parts = urlsplit(url)
    async with aiohttp.ClientSession(trust_env=True) as web, web.head(f"{parts.scheme}://{parts.netloc}/") as reply:
        told = parsedate_to_datetime(reply.headers.get("Date", ""))
        if reply.headers.get("Age", "0") != "0" or not told.tzinfo:
            raise ValueError("a cached reply may keep its first date")
        return told


async def _database_time(schema: Schema) -> datetime:
    async with reach(schema, Use.READ) as connection:
        return (await connection.execute(select(func.now()))).scalar_one()
