"""What the commands that read or change a ledger share."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from models.errors import UserError

if TYPE_CHECKING:
    from bot.config import Config
    from bot.core.commands import Command
    from bot.ledger.statement import Statement

LONGEST_NOTE = 500

Backtested = Annotated[bool, typer.Option("--backtest", help="Read the last backtest, not the ledger.")]
Note = Annotated[str, typer.Option(metavar="TEXT", help="Kept with the entry.", show_default=False)]


def read(home: Path, config: "Config", backtested: bool = False) -> "Statement":
    import asyncio

    from bot.ledger.statement import read_ledger

    record = asyncio.run(read_ledger(home, config.currency, "backtest" if backtested else config.mode))
    if backtested and not record.entries:
        raise UserError("There is no backtest yet. Run `fairline backtest` first.")
    return record


def order(home: Path, config: "Config", kind: type["Command"], note: str, **details: Any) -> "Statement":
    """Has the command carried out, and reads the ledger as it then stands."""
    import asyncio
    from uuid import uuid4

    from bot.events import at
    from bot.ledger.teller import instruct

    if len(note) > LONGEST_NOTE:
        raise UserError(f"A note can have {LONGEST_NOTE} characters at most.")
    note = " ".join(note.encode(errors="replace").decode().split())
    asyncio.run(instruct(home, config, kind(**at(datetime.now(UTC)), id=uuid4().hex[:16], note=note, **details)))
    return read(home, config)
