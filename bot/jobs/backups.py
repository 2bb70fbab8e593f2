"""The scheduled copies of the ledger. They have a folder of their own, so the user's are never deleted."""

from datetime import UTC, datetime
from pathlib import Path

from bot.ledger.upkeep import back_up


async def back_up_and_prune(home: Path, mode: str, kept: int, now: datetime) -> Path:
    """A damaged ledger is not copied, so it never pushes out a sound backup."""
    folder = home / "backups" / "scheduled"
    newest, _ = await back_up(home, folder / f"{mode}-{now.astimezone(UTC):%Y%m%d-%H%M%S}.sqlite", mode)
    others = sorted(set(folder.glob(f"{mode}-{'[0-9]' * 8}-{'[0-9]' * 6}.sqlite")) - {newest}, reverse=True)
    for old in others[kept - 1 :]:
        old.unlink(missing_ok=True)
    return newest
