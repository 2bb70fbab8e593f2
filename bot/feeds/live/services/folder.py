"""A watched folder. What lands in it is imported, and the hub then finds the results in the history."""

import asyncio
import os
from pathlib import Path

from bot.child import elsewhere
from bot.feeds.live.adapter import FeedError, Line
from bot.feeds.live.settings import Folder
from bot.history.sources import is_hidden
from models.errors import UserError

UNFINISHED = (".part", ".partial", ".crdownload", ".download", ".tmp")
LONGEST_IMPORT = 3600.0  # seconds

Files = dict[Path, tuple[int, int]]  # each one's size and time


class Feed:
    name = "folder"

    def __init__(self, settings: Folder, home: Path) -> None:
        self.patience = LONGEST_IMPORT
        self._settings, self._home, self._path = settings, home, home / Path(settings.path).expanduser()
        self._tried: Files = {}

    async def check(self) -> str:
        return f"{len(self._files())} files in {self._path}"

    async def run(self, line: Line) -> None:
        while True:
            files = await asyncio.to_thread(self._files)
            if new := {path: stamp for path, stamp in files.items() if self._tried.get(path) != stamp}:
                # Half of a download would pass for a shorter file, so each must first be seen to stand still.
                await asyncio.sleep(min(self._settings.poll_seconds, 2))
                later = await asyncio.to_thread(self._files)
                ready = {path: stamp for path, stamp in new.items() if later.get(path) == stamp}
                for fault in await self._import(sorted(ready)) if ready else ():
                    line.reject("unusable file", fault)
                    line.alert(f"A downloaded file was not imported: {fault}")
                self._tried |= ready
            await line.rest(self._settings.poll_seconds)

    async def _import(self, paths: list[Path]) -> list[str]:
        """In another process, since it can take a minute. Gives why any were left out."""
        try:
            return list(await elsewhere("bot.history.importer:import_each", self._home, paths))
        except UserError as error:
            raise FeedError(f"the import failed: {error}") from None

    def _files(self) -> Files:
        try:
            self._path.mkdir(exist_ok=True)
            paths = [Path(top, name) for top, _, names in os.walk(self._path) for name in names]
            seen = [path for path in paths if not is_hidden(path.relative_to(self._path)) and path.is_file()]
            stats = {path: path.stat() for path in seen if path.suffix.lower() not in UNFINISHED}
        except OSError as error:
            raise FeedError(f"{self._path} cannot be watched: {error.strerror}") from None
        return {path: (stat.st_size, stat.st_mtime_ns) for path, stat in stats.items() if stat.st_size}
