import pytest

from tests.servers import Mosquitto, Postgres


@pytest.fixture
def broker():
    """A new one each time, with no retained messages. It starts in milliseconds."""
    with Mosquitto.running() as server:
        yield server


@pytest.fixture
def guarded_broker():
    with Mosquitto.running(guarded=True) as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    with Postgres.running() as server:
        yield server
