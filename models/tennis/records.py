"""Tennis matches as rows of a structured array, which is all that the kernels read."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from models.days import days, days_of
from models.events import MATCH, Status
from models.learner import Records
from models.tennis.events import Billing, Play, TennisResult

if TYPE_CHECKING:
    import pandas as pd

Roster = dict[str, dict[str, int]]  # field -> its texts, numbered as first seen

NO_MATCH = -1
RATED = (Status.COMPLETED, Status.RETIRED)  # a walkover says nothing about who plays better

_TEXTS = ("player", "tournament", "country")
_WHOLE = (*_TEXTS, "surface", "level", "qualifying", "round", "best_of", "entry")
_FACTS = structs.asdict(Billing()) | structs.asdict(Play())

RECORD = np.dtype(
    [
        ("day", "f8"),  # days since 1970: when a result happened, or when a fixture is forecast
        ("player", "i4", 2),
        ("previous", "i4", 2),  # each player's last row in the log before this one, or NO_MATCH
        ("winner", "i4"),  # 0 for a, 1 for b
        ("retired", "i4"),
        *((name, "i4" if name in _WHOLE else "f4", np.shape(default)) for name, default in _FACTS.items()),
    ],
    align=True,
)


def new_roster() -> Roster:
    """Number 0 is nobody, nowhere."""
    return {field: {"": 0} for field in _TEXTS}


def from_table(matches: "pd.DataFrame", roster: Roster) -> Records:
    """Rows of `History.matches`, dated when their results were known."""
    records = np.zeros(len(matches), RECORD)
    records["day"] = days_of(matches["known_at"])
    records["winner"] = matches["result"] == "b"
    records["retired"] = matches["status"] == Status.RETIRED
    for name in ("player", *_FACTS):
        paired = ["a", "b"] if name == "player" else [f"{name}_a", f"{name}_b"]
        values = matches[paired if RECORD[name].shape else name].to_numpy()
        if name in _TEXTS:
            values = np.reshape(list(map(_numberer(roster[name]), values.ravel())), values.shape)
        records[name] = values
    return records


def questions(matches: "pd.DataFrame", roster: Roster) -> Records:
    """The same, dated when they are forecast."""
    records = from_table(matches, roster)
    records["day"] = days_of(matches["opens_at"])
    return records


def targets(records: Records, price_share: float) -> NDArray[np.float64]:
    """Whether `a` won, mixed with the closing probability where there is one."""
    won = 1.0 - records["winner"]
    return np.asarray(won + price_share * np.nan_to_num(records["close"] - won))


def from_result(result: TennisResult, roster: Roster) -> Records:
    facts = structs.asdict(result.billing) | structs.asdict(result.play)
    facts |= {"winner": result.winners[MATCH.name] == "b", "retired": result.status is Status.RETIRED}
    return _record(days(result.happened_at), (result.a, result.b), facts, roster)


def question(at: datetime, players: tuple[str, str], billing: Billing, roster: Roster) -> Records:
    return _record(days(at), players, _FACTS | structs.asdict(billing), roster)


def _record(day: float, players: tuple[str, str], facts: Mapping[str, Any], roster: Roster) -> Records:
    record = np.zeros(1, RECORD)
    for name, value in {"day": day, "player": players, **facts}.items():
        if name in _TEXTS:
            number = _numberer(roster[name])
            value = number(value) if isinstance(value, str) else tuple(map(number, value))
        record[name] = value
    return record


def _numberer(numbers: dict[str, int]) -> Callable[[str], int]:
    return lambda text: numbers.setdefault(text, len(numbers))
