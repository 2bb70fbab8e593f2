"""What the fuzz tests share. They are short and seeded, and `FAIRLINE_FUZZ=100` tries 100 times as much, at random."""

import os
from copy import deepcopy

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

TIMES = int(os.environ.get("FAIRLINE_FUZZ", "1"))
GONE = object()
NUMBERS = [0, 1, -1, 2, 0.5, 1.0000000000000002, 1.01, 1000, 5e-324, 1e9, 1e12, 1e308, 2**45, 2**63, 10**400]
MOMENTS = ["0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "1970-01-01T00:00:00Z", "2021-07-06"]
ODD = st.sampled_from([GONE, None, True, False, [], {}, "", " ", "nan", "inf", "²", "\ud800", *NUMBERS, *MOMENTS])


def tries(count):
    return settings(
        max_examples=count * TIMES,
        derandomize=TIMES == 1,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


def typed(*pieces):
    """Text made of a parser's own `pieces`, with strays."""
    strays = st.sampled_from([*"0123456789 .,-", "\u0663", "²", "\u00a0", "\n", "9" * 30]) | st.characters()
    return st.lists(st.one_of(st.sampled_from(pieces), st.sampled_from(pieces), strays), max_size=8).map("".join)


@st.composite
def changed(draw, document, values=ODD):
    """JSON with a few of its parts removed, or replaced by odd `values` or by its other parts."""
    document = deepcopy(document)
    for _ in range(draw(st.integers(1, 3))):
        if places := list(_places(document)):
            holder, key = places[draw(st.integers(0, len(places) - 1))]
            if (value := draw(values | st.sampled_from([own[name] for own, name in places]))) is GONE:
                del holder[key]
            else:
                holder[key] = deepcopy(value)
    return document


def _places(part):
    if isinstance(part, dict | list):
        for key in part if isinstance(part, dict) else range(len(part)):
            yield part, key
            yield from _places(part[key])
