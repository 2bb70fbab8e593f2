"""The ledger's tables as they are now. A change here needs a migration."""

from sqlalchemy import BigInteger, Column, Double, ForeignKey, Integer, MetaData, Table, Text, literal_column

REVISION = "0001"

metadata = MetaData()

ROWID = literal_column("rowid", BigInteger)  # the order in which refusals were written

# One row: what kind of ledger this is, and how far the bot has got. Times are seconds since 1970.
cover = Table(
    "cover",
    metadata,
    Column("mode", Text, primary_key=True),
    Column("currency", Text, nullable=False),
    Column("reached", Double),
    Column("seal", Text, nullable=False),  # the last entry's, so that a lost end is noticed
)

# `body` is the event as JSON, and `kind` its name. `seal` is a hash of both and of the seal before.
entries = Table(
    "entries",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("known_at", Double, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("kind", "ref", "body", "seal")),
)

postings = Table(
    "postings",
    metadata,
    Column("entry_id", Integer, ForeignKey("entries.id"), primary_key=True),
    Column("account", Text, primary_key=True),
    Column("amount", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

refusals = Table(
    "refusals",
    metadata,
    Column("known_at", Double, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("match_id", "market", "reason", "body")),
)
