"""Writes entries and refusals in atomic batches, and reads them back."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

import msgspec
import structlog
from sqlalchemy import ColumnElement, Dialect, Executable, Table, bindparam, func, or_, select, true
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.config import load_config
from bot.events import Entry
from bot.journal import journal_folder
from bot.ledger import tables
from bot.ledger.database import RESTORE, Use, connect
from bot.ledger.places import Place, Schema, signpost
from bot.outage import Outage
from models.errors import UserError
from strategies.bankroll import Postings
from strategies.events import Intent, MoneyEvent, Refusal

KINDS = {kind: kind.__name__.lower() for kind in get_args(MoneyEvent)}
DECODERS = {name: msgspec.json.Decoder(kind) for kind, name in KINDS.items()}
PAGE = 4096  # bytes, in SQLite
THROWAWAY_BATCH = 5000
WORTH_AN_INDEX = 3000  # entries, which a report would otherwise have to read
PAUSES = (0, 0.25, 1, 2, 4, 8, 15, 30)  # seconds before each try to reach a server again
DAMAGED = "The ledger is damaged. `fairline ledger verify` says where, and `fairline ledger restore` replaces it."

ADVANCE = tables.cover.update().where(tables.cover.c.seal == bindparam("last"))

Row = tuple[Any, ...]


def ledger_path(home: Path, mode: str = "paper") -> Path:
    return home / f"{mode}.ledger.sqlite"


def chosen_place(home: Path, mode: str) -> Place:
    """As the home's config says. A backtest's ledger is always a file."""
    url = "" if mode == "backtest" else load_config(home).database
    return Schema(url, mode, home) if url else ledger_path(home, mode)


def find_ledger(home: Path, mode: str = "paper") -> Place:
    """Refuses while the ledger is still where the config used to say, since a second one would forget its bets."""
    place, file, sign = chosen_place(home, mode), ledger_path(home, mode), signpost(home, mode)
    if file.exists() and _is_cut_short(file, journal_folder(home, mode)):
        raise UserError(f"The ledger {file} is damaged: it is empty or cut short. {RESTORE}")
    if isinstance(place, Schema) and file.exists():
        raise UserError(
            f"`database` is set, but the {mode} ledger is still a file. To move it: fairline ledger restore {file}"
        )
    if isinstance(place, Path) and sign.exists():
        raise UserError(
            f"The {mode} ledger is in {sign.read_text(encoding='utf-8')}, but `database` is not set. "
            "Set it again, or go back to SQLite with a backup: fairline ledger restore FILE"
        )
    return place


def _is_cut_short(file: Path, journals: Path) -> bool:
    """SQLite takes an empty file for a new one, and fills out a short page with zeros."""
    if not (size := file.stat().st_size):
        return any(journals.glob("*.journal"))
    return bool(size % PAGE) and not Path(f"{file}-wal").exists()  # a log has the pages that a crash tore


def seal_of(previous: str, kind: str, body: str) -> str:
    return blake2b(f"{previous} {kind} {body}".encode(), digest_size=12).hexdigest()


def balances(postings: Postings) -> bool:
    return all(isinstance(amount, int) for amount in postings.values()) and not sum(postings.values())


class Ledger:
    """`record` only queues; `commit` makes it last. Up to `batch` entries may wait where nothing is at stake."""

    def __init__(self, connection: AsyncConnection, batch: int = 1) -> None:
        self.mode = self.currency = ""
        self.reached: datetime | None = None  # every event known before this moment is dealt with
        self.commits = 0
        self.connection = connection
        self._batch = batch
        self._entries = 0
        self._seal = ""
        self._queued: list[Entry | Refusal] = []
        self._moves_money = False
        self._last_refusals: set[tuple[datetime | None, str, str]] = set()

    @property
    def due(self) -> bool:
        """Refusals alone can wait, since a commit holds up the next quote."""
        return len(self._queued) >= (self._batch if self._moves_money else THROWAWAY_BATCH)

    def record(self, event: Entry | Refusal) -> None:
        # A restart sees the last moment's events again, with less of the day's limit left.
        last = self._last_refusals
        if not last or isinstance(event, Entry) or (event.known_at, event.match_id, event.market) not in last:
            self._queued.append(event)
            self._moves_money |= isinstance(event, Entry)

    async def commit(self, reached: datetime | None) -> None:
        """All or nothing. After a failure the queue is whole, and can be committed again."""
        entries: list[Row] = []
        postings: list[Row] = []
        refusals: list[Row] = []
        number, seal, encode = self._entries, self._seal, msgspec.json.encode
        for event in self._queued:
            moment = event.known_at.timestamp()
            if isinstance(event, Refusal):
                refusals.append((moment, event.match_id, event.market, event.reason, encode(event).decode()))
                continue
            kind, body = KINDS[type(event.cause)], encode(event.cause).decode()
            number, seal = number + 1, seal_of(seal, kind, body)
            entries.append((number, moment, kind, event.cause.ref, body, seal))
            postings += [(number, account, amount) for account, amount in event.postings.items()]
        batches = {tables.entries: entries, tables.postings: postings, tables.refusals: refusals}
        for pause in (*PAUSES, None):
            try:
                await self._write(batches, reached, seal)
                break
            except (DBAPIError, OSError, UserError) as error:
                if not self.connection.invalidated:
                    raise
                if pause is None:
                    raise Outage(f"The ledger's server was lost: {getattr(error, 'orig', error)}") from error
                structlog.get_logger().warning("The ledger's server was lost. Trying again")
                await asyncio.sleep(pause)
        self._entries, self._seal, self.reached = number, seal, reached
        self.commits += 1
        self._queued.clear()
        self._moves_money = False

    async def events(self, refs: Sequence[str] | None = None) -> list[MoneyEvent]:
        """What caused each entry, in order, or those of some bets. It is all that a bankroll needs."""
        entry = tables.entries.c
        # By the body too, since no seal covers `ref`, and a bet that lost its settlement would pass for open.
        named = (entry.body.contains(msgspec.json.encode(ref).decode(), autoescape=True) for ref in refs or ())
        async with self.connection.begin():
            return await read_events(self.connection, true() if refs is None else or_(entry.ref.in_(refs), *named))

    async def entries(self) -> list[Entry]:
        """The events, with the postings that were stored for them."""
        events = await self.events()
        async with self.connection.begin():
            postings = await self.postings()
        if not all(map(balances, postings.values())):
            raise UserError(DAMAGED)
        return [
            Entry(happened_at=event.known_at, known_at=event.known_at, cause=event, postings=postings[number])
            for number, event in enumerate(events, 1)
        ]

    async def postings(self) -> defaultdict[int, Postings]:
        """By entry. The caller begins the transaction."""
        found: defaultdict[int, Postings] = defaultdict(dict)
        for number, account, amount in sorted(await self.rows(select(tables.postings)), key=lambda row: str(row[1])):
            found[number][account] = amount
        return found

    async def refusals(self) -> Counter[str]:
        """How many markets were refused for each reason."""
        columns = tables.refusals.c
        query = select(columns.reason, func.count((columns.match_id + "/" + columns.market).distinct()))
        async with self.connection.begin():
            return Counter(dict(await self.rows(query.group_by("reason"))))

    async def decisions(self, match_id: str | None = None) -> list[Intent | Refusal]:
        """Every intent and then every refusal, or those of one match."""
        entry, refusal = tables.entries.c, tables.refusals.c
        placed, refused = entry.kind == KINDS[Intent], select(refusal.body).order_by("known_at", tables.ROWID)
        if match_id is not None:
            placed &= entry.body.contains(msgspec.json.encode(match_id).decode(), autoescape=True)
            refused = refused.where(refusal.match_id == match_id)
        async with self.connection.begin():
            events, rows = await read_events(self.connection, placed), await self.rows(refused)
        intents = [own for own in events if isinstance(own, Intent) and match_id in (None, own.match_id)]
        found, decode = [], msgspec.json.Decoder(Refusal).decode
        for (body,) in rows:
            with suppress(ValueError, TypeError):
                found.append(decode(body))
        if lost := len(rows) - len(found):  # no money depends on them
            structlog.get_logger().warning("Damaged refusals in the ledger were left out", refusals=lost)
        return [*intents, *found]

    async def broken_seals(self) -> list[str]:
        """What shows that entries were changed, added or taken out behind the bot's back."""
        columns, found, last, previous = tables.entries.c, [], 0, ""
        async with self.connection.begin():
            rows = await self.rows(select(columns.id, columns.kind, columns.body, columns.seal).order_by(columns.id))
            end = await self.connection.scalar(select(tables.cover.c.seal)) or ""
        for number, kind, body, seal in rows:
            if number != last + 1:
                found.append(f"Entry {last + 1} is missing.")
            elif seal != seal_of(previous, kind, body):
                found.append(f"Entry {number} was altered.")
            last, previous = number, seal
        return found if previous == end else [*found, f"The ledger did not end at entry {last} when it was written."]

    async def rows(self, query: Executable) -> Sequence[Any]:
        return (await self.connection.execute(query)).all()

    async def open_as(self, mode: str, currency: str | None) -> None:
        """Starts a new ledger, or refuses one of another mode or currency. With no `currency`, any will do."""
        async with self.connection.begin():
            cover = (await self.connection.execute(select(tables.cover))).first()
            if cover is None:
                if currency:
                    await self.connection.execute(tables.cover.insert().values(mode=mode, currency=currency, seal=""))
                self.mode, self.currency = mode, currency or ""
                return
            if currency and (cover.mode, cover.currency) != (mode, currency):
                raise UserError(
                    f"This is a {cover.mode} ledger in {cover.currency}, and cannot be opened as {mode} in {currency}."
                )
            self.mode, self.currency, self._seal = cover.mode, cover.currency, cover.seal
            self.reached = None if cover.reached is None else datetime.fromtimestamp(cover.reached, UTC)
            self._entries = await self.connection.scalar(select(func.max(tables.entries.c.id))) or 0
            columns = tables.refusals.c
            latest = await self.rows(select(columns.match_id, columns.market).where(columns.known_at == cover.reached))
            self._last_refusals = {(self.reached, match_id, market) for match_id, market in latest}

    async def _write(self, batches: dict[Table, list[Row]], reached: datetime | None, seal: str) -> None:
        cover = {"reached": reached and reached.timestamp(), "seal": seal, "last": self._seal}
        async with self.connection.begin():
            if (await self.connection.execute(ADVANCE, cover)).rowcount:
                for table, rows in batches.items():
                    await insert(self.connection, table, rows)
            elif await self.connection.scalar(select(tables.cover.c.seal)) != seal:  # else only its reply was lost
                raise UserError("Something else has written to the ledger, so this bot has stopped. Start it again.")


