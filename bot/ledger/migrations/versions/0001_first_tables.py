"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    def texts(names: str) -> list[sa.Column[str]]:
        return [sa.Column(name, sa.Text, nullable=False) for name in names.split()]

    op.create_table(
        "cover", sa.Column("mode", sa.Text, primary_key=True), *texts("currency"), sa.Column("reached", sa.DateTime)
    )
    op.create_table(
        "bets",
        sa.Column("ref", sa.Text, primary_key=True),
        *texts("match_id sport league a b a_name b_name"),
        sa.Column("starts_at", sa.DateTime, nullable=False),
        *texts("market selection side book strategy reason"),
        sa.Column("odds", sa.Double, nullable=False),
        sa.Column("stake", sa.BigInteger, nullable=False),
        sa.Column("p", sa.Double, nullable=False),
        sa.Column("model_p", sa.Double),
        sa.Column("reference_p", sa.Double),
    )
    op.create_table(
        "entries",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        *texts("kind ref"),
        sa.Column("happened_at", sa.DateTime, nullable=False),
        sa.Column("known_at", sa.DateTime, nullable=False),
        *(sa.Column(name, sa.BigInteger) for name in ("amount", "matched", "winnings", "commission")),
        sa.Column("odds", sa.Double),
        sa.Column("done", sa.Boolean),
        sa.Column("verdict", sa.Text),
        sa.Column("close_p", sa.Double),
        sa.Column("revision", sa.Integer),
    )
    op.create_table(
        "postings",
        sa.Column("entry_id", sa.Integer, sa.ForeignKey("entries.id"), primary_key=True),
        sa.Column("account", sa.Text, primary_key=True),
        sa.Column("amount", sa.BigInteger, nullable=False),
    )
    op.create_table("refusals", sa.Column("known_at", sa.DateTime, nullable=False), *texts("match_id market reason"))
    if op.get_bind().dialect.name == "sqlite":
        for table in ("bets", "entries", "postings"):
            for change in ("UPDATE", "DELETE"):
                op.execute(
                    f"CREATE TRIGGER {table}_no_{change.lower()} BEFORE {change} ON {table} "
                    "BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"
                )
