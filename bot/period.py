"""The days and matches that a command covers."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import TYPE_CHECKING

from models.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

EARLIEST, LATEST = date(1900, 1, 1), date(2999, 12, 31)


def parse_day(text: str) -> date:
    try:
        day = date.fromisoformat(text.strip())
    except ValueError:
        raise UserError(f"{text!r} is not a date. Write it as 2022-12-31.") from None
    return min(max(day, EARLIEST), LATEST)  # 9999-12-31 is a fair way to say "to the end", but has no day after


def midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


@dataclass(frozen=True)
class Period:
    """Both days are included. No leagues means all of them."""

    first: date = date.min
    last: date = date.max
    leagues: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.first > self.last:
            raise UserError(f"--from {self.first} is after --to {self.last}.")

    def of(self, matches: "pd.DataFrame") -> "pd.DataFrame":
        days = matches["day"].to_numpy("datetime64[D]").astype(int) + date(1970, 1, 1).toordinal()
        chosen: pd.DataFrame = matches[(days >= self.first.toordinal()) & (days <= self.last.toordinal())]
        if not self.leagues:
            return chosen
        # A division's name in another source finds it too.
        columns = [column for column in ("league", "division") if column in matches]
        known = {name.casefold(): name for column in columns for name in matches[column].unique()}
        if unknown := [league for league in self.leagues if league.casefold() not in known]:
            leagues = ", ".join(sorted(matches["league"].unique()))
            raise UserError(f"There is no league {unknown[0]!r} in this history. It has: {leagues}.")
        return chosen[chosen[columns].isin([known[name.casefold()] for name in self.leagues]).any(axis=1)]

    def nothing(self, what: str, matches: "pd.DataFrame") -> UserError:
        span = (
            f"They run from {matches['day'].min():%Y-%m-%d} to {matches['day'].max():%Y-%m-%d}." if len(matches) else ""
        )
        return UserError(f"There are no {what} in that period. {span or 'Import some first.'}")
