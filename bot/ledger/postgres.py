"""Connections to a ledger in PostgreSQL."""

import os
import ssl
from hashlib import blake2b
from typing import Any
from urllib.parse import parse_qs, urlsplit

from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from bot.feeds.mqtt.settings import THIS_MACHINE
from bot.ledger.places import PASSWORD, Schema
from bot.outage import Outage
from bot.secrets import find_secret, redact
from models.errors import UserError

TIMEOUT = 10.0  # seconds to connect
STATEMENT_TIMEOUT = 60.0
SETTINGS = {
    "application_name": "fairline",
    "synchronous_commit": "on",  # whatever the server's default, an intent is on disk before its order leaves
    # A writer whose machine has vanished keeps its lock for half a minute, not two hours.
    "tcp_keepalives_idle": "15",
    "tcp_keepalives_interval": "5",
    "tcp_keepalives_count": "3",
}
LOCK_WAIT = "1s"  # for the server to notice that the last writer has gone


def engine_for(schema: Schema, writing: bool) -> AsyncEngine:
    """A writer holds the schema's lock on the very connection that it writes with, so it cannot outlive the lock."""
    try:
        import asyncpg
    except ImportError:
        raise UserError("PostgreSQL needs Fairline's `postgres` extra. Run: pip install asyncpg") from None

    async def connect() -> Any:
        options = {"timeout": TIMEOUT, "command_timeout": STATEMENT_TIMEOUT}
        password, settings = find_secret(schema.home, PASSWORD), SETTINGS | {"search_path": schema.name}
        try:
            tls = _tls(schema.url)
            driver = await asyncpg.connect(schema.url, password=password, server_settings=settings, ssl=tls, **options)
        except asyncpg.InvalidPasswordError:
            raise UserError(f"{schema.url} refused the password. Set the secret {PASSWORD}.") from None
        except (asyncpg.PostgresError, asyncpg.InterfaceError, OSError, ValueError) as error:
            why = redact(str(error)) or "it did not answer"
            hint = " The URL's `sslmode` and `sslrootcert` say what to trust." * ("SSL" in why)
            raise Outage(f"{schema.url} cannot be reached: {why}.{hint}") from None
        if writing:
            key = int.from_bytes(blake2b(schema.name.encode(), digest_size=7).digest())
            try:
                await driver.execute(f"SET LOCAL lock_timeout = '{LOCK_WAIT}'; SELECT pg_advisory_lock({key})")
            except asyncpg.LockNotAvailableError:
                await driver.close()
                raise UserError(f"A bot in another home is writing to {schema}. Stop it, or work there.") from None
        return driver

    level = "READ COMMITTED" if writing else "REPEATABLE READ"  # a reader sees one moment throughout
    return create_async_engine("postgresql+asyncpg://", async_creator=connect, isolation_level=level)


def _tls(url: str) -> ssl.SSLContext | None:
    """Left to itself, the driver would give the password to whoever answered. None leaves it to the user's terms."""
    parts = urlsplit(url)
    terms, host = parse_qs(parts.query), parts.hostname
    host = host or next(iter(terms.get("host", ())), os.environ.get("PGHOST", "/"))
    is_local = host in THIS_MACHINE or host.startswith(("/", "%2f", "%2F"))  # a socket's folder
    if is_local or "sslmode" in terms or "PGSSLMODE" in os.environ:
        return None
    return ssl.create_default_context(cafile=next(iter(terms.get("sslrootcert", ())), None))
