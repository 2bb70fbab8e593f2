import os
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own home."""
    monkeypatch.setenv("FAIRLINE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def real_data():
    """The folder of real match files, which cannot be shipped. CI must have it."""
    folder = os.environ.get("FAIRLINE_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set FAIRLINE_TEST_DATA to a folder of real match files")
    return Path(folder)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def tour():
    """Three simulated seasons. Tests must not change its tables."""
    from models.tennis.simulation import simulate_tour

    return simulate_tour(range(2020, 2023))


@pytest.fixture(scope="session")
def leagues_home(tmp_path_factory):
    """A home with simulated soccer and hockey imported. Tests may add models to it, but no history."""
    from bot.history.importer import import_paths
    from tests.leagues import write_hockey, write_soccer

    folder = tmp_path_factory.mktemp("leagues")
    import_paths(folder / "home", [write_soccer(folder / "soccer.csv"), write_hockey(folder / "hockey.csv")])
    return folder / "home"


@pytest.fixture(scope="session")
def soccer(leagues_home):
    from bot.history import store

    return store.load(leagues_home, "soccer")
