"""The models of a live run: those from `fairline train`, read again whenever one is replaced."""

import asyncio
from datetime import datetime
from pathlib import Path

from bot.events import Fault, ModelSwap, at
from bot.forecasting.trained import fetch_model, model_path
from models.errors import TooNew, UserError
from models.sport import find_sport


class Models:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._seen: dict[str, int | None] = {}  # when each sport's file was written

    @property
    def sports(self) -> list[str]:
        """Those that have been asked for."""
        return list(self._seen)

    async def news(self, sport: str, now: datetime, again: bool = False) -> ModelSwap | Fault | None:
        """None if nothing has changed. `again` is for after a new state, which every forecast must be made from."""
        path = model_path(self._home, sport)
        written = path.stat().st_mtime_ns if path.exists() else None
        if self._seen.get(sport, 0) == written and not (again and written):
            return None
        self._seen[sport], remedy = written, f"Run: fairline train --sport {sport}"
        if written is None:
            return Fault(**at(now), message=f"There is no {sport} model, so only prices are used. {remedy}")
        try:
            return await asyncio.to_thread(_read, path, sport)
        except TooNew as error:
            return Fault(**at(now), message=f"The {sport} model cannot be used. {error}")
        except UserError as error:
            return Fault(**at(now), message=f"The {sport} model cannot be used: {error}. {remedy}")


def _read(path: Path, sport: str) -> ModelSwap:
    """Loading it here finds a bad one, and takes the seconds of importing torch off the bot's loop."""
    swap, _ = fetch_model(path)
    find_sport(sport).load_model(swap.model)
    return swap
