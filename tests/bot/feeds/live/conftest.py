import shutil
from datetime import timedelta

import pytest

from bot.history.importer import import_paths
from tests.bot.feeds.live.running import NOW, Clock, write_history
from tests.fakes.services import KEYS, Services


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    import_paths(folder / "home", write_history(folder, NOW - timedelta(days=2)))
    return folder / "home"


@pytest.fixture
def home(imported, tmp_path, monkeypatch):
    for name, value in {**KEYS, "FAIRLINE_HOME": str(tmp_path / "home")}.items():
        monkeypatch.setenv(name, value)
    return shutil.copytree(imported, tmp_path / "home")


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def fake(clock):
    async with Services(clock) as services:
        yield services
