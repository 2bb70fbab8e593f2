import json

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


@pytest.fixture
def recorded(real_data):
    """A reply from a real service, by its file's name."""
    return lambda name: json.loads((real_data.parent / "services" / "samples" / name).read_bytes())
