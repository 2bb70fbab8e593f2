"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    def texts(names: str) -> list[sa.Column[str]]:
        return [sa.Column(name, sa.Text, nullable=False) for name in names.split()]

    op.create_table(
        "cover",
        sa.Column("mode", sa.Text, primary_key=True),
        *texts("currency"),
        sa.Column("reached", sa.Double),
        *texts("seal"),
    )
    op.create_table(
        "entries",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("known_at", sa.Double, nullable=False),
        *texts("kind ref body seal"),
    )
    op.create_table(
        "postings",
        sa.Column("entry_id", sa.Integer, sa.ForeignKey("entries.id"), primary_key=True),
        sa.Column("account", sa.Text, primary_key=True),
        sa.Column("amount", sa.BigInteger, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table("refusals", sa.Column("known_at", sa.Double, nullable=False), *texts("match_id market reason body"))
    if op.get_bind().dialect.name == "sqlite":
        for table in ("entries", "postings"):
            for change in ("UPDATE", "DELETE"):
                op.execute(
                    f"CREATE TRIGGER {table}_no_{change.lower()} BEFORE {change} ON {table} "
                    "BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"
                )
    else:
        op.add_column("refusals", sa.Column("rowid", sa.BigInteger, sa.Identity()))  # SQLite's tables have one unasked
        op.execute(
            "CREATE OR REPLACE FUNCTION append_only() RETURNS trigger LANGUAGE plpgsql "
            "AS $$ BEGIN RAISE 'the ledger is append-only'; END $$"
        )
        for table in ("entries", "postings"):
            op.execute(
                f"CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
                "EXECUTE FUNCTION append_only()"
            )
