"""An import: read the new files, add their rows to the stored ones, and rebuild each sport that they touch."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from bot.history import store
from bot.history.formats import BUILDERS, ID_KEEPERS, READERS
from bot.history.names import load_aliases
from bot.history.reading import Reading, Tally
from bot.history.sources import Source, Walk
from bot.sheets import Unreadable
from models.errors import UserError
from models.history import History

Progress = Callable[[str], None]


@dataclass
class Report:
    files: Tally = field(default_factory=Tally)  # what this import read
    skipped: list[str] = field(default_factory=list)
    sports: dict[str, Tally] = field(default_factory=dict)  # each rebuilt history, earlier imports included


def import_paths(home: Path, paths: Iterable[Path], progress: Progress = lambda step: None) -> Report:
    """Changes the store in one step at the end, or not at all."""
    aliases = load_aliases(home)
    with store.locked(home):
        job = _Import(home, progress)
        job.read(list(paths))
        job.finish(aliases)
    return job.report


def import_each(home: Path, paths: list[Path]) -> list[str]:
    """For a watched folder, where one bad file must cost no other. Gives why any were left out."""
    load_aliases(home)  # a fault here is no file's, and they must be tried again
    try:
        return import_paths(home, paths).skipped
    except store.Busy:
        raise
    except UserError as error:
        return [fault for path in paths for fault in import_each(home, [path])] if paths[1:] else [str(error)]


class _Import:
    def __init__(self, home: Path, progress: Progress) -> None:
        self.report = Report()
        self._home, self._progress = home, progress
        self._before = store.read_manifest(home)
        self._known = {digest for shelf in self._before.sports.values() for digest in shelf.sources.values()}
        self._sources: dict[str, dict[str, str]] = defaultdict(dict)
        self._rows: dict[str, dict[str, list[pd.DataFrame]]] = defaultdict(lambda: defaultdict(list))

    def read(self, paths: list[Path]) -> None:
        """Notes and other strays beside the history files are passed over, however they came to be named."""
        faults: list[Unreadable] = []
        found = 0
        for path in paths:
            seen = found + len(faults)
            for source in Walk(path, faults.append):
                try:
                    self._take(source)
                    found += 1
                except Unreadable as fault:
                    faults.append(fault)
            if found + len(faults) == seen:
                faults.append(Unreadable(f"{path}: holds no history files"))
        if not found:
            where = f"{paths[0]}: holds" if len(paths) == 1 else "Those paths hold"
            raise faults[0] if len(faults) == 1 else UserError(f"{where} no history files")
        self.report.skipped += map(str, faults)

    def finish(self, aliases: dict[str, str]) -> None:
        shelves = dict(self._before.sports)
        for sport in sorted({*self._rows, *(sport for sport, shelf in shelves.items() if shelf.aliases != aliases)}):
            self._progress(f"Linking {sport}")
            shelves[sport] = self._rebuild(sport, shelves.get(sport, store.Shelf()), aliases)
        if self.report.sports:
            store.switch(self._home, store.Manifest(imports=self._before.imports + 1, sports=shelves))

    def _take(self, source: Source) -> None:
        digest = store.digest(source.data)
        if digest in self._known:
            self.report.files.add("Files already imported", 1)
            return
        self._progress(f"Reading {source.name}")
        for reading in self._parse(source):
            self.report.files.add(f"Rows read: {reading.sport} {reading.kind}", len(reading.rows))
            self._sources[reading.sport][source.name] = digest
            rows = reading.rows.assign(file=source.name, batch=self._before.imports)
            self._rows[reading.sport][reading.kind].append(rows)
        self._known.add(digest)

    def _parse(self, source: Source) -> list[Reading]:
        for layout, read in READERS.items():
            if readings := read(source, self.report.files):
                self.report.files.add(f"Files read: {layout}", 1)
                return readings
        raise Unreadable(f"{source.name}: has no header of a known format (see `fairline import --help`)")

    def _rebuild(self, sport: str, shelf: store.Shelf, aliases: dict[str, str]) -> store.Shelf:
        rows = store.read_tables(self._home, shelf.rows)
        for kind, new in self._rows.pop(sport, {}).items():
            rows[kind] = _latest(pd.concat([rows[kind], *new] if kind in rows else new, ignore_index=True))
        tally = self.report.sports[sport] = Tally()
        history = BUILDERS[sport](sport, rows, aliases, tally)
        if shelf.tables and sport in ID_KEEPERS:
            history = ID_KEEPERS[sport](history, History(sport, **store.read_tables(self._home, shelf.tables)))
        tables = store.write_tables(self._home, _tables(history))
        return store.Shelf(tables, store.write_tables(self._home, rows), shelf.sources | self._sources[sport], aliases)


def _latest(rows: pd.DataFrame) -> pd.DataFrame:
    """A file imported again replaces the events that it holds, and leaves those that it has since shed."""
    return rows[rows["batch"] == rows.groupby(["file", "event"])["batch"].transform("max")].reset_index(drop=True)


def _tables(history: History) -> Mapping[str, pd.DataFrame]:
    return {table: getattr(history, table) for table in store.TABLES}