async def read_events(connection: AsyncConnection, condition: ColumnElement[bool]) -> list[MoneyEvent]:
    """In order, and each checked against its seal, since a changed digit would still read as an amount."""
    own, before = tables.entries.c, tables.entries.alias().c
    previous = select(before.seal).where(before.id == own.id - 1).scalar_subquery()
    rows = (
        await connection.execute(select(previous, own.kind, own.body, own.seal).where(condition).order_by(own.id))
    ).all()
    if any(seal_of(last or "", kind, body) != seal for last, kind, body, seal in rows):
        raise UserError(DAMAGED)
    try:
        return [DECODERS[kind].decode(body) for _, kind, body, _ in rows]
    except (msgspec.DecodeError, KeyError) as error:
        raise UserError(DAMAGED) from error


async def insert(connection: AsyncConnection, table: Table, rows: list[Row]) -> None:
    """Plain tuples, in the order of the columns: binding each row by name would take most of a backtest."""
    if rows:
        await connection.exec_driver_sql(_insertion(table, connection.dialect), rows)


@lru_cache(maxsize=16)
def _insertion(table: Table, dialect: Dialect) -> str:
    return str(table.insert().compile(dialect=dialect))


@asynccontextmanager
async def open_ledger(
    place: Place, currency: str | None, mode: str = "paper", use: Use = Use.WRITE
) -> AsyncIterator[Ledger]:
    async with connect(place, use) as connection:
        ledger = Ledger(connection, THROWAWAY_BATCH if use is Use.THROWAWAY else 1)
        await ledger.open_as(mode, currency)
        if use is Use.WRITE and await ledger.broken_seals():
            raise UserError(DAMAGED)
        yield ledger
    if use is Use.WRITE and ledger._entries >= WORTH_AN_INDEX:
        from bot.ledger.index import refresh_index  # which imports this module

        await refresh_index(place)


@asynccontextmanager
async def throwaway_ledger(currency: str, path: Path | None = None) -> AsyncIterator[Ledger]:
    """In a temporary folder, or at a `path` that does not exist yet."""
    with TemporaryDirectory(prefix="fairline-") as folder:
        async with open_ledger(path or Path(folder, "ledger"), currency, "backtest", Use.THROWAWAY) as ledger:
            yield ledger
