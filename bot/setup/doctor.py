"""Runs every check. One that fails is a finding, and stops no other."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import structs

from bot.clock import utc_now
from bot.config import load_config
from bot.failures import describe
from bot.setup import local, remote
from bot.setup.findings import Finding, fault
from models.errors import UserError

AREAS = ("config", "home", "keys", "feeds", "alerts", "clock", "history", "models", "ledger")
FIXES = {
    "config": "Correct that setting, or start again with: fairline init --replace",
    "home": "Point FAIRLINE_HOME at a folder that you can write in.",
    "keys": "Keep each secret on one line, as NAME=value.",
    "history": "Correct or delete that file. Deleted history can be imported again.",
    "ledger": "Check `database` and its server, or put a backup in place: fairline ledger restore FILE",
}


async def examine(home: Path, offline: bool = False, now: remote.Now = utc_now) -> list[Finding]:
    """`offline` asks no feed."""
    found: list[Finding] = []

    @contextmanager
    def checking(area: str) -> Iterator[None]:
        try:
            yield
        except (UserError, OSError) as error:
            found.append(fault(area, str(error) if isinstance(error, UserError) else describe(error), FIXES[area]))

    with checking("config"):
        config = load_config(home, as_written=True)
    if found:
        return found  # all else depends on it
    checks = {"config": local.settings, "home": local.room, "keys": local.keys, "history": local.history}
    for area, check in checks.items():
        with checking(area):
            found.extend(check(home, config))
    with suppress(UserError, OSError):  # a manifest that cannot be read has been reported
        found.extend(local.coverage(home, config))
        for sport in local.imported(home, config):
            with checking("history"):
                found.extend(local.sport(home, config, now(), sport))
    if not offline:
        with suppress(UserError):  # and so has a secret
            found += await remote.feeds(home, config)
        found += await remote.clock(home, config, now)
    with checking("ledger"):
        for mode in dict.fromkeys((config.mode, load_config(home).mode)):  # `picks` keeps a manual one under any
            found += await remote.ledger(home, structs.replace(config, mode=mode), now)
    return sorted(found, key=lambda finding: AREAS.index(finding.area))
