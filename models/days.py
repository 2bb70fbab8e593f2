"""Time as the kernels count it: days since 1970."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

DAY = 86_400
YEAR = 365.25


def days(moment: datetime) -> float:
    return moment.timestamp() / DAY


def days_of(moments: "pd.Series[Any]") -> NDArray[np.float64]:
    return np.asarray(moments.to_numpy("datetime64[us]").astype(np.int64) / 1e6 / DAY)


def monday(day: Any) -> Any:
    """The midnight that began its week."""
    return (day - 4) // 7 * 7 + 4
