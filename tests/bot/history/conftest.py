from itertools import count

import pytest

from bot.history import store
from bot.history.importer import import_paths


@pytest.fixture
def imported(tmp_path):
    """The history that a fresh home has after one import for each path or list of paths."""
    homes = (tmp_path / f"home-{number}" for number in count())

    def run(*imports, sport="atp"):
        home = next(homes)
        for paths in imports:
            run.report = import_paths(home, paths if isinstance(paths, list) else [paths])
        return store.load(home, sport)

    return run
