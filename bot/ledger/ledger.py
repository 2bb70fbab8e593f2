"""Writes entries and refusals in atomic batches, and reads them back."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

import msgspec
from sqlalchemy import Table, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.events import Entry, at
from bot.ledger import tables
from bot.ledger.database import connect
from models.errors import UserError
from strategies.bankroll import Account, Postings
from strategies.events import Intent, MoneyEvent, Refusal

KINDS = {kind.__name__.lower(): kind for kind in get_args(MoneyEvent)}
THROWAWAY_BATCH = 5000


def ledger_path(home: Path, mode: str = "paper") -> Path:
    return home / f"{mode}.ledger.sqlite"


class Ledger:
    """`record` only queues; `commit` makes it last. Up to `batch` entries may wait where nothing is at stake."""

    def __init__(self, connection: AsyncConnection, batch: int = 1) -> None:
        self.currency = ""
        self.reached: datetime | None = None  # every event known before this moment is dealt with
        self._connection = connection
        self._batch = batch
        self._entries = 0
        self._queued: list[Entry | Refusal] = []
        self._last_refusals: set[tuple[datetime, str, str]] = set()

    @property
    def due(self) -> bool:
        return len(self._queued) >= self._batch

    def record(self, event: Entry | Refusal) -> None:
        # A restart sees the last moment's events again, with less of the day's limit left.
        if isinstance(event, Entry) or (event.known_at, event.match_id, event.market) not in self._last_refusals:
            self._queued.append(event)

    async def commit(self, reached: datetime | None) -> None:
        """All or nothing. After a failure the queue is whole, and can be committed again."""
        rows: defaultdict[Table, list[dict[str, Any]]] = defaultdict(list)
        number = self._entries
        for event in self._queued:
            if isinstance(event, Refusal):
                rows[tables.refusals].append(_row(tables.refusals, event))
                continue
            number += 1
            kind = type(event.cause).__name__.lower()
            rows[tables.entries].append(_row(tables.entries, event.cause) | {"id": number, "kind": kind})
            rows[tables.postings] += (
                {"entry_id": number, "account": account, "amount": amount} for account, amount in event.postings.items()
            )
            if isinstance(event.cause, Intent):
                rows[tables.bets].append(_row(tables.bets, event.cause))
        async with self._connection.begin():
            for table in tables.metadata.sorted_tables:
                if rows[table]:
                    await self._connection.execute(table.insert(), rows[table])
            await self._connection.execute(tables.cover.update().values(reached=reached))
        self._entries, self.reached = number, reached
        self._queued.clear()

    async def entries(self) -> list[Entry]:
        async with self._connection.begin():
            bets = {bet["ref"]: bet for bet in (await self._connection.execute(select(tables.bets))).mappings()}
            postings: defaultdict[int, Postings] = defaultdict(dict)
            for entry_id, account, amount in await self._connection.execute(select(tables.postings)):
                postings[entry_id][Account(account)] = amount
            rows = (await self._connection.execute(select(tables.entries).order_by("id"))).mappings()
        found = []
        for row in rows:
            kind = KINDS[row["kind"]]
            fields = {**row, **bets[row["ref"]]} if kind is Intent else row
            cause = msgspec.convert({name: fields[name] for name in kind.__struct_fields__}, kind)
            found.append(Entry(**at(cause.known_at), cause=cause, postings=postings[row["id"]]))
        return found

    async def refusals(self) -> Counter[str]:
        """How many markets were refused for each reason."""
        columns = tables.refusals.c
        query = select(columns.reason, func.count((columns.match_id + "/" + columns.market).distinct()))
        async with self._connection.begin():
            return Counter({row[0]: row[1] for row in await self._connection.execute(query.group_by("reason"))})

    async def open_as(self, mode: str, currency: str) -> None:
        """Starts a new ledger, or refuses one of another mode or currency."""
        async with self._connection.begin():
            cover = (await self._connection.execute(select(tables.cover))).first()
            if cover is None:
                await self._connection.execute(tables.cover.insert().values(mode=mode, currency=currency))
            elif (cover.mode, cover.currency) != (mode, currency):
                raise UserError(
                    f"This is a {cover.mode} ledger in {cover.currency}, and cannot be opened as {mode} in {currency}."
                )
            self.currency, self.reached = currency, cover.reached if cover else None
            self._entries = await self._connection.scalar(select(func.max(tables.entries.c.id))) or 0
            latest = select(tables.refusals).where(tables.refusals.c.known_at == self.reached)
            self._last_refusals = {
                (row.known_at, row.match_id, row.market) for row in await self._connection.execute(latest)
            }


def _row(table: Table, event: object) -> dict[str, Any]:
    return {name: getattr(event, name, None) for name in table.columns.keys()}  # noqa: SIM118 (not a dict)


@asynccontextmanager
async def open_ledger(
    path: Path, currency: str, mode: str = "paper", writer: bool = True, batch: int = 1
) -> AsyncIterator[Ledger]:
    async with connect(path, writer) as connection:
        ledger = Ledger(connection, batch)
        await ledger.open_as(mode, currency)
        yield ledger


@asynccontextmanager
async def throwaway_ledger(currency: str) -> AsyncIterator[Ledger]:
    with TemporaryDirectory(prefix="fairline-") as folder:
        async with open_ledger(ledger_path(Path(folder)), currency, batch=THROWAWAY_BATCH) as ledger:
            yield ledger
