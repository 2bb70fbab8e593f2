"""The watched folder's import: reads the home and the files from stdin, and says why any were left out."""

import json
import sys
from pathlib import Path

from bot.history.importer import import_paths
from bot.history.names import load_aliases
from bot.history.store import Busy
from models.errors import UserError


def import_each(home: Path, paths: list[Path]) -> list[str]:
    """One bad file costs no other."""
    try:
        return import_paths(home, paths).skipped
    except Busy:
        raise
    except UserError as error:
        return [fault for path in paths for fault in import_each(home, [path])] if paths[1:] else [str(error)]


if __name__ == "__main__":
    home, *paths = map(Path, json.load(sys.stdin))
    try:
        load_aliases(home)  # a fault here is no file's, and they must be tried again
        print(json.dumps(import_each(home, paths)))
    except UserError as error:
        sys.exit(str(error))
