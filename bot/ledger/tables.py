"""The ledger's tables as they are now. A change here needs a migration."""

from datetime import UTC, datetime

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

REVISION = "0001"


class Moment(TypeDecorator[datetime]):
    """Stored as UTC, because SQLite keeps no time zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = MetaData()

# One row: what kind of ledger this is, and how far the bot has got.
cover = Table(
    "cover",
    metadata,
    Column("mode", Text, primary_key=True),
    Column("currency", Text, nullable=False),
    Column("reached", Moment),
)

bets = Table(
    "bets",
    metadata,
    Column("ref", Text, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("match_id", "sport", "league", "a", "b", "a_name", "b_name")),
    Column("starts_at", Moment, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("market", "selection", "side", "book", "strategy", "reason")),
    Column("odds", Double, nullable=False),
    Column("stake", BigInteger, nullable=False),
    Column("p", Double, nullable=False),
    Column("model_p", Double),
    Column("reference_p", Double),
)

# `kind` names the event, whose fields fill the columns of the same name. An intent's other fields are in `bets`.
entries = Table(
    "entries",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("kind", Text, nullable=False),
    Column("ref", Text, nullable=False),
    Column("happened_at", Moment, nullable=False),
    Column("known_at", Moment, nullable=False),
    *(Column(name, BigInteger) for name in ("amount", "matched", "winnings", "commission")),
    Column("odds", Double),
    Column("done", Boolean),
    Column("verdict", Text),
    Column("close_p", Double),
    Column("revision", Integer),
)

postings = Table(
    "postings",
    metadata,
    Column("entry_id", Integer, ForeignKey("entries.id"), primary_key=True),
    Column("account", Text, primary_key=True),
    Column("amount", BigInteger, nullable=False),
)

refusals = Table(
    "refusals",
    metadata,
    Column("known_at", Moment, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("match_id", "market", "reason")),
)
