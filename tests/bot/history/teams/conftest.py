from functools import partial

import pytest


@pytest.fixture
def soccer(imported):
    return partial(imported, sport="soccer")


@pytest.fixture
def hockey(imported):
    return partial(imported, sport="hockey")
